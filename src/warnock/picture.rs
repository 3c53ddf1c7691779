//! Pixels and coverage from the finished squares.

use glam::{DVec2, DVec3, UVec2, Vec3};
use rayon::prelude::*;

use super::{
    Rule, Subdivision,
    grid::{self, Area},
    polygon::PolygonId,
    project::View,
    surface::{Spot, Surface},
};
use crate::scene::{Id, LightKind, Object, Sky};

/// What a picture shows of the visible surfaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// Linear colour from 0 to 1, lit from the eye and by the brightest sun, with no shadows.
    Shaded,
    /// The distance along the view axis, in all three channels. The background is 0.
    Depth,
    /// The linear base colour. The background is 0.
    Albedo,
    /// The world-space shading normal of the side that is seen, as 0.5·n + 0.5. The background is 0.
    Normal,
}

/// The samples of one pixel that show one polygon.
struct Part {
    polygon: Option<PolygonId>,
    count: f64,
    /// The sum of their centres.
    centers: DVec2,
}

impl Subdivision<'_> {
    /// The picture, row by row from the top left. A pixel is the mean of its parts, by area.
    pub fn image(&self, layer: Layer) -> Vec<Vec3> {
        let (view, shading) = (&self.view, Shading::new(&self.view));
        let grid::Grid { size, samples } = view.grid;
        let width = (size.x * samples) as usize;
        let mut image = vec![Vec3::ZERO; size.x as usize * size.y as usize];
        image.par_chunks_mut(size.x as usize).enumerate().for_each(|(y, row)| {
            let top = y as u32 * samples;
            let mut seen = vec![None; width * samples as usize];
            self.paint(top, &mut seen);
            let mut parts: Vec<Part> = Vec::new();
            for (left, pixel) in (0..).step_by(samples as usize).zip(row) {
                for (x, y) in (0..samples).flat_map(|y| (left..left + samples).map(move |x| (x, y))) {
                    let polygon = seen[y as usize * width + x as usize];
                    let center = grid::center(UVec2::new(x, top + y)).as_dvec2();
                    match parts.iter_mut().rfind(|part| part.polygon == polygon) {
                        Some(part) => (part.count, part.centers) = (part.count + 1.0, part.centers + center),
                        None => parts.push(Part { polygon, count: 1.0, centers: center }),
                    }
                }
                let values = parts.drain(..).map(|part| {
                    let share = part.count as f32 / (samples * samples) as f32;
                    share * value(view, &shading, layer, part.polygon, part.centers / part.count)
                });
                *pixel = values.sum();
            }
        });
        image
    }

    /// Writes the polygon that each sample shows, for whole rows of samples from `top` down.
    pub(super) fn paint(&self, top: u32, seen: &mut [Option<PolygonId>]) {
        let width = self.view.grid.picture().max.x;
        let rows = Area { min: UVec2::new(0, top), max: UVec2::new(width, top + seen.len() as u32 / width) };
        for (area, rule, polygon) in self.root.leaves(self.view.grid.root(), rows) {
            for y in area.min.y..area.max.y {
                let row = &mut seen[((y - top) * width) as usize..][area.min.x as usize..area.max.x as usize];
                row.fill(polygon);
                if rule == Rule::Single {
                    for (x, sample) in (area.min.x..).zip(row) {
                        sample.take_if(|id| !self.view.covers(self.view.polygon(*id), UVec2::new(x, y)));
                    }
                }
            }
        }
    }

    /// The share of the picture that each object covers, in the scene's order, unseen ones included.
    pub fn coverage(&self) -> Vec<(Id<Object>, f64)> {
        let view = &self.view;
        let picture = view.grid.picture();
        let slots = view.scene.objects.iter().last().map_or(0, |(id, _)| id.index() + 1);
        let mut counts = vec![0; slots];
        for (Area { min, max }, rule, id) in self.root.leaves(view.grid.root(), picture) {
            let Some(polygon) = id.map(|id| view.polygon(id)) else { continue };
            let samples = (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| UVec2::new(x, y)));
            counts[view.instances[polygon.instance as usize].drawable.id.index()] += match rule {
                Rule::Single => samples.filter(|&sample| view.covers(polygon, sample)).count() as u32,
                _ => (max - min).element_product(),
            };
        }
        let total = f64::from(picture.size().element_product());
        view.scene.objects.iter().map(|(id, _)| (id, f64::from(counts[id.index()]) / total)).collect()
    }

    /// Draws the finished squares' outlines over an [`image`](Self::image), each in its rule's
    /// colour. Small squares are fainter, and those of a pixel or less are left out.
    pub fn draw_squares(&self, image: &mut [Vec3]) {
        let width = self.size().x as usize;
        for square in self.squares().filter(|square| square.is_drawn()) {
            let (min, max) = (square.min.as_uvec2(), square.max.as_uvec2());
            let opacity = ((max - min).max_element() as f32 / 5.0).min(0.9);
            // Neighbours draw the other two sides.
            let top = (min.x..max.x).map(|x| (x, min.y));
            for (x, y) in top.chain((min.y + 1..max.y).map(|y| (min.x, y))) {
                if let Some(pixel) = image.get_mut(y as usize * width + x as usize) {
                    *pixel = pixel.lerp(square.rule.color(), opacity);
                }
            }
        }
    }
}

