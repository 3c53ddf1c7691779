//! Follows one path from the eye. At each surface it samples the lamps, the emitters and the sky,
//! and then goes on in a direction that the material draws.

use glam::{DVec3, Vec3};

use super::{
    brdf::Brdf,
    emitters::Emitters,
    glass::{self, Band, Boundary, Media},
    lamps::Lamps,
    sky::Panorama,
    surface::{Facet, Surface},
};
use crate::{
    math::{Random, bvh::Ray},
    scene::{
        Camera, Scene,
        world::{Hit, World},
    },
};

/// After this many reflections, a path survives each one only by chance (Russian roulette).
const SURE_BOUNCES: u32 = 2;
/// Below 1, so that paths end in a closed white room.
const BEST_SURVIVAL: f32 = 0.98;
/// Far more than chance allows. It ends a path that keeps meeting one clear triangle of no area.
const MOST_SURFACES: u32 = 10_000;
/// A boundary between solids is bare if this share of what enters its material passes.
const CLEAR_SHARE: f32 = 0.99;

/// What one path brings to the eye. The parts are those of [`Layer`](crate::render::Layer).
#[derive(Clone, Copy, Debug, Default)]
pub struct Radiance {
    pub direct: Vec3,
    pub indirect: Vec3,
    /// The colour of unlit materials, which no exposure changes.
    pub unlit: Vec3,
    /// Whether glass would have bent another colour's path differently.
    is_dispersed: bool,
}

/// Where a path was last reflected, and the density of the direction that it took.
#[derive(Clone, Copy)]
struct Bounce {
    point: DVec3,
    density: f32,
}

/// A surface on a path.
struct Vertex {
    facet: Facet,
    brdf: Brdf,
    /// The facet's normal, on the side that the path came from.
    side: Vec3,
    /// The chance that the path is reflected here, and does not go straight through.
    reflection_chance: f32,
}

/// A scene, indexed for rays and for drawing its lights.
pub struct PathTracer<'a> {
    pub(super) world: World<'a>,
    lamps: Lamps<'a>,
    emitters: Emitters,
    sky: Panorama<'a>,
}

impl<'a> PathTracer<'a> {
    /// Indexes the scene's triangles and lights.
    pub fn new(scene: &'a Scene) -> Self {
        let world = World::new(scene);
        Self {
            emitters: Emitters::new(&world),
            world,
            lamps: Lamps::new(scene),
            sky: Panorama::new(&scene.sky),
        }
    }

    /// An `eye` sees through the back of a one-sided surface, and only as far as its far plane.
    pub(super) fn first_hit(&self, ray: Ray, eye: Option<&Camera>) -> Option<Hit> {
        let reach = eye.and_then(|eye| {
            let forward = eye.forward().as_dvec3();
            Some((f64::from(eye.far?) - forward.dot(ray.origin - eye.position)) / forward.dot(ray.direction))
        });
        self.world.nearest(ray, reach.unwrap_or(f64::INFINITY), |spot| {
            let surface = Surface::at(&self.world, spot);
            if eye.is_some() { surface.is_drawn(-ray.direction.as_vec3()) } else { surface.coverage() > 0.0 }
        })
    }

    /// `ray` has a direction of unit length.
    pub(super) fn radiance(&self, ray: Ray, camera: &Camera, random: &mut Random) -> Radiance {
        // The colours' paths share their random numbers, so that their noise has no colour.
        let start = random.clone();
        let green = self.follow(ray, camera, Band::Green, random);
        if !green.is_dispersed {
            return green;
        }
        let [red, blue] =
            [Band::Red, Band::Blue].map(|band| self.follow(ray, camera, band, &mut start.clone()));
        let join = |part: fn(&Radiance) -> Vec3| Vec3::new(part(&red).x, part(&green).y, part(&blue).z);
        Radiance {
            direct: join(|of| of.direct),
            indirect: join(|of| of.indirect),
            unlit: join(|of| of.unlit),
            ..green
        }
    }

