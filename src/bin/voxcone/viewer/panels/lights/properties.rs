//! The controls of one light.

use egui::Ui;
use glam::{DVec3, Vec3};
use voxcone::{
    color::luminance,
    scene::{Id, KELVINS, Light, LightKind, color_of_kelvin},
};

use crate::{
    document::{Part, placement::SCALES, settings::MAX_MAGNITUDE},
    viewer::{
        editing::Editor,
        widgets::{form, typing},
    },
};

/// Of an incandescent bulb.
const USUAL_KELVIN: f32 = 2700.0;
const FLUX_TIP: &str = "All the light that it gives, as on a bulb's packet: 800 lm replace 60 W.";

/// Candela and lumens go with the square of the scene's unit.
fn level<'a>(value: &'a mut f32, scene_size: f64, unit: &'a str) -> form::Number<'a, f32> {
    let square = scene_size.powi(2);
    form::magnitude(
        value,
        1e-2 * square.min(1.0) as f32,
        (1e6 * square.max(1.0)).min(MAX_MAGNITUDE) as f32,
        unit,
    )
}

fn name(ui: &mut Ui, name: &mut String) {
    let field = egui::TextEdit::singleline(name).desired_width(f32::INFINITY);
    form::row(ui, "Name", "What the list and the settings file call it.", |ui| ui.add(field));
}

fn tint(ui: &mut Ui, color: &mut Vec3, kelvin: &mut Option<f32>) {
    form::switch_option(
        ui,
        "By temperature",
        "The colour of a black body, in place of a chosen one.",
        kelvin,
        USUAL_KELVIN,
    );
    if let Some(kelvin) = kelvin {
        let slider = form::slider(kelvin, KELVINS).logarithmic(true).max_decimals(0).suffix(" K");
        form::number(
            ui,
            "Temperature",
            "A candle has 1,900 K, a warm bulb 2,700, and daylight 6,500.",
            slider,
        );
    } else {
        form::color(ui, "Colour", "The colour of its light.", color);
    }
}

fn position(ui: &mut Ui, position: &mut DVec3, scene_size: f64) {
    form::vector(ui, "Position", "You can also drag the light in the picture.", position, scene_size);
}

pub fn light(ui: &mut Ui, editor: &mut Editor, id: Id<Light>) {
    let Some(mut light) = editor.scene().lights.get(id).cloned() else { return };
    form::heading(ui, &light.label(id));
    if let Some(other) = editor.document().replaces_suns().filter(|_| !light.is_lamp()) {
        return form::hint(
            ui,
            if light.enabled {
                "The Daylight tab moves this sun.".into()
            } else {
                format!("It is replaced by {other}.")
            },
        );
    }
    let (size, own) = (editor.size(), &editor.opened.model.scene);
    let edit = editor.document().light_edit_of(own, id);
    let rating = edit.map_or((None, None), |edit| (edit.lumens, edit.kelvin));
    let has_chosen_intensity = edit.is_some_and(|edit| edit.intensity.is_some() && edit.lumens.is_none());
    let (mut lumens, mut kelvin) = rating;
    if own.lights.get(id).is_none() {
        name(ui, &mut light.name);
    }
    if let Some(each) = light.lumens_per_candela() {
        let mut flux = lumens.unwrap_or(light.intensity * each);
        lumens = if form::number(ui, "Flux", FLUX_TIP, level(&mut flux, size, " lm")) {
            Some(flux)
        } else {
            lumens
        };
    }
    intensity(ui, &mut light, size);
    let brightness = luminance(light.color);
    tint(ui, &mut light.color, &mut kelvin);
    // Candela or lux that were chosen hold for any colour, as lumens do.
    let chosen_color = edit.and_then(|edit| edit.color);
    let color = match (kelvin, rating.1) {
        (Some(kelvin), _) => color_of_kelvin(kelvin),
        (None, Some(_)) => chosen_color.or(own.lights.get(id).map(|own| own.color)).unwrap_or(Vec3::ONE),
        (None, None) => light.color,
    };
    let ratio = brightness / luminance(color);
    if has_chosen_intensity && lumens.is_none() && ratio.is_normal() {
        light.intensity *= ratio;
    }
    if light.is_lamp() {
        position(ui, &mut light.position, size);
        let slider = form::slider(&mut light.radius, 0.0..=0.05 * size as f32).limits(0.0..=form::GREATEST);
        form::number(ui, "Radius", "The lamp is a ball. A larger one casts softer shadows.", slider);
    } else {
        let mut degrees = light.angular_diameter.to_degrees();
        let slider = form::slider(&mut degrees, 0.0..=30.0).limits(0.0..=90.0).max_decimals(2).suffix("°");
        if form::number(
            ui,
            "Size",
            "How wide it looks. The sun is 0.53°. A wider one casts softer shadows.",
            slider,
        ) {
            light.angular_diameter = degrees.to_radians();
        }
    }
    if light.kind != LightKind::Point {
        bearing(ui, &mut light.direction);
    }
    if let LightKind::Spot { inner, outer } = &mut light.kind {
        cone(ui, inner, outer);
    }
    let (document, own) = editor.edits();
    if (lumens, kelvin) != rating
        && let Some(edit) = document.edit_light(own, id)
    {
        (edit.lumens, edit.kelvin) = (lumens, kelvin);
        edit.intensity.take_if(|_| lumens.is_some());
    }
    editor.change_light(id, |changed| *changed = light);
}

