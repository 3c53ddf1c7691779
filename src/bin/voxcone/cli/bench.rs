//! `voxcone bench`: the time of frames in which something moves.

use std::time::Instant;

use clap::{Args, ValueEnum};
use glam::{DAffine3, DVec3, Quat, Vec3};
use serde_json::json;
use voxcone::{
    gpu::FrameCost,
    scene::{Camera, Id, LightKind, Material, Object, Scene, builtin},
};

use super::{
    CliError, console,
    setup::{Setup, SetupArgs},
    stage::Stage,
};

const EXAMPLES: &str = "\
Examples:
  voxcone bench house.glb --size 1920x1080 --resolution 512     The camera moving
  voxcone bench house.glb --motion light --json                 The sun moving, for a script";

/// Frames that run before the timed ones, with the same motion.
const UNTIMED_FRAMES: u32 = 3;
/// The scene's diagonal over the distance that the camera or a lamp moves in a frame.
const STEPS_ACROSS: f64 = 2000.0;
const CAMERA_TURN_DEGREES: f32 = 0.5;
const SUN_TURN_DEGREES: f32 = 0.25;
/// The scene's length over the moving object's.
const OBJECTS_ACROSS: f64 = 20.0;
const FRAMES_A_SECOND: f32 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Motion {
    /// Nothing changes
    None,
    /// The camera steps along +X and turns about +Y
    Camera,
    /// Each sun turns about +Z, and each lamp steps along +X
    Light,
    /// The camera moves, and so does a deforming object of 16,000 triangles in front of it
    Objects,
    /// The camera moves, and the scene's own animation plays, to and fro
    Play,
}

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct BenchArgs {
    /// Frames to time, after 3 that are not
    #[arg(long, value_name = "N", default_value_t = 60, allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: u32,

    /// What changes in each frame
    #[arg(long, value_enum, default_value_t = Motion::Camera)]
    motion: Motion,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    setup: SetupArgs,
}

pub fn run(args: &BenchArgs) -> Result<(), CliError> {
    let mut setup = Setup::load(&args.setup.options, &args.setup.stage)?;
    if args.motion == Motion::Play {
        play(&mut setup.stage, 0);
    }
    let mover = Mover::new(args.motion, &mut setup.stage.model.scene, &setup.stage.camera);
    let mut headless = setup.start()?;
    let mut camera = setup.stage.camera.clone();
    let (mut gpu_bytes, mut view_bytes) = (0, 0);

    let (mut times, mut cpu_ms, mut sum) = (Vec::new(), 0.0, FrameCost::default());
    for frame in 1..=UNTIMED_FRAMES + args.frames {
        let start = Instant::now();
        let milliseconds = || start.elapsed().as_secs_f64() * 1e3;
        if args.motion == Motion::Play {
            play(&mut setup.stage, frame);
        }
        let scene = &mut setup.stage.model.scene;
        mover.advance(frame, scene, &mut camera);
        headless.begin_frame(scene, &camera)?;
        let submitted = milliseconds();
        headless.end_frame()?;
        let (time, cost) = (milliseconds(), headless.frame_cost());
        (gpu_bytes, view_bytes) =
            (gpu_bytes.max(headless.gpu_bytes()), view_bytes.max(headless.view_bytes()));
        if frame > UNTIMED_FRAMES {
            times.push(time);
            cpu_ms += submitted;
            sum += cost;
        }
    }
    times.sort_by(f64::total_cmp);
    let median = times[(times.len() - 1) / 2].midpoint(times[times.len() / 2]);
    let p99 = times[(times.len() * 99).div_ceil(100) - 1];
    let (adapter, statistics) = (headless.adapter_name(), headless.statistics());
    let build_ms = statistics.build_time.as_secs_f64() * 1e3;
    console::warn_if_reduced(statistics);

    let mean = |total: f64| total / f64::from(args.frames);
    let [cpu_ms, gpu_ms, lighting_ms] = [cpu_ms, sum.gpu_ms(), sum.lighting_ms].map(mean);
    let [dispatches, draws, cones] = [sum.dispatches, sum.draws, sum.cones].map(|count| mean(count as f64));
    let passes = sum.passes.iter().map(|&(name, time)| (name, mean(time)));
    if args.json {
        let report = json!({
            "adapter": adapter,
            "size": setup.size,
            "resolution": setup.stage.opened.document.voxels.resolution,
            "frames": args.frames,
            "frame_ms": median,
            "frame_p99_ms": p99,
            "cpu_ms": cpu_ms,
            "gpu_ms": gpu_ms,
            "lighting_ms": lighting_ms,
            "dispatches": dispatches,
            "draws": draws,
            "cones": cones,
            "build_ms": build_ms,
            "gpu_bytes": gpu_bytes,
            "view_bytes": view_bytes,
            "passes": serde_json::Map::from_iter(passes.map(|(name, time)| (name.into(), time.into()))),
        });
        return console::print(format_args!("{report:#}"));
    }
    let passes: String = passes.map(|(name, time)| format!("\n  {name:<16}{time:9.2} ms")).collect();
    console::print(format_args!(
        "{adapter}, {} of GPU memory for the octree and its light, and {} for the view\n\
         a frame has {dispatches:.0} dispatches, {draws:.0} draws and {cones:.0} cones\n\
         build             {build_ms:9.2} ms\n\
         frame, 99th centile{p99:8.2} ms\n\
         frame, median     {median:9.2} ms\n\
         CPU               {cpu_ms:9.2} ms\n\
         GPU, lighting     {lighting_ms:9.2} ms\n\
         GPU               {gpu_ms:9.2} ms{passes}",
        indicatif::HumanBytes(gpu_bytes),
        indicatif::HumanBytes(view_bytes)
    ))
}

