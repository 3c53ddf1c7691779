//! A first view of a building that has no camera, and shows only its bare walls from outside.

use std::f64::consts::TAU;

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use crate::{
    math::bvh::Ray,
    scene::{
        Bounds, Camera, Scene,
        world::{Hit, Spot, World, corners},
    },
};

/// A larger scene takes too long to index just to choose a view.
const MOST_TRIANGLES: u64 = 2_000_000;
/// Places to stand along each side of the plan. An odd number has the middle among them.
const PLACES: u32 = 9;
/// Ways to look from each.
const HEADINGS: u32 = 32;
/// The least share of those that walls must close. The rest may be doors and windows.
const ENCLOSED: f64 = 0.85;
/// The least room above a floor, as a share of the scene's height.
const HEADROOM: f64 = 0.2;
/// The eye's height under a ceiling, as a share of that room.
const EYE_INDOORS: f64 = 0.55;
/// The same in an open court, whose walls may have several storeys.
const EYE_IN_A_COURT: f64 = 0.2;
/// The least depth of the view, as a share of the scene's diagonal. A hut in a field is seen from the field.
const DEPTH: f64 = 0.1;
/// The inside is chosen if it shows this many times as many triangles as the outside.
const RICHER: f64 = 1.5;
/// Rays along each side of a picture, to judge its depth.
const DEPTH_GRID: u32 = 5;
/// The same, to count its triangles.
const VARIETY_GRID: u32 = 48;

/// Of the views from a floor with walls all around that show more than `outside` does, the deepest and
/// richest. A hollow between walls may be deep too, but has nothing in it.
pub fn view_from_within(scene: &Scene, outside: &Camera, aspect: f32) -> Option<Camera> {
    let bounds = Some(scene.bounds()).filter(|_| (1..=MOST_TRIANGLES).contains(&scene.triangle_count()))?;
    let building = Building { world: World::new(scene), bounds, aspect };
    let eyes = (0..PLACES * PLACES).into_par_iter().filter_map(|place| {
        let [x, z] = [place % PLACES, place / PLACES].map(|step| (f64::from(step) + 0.5) / f64::from(PLACES));
        building
            .eye_above(bounds.min + bounds.size() * DVec3::new(x, 0.0, z))
            .filter(|&eye| building.encloses(eye))
    });
    let deepest = |eye: DVec3| {
        let turned = |way| Camera::look_at(eye, eye + way * bounds.size().length(), 1.0).rotation;
        let views = headings().map(|way| Camera { position: eye, rotation: turned(way), ..outside.clone() });
        views.map(|view| (building.depth(&view), view)).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let least = RICHER * building.variety(outside) as f64;
    let scored = eyes.filter_map(deepest).filter_map(|(depth, view)| {
        let variety = building.variety(&view) as f64;
        (depth > DEPTH * bounds.size().length() && variety > least).then_some((depth * variety, view))
    });
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, view)| view)
}

fn headings() -> impl Iterator<Item = DVec3> {
    (0..HEADINGS).map(|step| DVec3::NEG_Z.rotate_y(TAU * f64::from(step) / f64::from(HEADINGS)))
}

struct Building<'a> {
    world: World<'a>,
    bounds: Bounds,
    aspect: f32,
}