    fn follow(&self, mut ray: Ray, camera: &Camera, band: Band, random: &mut Random) -> Radiance {
        let (mut sum, mut throughput) = (Radiance::default(), Vec3::ONE);
        // The path `is_seen` while it has met only mirrors and glass. Only then does glass bend it.
        let (mut last, mut bounces, mut is_seen) = (None::<Bounce>, 0, true);
        let mut media = Media::default();
        for _ in 0..MOST_SURFACES {
            let to_eye = -ray.direction.as_vec3();
            let Some(Hit { spot, distance }) = self.first_hit(ray, last.is_none().then_some(camera)) else {
                match last {
                    None => {
                        let backdrop = self.world.scene.staging.backdrop;
                        sum.direct += throughput * backdrop.unwrap_or_else(|| self.sky.backdrop(-to_eye));
                    }
                    Some(last) => {
                        let (radiance, density) = self.sky.light(-to_eye);
                        sum.indirect += throughput * radiance * mis_weight(last.density, density);
                    }
                }
                return sum;
            };
            let surface = Surface::at(&self.world, spot);
            let facet = surface.facet();
            sum.is_dispersed |= is_seen && surface.material.disperses();
            throughput *= (media.absorption() * -distance as f32).exp();
            let (solid, enters) = (surface.material, facet.normal.dot(to_eye) >= 0.0);
            let is_clear = solid.transmission * (1.0 - solid.metallic) > CLEAR_SHARE;
            if is_seen && solid.is_solid_glass() && (!enters || (is_clear && !media.is_air())) {
                let brdf = &surface.brdf(&facet, to_eye);
                let (direction, has_crossed) =
                    media.cross(Boundary { solid, brdf, enters, is_bare: true }, -to_eye, band, random);
                throughput *= if has_crossed { brdf.finish.base.sqrt() } else { Vec3::ONE };
                ray = facet.ray(direction.normalize_or(-to_eye));
                continue;
            }
            if is_seen && surface.material.unlit {
                sum.unlit += throughput * surface.color().truncate() * surface.coverage();
                (throughput, ray) = (throughput * surface.passes(to_eye), facet.ray(-to_eye));
                if throughput.max_element() > 0.0 {
                    continue;
                }
                return sum;
            }

            let emitted = throughput * surface.emission(to_eye);
            match last {
                None => sum.direct += emitted,
                Some(last) if emitted != Vec3::ZERO => {
                    let density = self.emitters.density(&self.world, spot, &facet, last.point);
                    sum.indirect += emitted * mis_weight(last.density, density);
                }
                Some(_) => {}
            }

            let brdf = surface.brdf(&facet, to_eye);
            let reflection_chance = brdf.scatters.element_sum() / (brdf.scatters + brdf.passes).element_sum();
            let side = facet.normal * facet.normal.dot(to_eye).signum();
            let vertex = Vertex { facet, brdf, side, reflection_chance };
            if reflection_chance > 0.0 {
                *(if last.is_none() { &mut sum.direct } else { &mut sum.indirect }) +=
                    throughput * self.lamp_light(&vertex, is_seen, random);
                sum.indirect +=
                    throughput * (self.emitter_light(&vertex, random) + self.sky_light(&vertex, random));
            }

            let mut direction = -to_eye;
            if random.unit() < reflection_chance {
                direction = vertex.brdf.sample(random);
                let (value, density) = vertex.response(direction);
                throughput *= value / density;
                is_seen &= vertex.brdf.is_mirror();
                media = if is_seen { media } else { Media::default() };
                (last, bounces) = (Some(Bounce { point: vertex.facet.point, density }), bounces + 1);
            } else {
                throughput *= vertex.brdf.passes / (1.0 - reflection_chance);
                if is_seen && solid.is_solid_glass() {
                    let boundary = Boundary { solid, brdf: &vertex.brdf, enters: true, is_bare: false };
                    direction = media.cross(boundary, direction, band, random).0.normalize_or(direction);
                } else if is_seen && solid.refracts() {
                    direction = glass::through_sheet(&vertex.brdf, direction, random).normalize_or(direction);
                } else {
                    throughput *= vertex.brdf.finish.unabsorbed();
                }
            }
            // A black surface, or a direction under the surface, has left 0 / 0.
            if !throughput.is_finite() || throughput.max_element() <= 0.0 {
                return sum;
            }
            if bounces > SURE_BOUNCES {
                let survival = throughput.max_element().min(BEST_SURVIVAL);
                if random.unit() >= survival {
                    return sum;
                }
                throughput /= survival;
            }
            ray = vertex.facet.ray(direction);
        }
        sum
    }

