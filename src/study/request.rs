//! A whole study, from a scene to its report.

use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::{
    error::{Progress, StudyError},
    layout::{Declared, Layout, WorkPlane},
    report::{Report, Results},
    survey::{Reading, Survey},
    year::Year,
};
use crate::{
    daylight::{Climate, Day, Site, Weather},
    gi::{Cones, Sensor, VoxelSettings},
    gpu::Gpu,
    math::color::luminance,
    scene::{Light, Material, Optics, Scene, sheets::PANE_DEPTH},
};

/// Where light is measured.
#[derive(Clone, Debug)]
pub enum Places {
    /// In the first model's own coordinates.
    Points(Vec<Sensor>),
    /// On a grid in each room.
    Plane(WorkPlane),
}

/// What a study is lit by.
#[derive(Clone, Debug)]
pub enum Lighting {
    /// Whatever lights the scene.
    Own,
    /// Whatever lights the scene, whose sun and sky must already be those of this day. The report names the day, and an
    /// overcast one also gives daylight factors.
    Day(Site, Day),
    /// Each hour's sun and sky, and nothing else.
    Year(Arc<Climate>),
}

/// All that a measurement depends on.
#[derive(Clone, Debug)]
pub struct Study {
    /// The report's title.
    pub name: String,
    /// In metres, with Y up.
    pub scene: Scene,
    /// For the report to list, each with its name.
    pub materials: Vec<(String, Optics)>,
    /// From the coordinates of sensors and results to those of the scene.
    pub world_from_model: DAffine3,
    /// What the user has said of the model, and so is not checked.
    pub declared: Declared,
    /// The sensors.
    pub places: Places,
    /// The moment or the year.
    pub lighting: Lighting,
    /// Degrees clockwise from −Z.
    pub north: f32,
    /// The share of light that the ground beyond the model reflects.
    pub ground: f32,
    /// The octree that a moment is lit in.
    pub voxels: VoxelSettings,
    /// The settings of the cones, among them the bounces and the seed.
    pub cones: Cones,
    /// The standard error that a sensor may keep, as a share of its lux.
    pub noise: f64,
}

/// The scene with its lamps off and nothing glowing, or `None` if it is like that already.
fn without_lamps(scene: &Scene) -> Option<Scene> {
    let (mut dark, mut has_lamps) = (scene.clone(), false);
    for (id, lamp) in scene.lights.iter().filter(|(_, light)| light.is_lamp() && light.shines()) {
        dark.lights.replace(id, Light { enabled: false, ..lamp.clone() });
        has_lamps = true;
    }
    for (id, material) in scene.used_materials().filter(|(_, material)| material.emission != Vec3::ZERO) {
        dark.materials.replace(id, Material { emission: Vec3::ZERO, ..material.clone() });
        has_lamps = true;
    }
    has_lamps.then_some(dark)
}

impl Study {
    /// The sensors in world space. Bare points under a scene's own light need not be in a building.
    fn place(&self) -> Result<(Vec<Sensor>, Option<Layout>), StudyError> {
        if !matches!((&self.places, &self.lighting), (Places::Points(_), Lighting::Own)) {
            self.declared.check(&self.scene)?;
        }
        let placed = |sensor: &Sensor| Sensor {
            position: self.world_from_model.transform_point3(sensor.position),
            direction: self
                .world_from_model
                .transform_vector3(sensor.direction.as_dvec3())
                .normalize()
                .as_vec3(),
        };
        Ok(match &self.places {
            Places::Points(points) => (points.iter().map(placed).collect(), None),
            Places::Plane(plane) => plane
                .lay_out(&self.scene, &self.world_from_model)
                .map(|layout| (layout.sensors(), Some(layout)))?,
        })
    }

    /// Measures. `progress` is told the share that is done, and may stop it.
    pub async fn run(&self, gpu: &Gpu, progress: impl Progress) -> Result<Report, StudyError> {
        let (sensors, layout) = self.place()?;
        let results = match &self.lighting {
            Lighting::Year(climate) => {
                let Self { scene, north, ground, cones, noise, .. } = self;
                let year = Year {
                    scene,
                    sensors: &sensors,
                    climate,
                    north: *north,
                    ground: *ground,
                    cones,
                    noise: *noise,
                };
                Results::Year(year.run(gpu, progress).await?)
            }
            _ => self.moment(gpu, &sensors, progress).await?,
        };
        let (name, materials, assumptions) = (self.name.clone(), self.materials.clone(), self.assumptions());
        Ok(Report {
            name,
            sensors,
            world_from_model: self.world_from_model,
            layout,
            results,
            north: self.north,
            assumptions,
            materials,
        })
    }

