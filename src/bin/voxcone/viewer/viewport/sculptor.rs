//! The sculpt tool: turns drags into strokes.

use std::sync::Arc;

use egui::{Color32, InputState, Painter, Pos2, Stroke};
use glam::{DVec3, Vec3};
use voxcone::{
    io::Inputs,
    sculpt::{Brush, Look, SculptError, Sculpture, Settings, Start},
};

use crate::viewer::{
    editing::{Editor, Lens},
    picture::{Lines, Segment},
    widgets::style,
};

/// At full strength, inflating moves the surface this many radii in a second.
const INFLATE_RATE: f32 = 1.2;
/// At full strength, smoothing takes full effect this often in a second.
const SMOOTH_RATE: f32 = 4.0;
/// At full strength, the radians of twist for each point of a drag.
const TWIST_RATE: f32 = 0.02;

/// A start shape's default size, as a share of the height of the view where it is put.
const START_SHARE: f64 = 0.16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BrushChoice {
    Sweep,
    Inflate,
    Deflate,
    Smooth,
    Twist,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StartChoice {
    Sphere,
    Box,
    Torus,
}

/// What a new sculpture is made from. It is told in shares, so that it suits a scene of any size.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub start: StartChoice,
    /// Half its width. `None` fits it to the view.
    pub radius: Option<f32>,
    /// How many elements fit across it.
    pub elements_across: f32,
    pub look: Look,
}

impl Recipe {
    /// The sculpture, and its place: sunk a little into the surface in the middle of the view.
    pub fn place(&self, editor: &Editor, lens: &Lens) -> (Start, Settings, DVec3) {
        let ray = lens.ray(lens.rect.center());
        let hit = editor.pick(ray);
        let point = hit.map_or_else(|| editor.view().target, |hit| hit.position);
        let fitted = START_SHARE * lens.scale_at(point) * f64::from(lens.rect.height());
        let radius = self.radius.unwrap_or(fitted as f32);
        let (start, half_height) = match self.start {
            StartChoice::Sphere => (Start::Sphere { radius }, radius),
            StartChoice::Box => (Start::Box { size: Vec3::splat(1.6 * radius) }, 0.8 * radius),
            StartChoice::Torus => (Start::Torus { radius: 0.7 * radius, tube: 0.3 * radius }, 0.3 * radius),
        };
        let size = 2.0 * radius / self.elements_across;
        let settings =
            with!(Settings { look: self.look.clone(), ..Settings::new(size.min(0.15 * radius), size) });
        (start, settings, point + hit.map_or(DVec3::ZERO, |hit| (hit.normal * 0.6 * half_height).as_dvec3()))
    }
}

/// A stroke under way.
#[derive(Clone, Copy, Debug)]
struct Grip {
    brush: BrushChoice,
    /// In the sculpture's space.
    center: Vec3,
    normal: Vec3,
    pointer: Pos2,
}

#[derive(Debug)]
pub struct Sculptor {
    pub recipe: Recipe,
    /// Of the models that elements have been made of.
    pub element_files: Inputs,
    pub brush: BrushChoice,
    /// In element sizes.
    pub radius: f32,
    pub strength: f32,
    pub shows_canvas: bool,
    grip: Option<Grip>,
    /// With the scene's revision and the eye that it was made for.
    wireframe: Option<((u64, DVec3), Arc<Lines>)>,
}

impl Default for Sculptor {
    fn default() -> Self {
        let recipe =
            Recipe { start: StartChoice::Sphere, radius: None, elements_across: 14.0, look: Look::default() };
        Self {
            recipe,
            element_files: Inputs::default(),
            brush: BrushChoice::Sweep,
            radius: 4.0,
            strength: 0.8,
            shows_canvas: false,
            grip: None,
            wireframe: None,
        }
    }
}

fn placed(editor: &Editor) -> Option<(&Sculpture, DVec3)> {
    Some((editor.opened.sculpture.as_ref()?, editor.document().sculpture.as_ref()?.position))
}

/// The point and normal of the canvas under the pointer, in the sculpture's space.
fn touch(editor: &Editor, lens: &Lens, pointer: Pos2) -> Option<(Vec3, Vec3)> {
    let ((sculpture, origin), ray) = (placed(editor)?, lens.ray(pointer));
    let hit = sculpture.cast_ray((ray.origin - origin).as_vec3(), ray.direction.as_vec3())?;
    Some((hit.position, hit.normal))
}

impl Sculptor {
    pub const RADII: std::ops::RangeInclusive<f32> = 1.0..=40.0;

    pub fn scale_radius(&mut self, factor: f32) {
        self.radius = (self.radius * factor).clamp(*Self::RADII.start(), *Self::RADII.end());
    }

    pub fn is_drawing(&self) -> bool {
        self.grip.is_some()
    }

    /// Puts the brush down, if `pointer` is over the sculpture. Shift smooths, and Ctrl inverts.
    pub fn begin(
        &mut self,
        editor: &mut Editor,
        lens: &Lens,
        pointer: Pos2,
        keys: egui::Modifiers,
    ) -> Result<(), SculptError> {
        let Some((center, normal)) = touch(editor, lens, pointer) else { return Ok(()) };
        let choice = match self.brush {
            _ if keys.shift => BrushChoice::Smooth,
            BrushChoice::Inflate if keys.command => BrushChoice::Deflate,
            BrushChoice::Deflate if keys.command => BrushChoice::Inflate,
            other => other,
        };
        let brush = match choice {
            BrushChoice::Sweep => Brush::Sweep,
            BrushChoice::Inflate | BrushChoice::Deflate => Brush::Inflate,
            BrushChoice::Smooth => Brush::Smooth,
            BrushChoice::Twist => Brush::Twist { axis: None },
        };
        if let Some(sculpture) = editor.sculpture_mut() {
            sculpture.begin_stroke(brush, self.radius * sculpture.settings().size, center)?;
            self.grip = Some(Grip { brush: choice, center, normal, pointer });
        }
        Ok(())
    }

