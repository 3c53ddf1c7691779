//! A colour as a swatch that opens a picker, and as the sRGB code that other programs show.

use egui::{
    Button, Color32, Mesh, Popup, PopupCloseBehavior, Response, Rgba, Sense, Shape, Stroke, Ui, Vec2,
    ecolor::HsvaGamma, vec2,
};
use glam::Vec3;

use super::typing;

const CODE_WIDTH: f32 = 72.0;
const PICKER: Vec2 = vec2(220.0, 150.0);

fn shown(color: Vec3) -> Color32 {
    Rgba::from_rgb(color.x, color.y, color.z).into()
}

fn linear(color: impl Into<Rgba>) -> Vec3 {
    Vec3::from_slice(&color.into().to_array()).clamp(Vec3::ZERO, Vec3::ONE)
}

/// `value` is linear. The response tells whether it has changed.
pub fn edit(ui: &mut Ui, label: &str, value: &mut Vec3) -> Response {
    let (before, id) = (*value, ui.scope_id().with(label));
    let size = vec2((ui.available_width() - CODE_WIDTH - 16.0).max(24.0), ui.spacing().interact_size.y);
    let mut swatch =
        ui.add(Button::new("").fill(shown(*value / value.max_element().max(1.0))).min_size(size));
    Popup::menu(&swatch)
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
        .show(|ui| picker(ui, id, value));

    let [red, green, blue, _] = shown(*value).to_array();
    let own = format!("#{red:02X}{green:02X}{blue:02X}");
    let (field, typed) = typing::line(ui, &own, CODE_WIDTH);
    field.accessible_name(format!("{label} in sRGB"));
    if let Some(code) = typed {
        match Color32::from_hex(&format!("#{}", code.trim().trim_start_matches('#'))) {
            Ok(color) => *value = linear(color.to_opaque()),
            Err(_) => {
                typing::refuse(ui.ctx(), format!("\"{code}\": it is not a colour's code, such as #FF8000."))
            }
        }
    }
    if *value != before {
        swatch.mark_changed();
    }
    swatch
}

fn picker(ui: &mut Ui, id: egui::Id, value: &mut Vec3) {
    // Grey has no hue, so the last one is remembered.
    let kept = ui
        .data(|data| data.get_temp::<(Vec3, HsvaGamma)>(id))
        .filter(|(color, _)| color.abs_diff_eq(*value, 1e-4));
    let before = kept.map_or_else(|| Rgba::from_rgb(value.x, value.y, value.z).into(), |(_, own)| own);
    let mut own = before;
    let shade = |at: Vec2| HsvaGamma { s: at.x, v: 1.0 - at.y, ..before };
    own = field(ui, "Saturation and brightness", PICKER, vec2(own.s, 1.0 - own.v), shade).map_or(own, shade);
    let hue = |at: Vec2| HsvaGamma { h: at.x, s: 1.0, v: 1.0, a: 1.0 };
    own.h = field(ui, "Hue", vec2(PICKER.x, 16.0), vec2(own.h, 0.5), hue).map_or(own.h, |at| at.x);
    if own != before {
        *value = linear(own);
        ui.data_mut(|data| data.insert_temp(id, (*value, own)));
    }
    ui.weak(format!("Linear, as in a settings file: {:.3}, {:.3}, {:.3}", value.x, value.y, value.z));
}

/// A rectangle of colours with a ring `at` a share of its size. It gives the place that is pressed.
fn field(ui: &mut Ui, name: &str, size: Vec2, at: Vec2, color: impl Fn(Vec2) -> HsvaGamma) -> Option<Vec2> {
    const STEPS: u32 = 12;
    let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, name));
    let mut mesh = Mesh::default();
    for (x, y) in (0..=STEPS).flat_map(|y| (0..=STEPS).map(move |x| (x, y))) {
        let (share, index) = (vec2(x as f32, y as f32) / STEPS as f32, y * (STEPS + 1) + x);
        mesh.colored_vertex(rect.lerp_inside(share), color(share).into());
        if x < STEPS && y < STEPS {
            mesh.add_triangle(index, index + 1, index + STEPS + 1);
            mesh.add_triangle(index + 1, index + STEPS + 1, index + STEPS + 2);
        }
    }
    ui.painter().add(Shape::mesh(mesh));
    for stroke in [Stroke::new(3.0, Color32::BLACK), Stroke::new(1.5, Color32::WHITE)] {
        ui.painter().circle_stroke(rect.lerp_inside(at.clamp(Vec2::ZERO, Vec2::ONE)), 5.0, stroke);
    }
    response.interact_pointer_pos().map(|pointer| (rect.clamp(pointer) - rect.min) / size)
}