    fn sky_lux(&self) -> f64 {
        luminance(self.scene.sky.level_illuminance()).into()
    }

    /// A scene with lamps is surveyed again without them, for its daylight factors.
    async fn moment(
        &self,
        gpu: &Gpu,
        sensors: &[Sensor],
        progress: impl Progress,
    ) -> Result<Results, StudyError> {
        let has_factors = matches!(self.lighting, Lighting::Day(_, day) if day.weather == Weather::Overcast)
            && self.sky_lux() > 0.0;
        let dark = has_factors.then(|| without_lamps(&self.scene)).flatten();
        let (part, survey) = (if dark.is_some() { 0.5 } else { 1.0 }, |scene| Survey {
            scene,
            sensors,
            voxels: &self.voxels,
            cones: &self.cones,
            noise: self.noise,
        });
        let readings = survey(&self.scene).run(gpu, |share| progress(part * share)).await?;
        let by_daylight = match &dark {
            Some(dark) => survey(dark).run(gpu, |share| progress(part + part * share)).await?,
            None => readings.clone(),
        };
        let open = self.sky_lux();
        let factor = |reading: &Reading| 100.0 * reading.lux() / open;
        Ok(Results::Moment(readings, has_factors.then(|| by_daylight.iter().map(factor).collect())))
    }

    fn light_assumptions(&self) -> Vec<(&'static str, String)> {
        let place = |site: &Site| format!("{}° north, {}° east", site.latitude, site.longitude);
        let (place, sky, lamps) = match &self.lighting {
            Lighting::Own => {
                return vec![(
                    "Light",
                    format!("The model's own lamps and suns, and a sky of {:.0} lx", self.sky_lux()),
                )];
            }
            Lighting::Day(site, day) => {
                let kind = match day.weather {
                    Weather::Clear => "The CIE clear sky",
                    Weather::Overcast => "The CIE overcast sky",
                    Weather::Recorded => "Perez's sky for the recorded weather",
                };
                let sky = format!(
                    "{kind} on {}, with {:.0} lx from the sky and {:.0} lx facing the sun",
                    site.time,
                    self.sky_lux(),
                    day.sun_lux()
                );
                (place(site), sky, "On as the model has them, but left out of the daylight factor")
            }
            Lighting::Year(climate) => {
                let gaps = climate.warning().map(|warning| format!("; {warning}")).unwrap_or_default();
                let sky = format!(
                    "Perez's all-weather sky and the sun of the IES formulas, in the middle of each of {} hours{gaps}",
                    climate.hour_count()
                );
                (
                    format!(
                        "{}: {}, UTC{:+}",
                        climate.name,
                        place(&climate.site),
                        f64::from(climate.site.time.zone) / 60.0
                    ),
                    sky,
                    "Off",
                )
            }
        };
        vec![
            ("Place", place),
            ("Sky", sky),
            ("North", format!("{}° clockwise from the scene's −Z", self.north)),
            ("Ground", format!("Beyond the model it reflects {:.0}%", 100.0 * self.ground)),
            ("Lamps", lamps.into()),
        ]
    }

    fn assumptions(&self) -> Vec<(&'static str, String)> {
        let up = self.world_from_model.inverse().transform_vector3(glam::DVec3::Y);
        let model = format!(
            "A unit is {} m, and {} is up",
            up.length().recip() as f32,
            ["X", "Y", "Z"][up.abs().max_position()]
        );
        let sensors = match &self.places {
            Places::Points(_) => "From a file".into(),
            Places::Plane(WorkPlane { height, margin, .. }) => {
                format!(
                    "Facing up at a height of {} m, at least {margin} m from walls, and neither in nor under furniture",
                    height.unwrap_or(0.0)
                )
            }
        };
        let method = match self.lighting {
            Lighting::Year(_) => {
                "Daylight coefficients for 573 patches of sky, and a ray for each hour's sun".into()
            }
            _ => format!("Cones through an octree of resolution {}", self.voxels.resolution),
        };
        let bounces =
            self.cones.bounces.map_or("Until the light has faded".into(), |bounces| bounces.to_string());
        let rest = [
            ("Model", model),
            ("Sensors", sensors),
            (
                "Glazing",
                format!(
                    "It passes less at a slant, and faces within {PANE_DEPTH} m are one pane. No dirt is allowed for"
                ),
            ),
            ("Method", method),
            ("Bounces", bounces),
            ("Noise", format!("A standard error of at most {}% at each sensor", (100.0 * self.noise) as f32)),
            ("Program", concat!("voxcone ", env!("CARGO_PKG_VERSION")).into()),
        ];
        self.light_assumptions().into_iter().chain(rest).collect()
    }
}
