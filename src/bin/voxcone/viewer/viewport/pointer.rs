//! Hands the pointer and the keys to the camera, the handles or the sculpt tool.

use egui::{PointerButton, Rect, Response, Sense, Ui};
use glam::DVec3;
use voxcone::sculpt::SculptError;

use super::{
    dial, gizmo,
    grips::Grips,
    light_marks,
    navigation::{self, Flight},
    overlays,
    pixel_cones::PixelCones,
    readings::PlanePreview,
    sculptor::Sculptor,
};
use crate::viewer::{
    commands::{Tab, Tool},
    editing::{Editor, Lens, Selection},
};

/// The wheel doubles the speed or the magnification over this many points.
const WHEEL_OCTAVE: f64 = 160.0;
/// A click on a wall chooses the room this far before it, in metres.
const ROOM_SIDE: f64 = 0.2;

#[derive(Debug)]
pub struct Viewport {
    pub rect: Rect,
    pub flight: Flight,
    pub pixel_cones: PixelCones,
    pub sculptor: Sculptor,
    pub shows_handles: bool,
    pub tool: Tool,
    pub plane: PlanePreview,
    /// Where the pointer rests on the picture.
    pub hover: Option<egui::Pos2>,
}

/// What the viewport needs to know about this frame.
#[derive(Clone, Copy, Debug)]
pub struct FrameInput {
    pub seconds: f32,
    /// Whether a field or a dialog has the keyboard.
    pub is_typing: bool,
}

impl Viewport {
    pub fn new(rect: Rect) -> Self {
        let (flight, pixel_cones, sculptor, tool, plane) = Default::default();
        Self { rect, flight, pixel_cones, sculptor, shows_handles: true, tool, plane, hover: None }
    }

    /// Lets go of everything that belonged to the last scene.
    pub fn forget_scene(&mut self) {
        (self.pixel_cones.point, self.plane) = Default::default();
        self.sculptor.forget();
    }

    pub fn lens(&self, editor: &Editor) -> Lens {
        Lens { camera: editor.camera(), rect: self.rect }
    }

