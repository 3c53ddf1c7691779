//! Between points of the window and points of the scene.

use egui::{Pos2, Rect};
use glam::{DVec2, DVec3, Vec2};
use voxcone::{
    scene::{Camera, Projection},
    trace::Ray,
};

/// A line is cut off where it is nearer than this share of its far end's depth.
const NEAR_SHARE: f64 = 1e-3;

/// A camera, and the part of the window that shows its picture.
#[derive(Clone, Debug)]
pub struct Lens {
    pub camera: Camera,
    pub rect: Rect,
}

impl Lens {
    pub fn aspect(&self) -> f32 {
        self.rect.width().max(1.0) / self.rect.height().max(1.0)
    }

    pub fn ray(&self, position: Pos2) -> Ray {
        let ndc = (position - self.rect.center()) / (self.rect.size() * 0.5).max(egui::Vec2::ONE);
        let (origin, direction) = self.camera.ray(Vec2::new(ndc.x, -ndc.y), self.aspect());
        Ray { origin, direction: direction.as_dvec3().normalize() }
    }

    /// The distance along the view axis.
    pub fn depth(&self, point: DVec3) -> f64 {
        (point - self.camera.position).dot(self.camera.forward().as_dvec3())
    }

    /// The length in the scene that one point of the window covers, at the depth of `point`.
    pub fn scale_at(&self, point: DVec3) -> f64 {
        let height = match self.camera.projection {
            Projection::Perspective { fov } => 2.0 * self.depth(point) * f64::from(fov * 0.5).tan(),
            Projection::Orthographic { height } => f64::from(height),
        };
        height / f64::from(self.rect.height().max(1.0))
    }

    /// Where `point` appears, unless it is behind the eye.
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        let in_view = self.camera.rotation.as_dquat().inverse() * (point - self.camera.position);
        let offset = (DVec2::new(in_view.x, -in_view.y) / self.scale_at(point)).as_vec2();
        (in_view.z < 0.0 && offset.is_finite()).then(|| self.rect.center() + egui::vec2(offset.x, offset.y))
    }

    /// The part of a line that lies before the eye, with its ends in the same order.
    pub fn project_line(&self, [from, to]: [DVec3; 2]) -> Option<[Pos2; 2]> {
        let recedes = self.depth(from) < self.depth(to);
        let [near, far] = if recedes { [from, to] } else { [to, from] };
        let (near_depth, far_depth) = (self.depth(near), self.depth(far));
        let cut = (far_depth * NEAR_SHARE - near_depth) / (far_depth - near_depth);
        let [near, far] =
            [self.project(if cut > 0.0 { near.lerp(far, cut) } else { near })?, self.project(far)?];
        Some(if recedes { [near, far] } else { [far, near] })
    }

    /// The move, square to the view, that carries `point` by `drag` in the window.
    pub fn shift(&self, point: DVec3, drag: egui::Vec2) -> DVec3 {
        self.camera.rotation.as_dquat()
            * DVec3::new(drag.x.into(), (-drag.y).into(), 0.0)
            * self.scale_at(point)
    }

    pub fn draw_line(&self, painter: &egui::Painter, ends: [DVec3; 2], stroke: egui::Stroke) {
        if let Some(ends) = self.project_line(ends) {
            painter.line_segment(ends, stroke);
        }
    }

    pub fn draw_circle(
        &self,
        painter: &egui::Painter,
        center: DVec3,
        axis: DVec3,
        radius: f64,
        stroke: egui::Stroke,
    ) {
        const SIDES: usize = 40;
        let rim: Vec<DVec3> = ring(center, axis, radius, SIDES).collect();
        (0..SIDES).for_each(|i| self.draw_line(painter, [rim[i], rim[(i + 1) % SIDES]], stroke));
    }

    /// The outline of a cone with a slant side of `length`. `half_angle` is in radians.
    pub fn draw_cone(
        &self,
        painter: &egui::Painter,
        axis: Ray,
        length: f64,
        half_angle: f32,
        stroke: egui::Stroke,
    ) {
        let (sine, cosine) = f64::from(half_angle).sin_cos();
        let (center, radius) = (axis.at(length * cosine), length * sine);
        self.draw_circle(painter, center, axis.direction, radius, stroke);
        ring(center, axis.direction, radius, 4)
            .for_each(|rim| self.draw_line(painter, [axis.origin, rim], stroke));
    }
}

fn ring(center: DVec3, axis: DVec3, radius: f64, count: usize) -> impl Iterator<Item = DVec3> {
    let (u, v) = axis.normalize_or(DVec3::Y).any_orthonormal_pair();
    (0..count).map(move |i| {
        let (sine, cosine) = (std::f64::consts::TAU * i as f64 / count as f64).sin_cos();
        center + (u * cosine + v * sine) * radius
    })
}

/// The twelve edges of a box, from corners in the order of [`voxcone::scene::Bounds::corners`].
pub fn box_edges(corners: [DVec3; 8]) -> impl Iterator<Item = [DVec3; 2]> {
    let pairs = (0..8).flat_map(|corner| [1, 2, 4].map(|axis| [corner, corner | axis]));
    pairs.filter(|[from, to]| from != to).map(move |ends| ends.map(|corner| corners[corner]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_on_a_ray_projects_to_where_the_ray_was_cast() {
        for projection in [Projection::Perspective { fov: 0.9 }, Projection::Orthographic { height: 3.0 }] {
            let camera =
                with!(Camera { projection, ..Camera::look_at(DVec3::new(1e6, 2.0, 3.0), DVec3::Y, 1.0) });
            let lens =
                Lens { camera, rect: Rect::from_min_size(Pos2::new(10.0, 30.0), egui::vec2(300.0, 200.0)) };
            let (position, drag) = (Pos2::new(50.0, 190.0), egui::vec2(25.0, -40.0));
            let point = lens.ray(position).at(7.0);
            assert!(lens.project(point).unwrap().distance(position) < 0.01);
            assert!(lens.project(point + lens.shift(point, drag)).unwrap().distance(position + drag) < 0.01);
            let behind = lens.ray(position).at(-7.0);
            assert!(lens.project(behind).is_none() && lens.project_line([behind, point]).is_some());
        }
    }
}
