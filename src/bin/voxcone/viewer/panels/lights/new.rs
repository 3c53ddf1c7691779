//! Where a new light stands, and how bright it starts.

use std::f32::consts::PI;

use egui::Ui;
use glam::DVec3;
use voxcone::scene::{Light, LightKind};

use crate::{
    document::{AreaLight, LightEdit},
    viewer::{
        editing::{Editor, Lens},
        picture::Live,
        widgets::form,
    },
};

/// A new lamp stands this share of the way from the eye to the surface in the middle of the view…
const LAMP_PLACE: f64 = 0.6;
/// …but no further outside the scene's box than this share of its diagonal…
const FARTHEST_OUTSIDE: f64 = 0.1;
/// …and this many points from every other's mark.
const MARK_GAP: f32 = 40.0;
const SPOT_DEGREES: [f32; 2] = [20.0, 30.0];
/// An area light's side, over its distance from what it lights.
const AREA_SHARE: f64 = 0.4;
/// No lamp can rival a picture whose white takes more lux than this, so there one starts as a real bulb.
const DAYLIGHT_LUX: f32 = 8000.0;
const BULB_LUMENS: f32 = 1600.0;

pub fn buttons(ui: &mut Ui, editor: &mut Editor, lens: &Lens, live: &Live) {
    // What makes a white surface white, at the present exposure.
    let lux = || PI / live.exposure();
    let [inner, outer] = SPOT_DEGREES.map(f32::to_radians);
    let lamps = [
        ("Add lamp", "Lamp", "A point light, in the middle of the view.", LightKind::Point, 0.25),
        (
            "Add spot",
            "Spot",
            "A spot light, aimed at the middle of the view.",
            LightKind::Spot { inner, outer },
            1.0,
        ),
    ];
    for (label, name, tip, kind, share) in lamps {
        if form::button(ui, label, tip, true) {
            let (position, reach) = place(editor, lens);
            let direction = reach.normalize_or(DVec3::NEG_Y).as_vec3();
            let light = with!(Light { name: name.into(), kind, direction, ..Light::point(position, 1.0) });
            let lumens = lumens(lux(), reach, share * light.lumens_per_candela().unwrap_or(1.0));
            editor.add_light(LightEdit { intensity: None, lumens: Some(lumens), ..LightEdit::from(&light) });
        }
    }
    if form::button(ui, "Add area", "A glowing rectangle, which faces the middle of the view.", true) {
        let (position, reach) = place(editor, lens);
        let (direction, size) = (reach.normalize_or(DVec3::NEG_Y), [rounded(AREA_SHARE * reach.length()); 2]);
        let lumens = lumens(lux(), reach, PI);
        editor.add_area_light(AreaLight {
            name: "Area light".into(),
            position,
            direction,
            size,
            lumens,
            ..AreaLight::default()
        });
    }
    let replaced =
        editor.document().replaces_suns().map(|other| format!("Every sun is replaced by {other}."));
    if form::button(
        ui,
        "Add sun",
        replaced.as_deref().unwrap_or("A directional light, from behind the camera."),
        replaced.is_none(),
    ) {
        let towards = glam::Vec3::Y - lens.camera.forward().with_y(0.0) * 0.7;
        editor.add_light(
            (&with!(Light { name: "Sun".into(), ..Light::sun(towards, rounded(lux().into()) as f32) }))
                .into(),
        );
    }
}

fn rounded(value: f64) -> f64 {
    form::brief(value).parse().ok().filter(|&value: &f64| value > 0.0).unwrap_or(1.0)
}

/// For `lux` at the end of `reach`, from a light that has `spread` lumens for each candela.
fn lumens(lux: f32, reach: DVec3, spread: f32) -> f32 {
    if lux > DAYLIGHT_LUX {
        BULB_LUMENS
    } else {
        rounded(f64::from(lux * spread) * reach.length_squared()).min(1e18) as f32
    }
}

/// Where it stands, and the way from there to the surface in the middle of the view.
fn place(editor: &Editor, lens: &Lens) -> (DVec3, DVec3) {
    let ray = lens.ray(lens.rect.center());
    let distance = editor.pick(ray).map_or_else(|| editor.view().distance(), |hit| hit.distance);
    let lamps =
        editor.scene().lights.iter().filter(|(_, light)| light.is_lamp()).map(|(_, lamp)| lamp.position);
    let taken = lamps.chain(editor.document().area_lights.iter().map(|light| light.position));
    let marks: Vec<_> = taken.filter_map(|position| lens.project(position)).collect();
    // Above the line of sight, so that a spot's handle and its aim do not hide each other; then to either side.
    let first = lens.rect.center() - egui::vec2(0.0, lens.rect.height() * 0.15);
    let steps = [0.0, -1.0, 1.0]
        .into_iter()
        .flat_map(|row| [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0].map(|column| egui::vec2(column, row)));
    let candidates = steps.map(|step| first + step * 1.5 * MARK_GAP);
    let lit = ray.at(distance);
    let room = editor.scene().subject_bounds().padded(FARTHEST_OUTSIDE * editor.size());
    let behind = |point| {
        let above = lens.ray(point);
        let usual =
            above.at(LAMP_PLACE * editor.pick(above).map_or(distance, |hit| hit.distance.min(distance)));
        if room.is_empty() { usual } else { usual.clamp(room.min, room.max) }
    };
    let is_clear = |&position: &DVec3| {
        lens.project(position).is_some_and(|point| marks.iter().all(|mark| mark.distance(point) > MARK_GAP))
    };
    let position = candidates.map(behind).find(is_clear).unwrap_or_else(|| behind(first));
    (position, lit - position)
}
