//! The handles that move, turn and scale the selection.

use std::f64::consts::TAU;

use egui::{Align2, Color32, FontId, Pos2, Rect, Response, Stroke, vec2};
use glam::{DQuat, DVec3};

use super::grips::{GRIP, Grips, drag};
use crate::{
    document::placement::Motion,
    viewer::{
        commands::Tool,
        editing::{Editor, Selection, box_edges},
        widgets::style,
    },
};

/// In points.
const ARROW_LENGTH: f64 = 72.0;
/// A drag of this many points doubles the size.
const SCALE_OCTAVE: f32 = 100.0;
/// With Ctrl, in radians.
const TURN_STEP: f64 = TAU / 24.0;
const RING_POINTS: u32 = 64;

/// A turn or a scaling that is under way. The selection's box changes with it, so its middle is kept.
#[derive(Clone, Copy)]
struct Hold {
    pivot: DVec3,
    /// How far the point that was grabbed moves for each radian.
    tangent: egui::Vec2,
    /// The radians that the pointer has asked for, and those that have been given.
    asked: f64,
    given: f64,
}

pub fn show(grips: &Grips, editor: &mut Editor, tool: &mut Tool) {
    let Some(bounds) = editor.selected_bounds() else { return };
    for edge in box_edges(bounds.corners()).filter(|_| !matches!(editor.selection, Selection::AreaLight(_))) {
        grips.lens.draw_line(&grips.painter, edge, Stroke::new(1.2, style::SELECTED));
    }
    let [turns, scales] = editor.can_turn_and_scale();
    let memory = grips.ui.scope_id().with("hold");
    let held = grips.ui.data_mut(|data| data.remove_temp::<Option<Hold>>(memory)).flatten();
    let pivot = held.map_or(bounds.center(), |hold| hold.pivot);
    let held = match (*tool, grips.lens.project(pivot)) {
        (_, None) => None,
        (Tool::Turn, _) if turns => grips.rings(editor, pivot, held),
        (Tool::Scale, Some(center)) if scales => grips.corner(editor, pivot, center),
        (_, Some(center)) => {
            grips.arrows(editor, pivot, center);
            None
        }
    };
    grips.ui.data_mut(|data| data.insert_temp(memory, held));
    if turns {
        toolbar(grips, tool, scales);
    }
}

fn toolbar(grips: &Grips, tool: &mut Tool, scales: bool) {
    let area = egui::Area::new(egui::Id::unique("tools")).pivot(Align2::CENTER_BOTTOM);
    area.fixed_pos(grips.lens.rect.center_bottom() - vec2(0.0, 8.0)).show(grips.ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).inner_margin(3).show(ui, |ui| {
            ui.horizontal(|ui| {
                let tools = [
                    (Tool::Move, "Move", "G"),
                    (Tool::Turn, "Turn", "R. With Ctrl, in steps of 15°."),
                    (Tool::Scale, "Resize", "T"),
                ];
                for (offered, label, key) in tools.into_iter().take(if scales { 3 } else { 2 }) {
                    ui.selectable_value(tool, offered, label).on_hover_text(key);
                }
            })
        })
    });
}