impl Building<'_> {
    /// The nearest surface, whichever side of it that is.
    fn cast(&self, origin: DVec3, direction: DVec3) -> Option<Hit> {
        self.world.nearest(Ray { origin, direction }, f64::INFINITY, |_| true)
    }

    /// Whether a ray in this direction meets a side that is drawn.
    fn is_drawn(&self, spot: Spot, direction: DVec3) -> bool {
        let copy = &self.world.instances[spot.instance];
        let [a, b, c] = corners(copy.drawable.mesh, spot.triangle);
        copy.drawable.material.double_sided
            || (b - a).cross(c - a).dot(copy.mesh_from_world.matrix3 * direction) < 0.0
    }

    /// Over the lowest floor above `foot` that has room to stand on it.
    fn eye_above(&self, foot: DVec3) -> Option<DVec3> {
        /// Surfaces that are nearer to each other than this share of the height are one.
        const GAP: f64 = 1e-3;
        let height = Some(self.bounds.size().y).filter(|height| height.is_normal())?;
        let above = |point: DVec3| {
            self.cast(point, DVec3::Y).map(|hit| (hit, point + DVec3::Y * (hit.distance + GAP * height)))
        };
        let levels = std::iter::successors(above(foot - DVec3::Y * GAP * height), |&(_, point)| above(point));
        levels.take(GAP.recip() as usize).find_map(|(_, floor)| {
            let (room, share) = match self.cast(floor, DVec3::Y) {
                Some(ceiling) => (ceiling.distance, EYE_INDOORS),
                None => (self.bounds.max.y - floor.y, EYE_IN_A_COURT),
            };
            let is_floor =
                || self.cast(floor, DVec3::NEG_Y).is_some_and(|hit| self.is_drawn(hit.spot, DVec3::NEG_Y));
            (room > HEADROOM * height && is_floor()).then(|| floor + DVec3::Y * share * room)
        })
    }

    fn encloses(&self, eye: DVec3) -> bool {
        let walls =
            headings().filter(|&way| self.cast(eye, way).is_some_and(|hit| self.is_drawn(hit.spot, way)));
        walls.count() as f64 >= ENCLOSED * f64::from(HEADINGS)
    }

    /// What a camera draws, on a grid of `side` × `side` rays.
    fn picture(&self, camera: &Camera, side: u32) -> impl Iterator<Item = Option<Hit>> {
        (0..side * side).map(move |pixel| {
            let place = (Vec2::new((pixel % side) as f32, (pixel / side) as f32) + 0.5) / side as f32;
            let (origin, direction) = camera.ray(2.0 * place - 1.0, self.aspect);
            let ray = Ray { origin, direction: direction.as_dvec3().normalize() };
            self.world.nearest(ray, f64::INFINITY, |spot| self.is_drawn(spot, ray.direction))
        })
    }

    /// The square of the mean root of the distances, which a pillar close by lowers more than a far door
    /// raises it. The sky adds nothing.
    fn depth(&self, camera: &Camera) -> f64 {
        let roots = self.picture(camera, DEPTH_GRID).flatten().map(|hit| hit.distance.sqrt());
        (roots.sum::<f64>() / f64::from(DEPTH_GRID.pow(2))).powi(2)
    }

    fn variety(&self, camera: &Camera) -> usize {
        let seen =
            self.picture(camera, VARIETY_GRID).flatten().map(|hit| (hit.spot.instance, hit.spot.triangle));
        seen.collect::<rustc_hash::FxHashSet<_>>().len()
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, Vec3};

    use super::*;
    use crate::scene::{Material, builtin::shapes};

    /// A hall of 16 × 6 × 4 units with a row of balls, of which these sides are built.
    fn hall(sides: &[DVec3], unit: f64) -> Scene {
        let (half, mut scene) = (DVec3::new(8.0, 2.0, 3.0), Scene::default());
        let mut add = |mesh, at: DVec3| {
            let place = DAffine3::from_scale(DVec3::splat(unit)) * DAffine3::from_translation(at);
            scene.add(mesh, Material { double_sided: false, ..Material::default() }, place);
        };
        for &side in sides {
            add(shapes::cuboid((half * (1.0 - side.abs()) + 0.1).as_vec3()), side * half);
        }
        (-2..=2).for_each(|step| add(shapes::sphere(0.5, 12), DVec3::new(3.0 * f64::from(step), -1.4, 2.0)));
        scene
    }

    fn first_eye(scene: Scene) -> DVec3 {
        let outside = Camera::framing_bounds(&scene, scene.bounds(), Camera::DEFAULT_FOV, 1.5);
        view_from_within(&scene, &outside, 1.5).unwrap_or(outside).position
    }

    #[test]
    fn a_hall_or_a_court_is_seen_from_within_and_a_stage_or_a_hut_in_a_field_from_without() {
        let sides = [DVec3::NEG_Y, DVec3::X, DVec3::NEG_X, DVec3::NEG_Z, DVec3::Z, DVec3::Y];
        let is_within = |eye: DVec3| eye.abs().cmplt(DVec3::new(7.9, 1.9, 2.9)).all();
        for (built, unit) in [(6, 1.0), (6, 1000.0), (5, 0.01)] {
            let eye = first_eye(hall(&sides[..built], unit)) / unit;
            assert!(is_within(eye), "{built} sides: {eye}");
        }
        assert!(!is_within(first_eye(hall(&sides[..4], 1.0))));
        let mut field = hall(&sides, 1.0);
        let ground = DAffine3::from_translation(DVec3::Y * -2.2);
        field.add(shapes::cuboid(Vec3::new(60.0, 0.1, 60.0)), Material::default(), ground);
        assert!(!is_within(first_eye(field)));
        assert!(first_eye(Scene::default()).is_finite());
    }
}