/// In true candela or lux. A light's own `intensity` is glTF's, which its colour multiplies.
fn intensity(ui: &mut Ui, light: &mut Light, scene_size: f64) {
    let brightness = luminance(light.color);
    let mut amount = light.intensity * brightness;
    let (tip, slider) = match light.kind {
        LightKind::Directional => (
            "Lux on a surface that faces it. Noon is 100,000 and an overcast day 1,000.",
            level(&mut amount, 1.0, " lx"),
        ),
        _ => (
            "Candela, where it is brightest. A candle is 1, and a household bulb about 70.",
            level(&mut amount, scene_size, " cd"),
        ),
    };
    // A black light has none to give.
    if ui.add_enabled_ui(brightness > 0.0, |ui| form::number(ui, "Intensity", tip, slider)).inner {
        light.intensity = (amount / brightness).min(MAX_MAGNITUDE as f32);
    }
}

/// Its half-angles are in radians.
fn cone(ui: &mut Ui, inner: &mut f32, outer: &mut f32) {
    let before = [*inner, *outer].map(f32::to_degrees);
    let mut full = before.map(|half| 2.0 * half);
    let slider = |angle, least| form::slider(angle, least..=180.0).max_decimals(1).suffix("°");
    let [narrow, wide] = &mut full;
    form::number(
        ui,
        "Outer angle",
        "The full angle of the whole cone. Outside it the light is dark.",
        slider(wide, 1.0),
    );
    form::number(
        ui,
        "Inner angle",
        "The full angle within which the light has all its strength.",
        slider(narrow, 0.0),
    );
    let mut halves = full.map(|full| 0.5 * full);
    let field = |angle, least| form::field(angle, least..=90.0).speed(0.25).max_decimals(1).suffix("°");
    let [narrow, wide] = &mut halves;
    let tip = "The inner and the outer one, from the axis, as glTF and a settings file's `angles` have them.";
    form::fields(ui, "Half-angles", tip, [(field(narrow, 0.0), "inner"), (field(wide, 0.5), "outer")]);
    if halves[0] != before[0] && halves[0] > halves[1] && ui.ctx().dragged_id().is_none() {
        typing::refuse(ui.ctx(), "The inner angle cannot be wider than the outer one.".into());
    } else if halves != before {
        [*inner, *outer] = [halves[0].min(halves[1]), halves[1]].map(f32::to_radians);
    }
}

pub fn area_light(ui: &mut Ui, editor: &mut Editor, place: usize) {
    let size = editor.size();
    let Some(light) = editor.document_mut().area_lights.get_mut(place) else { return };
    form::heading(ui, &light.name);
    name(ui, &mut light.name);
    form::number(ui, "Flux", FLUX_TIP, level(&mut light.lumens, size, " lm"));
    tint(ui, &mut light.color, &mut light.kelvin);
    for (label, side) in ["Width", "Height"].into_iter().zip(&mut light.size) {
        form::size(
            ui,
            label,
            "A larger one casts softer shadows, with the same flux.",
            side,
            1e-3 * size..=size,
            SCALES,
        );
    }
    position(ui, &mut light.position, size);
    let mut direction = light.direction.as_vec3();
    bearing(ui, &mut direction);
    if direction != light.direction.as_vec3() {
        light.direction = direction.as_dvec3();
    }
}

/// Where the light comes from, as a surveyor would give it.
fn bearing(ui: &mut Ui, direction: &mut Vec3) {
    let towards = -direction.normalize_or(Vec3::NEG_Y);
    let mut elevation = towards.y.clamp(-1.0, 1.0).asin().to_degrees();
    let mut azimuth = towards.x.atan2(-towards.z).to_degrees().rem_euclid(360.0);
    let slider = form::slider(&mut elevation, -89.9..=89.9).limits(-90.0..=90.0).max_decimals(1).suffix("°");
    let is_raised = form::number(ui, "Elevation", "How far above the horizon the light comes from.", slider);
    let slider = form::slider(&mut azimuth, 0.0..=359.9).limits(-360.0..=360.0).max_decimals(1).suffix("°");
    if form::number(ui, "Azimuth", "The side that it comes from: 0° is −Z, and 90° is +X.", slider)
        || is_raised
    {
        let ((up, level), (east, north)) = (elevation.to_radians().sin_cos(), azimuth.to_radians().sin_cos());
        *direction = -Vec3::new(east * level, up, -north * level);
    }
}