impl Grips<'_> {
    fn arrows(&self, editor: &mut Editor, origin: DVec3, center: Pos2) {
        let length = ARROW_LENGTH * self.lens.scale_at(origin);
        for ((axis, color), name) in DVec3::AXES.into_iter().zip(style::AXES).zip(["X", "Y", "Z"]) {
            let Some(tip) = self.lens.project(origin + axis * length) else { continue };
            let arm = tip - center;
            // An axis that points at the eye would leap at the least drag.
            if arm.length() < GRIP {
                continue;
            }
            let response = self.grip(&format!("Move along {name}"), 0, tip, GRIP);
            self.painter.line_segment([center, tip], Stroke::new(4.5, style::SHADE));
            self.painter.line_segment([center, tip], Stroke::new(2.5, color));
            self.knob(&response, tip, color);
            self.painter.text(tip, Align2::CENTER_CENTER, name, FontId::proportional(10.0), Color32::BLACK);
            editor.shift_selection(axis * length * f64::from(drag(&response).dot(arm) / arm.length_sq()));
        }
        if !matches!(editor.selection, Selection::Light(_) | Selection::AreaLight(_)) {
            let response = self.grip("Move across the view", 0, center, GRIP);
            self.knob(&response, center, Color32::WHITE);
            editor.shift_selection(self.lens.shift(origin, drag(&response)));
        }
    }

    fn rings(&self, editor: &mut Editor, pivot: DVec3, held: Option<Hold>) -> Option<Hold> {
        let (radius, pointer) =
            (ARROW_LENGTH * self.lens.scale_at(pivot), self.ui.input(|input| input.pointer.hover_pos()));
        let (mut kept, mut is_pointed_at) = (None, false);
        for (number, (color, name)) in style::AXES.into_iter().zip(["X", "Y", "Z"]).enumerate() {
            let (axis, start) = (DVec3::AXES[number], DVec3::AXES[(number + 1) % 3]);
            self.lens.draw_circle(&self.painter, pivot, axis, radius, Stroke::new(4.0, style::SHADE));
            self.lens.draw_circle(&self.painter, pivot, axis, radius, Stroke::new(2.0, color));
            // The knob waits on the ring's near side, and comes to the pointer when that is on the ring.
            let arms = (0..RING_POINTS)
                .map(|step| start.rotate_axis(axis, TAU * f64::from(step) / f64::from(RING_POINTS)) * radius);
            let points: Vec<_> =
                arms.filter_map(|arm| Some((arm, self.lens.project(pivot + arm)?))).collect();
            let least = |cost: &dyn Fn(&(DVec3, Pos2)) -> f64| {
                points.iter().copied().min_by(|a, b| cost(a).total_cmp(&cost(b)))
            };
            let under = pointer.and_then(|pointer| {
                least(&|point| point.1.distance(pointer).into())
                    .filter(|point| point.1.distance(pointer) < 0.4 * GRIP)
            });
            let resting = || least(&|&(arm, _)| self.lens.depth(pivot + arm) - 0.8 * arm.dot(start));
            let under = under.filter(|_| !std::mem::replace(&mut is_pointed_at, true));
            let Some((arm, place)) = under.or_else(resting) else { continue };
            let response = self.grip(&format!("Turn about {name}"), 0, place, GRIP);
            self.knob(&response, place, color);
            if response.is_pointer_button_down_on() || response.dragged() {
                let ahead = self.lens.project(pivot + arm + axis.cross(arm) * 0.01).unwrap_or(place);
                let fresh = Hold { pivot, tangent: (ahead - place) * 100.0, asked: 0.0, given: 0.0 };
                kept = Some(self.turn(editor, &response, axis, held.unwrap_or(fresh)));
            }
        }
        kept
    }

    fn turn(&self, editor: &mut Editor, response: &Response, axis: DVec3, hold: Hold) -> Hold {
        // A ring that is seen edge on would spin at the least drag.
        let asked = hold.asked
            + f64::from(
                drag(response).dot(hold.tangent.normalized())
                    / hold.tangent.length().max(0.5 * ARROW_LENGTH as f32),
            );
        let given = if self.ui.input(|input| input.modifiers.command) {
            (asked / TURN_STEP).round() * TURN_STEP
        } else {
            asked
        };
        if given != hold.given {
            editor.move_selection(Motion {
                pivot: hold.pivot,
                turn: DQuat::from_axis_angle(axis, given - hold.given),
                ..Motion::NONE
            });
        }
        Hold { asked, given, ..hold }
    }

    fn corner(&self, editor: &mut Editor, pivot: DVec3, center: Pos2) -> Option<Hold> {
        let outward = vec2(1.0, -1.0).normalized();
        let tip = center + outward * ARROW_LENGTH as f32;
        let response = self.grip("Make it larger or smaller", 0, tip, GRIP);
        self.painter.line_segment([center, tip], Stroke::new(4.5, style::SHADE));
        self.painter.line_segment([center, tip], Stroke::new(2.5, Color32::WHITE));
        self.painter.rect(
            Rect::from_center_size(tip, egui::Vec2::splat(13.0)),
            2.0,
            Color32::WHITE,
            Stroke::new(1.5, style::SHADE),
            egui::StrokeKind::Middle,
        );
        // What stands on a floor stays on it.
        let stands = !matches!(editor.selection, Selection::AreaLight(_));
        let foot =
            editor.selected_bounds().filter(|_| stands).map_or(pivot, |bounds| pivot.with_y(bounds.min.y));
        editor.move_selection(Motion {
            pivot: foot,
            scale: f64::from(drag(&response).dot(outward) / SCALE_OCTAVE).exp2(),
            ..Motion::NONE
        });
        response.dragged().then_some(Hold { pivot, tangent: outward, asked: 0.0, given: 0.0 })
    }
}