fn value(view: &View, shading: &Shading, layer: Layer, polygon: Option<PolygonId>, point: DVec2) -> Vec3 {
    let Some(polygon) = polygon.map(|id| view.polygon(id)) else {
        return if layer == Layer::Shaded { shading.backdrop } else { Vec3::ZERO };
    };
    let on_surface = |value: &dyn Fn(&Surface, Spot) -> Vec3| {
        let surface = Surface::new(view, polygon);
        value(&surface, surface.spot(point))
    };
    match layer {
        Layer::Depth => Vec3::splat(view.lens.depth(polygon.nearness(point)) as f32),
        Layer::Shaded => on_surface(&|surface, spot| shading.shade(surface, spot)),
        Layer::Albedo => on_surface(&|surface, spot| surface.base_color(spot).truncate()),
        Layer::Normal => {
            on_surface(&|surface, spot| (view.rotation * surface.normal(spot)).as_vec3() * 0.5 + 0.5)
        }
    }
}

/// Light that shows form, whatever the scene's own light is.
pub struct Shading {
    /// Towards the key light, in the camera's space.
    key: DVec3,
    /// The sky's hue, at a fixed brightness.
    pub backdrop: Vec3,
}

impl Shading {
    /// The shares of even light, of light from the eye and of the key light. They sum to 1.
    const MIX: DVec3 = DVec3::new(0.12, 0.43, 0.45);
    /// Where the key light stands when the scene has no sun: over the left shoulder.
    const SHOULDER: DVec3 = DVec3::new(-0.48, 0.64, 0.6);
    const BACKDROP_BRIGHTNESS: f32 = 0.7;

    pub fn new(view: &View) -> Self {
        let lights = view.scene.lights.iter().map(|(_, light)| light);
        let sun = lights
            .filter(|light| light.enabled && light.kind == LightKind::Directional)
            .max_by(|a, b| a.intensity.total_cmp(&b.intensity));
        let key = sun.and_then(|sun| (view.rotation.inverse() * -sun.direction.as_dvec3()).try_normalize());
        let hue = match view.scene.sky {
            Sky::Uniform(radiance) => radiance / radiance.max_element().max(f32::MIN_POSITIVE),
            Sky::Map(_) => Vec3::ONE,
        };
        Self { key: key.unwrap_or(Self::SHOULDER), backdrop: hue * Self::BACKDROP_BRIGHTNESS }
    }

    pub fn shade(&self, surface: &Surface, spot: Spot) -> Vec3 {
        let albedo = surface.base_color(spot).truncate();
        let normal = surface.normal(spot);
        let light = Self::MIX.dot(DVec3::new(1.0, normal.z.abs(), normal.dot(self.key).max(0.0))) as f32;
        let emission = surface.emission(spot);
        let lit = if surface.drawable().material.unlit { albedo } else { albedo * light };
        (lit + emission / emission.max_element().max(1.0)).min(Vec3::ONE)
    }
}

impl super::Square {
    /// Whether an overlay has room for it.
    pub(crate) fn is_drawn(&self) -> bool {
        (self.max - self.min).max_element() > 1.5
    }
}

impl Rule {
    /// The linear colour of its squares in an overlay.
    pub(crate) fn color(self) -> Vec3 {
        match self {
            Self::Empty => Vec3::new(0.02, 0.12, 0.9),
            Self::Single => Vec3::new(1.0, 0.7, 0.0),
            Self::Surrounded => Vec3::new(0.0, 0.3, 0.25),
            Self::Nearest => Vec3::new(0.6, 0.01, 0.25),
            Self::Sample => Vec3::ONE,
        }
    }
}
