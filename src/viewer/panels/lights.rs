//! The lights and the sky.

use egui::{Button, Ui};
use glam::{DVec3, Vec3};

use super::settings;
use crate::{
    document::{
        Part, SkyChoice,
        settings::{MAX_MAGNITUDE, Section},
    },
    scene::{Id, Light, LightKind, Sky},
    viewer::{
        commands::Command,
        editing::{Editor, Lens, Selection},
        files::chooser::Purpose,
        picture::Live,
        widgets::{form, style},
    },
};

/// A new lamp stands this share of the way from the eye to the surface in the middle of the view.
const LAMP_PLACE: f64 = 0.6;

const NEW_SPOT_DEGREES: [f32; 2] = [20.0, 30.0];

pub fn show(ui: &mut Ui, editor: &mut Editor, lens: &Lens, live: &Live, commands: &mut Vec<Command>) {
    form::heading(ui, "Lights");
    list(ui, editor);
    ui.horizontal(|ui| {
        let [inner, outer] = NEW_SPOT_DEGREES.map(f32::to_radians);
        let kinds = [
            ("Add lamp", "A point light, in the middle of the view.", LightKind::Point),
            ("Add spot", "A spot light, aimed at the middle of the view.", LightKind::Spot { inner, outer }),
            ("Add sun", "A directional light, from behind the camera.", LightKind::Directional),
        ];
        for (label, tip, kind) in kinds {
            if ui.button(label).on_hover_text(tip).clicked() {
                // Bright enough to make a white surface white, at the present exposure.
                editor.add_light(&new_light(editor, lens, kind, std::f32::consts::PI / live.exposure()));
            }
        }
        if ui.add_enabled(matches!(editor.selection, Selection::Light(_)), Button::new("Remove")).clicked() {
            commands.push(Command::RemoveLight);
        }
    });
    let first = editor.scene().lights.iter().next().map(|(id, _)| id);
    if let Some(id) = if let Selection::Light(id) = editor.selection { Some(id) } else { first } {
        let (size, is_added) = (editor.size(), editor.opened.model.scene.lights.get(id).is_none());
        editor.change_light(id, |light| properties(ui, id, light, size, is_added));
    }
    sky(ui, editor, commands);
    settings::show(ui, Section::Exposure, editor, live);
}

fn list(ui: &mut Ui, editor: &mut Editor) {
    let lights: Vec<_> = editor.scene().lights.iter().map(|(id, light)| (id, light.clone())).collect();
    if lights.is_empty() {
        form::hint(ui, "There are none. The sky and glowing surfaces give all the light.");
        return;
    }
    egui::ScrollArea::vertical().id_salt("lights").max_height(120.0).auto_shrink([false, true]).show(
        ui,
        |ui| {
            for (id, mut light) in lights {
                ui.horizontal(|ui| {
                    let label = light.label(id);
                    let switch = ui.add(egui::Checkbox::without_text(&mut light.enabled));
                    if switch.accessible_name(format!("{label} is on")).on_hover_text("On or off").changed() {
                        editor.change_light(id, |changed| changed.enabled = light.enabled);
                    }
                    let (dot, _) = ui.allocate_exact_size(egui::Vec2::splat(10.0), egui::Sense::hover());
                    ui.painter().circle_filled(dot.center(), 5.0, style::swatch(light.color));
                    let level = format!("{}{}", form::brief(light.intensity.into()), unit(&light));
                    let row = Button::selectable(editor.selection == Selection::Light(id), label).truncate();
                    if ui.add(row.right_text(level).min_size(egui::vec2(ui.available_width(), 0.0))).clicked()
                    {
                        editor.selection = Selection::Light(id);
                    }
                });
            }
        },
    );
}

fn unit(light: &Light) -> &'static str {
    if light.kind == LightKind::Directional { " lx" } else { " cd" }
}

fn new_light(editor: &Editor, lens: &Lens, kind: LightKind, lux: f32) -> Light {
    let ray = lens.ray(lens.rect.center());
    let distance = editor.pick(ray).map_or_else(|| editor.view().distance(), |hit| hit.distance);
    // A little above the line of sight, so that a spot's handle and its aim do not hide each other.
    let above = lens.ray(lens.rect.center() - egui::vec2(0.0, lens.rect.height() * 0.15));
    let position =
        above.at(LAMP_PLACE * editor.pick(above).map_or(distance, |hit| hit.distance.min(distance)));
    let reach = ray.at(distance) - position;
    let (stem, direction, intensity) = match kind {
        LightKind::Directional => ("Sun", (ray.direction.with_y(0.0) * 0.7 - DVec3::Y), lux),
        LightKind::Point => ("Lamp", DVec3::NEG_Y, lux * reach.length_squared() as f32 * 0.25),
        LightKind::Spot { .. } => ("Spot", reach, lux * reach.length_squared() as f32),
    };
    let is_free = |name: &String| editor.scene().lights.iter().all(|(_, light)| light.name != *name);
    let name =
        [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}"))).find(is_free);
    let intensity = form::brief(intensity.into()).parse().unwrap_or(intensity);
    let direction = direction.normalize_or(DVec3::NEG_Y).as_vec3();
    Light { name: name.unwrap_or_default(), kind, direction, ..Light::point(position, intensity) }
}

