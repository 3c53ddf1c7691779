//! What an opened document shows at its moment: the scene in its surroundings, and the camera.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use voxcone::{
    color::luminance,
    daylight::Day,
    scene::{Bounds, Camera, Light, Scene, showroom},
    trace,
};

use super::{
    camera_path::CameraPath,
    film::FilmSettings,
    opened::Opened,
    surroundings::{SkyKind, SkyRecipe, SkySun},
};

/// How many steps of an animation or a turn are examined to find the room that it needs.
const SWEEP_STEPS: u16 = 16;

impl Opened {
    /// A warning for each lamp whose light goes nowhere.
    pub fn shut_in_lamps(&self) -> Vec<String> {
        let warn = |lamp: &Light| {
            let [x, y, z] = lamp.position.to_array();
            let name = if lamp.name.is_empty() { String::new() } else { format!(" '{}'", lamp.name) };
            format!(
                "the lamp{name} at {x:.2},{y:.2},{z:.2} is shut in by opaque surfaces, so it lights nothing"
            )
        };
        trace::shut_in_lamps(&self.subject()).into_iter().map(warn).collect()
    }

    /// What is to be drawn.
    pub fn scene(&self) -> Scene {
        let (document, mut scene) = (&self.document, self.subject());
        self.sheets.borrow_mut().reduce(&mut scene);
        let suns: Vec<_> = scene
            .lights
            .iter()
            .filter(|(_, light)| light.enabled && !light.is_lamp())
            .map(|(id, sun)| (id, sun.clone()))
            .collect();
        let is_matched = document.panorama().is_some() && document.surroundings.sky_sun == SkySun::Match;
        let brightest = suns.iter().map(|(_, sun)| sun).max_by(|a, b| a.intensity.total_cmp(&b.intensity));
        let source = match (self.day(), brightest.filter(|_| is_matched)) {
            (Some(day), _) => SkyKind::Day(day),
            _ if document.surroundings.showroom => {
                SkyKind::Showroom(showroom::level_for(&self.placed(&self.rest)))
            }
            (_, Some(sun)) => {
                SkyKind::Matched(scene.sky.clone(), -sun.direction, sun.intensity * luminance(sun.color))
            }
            _ => SkyKind::Given(scene.sky.clone()),
        };
        for (id, sun) in suns.into_iter().filter(|_| document.replaces_suns().is_some()) {
            scene.lights.replace(id, with!(Light { enabled: false, ..sun }));
        }
        if let SkyKind::Day(day) = &source
            && let Some(sun) = day.sun_light()
        {
            let angular_diameter = document.sun_size.map_or(sun.angular_diameter, f32::to_radians);
            scene.lights.add(with!(Light { angular_diameter, ..sun }));
        }
        let recipe = SkyRecipe {
            source,
            rotation: document.sky_rotation.unwrap_or(0.0),
            settings: document.surroundings,
            ground: document.daylight.ground,
        };
        let made = self.sky.take().filter(|made| made.recipe == recipe).unwrap_or_else(|| recipe.make());
        made.surround(&mut scene, || self.rest_bounds());
        self.sky.replace(Some(made));
        scene
    }

    /// Around the models as they stand when nothing is animated, or with none, the sculpture.
    fn rest_bounds(&self) -> Bounds {
        let edited = self.document.apply_to(&self.placed(&self.rest));
        let models = edited.drawables().filter(|drawable| self.rest.objects.get(drawable.id).is_some());
        Some(models.map(|drawable| drawable.bounds()).fold(Bounds::EMPTY, Bounds::union))
            .filter(|bounds| !bounds.is_empty())
            .unwrap_or_else(|| self.model.scene.bounds())
    }

    /// Of the models' animation.
    pub fn animation_duration(&self) -> f32 {
        self.model.animation.duration(self.document.clip).max(self.assembly.duration())
    }

    /// Of all that moves, in seconds. It is 0 if nothing does.
    pub fn duration(&self) -> f32 {
        let film = &self.document.film;
        let moves = film.moves_camera() || film.hours.is_some() && self.document.daylight.site.is_some();
        let animated = Some(self.animation_duration()).filter(|&seconds| seconds > 0.0);
        film.duration.or(animated).unwrap_or(if moves { FilmSettings::USUAL_DURATION } else { 0.0 })
    }

    /// How far the film's motions have come, unless the document has no time. It goes on past 1.
    fn progress(&self) -> Option<f64> {
        Some(self.document.film.progress(self.document.time? / self.duration().max(f32::MIN_POSITIVE)))
    }