    /// Carries a stroke on for `seconds`, and ends it when the button is up.
    pub fn advance(
        &mut self,
        editor: &mut Editor,
        lens: &Lens,
        input: &InputState,
        seconds: f32,
    ) -> Result<(), SculptError> {
        let (Some(mut grip), Some((sculpture, origin))) = (self.grip.take(), placed(editor)) else {
            return Ok(());
        };
        let pointer = input.pointer.latest_pos().unwrap_or(grip.pointer);
        // A weak sweep lags behind the pointer. If the surface lagged behind the brush, it would slip out.
        let drag = (pointer - std::mem::replace(&mut grip.pointer, pointer)) * self.strength;
        let swell = INFLATE_RATE * self.radius * sculpture.settings().size * seconds * self.strength;
        let amount = match grip.brush {
            BrushChoice::Sweep => 1.0,
            BrushChoice::Inflate => swell,
            BrushChoice::Deflate => -swell,
            BrushChoice::Smooth => (SMOOTH_RATE * seconds).min(1.0) * self.strength,
            BrushChoice::Twist => -TWIST_RATE * drag.x,
        };
        match grip.brush {
            BrushChoice::Sweep => grip.center += lens.shift(origin + grip.center.as_dvec3(), drag).as_vec3(),
            BrushChoice::Twist => {}
            _ => {
                (grip.center, grip.normal) =
                    touch(editor, lens, pointer).unwrap_or((grip.center, grip.normal))
            }
        }
        let Some(sculpture) = editor.sculpture_mut() else { return Ok(()) };
        sculpture.continue_stroke(grip.center, amount)?;
        if input.pointer.primary_down() {
            self.grip = Some(grip);
        } else {
            sculpture.end_stroke();
        }
        Ok(())
    }

    /// Takes the last stroke back, or brings it back.
    pub fn step_history(&mut self, editor: &mut Editor, is_backward: bool) {
        let can_step = |(sculpture, _): (&Sculpture, _)| {
            if is_backward { sculpture.can_undo() } else { sculpture.can_redo() }
        };
        if placed(editor).is_some_and(can_step)
            && let Some(sculpture) = editor.sculpture_mut()
        {
            self.grip = None;
            _ = if is_backward { sculpture.undo() } else { sculpture.redo() };
        }
    }

    /// Lets go of a sculpture that is no longer there.
    pub fn forget(&mut self) {
        (self.grip, self.wireframe, self.recipe.radius) = (None, None, None);
    }

    /// A ring where the brush ends, and one where it has half its strength.
    pub fn draw_cursor(&self, painter: &Painter, editor: &Editor, lens: &Lens, pointer: Option<Pos2>) {
        // (1 − x²)² = ½.
        const HALF_STRENGTH: f64 = 0.5412;
        let held = self.grip.map(|grip| (grip.center, grip.normal));
        let under = held.or_else(|| touch(editor, lens, pointer?));
        let (Some((center, normal)), Some((sculpture, origin))) = (under, placed(editor)) else { return };
        let (center, normal) = (origin + center.as_dvec3(), normal.as_dvec3());
        let radius = f64::from(self.radius * sculpture.settings().size);
        let color = if self.is_drawing() { style::SELECTED } else { Color32::WHITE };
        lens.draw_circle(painter, center, normal, radius, Stroke::new(3.5, style::SHADE));
        lens.draw_circle(painter, center, normal, radius, Stroke::new(1.5, color));
        lens.draw_circle(painter, center, normal, radius * HALF_STRENGTH, Stroke::new(0.7, color));
        lens.draw_line(painter, [center, center + normal * radius * 0.5], Stroke::new(1.5, color));
    }

    /// The canvas's edges, if they are wanted.
    pub fn wireframe(&mut self, editor: &Editor, eye: DVec3) -> Option<Arc<Lines>> {
        /// How deep under the elements' tops the canvas may lie, in element sizes, along a slanting ray.
        const COVER: f32 = 2.5;
        let (sculpture, origin) = placed(editor).filter(|_| self.shows_canvas)?;
        let key = (editor.revision(), eye);
        self.wireframe.take_if(|(made_for, _)| *made_for != key);
        let make = || {
            let (mesh, eye) = (sculpture.canvas_mesh(), (eye - origin).as_vec3());
            let faces =
                mesh.triangles().iter().map(|face| face.map(|vertex| mesh.positions()[vertex as usize]));
            let fronts = faces.filter(|&[a, b, c]| (b - a).cross(c - a).dot(eye - a) > 0.0);
            let edges = fronts.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
            let segments = edges.map(|ends| Segment::new(ends, style::level_color(1))).collect();
            (key, Arc::new(Lines { origin, slack: COVER * sculpture.settings().size, segments }))
        };
        Some(self.wireframe.get_or_insert_with(make).1.clone())
    }
}
