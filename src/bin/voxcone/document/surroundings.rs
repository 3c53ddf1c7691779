//! What a scene stands in: its sky, daylight or showroom, and the ground under it.

use std::{
    f32::consts::PI,
    sync::{Arc, LazyLock},
};

use glam::{DAffine3, DVec3, Vec3};
use serde::{Deserialize, Serialize};
use voxcone::{
    color::luminance,
    daylight::Day,
    scene::{Bounds, Ground, Light, Material, Mesh, Object, Scene, Sky, builtin::shapes, showroom},
};

/// The ground reaches at least this many of the subject's diagonals from it, where its shade has faded.
const GROUND_REACH: f64 = 3.0;
/// On a clear day the sky puts about this share of the sun's lux on the ground.
const SKY_SHARE: f32 = 0.2;
/// What is brighter than this many times a panorama's typical radiance is taken for its sun.
const SUN_CONTRAST: f32 = 30.0;
/// Around +Y from +Z, in degrees: where a view that frames a model stands.
const USUAL_SIDE: f32 = 25.0;

static UNIT_FLOOR: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    Arc::new(shapes::quad(
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| Vec3::new(x, 0.0, z)),
    ))
});

/// What happens when a scene has both a panorama and a sun.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum SkySun {
    /// Both shine as they are.
    #[default]
    Keep,
    /// The scene's suns go out, and the one in the panorama casts the shadows.
    Take,
    /// The panorama loses its own sun, and is turned and brightened to suit the scene's.
    Match,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Surroundings {
    pub showroom: bool,
    pub ground: bool,
    /// The albedo of seamless paper behind the subject, and of the ground.
    pub backdrop: Option<Vec3>,
    pub sky_strength: f32,
    pub sky_lux: Option<f32>,
    pub sky_sun: SkySun,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self {
            showroom: false,
            ground: false,
            backdrop: None,
            sky_strength: 1.0,
            sky_lux: None,
            sky_sun: SkySun::Keep,
        }
    }
}

/// What gives a sky its shape.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum SkyKind {
    Given(Sky),
    /// A panorama, and the direction and lux of the sun that it is to suit.
    Matched(Sky, Vec3, f32),
    Day(Day),
    /// With the lux on its floor.
    Showroom(f32),
}

/// All that a sky is made from, so that it is made again only when it would be another.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct SkyRecipe {
    pub source: SkyKind,
    pub rotation: f32,
    pub settings: Surroundings,
    /// The share of light that a ground reflects if it was given no colour.
    pub ground: f32,
}

/// A sky, with the recipe that it was made from.
#[derive(Clone, Debug)]
pub(super) struct MadeSky {
    pub recipe: SkyRecipe,
    sky: Sky,
    /// On open level ground.
    illuminance: Vec3,
}

fn turned(sky: &Sky, degrees: f32) -> Sky {
    match sky {
        Sky::Map(map) if degrees != 0.0 => Sky::Map(Arc::new(map.rotated(degrees))),
        _ => sky.clone(),
    }
}

fn level_lux(sun: &Light) -> Vec3 {
    sun.color * sun.intensity * (-sun.direction.normalize_or_zero().y).max(0.0)
}

impl Surroundings {
    fn paper(&self) -> Option<Vec3> {
        self.backdrop.or(self.showroom.then_some(showroom::PAPER))
    }
}

impl SkyRecipe {
    /// Of the ground that is put under the subject, if one is.
    fn albedo(&self) -> Option<Vec3> {
        (self.settings.showroom || self.settings.ground)
            .then(|| self.settings.paper().unwrap_or(Vec3::splat(self.ground)))
    }

    pub fn make(self) -> MadeSky {
        let Self { source, rotation, settings, ground } = &self;
        let sky = match source {
            SkyKind::Given(sky) => turned(sky, *rotation),
            SkyKind::Matched(sky, towards_sun, sun_lux) => {
                matched(sky, *towards_sun, *rotation).at_level(SKY_SHARE * sun_lux)
            }
            SkyKind::Day(day) => day.sky(),
            SkyKind::Showroom(lux) => turned(&showroom::sky(), USUAL_SIDE + rotation).at_level(*lux),
        };
        let mut sky =
            settings.sky_lux.map_or_else(|| sky.scaled(settings.sky_strength), |lux| sky.at_level(lux));
        let illuminance = sky.level_illuminance();
        // A sky that was made here has nothing below the horizon, so the ground goes on there.
        if let SkyKind::Day(_) | SkyKind::Showroom(_) = source {
            let albedo = self.albedo().unwrap_or(Vec3::splat(*ground));
            let sun = if let SkyKind::Day(day) = source { day.sun_light() } else { None };
            let ground = albedo * (illuminance + sun.as_ref().map_or(Vec3::ZERO, level_lux)) / PI;
            sky = sky.mapped(|direction, radiance| if direction.y < 0.0 { ground } else { radiance });
        }
        MadeSky { recipe: self, sky, illuminance }
    }
}

/// The panorama without its sun, and turned so that its remaining glow has the heading of the scene's sun.
fn matched(sky: &Sky, towards_sun: Vec3, rotation: f32) -> Sky {
    let Sky::Map(map) = sky else { return sky.clone() };
    let heading = |way: Vec3| way.x.atan2(way.z).to_degrees();
    let mut levels: Vec<_> =
        map.radiance()[..map.radiance().len().div_ceil(2)].iter().map(|&texel| luminance(texel)).collect();
    let middle = levels.len() / 2;
    let most = SUN_CONTRAST * *levels.select_nth_unstable_by(middle, f32::total_cmp).1;
    let dimmed =
        sky.mapped(
            |_, radiance| {
                if most > 0.0 { radiance * (most / luminance(radiance)).min(1.0) } else { radiance }
            },
        );
    turned(&dimmed, heading(towards_sun) - heading(map.brightest_direction()) + rotation)
}

impl MadeSky {
    /// Gives `scene` the sky, the backdrop, and a ground under `subject`. The scene must have its final suns already.
    pub fn surround(&self, scene: &mut Scene, subject: impl FnOnce() -> Bounds) {
        let suns = scene.lights.iter().filter(|(_, light)| light.shines() && !light.is_lamp());
        let white = (self.illuminance + suns.map(|(_, sun)| level_lux(sun)).sum::<Vec3>()) / PI;
        (scene.sky, scene.staging.backdrop) =
            (self.sky.clone(), self.recipe.settings.paper().map(|paper| paper * white));
        scene.staging.white = if scene.staging.backdrop.is_some() { white } else { Vec3::ZERO };
        let Some(albedo) = self.recipe.albedo() else { return };
        let bounds = subject();
        if bounds.is_empty() || !bounds.size().length().is_normal() {
            return;
        }
        // In coarse steps, so that it stays as it is while a part of the subject is dragged.
        let reach = (GROUND_REACH * bounds.size().length()).log2().ceil().exp2();
        let height = bounds.min.y - 2e-5 * reach;
        let middle = ((bounds.center() * 16.0 / reach).round() * reach / 16.0).with_y(height);
        let place = DAffine3::from_translation(middle) * DAffine3::from_scale(DVec3::splat(reach));
        let paper = scene.materials.add(with!(Material {
            name: "Ground".into(),
            double_sided: false,
            ..Material::matte(albedo)
        }));
        let ground = with!(Object {
            name: "Ground".into(),
            ..Object::new(scene.meshes.add_shared(UNIT_FLOOR.clone()), paper, place)
        });
        let object = scene.objects.add(ground).index();
        scene.staging.ground = Some(Ground { object, height, radiance: albedo * white });
    }
}
