//! The CPU time that the plugin adds to a frame of a game's level. On a software driver that includes the GPU's work.

use std::time::Duration;

use bevy::{
    app::PluginsState,
    camera::RenderTarget,
    light::PointLightShadowMap,
    prelude::*,
    render::{
        RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{PollType, TextureFormat},
        renderer::RenderDevice,
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_voxcone::{Voxcone, VoxconePlugin, VoxconeStatus};
use cpu_time::ProcessTime;
use fastrand::Rng;

/// The level is this many roofed halls along each side, each of this width in metres.
const HALLS: i16 = 10;
const HALL_WIDTH: f32 = 20.0;
const PROPS_A_HALL: usize = 200;
const MESHES: usize = 1000;
const MATERIALS: usize = 200;
const MOVERS: usize = 100;
const LAMPS: usize = 128;
/// In texels. At Bevy's default, the lamps' maps would take 3 GB.
const LAMP_MAP_SIDE: usize = 256;
const FRAME_RATE: u32 = 60;
/// Long enough for the detail around the camera to have been built.
const WARM_UP_FRAMES: u32 = 300;
const TIMED_FRAMES: u32 = 180;

/// It circles around this point.
#[derive(Component)]
struct Mover(Vec3);

fn main() {
    let mut app = app();
    let camera = build_level(app.world_mut());
    for (lamps, has_shadows) in [("without shadows", false), ("with shadows", true)] {
        let world = app.world_mut();
        for mut lamp in world.query::<&mut PointLight>().iter_mut(world) {
            lamp.shadow_maps_enabled = has_shadows;
        }
        app.world_mut().entity_mut(camera).remove_with_requires::<Voxcone>();
        let own = milliseconds_a_frame(&mut app);
        app.world_mut().entity_mut(camera).insert(Voxcone);
        while !matches!(app.world().resource(), VoxconeStatus::Converging | VoxconeStatus::Settled) {
            run(&mut app, 1);
        }
        let traced = milliseconds_a_frame(&mut app);
        let added = 100.0 * (traced / own - 1.0);
        println!(
            "Lamps {lamps}: {own:.1} ms a frame, and {traced:.1} ms with the plugin, which adds {added:.0}%"
        );
    }
}

fn app() -> App {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    let mut app = App::new();
    app.add_plugins((plugins, VoxconePlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / FRAME_RATE))
        .insert_resource(PointLightShadowMap { size: LAMP_MAP_SIDE })
        .add_systems(Update, circle);
    while app.plugins_state() == PluginsState::Adding {
        std::thread::yield_now();
    }
    app.finish();
    app.cleanup();
    app
}

fn circle(time: Res<Time>, mut movers: Query<(&mut Transform, &Mover)>) {
    for (mut transform, Mover(center)) in &mut movers {
        transform.translation = center + Vec3::X.rotate_y(time.elapsed_secs());
    }
}

/// Gives the camera.
fn build_level(world: &mut World) -> Entity {
    let mut random = Rng::with_seed(0);
    let meshes = Vec::from_iter((0..MESHES).map(|_| {
        let capsule = Capsule3d::new(0.08 + 0.27 * random.f32(), 0.4 + random.f32());
        Mesh3d(world.add_asset(capsule.mesh().longitudes(12).latitudes(10)))
    }));
    let materials = Vec::from_iter((0..MATERIALS).map(|number| {
        MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial {
            base_color: Color::hsl(360.0 * random.f32(), 0.4, 0.6),
            metallic: f32::from(number % 8 == 0),
            perceptual_roughness: 0.25 + 0.65 * random.f32(),
            ..default()
        }))
    }));
    // The floor, the two halves of the roof, and two walls with a door at one end.
    let slabs = [
        (Vec3::new(HALL_WIDTH, 0.2, HALL_WIDTH), Vec3::new(0.0, -0.1, 0.0)),
        (Vec3::new(8.0, 0.2, HALL_WIDTH), Vec3::new(-6.0, 5.0, 0.0)),
        (Vec3::new(8.0, 0.2, HALL_WIDTH), Vec3::new(6.0, 5.0, 0.0)),
        (Vec3::new(16.0, 5.0, 0.2), Vec3::new(-2.0, 2.5, -10.0)),
        (Vec3::new(0.2, 5.0, 16.0), Vec3::new(-10.0, 2.5, -2.0)),
    ]
    .map(|(size, place)| (Mesh3d(world.add_asset(Cuboid::from_size(size))), place));

    let steps = || (0..HALLS).map(|step| f32::from(step - HALLS / 2) * HALL_WIDTH);
    let mut halls = Vec::from_iter(steps().flat_map(|x| steps().map(move |z| Vec3::new(x, 0.0, z))));
    // The movers and the lamps are in the halls nearest to the camera.
    halls.sort_by(|a, b| a.length().total_cmp(&b.length()));
    for (mesh, place) in
        halls.iter().flat_map(|hall| slabs.iter().map(move |(mesh, place)| (mesh, hall + place)))
    {
        world.spawn((mesh.clone(), materials[1].clone(), Transform::from_translation(place)));
    }
    for number in 0..halls.len() * PROPS_A_HALL {
        let [x, z] = [random.f32(), random.f32()].map(|share| (share - 0.5) * (HALL_WIDTH - 1.0));
        let (place, shape) = (halls[number / PROPS_A_HALL] + Vec3::new(x, 0.6, z), random.usize(..MESHES));
        let mut prop = world.spawn((
            meshes[shape].clone(),
            materials[shape % MATERIALS].clone(),
            Transform::from_translation(place),
        ));
        if number % 4 == 0 && number / 4 < MOVERS {
            prop.insert(Mover(place));
        }
    }
    for number in 0..LAMPS {
        let corner = Vec3::new([6.0, -6.0][number % 2], 4.0, [6.0, -6.0][number / 2 % 2]);
        world.spawn((
            PointLight { range: 15.0, ..default() },
            Transform::from_translation(halls[number / 4] + corner),
        ));
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    world.spawn((sun, Transform::default().looking_to(Vec3::new(-0.3, -1.0, -0.25), Vec3::Y)));

    let target =
        world.add_asset::<Image>(Image::new_target_texture(1920, 1080, TextureFormat::Rgba8UnormSrgb, None));
    let place = Transform::from_xyz(-7.0, 2.2, 8.0).looking_at(Vec3::new(2.0, 1.2, -10.0), Vec3::Y);
    world.spawn((Camera3d::default(), Msaa::Off, RenderTarget::from(target), place)).id()
}

fn run(app: &mut App, frames: u32) {
    for _ in 0..frames {
        app.update();
        assert!(app.should_exit().is_none(), "Bevy has quit");
        app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).expect("the device works");
    }
}

/// On all threads.
fn milliseconds_a_frame(app: &mut App) -> f64 {
    run(app, WARM_UP_FRAMES);
    let start = ProcessTime::now();
    run(app, TIMED_FRAMES);
    1e3 * start.elapsed().as_secs_f64() / f64::from(TIMED_FRAMES)
}
