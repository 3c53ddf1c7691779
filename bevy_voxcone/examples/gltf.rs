//! Shows any glTF file with bounced light.
//!
//! `cargo run --release --example gltf -- FILE [EYE [TARGET]]`, with points such as `9,1.8,-0.3`.
//! WASD, Q and E fly, the right mouse button looks around, and the space bar switches the light.

use std::{path::PathBuf, process::ExitCode};

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    asset::{LoadState, UnapprovedPathMode},
    camera::{Exposure, Hdr, primitives::Aabb},
    camera_controller::free_camera::{FreeCamera, FreeCameraPlugin},
    gltf::Gltf,
    input::common_conditions::input_just_pressed,
    light::{CascadeShadowConfigBuilder, light_consts::lux},
    prelude::*,
};
use bevy_voxcone::{Voxcone, VoxconePlugin, VoxconeStatus};

/// A clear sky's luminance, in cd/m².
const SKY: f32 = 8000.0;
/// The share of its ambient brightness that Bevy gives a matte surface.
const AMBIENT_SHARE: f32 = 0.4524;
const SKY_COLOR: Color = Color::linear_rgb(0.7, 0.85, 1.0);
/// For an eye in a courtyard's shade, and for one that sees the model from outside, in the sun.
const INSIDE: Exposure = Exposure { ev100: 10.5 };
const OUTSIDE: Exposure = Exposure { ev100: 14.0 };

#[derive(Resource)]
struct Arguments {
    file: PathBuf,
    /// The eye and the target, as far as they are given.
    points: Vec<Vec3>,
}

impl Arguments {
    fn read() -> Option<Self> {
        let mut arguments = std::env::args_os().skip(1);
        let file = std::path::absolute(arguments.next()?).ok()?;
        let point = |text: std::ffi::OsString| {
            let numbers: Vec<f32> =
                text.to_str()?.split(',').map(|part| part.parse().ok()).collect::<Option<_>>()?;
            Some(Vec3::from_array(numbers.try_into().ok()?)).filter(|point| point.is_finite())
        };
        Some(Self { file, points: arguments.map(point).collect::<Option<_>>()? })
    }
}

#[derive(Resource)]
struct Model(Handle<Gltf>);

fn main() -> ExitCode {
    let Some(arguments) = Arguments::read() else {
        eprintln!("usage: gltf FILE [EYE [TARGET]], with points such as 9,1.8,-0.3");
        return ExitCode::FAILURE;
    };
    let exit = App::new()
        .add_plugins(
            DefaultPlugins.set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Allow, ..default() }),
        )
        .add_plugins((VoxconePlugin, FreeCameraPlugin))
        .insert_resource(GlobalAmbientLight {
            color: SKY_COLOR,
            brightness: SKY / AMBIENT_SHARE,
            ..default()
        })
        .insert_resource(arguments)
        .add_systems(Startup, load)
        .add_systems(Update, (spawn_model.run_if(resource_exists::<Model>), play, show_status))
        .add_systems(Update, switch_light.run_if(input_just_pressed(KeyCode::Space)))
        .add_systems(Last, spawn_camera_and_sun.run_if(not(any_with_component::<FreeCamera>)))
        .run();
    if exit.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn load(mut commands: Commands, assets: Res<AssetServer>, arguments: Res<Arguments>) {
    commands.insert_resource(Model(assets.load(arguments.file.clone())));
}

#[derive(Resource)]
struct FirstClip(Handle<AnimationClip>);

fn spawn_model(
    mut commands: Commands,
    model: Res<Model>,
    files: Res<Assets<Gltf>>,
    assets: Res<AssetServer>,
) {
    let file = files.get(&model.0);
    if let Some(scene) = file.and_then(|file| file.default_scene.as_ref().or(file.scenes.first())) {
        commands.spawn(WorldAssetRoot(scene.clone()));
        commands.remove_resource::<Model>();
        if let Some(clip) = file.and_then(|file| file.animations.first()) {
            commands.insert_resource(FirstClip(clip.clone()));
        }
    } else if file.is_some() || matches!(assets.load_state(&model.0), LoadState::Failed(_)) {
        error!("the file has no scene to show");
        commands.write_message(AppExit::error());
    }
}

fn play(
    mut commands: Commands,
    mut players: Query<(Entity, &mut AnimationPlayer), Added<AnimationPlayer>>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
    clip: If<Res<FirstClip>>,
) {
    for (entity, mut player) in &mut players {
        let (graph, node) = AnimationGraph::from_clip(clip.0.0.clone());
        player.play(node).repeat();
        commands.entity(entity).insert(AnimationGraphHandle(graphs.add(graph)));
    }
}

/// Once the model is there, since both are fitted to its size.
fn spawn_camera_and_sun(
    mut commands: Commands,
    meshes: Query<(&Aabb, &GlobalTransform), With<Mesh3d>>,
    mut file_cameras: Query<&mut Camera>,
    arguments: Res<Arguments>,
) {
    let corners = meshes
        .iter()
        .flat_map(|(aabb, place)| [aabb.min(), aabb.max()].map(|c| place.transform_point(c.into())));
    let (min, max) =
        corners.fold((Vec3::MAX, Vec3::MIN), |(min, max), corner| (min.min(corner), max.max(corner)));
    if min.x > max.x {
        return;
    }
    let (center, size) = (min.midpoint(max), min.distance(max).max(1e-3));
    let eye = arguments.points.first().copied().unwrap_or(center + Vec3::new(0.5, 0.4, 1.1) * size);
    let exposure = if eye.clamp(min, max) == eye { INSIDE } else { OUTSIDE };
    let background = SKY_COLOR.to_linear() * SKY * exposure.exposure();
    commands.insert_resource(ClearColor(background.with_alpha(1.0).into()));
    file_cameras.iter_mut().for_each(|mut camera| camera.is_active = false);
    commands.spawn((
        Camera3d::default(),
        Voxcone,
        (Hdr, exposure, TemporalAntiAliasing::default(), Msaa::Off),
        Projection::from(PerspectiveProjection {
            fov: 60_f32.to_radians(),
            near: size * 1e-3,
            far: size * 10.0,
            ..default()
        }),
        Transform::from_translation(eye)
            .looking_at(arguments.points.get(1).copied().unwrap_or(center), Vec3::Y),
        FreeCamera { walk_speed: size / 10.0, run_speed: size / 3.0, ..default() },
    ));
    commands.spawn((
        DirectionalLight { illuminance: lux::DIRECT_SUNLIGHT, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            minimum_distance: 0.0,
            first_cascade_far_bound: size / 3.0,
            maximum_distance: size * 2.0,
            ..default()
        }
        .build(),
        Transform::default().looking_to(Vec3::new(-0.2, -1.0, -0.2), Vec3::Y),
    ));
}

fn switch_light(mut commands: Commands, camera: Single<(Entity, Has<Voxcone>), With<FreeCamera>>) {
    match *camera {
        (camera, true) => commands.entity(camera).remove::<Voxcone>(),
        (camera, false) => commands.entity(camera).insert(Voxcone),
    };
}

fn show_status(status: Res<VoxconeStatus>, mut window: Single<&mut Window>) {
    if status.is_changed() {
        window.title = format!("Bounced light: {:?} (the space bar switches it)", *status);
    }
}