/// Poses the scene's own animation for a frame.
fn play(stage: &mut Stage, frame: u32) {
    stage.pose(to_and_fro(frame as f32 / FRAMES_A_SECOND, stage.opened.animation_duration()));
}

/// The moment that an animation is at after `seconds`, if it turns back at each end.
fn to_and_fro(seconds: f32, duration: f32) -> f32 {
    if duration > 0.0 { duration - (seconds % (2.0 * duration) - duration).abs() } else { 0.0 }
}

/// Makes the changes of a [`Motion`].
struct Mover {
    motion: Motion,
    step: DVec3,
    diameter: f32,
    object: Option<Id<Object>>,
}

impl Mover {
    fn new(motion: Motion, scene: &mut Scene, camera: &Camera) -> Self {
        let size = scene.bounds().size();
        let (step, diameter) =
            (DVec3::X * size.length() / STEPS_ACROSS, (size.max_element() / OBJECTS_ACROSS) as f32);
        let mut mover = Self { motion, step, diameter, object: None };
        if motion == Motion::Objects {
            let (mesh, material) =
                (builtin::wobble(diameter, 0.0), Material::matte(Vec3::new(0.8, 0.3, 0.1)));
            mover.object = Some(scene.add(mesh, material, mover.object_place(camera, 0.0)));
        }
        mover
    }

    /// It sways from side to side, three diameters before the camera.
    fn object_place(&self, camera: &Camera, seconds: f32) -> DAffine3 {
        let offset = camera.rotation * Vec3::new(0.5 * (2.0 * seconds).sin(), 0.0, -3.0) * self.diameter;
        DAffine3::from_translation(camera.position + offset.as_dvec3())
    }

    fn advance(&self, frame: u32, scene: &mut Scene, camera: &mut Camera) {
        if matches!(self.motion, Motion::Camera | Motion::Objects | Motion::Play) {
            camera.position += self.step;
            camera.rotation =
                (Quat::from_rotation_y(CAMERA_TURN_DEGREES.to_radians()) * camera.rotation).normalize();
        }
        if self.motion == Motion::Light {
            for id in scene.lights.iter().map(|(id, _)| id).collect::<Vec<_>>() {
                match scene.lights.get_mut(id) {
                    Some(sun) if sun.kind == LightKind::Directional => {
                        sun.direction = sun.direction.rotate_z(SUN_TURN_DEGREES.to_radians())
                    }
                    Some(lamp) => lamp.position += self.step,
                    None => {}
                }
            }
        }
        if let Some(object) = self.object.and_then(|id| scene.objects.get_mut(id)) {
            let seconds = frame as f32 / FRAMES_A_SECOND;
            object.transforms[0] = self.object_place(camera, seconds);
            scene.meshes.replace(object.mesh, builtin::wobble(self.diameter, seconds));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use voxcone::scene::Light;

    /// The Cornell box with a sun and a lamp, before and after four frames.
    fn moved(motion: Motion) -> [(Scene, Camera); 2] {
        let mut scene = builtin::cornell_box();
        scene.lights = Default::default();
        scene.lights.add(Light::sun(Vec3::Y, 1.0));
        scene.lights.add(Light::point(DVec3::ZERO, 1.0));
        let mut camera = scene.cameras[0].clone();
        let mover = Mover::new(motion, &mut scene, &camera);
        let before = (scene.clone(), camera.clone());
        (1..=4).for_each(|frame| mover.advance(frame, &mut scene, &mut camera));
        [before, (scene, camera)]
    }

    #[test]
    fn an_animation_turns_back_at_each_end() {
        assert_eq!(
            [0.0, 1.5, 2.5, 4.0, 4.5].map(|seconds| to_and_fro(seconds, 2.0)),
            [0.0, 1.5, 1.5, 0.0, 0.5]
        );
        assert_eq!(to_and_fro(1.0, 0.0), 0.0);
    }

    #[test]
    fn light_moves_suns_and_lamps_but_not_the_camera() {
        let [(before, start), (scene, camera)] = moved(Motion::Light);
        let lights: Vec<_> = scene.lights.iter().map(|(_, light)| light).collect();
        assert!(lights[0].direction.abs_diff_eq(Vec3::NEG_Y.rotate_z(1f32.to_radians()), 1e-6));
        assert!(lights[1].position.abs_diff_eq(DVec3::X * before.bounds().size().length() / 500.0, 1e-9));
        assert_eq!(camera, start);
    }

    #[test]
    fn objects_moves_the_camera_and_one_deforming_object() {
        let [(before, start), (scene, camera)] = moved(Motion::Objects);
        assert!(camera.forward().abs_diff_eq(start.forward().rotate_y(2f32.to_radians()), 1e-5));
        assert!(camera.position.x > start.position.x);
        assert_eq!(scene.triangle_count(), builtin::cornell_box().triangle_count() + 16_000);
        assert_eq!(scene.meshes.changed_slots(&before.meshes).count(), 1);
    }
}