    /// The open `tab` decides what a click does, and a click may open the tab of what it selects.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        editor: &mut Editor,
        tab: &mut Tab,
        frame: FrameInput,
    ) -> Result<(), SculptError> {
        self.rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(self.rect, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Picture"));
        let stroke = self.sculpt(ui, &response, editor, *tab, frame.seconds);
        if !self.sculptor.is_drawing() {
            self.navigate(ui, &response, editor, frame);
        }

        let lens = self.lens(editor);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            let hit = editor.pick(lens.ray(pointer));
            match tab {
                Tab::Inspect => self.pixel_cones.point = hit,
                Tab::Daylight if editor.document().grid.height.is_some() => {
                    let document = editor.document_mut();
                    let own = |point| document.placement.transform().inverse().transform_point3(point);
                    document.grid.room = hit.map(|hit| own(hit.position + ROOM_SIDE * hit.normal.as_dvec3()));
                }
                Tab::Sculpt | Tab::Daylight | Tab::Film | Tab::Bake => {}
                _ => {
                    editor.select(hit, *tab == Tab::Scene);
                    match editor.selection {
                        _ if *tab == Tab::Scene => {}
                        Selection::Nothing => {}
                        Selection::AreaLight(_) => *tab = Tab::Lights,
                        _ => *tab = Tab::Surface,
                    }
                }
            }
        }
        let painter = ui.painter_at(self.rect);
        self.pixel_cones.draw(&painter, &lens, editor);
        self.hover = response.hover_pos().filter(|_| !response.dragged());
        if *tab == Tab::Sculpt {
            self.sculptor.draw_cursor(&painter, editor, &lens, self.hover);
        } else if self.shows_handles {
            self.handles(&Grips { ui, lens: &lens, painter }, editor, tab);
        }
        stroke
    }

    fn handles(&mut self, grips: &Grips, editor: &mut Editor, tab: &mut Tab) {
        if matches!(tab, Tab::Lights | Tab::Daylight) && dial::show(grips, editor) {
            *tab = Tab::Lights;
        }
        if *tab == Tab::Film {
            overlays::camera_path(&grips.painter, grips.lens, editor);
        } else if !matches!(tab, Tab::Daylight | Tab::Bake) {
            gizmo::show(grips, editor, &mut self.tool);
            if light_marks::show(grips, editor) && *tab != Tab::Scene {
                *tab = Tab::Lights;
            }
        }
    }

    fn sculpt(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &mut Editor,
        tab: Tab,
        seconds: f32,
    ) -> Result<(), SculptError> {
        let lens = self.lens(editor);
        let (keys, press) = ui.input(|input| {
            (input.modifiers, input.pointer.press_origin().filter(|_| input.pointer.primary_pressed()))
        });
        if let Some(pointer) =
            press.filter(|_| tab == Tab::Sculpt && response.is_pointer_button_down_on() && !keys.alt)
        {
            self.sculptor.begin(editor, &lens, pointer, keys)?;
        }
        if self.sculptor.is_drawing() || editor.settle_sculpture() {
            ui.ctx().request_repaint();
        }
        ui.input(|input| self.sculptor.advance(editor, &lens, input, seconds))
    }

    fn navigate(&mut self, ui: &Ui, response: &Response, editor: &mut Editor, frame: FrameInput) {
        let (way, keys, wheel, pinch) = ui.input(|input| {
            // With Shift down, the wheel arrives as a sideways scroll.
            let wheel = input.smooth_scroll_delta.x + input.smooth_scroll_delta.y;
            (self.flight.steer(input, frame.is_typing), input.modifiers, wheel, input.zoom_delta())
        });
        let is_on_picture = |at| self.rect.contains(at) && ui.ctx().layer_id_at(at) == Some(ui.layer_id());
        let fingers = ui.input(|input| input.multi_touch()).filter(|two| is_on_picture(two.start_pos));
        let (size, drag) =
            (editor.size(), fingers.map_or(response.drag_delta(), |two| two.translation_delta));
        let is_looking = response.dragged_by(PointerButton::Secondary);
        if way != DVec3::ZERO {
            navigation::fly(editor.view_mut(), way * self.flight.pace(size) * f64::from(frame.seconds));
            ui.ctx().request_repaint();
        }
        if response.drag_started() && !is_looking {
            self.focus(editor);
        }
        if drag != egui::Vec2::ZERO {
            let lens = self.lens(editor);
            let view = editor.view_mut();
            match (is_looking, keys.shift || fingers.is_some()) {
                (true, _) => navigation::look(view, drag),
                (false, false) => navigation::orbit(view, drag),
                (false, true) => navigation::pan(view, lens.shift(view.target, -drag)),
            }
        }

        let factor = (f64::from(wheel) / WHEEL_OCTAVE).exp2() * f64::from(pinch);
        if factor != 1.0 && (response.hovered() || response.dragged() || fingers.is_some()) {
            if way != DVec3::ZERO || ui.input(|input| input.pointer.secondary_down()) {
                self.flight.scale_speed(factor);
            } else {
                self.focus(editor);
                navigation::zoom(editor.view_mut(), factor, size);
            }
        }
    }

    /// Puts the pivot on the surface in the middle of the picture, unless it is inside the selection.
    fn focus(&self, editor: &mut Editor) {
        let target = editor.view().target;
        if editor
            .selected_bounds()
            .is_some_and(|bounds| bounds.center().abs_diff_eq(target, editor.size() * 1e-6))
        {
            return;
        }
        if let Some(hit) = editor.pick(self.lens(editor).ray(self.rect.center())) {
            navigation::focus(editor.view_mut(), hit.distance);
        }
    }
}