    /// Paths almost never find a lamp's image in a mirror that they came to from a matte surface. So unless the vertex
    /// `is_seen`, its lobes are widened, which blurs such a caustic and keeps its power (Kaplanyan and Dachsbacher 2013).
    fn lamp_light(&self, vertex: &Vertex, is_seen: bool, random: &mut Random) -> Vec3 {
        let (mut sum, blurred) = (Vec3::ZERO, (!is_seen).then(|| vertex.brdf.blurred()));
        let brdf = blurred.as_ref().unwrap_or(&vertex.brdf);
        let side = (!vertex.brdf.is_translucent()).then_some(vertex.side);
        self.lamps.sample(vertex.facet.point, side, random, |lamp| {
            let reflected =
                lamp.illuminance * brdf.response(lamp.towards, lamp.towards.dot(vertex.side) <= 0.0).value;
            let reach = lamp.distance - 2.0 * vertex.facet.clearance;
            sum += self.shadowed(reflected, vertex.facet.ray(lamp.towards), reach);
        });
        sum
    }

    fn emitter_light(&self, vertex: &Vertex, random: &mut Random) -> Vec3 {
        let Some(spot) = self.emitters.sample(&self.world, random) else { return Vec3::ZERO };
        let emitter = Surface::at(&self.world, spot);
        let (facet, eye) = (emitter.facet(), vertex.facet.point);
        let towards = (facet.point - eye).normalize_or_zero().as_vec3();
        let density = self.emitters.density(&self.world, spot, &facet, eye);
        let (from, to) = (vertex.facet.ray(towards).origin, facet.ray(-towards).origin);
        let reflected = vertex.reflected(emitter.emission(-towards), towards, density);
        // Of faces that glow in one place, only the one that a ray finds first counts.
        let last_stretch = Ray { origin: to, direction: facet.point - to };
        let glows = |other| Surface::at(&self.world, other).emission(-towards) != Vec3::ZERO;
        let first = || self.world.nearest(last_stretch, 2.0, glows);
        let light = self.shadowed(reflected, Ray { origin: from, direction: to - from }, 1.0);
        let is_other = |hit: Hit| (hit.spot.instance, hit.spot.triangle) != (spot.instance, spot.triangle);
        if light != Vec3::ZERO && first().is_some_and(is_other) { Vec3::ZERO } else { light }
    }

    fn sky_light(&self, vertex: &Vertex, random: &mut Random) -> Vec3 {
        let Some(towards) = self.sky.sample(random) else { return Vec3::ZERO };
        let (radiance, density) = self.sky.light(towards);
        self.shadowed(vertex.reflected(radiance, towards, density), vertex.facet.ray(towards), f64::INFINITY)
    }

    fn shadowed(&self, light: Vec3, ray: Ray, reach: f64) -> Vec3 {
        if !light.is_finite() || light == Vec3::ZERO {
            return Vec3::ZERO;
        }
        let back = || -ray.direction.normalize().as_vec3();
        light * self.world.transmittance(ray, reach, |spot| Surface::at(&self.world, spot).passes(back()))
    }
}

impl Vertex {
    /// The BRDF times the cosine, and the density with which the path goes on that way.
    fn response(&self, towards: Vec3) -> (Vec3, f32) {
        let response = self.brdf.response(towards, towards.dot(self.side) <= 0.0);
        (response.value, response.density * self.reflection_chance)
    }

    /// The share of a light sample, which was drawn with this `density`.
    fn reflected(&self, radiance: Vec3, towards: Vec3, density: f32) -> Vec3 {
        let (value, other_density) = self.response(towards);
        radiance * value * (mis_weight(density, other_density) / density)
    }
}

/// The weight of a sample that another strategy could have drawn too (Veach's power heuristic).
fn mis_weight(density: f32, other_density: f32) -> f32 {
    1.0 / (1.0 + (other_density / density).powi(2))
}