    /// The daylight's hour, which a film may move.
    pub fn hour(&self) -> Option<f64> {
        let own = self.document.daylight.site?.time.hour();
        let animated = self.document.film.hours.zip(self.progress());
        Some(animated.map_or(own, |([first, last], share)| {
            f64::from(first) + f64::from(last - first) * share.clamp(0.0, 1.0)
        }))
    }

    pub fn day(&self) -> Option<Day> {
        self.document.daylight.day(self.hour()?)
    }

    /// Through the cameras as they stand at rest.
    pub fn camera_path(&self) -> Option<CameraPath> {
        let rest = self.placed(&self.rest);
        CameraPath::through(&Vec::from_iter(
            self.document.film.path.iter().filter_map(|name| self.document.named_view(&rest, name)),
        ))
    }

    /// The share of the film's time at which the camera meets each view of its path.
    pub fn path_stops(&self) -> Option<Vec<f32>> {
        let time_of = |way: f64| {
            let halves = (1..20).map(|step| 0.5_f32.powi(step + 1));
            halves.fold(0.5, |share, half| {
                if self.document.film.progress(share) < way { share + half } else { share - half }
            })
        };
        Some(self.camera_path()?.stops().map(time_of).collect())
    }

    /// Where the film has taken a camera that would otherwise be `still` and look at `target`.
    pub fn film_camera(&self, still: Camera, target: Option<DVec3>) -> Camera {
        let Some(share) = self.progress().filter(|_| self.document.film.moves_camera()) else { return still };
        let mut camera = self.camera_path().map_or(still, |path| path.at(share.clamp(0.0, 1.0)));
        if self.document.film.turntable {
            let pivot = target
                .filter(|_| !self.document.surroundings.showroom)
                .unwrap_or_else(|| self.rest_bounds().center());
            let turn = DQuat::from_rotation_y(TAU * share.fract());
            camera.position =
                if pivot.is_finite() { pivot + turn * (camera.position - pivot) } else { camera.position };
            camera.rotation = (turn.as_quat() * camera.rotation).normalize();
        }
        camera
    }

    /// The window's view of a scene with no camera: from within if it is a building, or else of the whole.
    pub fn first_view(&self, fov: Option<f32>, aspect: f32) -> Camera {
        let (outside, document) = (self.framing(fov, aspect), &self.document);
        // A settings file gives the same picture in the window as in a render.
        if self.file.is_some() || document.surroundings.showroom || document.film.turntable {
            return outside;
        }
        trace::view_from_within(&self.subject(), &outside, aspect).unwrap_or(outside)
    }

    /// A view of the whole subject. Once the document has a time, it is one view for all times.
    pub fn framing(&self, fov: Option<f32>, aspect: f32) -> Camera {
        let (is_close, turns) = (self.document.surroundings.showroom, self.document.film.turntable);
        let fov = fov.unwrap_or(if is_close { showroom::FOV } else { Camera::DEFAULT_FOV });
        let steps = || (0..=SWEEP_STEPS).map(|step| f32::from(step) / f32::from(SWEEP_STEPS));
        let mut poses = Vec::new();
        if self.document.time.is_some() && self.animation_duration() > 0.0 {
            let (mut models, mut assembly) = (self.model.scene.clone(), self.assembly.clone());
            poses.extend(steps().map(|share| share * self.animation_duration()).map(|time| {
                self.model.animation.pose(&mut models, self.document.clip, time);
                assembly.pose(&mut models, self.document.variant.as_deref(), Some(time));
                self.document.apply_to(&self.placed(&models))
            }));
        } else {
            poses.push(self.subject());
        }
        if !is_close && !turns {
            let bounds = poses.iter().map(Scene::bounds).fold(Bounds::EMPTY, Bounds::union);
            return Camera::framing_bounds(&poses[0], bounds, fov, aspect);
        }
        let mut points: Vec<_> = poses
            .iter()
            .flat_map(|pose| showroom::outline_points(pose).into_iter().step_by(poses.len()))
            .collect();
        if turns {
            let pivot = self.rest_bounds().center();
            let turned = |share: f32| {
                points.iter().map(move |&point| pivot + (point - pivot).rotate_y(TAU * f64::from(share)))
            };
            points = steps().flat_map(turned).collect();
        }
        showroom::close_view(&points, poses[0].front(), fov, aspect)
    }

    /// Lights a scene that was opened with no word about its light.
    pub fn light_for_a_first_look(&mut self) {
        let is_own_file = self.file.is_none() && self.document.scene.is_some();
        if is_own_file && self.document.models.is_empty() && showroom::is_lone_object(&self.subject()) {
            self.document.surroundings.showroom = true;
        }
        self.light_if_dark();
    }
}