fn properties(ui: &mut Ui, id: Id<Light>, light: &mut Light, scene_size: f64, is_added: bool) {
    form::heading(ui, &light.label(id));
    if is_added {
        let field = egui::TextEdit::singleline(&mut light.name).desired_width(f32::INFINITY);
        form::row(ui, "Name", "What the list and the settings file call it.", |ui| ui.add(field));
    }
    let (tip, most) = match light.kind {
        LightKind::Directional => {
            ("Lux on a surface that faces it. Noon is 100,000 and an overcast day 1,000.", 1e6)
        }
        // Candela go with the square of the scene's unit.
        _ => (
            "Candela. A candle is 1, and a household bulb about 100.",
            1e6 * scene_size.powi(2).max(1.0) as f32,
        ),
    };
    let unit = unit(light);
    let least = 1e-2 * scene_size.powi(2).min(1.0) as f32;
    form::number(
        ui,
        "Intensity",
        tip,
        form::magnitude(&mut light.intensity, least, most.min(MAX_MAGNITUDE as f32), unit),
    );
    form::color(ui, "Colour", "It multiplies the intensity.", &mut light.color);
    if light.kind != LightKind::Directional {
        form::vector(
            ui,
            "Position",
            "You can also drag the light in the picture.",
            &mut light.position,
            scene_size,
        );
    }
    if light.is_lamp() {
        let slider = form::slider(&mut light.radius, 0.0..=0.05 * scene_size as f32);
        form::number(ui, "Radius", "The lamp is a ball. A larger one casts softer shadows.", slider);
    } else {
        let mut degrees = light.angular_diameter.to_degrees();
        let slider = form::slider(&mut degrees, 0.0..=30.0).max_decimals(2).suffix("°");
        if form::number(
            ui,
            "Size",
            "How wide it looks. The sun is 0.53°. A wider one casts softer shadows.",
            slider,
        ) {
            light.angular_diameter = degrees.clamp(0.0, 90.0).to_radians();
        }
    }
    if light.kind != LightKind::Point {
        bearing(ui, &mut light.direction);
    }
    if let LightKind::Spot { inner, outer } = &mut light.kind {
        let mut angles = [*inner, *outer].map(|half| 2.0 * half.to_degrees());
        let [narrow, wide] = &mut angles;
        let slider = form::slider(wide, 1.0..=179.0).max_decimals(1).suffix("°");
        let is_widened =
            form::number(ui, "Outer angle", "The whole cone. Outside it the light is dark.", slider);
        let slider = form::slider(narrow, 0.0..=179.0).max_decimals(1).suffix("°");
        if form::number(ui, "Inner angle", "Within this cone the light has its full strength.", slider)
            || is_widened
        {
            [*inner, *outer] = [narrow.min(*wide), *wide].map(|full| (full * 0.5).to_radians());
        }
    }
}

/// Where the light comes from, as a surveyor would give it.
fn bearing(ui: &mut Ui, direction: &mut Vec3) {
    let towards = -direction.normalize_or(Vec3::NEG_Y);
    let mut elevation = towards.y.clamp(-1.0, 1.0).asin().to_degrees();
    let mut azimuth = towards.x.atan2(-towards.z).to_degrees().rem_euclid(360.0);
    let slider = form::slider(&mut elevation, -89.9..=89.9).max_decimals(1).suffix("°");
    let is_raised = form::number(ui, "Elevation", "How far above the horizon the light comes from.", slider);
    let slider = form::slider(&mut azimuth, 0.0..=359.9).max_decimals(1).suffix("°");
    if form::number(ui, "Azimuth", "The side that it comes from: 0° is −Z, and 90° is +X.", slider)
        || is_raised
    {
        let ((up, level), (east, north)) = (elevation.to_radians().sin_cos(), azimuth.to_radians().sin_cos());
        *direction = -Vec3::new(east * level, up, -north * level);
    }
}

fn sky(ui: &mut Ui, editor: &mut Editor, commands: &mut Vec<Command>) {
    form::heading(ui, "Sky");
    if let Some(SkyChoice::Panorama(panorama)) = &editor.document().sky {
        let name = panorama.path.file_name().unwrap_or_default().to_string_lossy();
        form::fact(ui, "Panorama", &panorama.path.to_string_lossy(), name);
        let mut degrees = editor.document().sky_rotation.unwrap_or(0.0);
        let tip = "Turns the panorama about the vertical, anticlockwise seen from above.";
        if form::number(ui, "Sky rotation", tip, form::slider(&mut degrees, -180.0..=180.0).suffix("°")) {
            editor.document_mut().sky_rotation = (degrees != 0.0).then_some(degrees);
        }
    } else if let Sky::Uniform(mut radiance) = editor.scene().sky {
        let tip = "The light from every direction. A clear sky has about 8,000 cd/m².";
        if form::radiance(ui, ["Sky luminance", "Sky colour"], tip, &mut radiance) {
            editor.document_mut().sky = Some(SkyChoice::Uniform(radiance));
        }
    }
    ui.horizontal(|ui| {
        if ui.button("Panorama…").on_hover_text("An equirectangular .hdr or .exr, in cd/m².").clicked() {
            commands.push(Command::Choose(Purpose::Sky));
        }
        let reset = ui.add_enabled(editor.document().sky.is_some(), Button::new("The scene's own sky"));
        if reset.clicked() {
            editor.document_mut().sky = None;
        }
    });
}
