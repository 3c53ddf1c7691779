//! One app that the tests take turns with, since compiling its pipelines is most of their time.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{LazyLock, mpsc},
    time::{Duration, Instant},
};

use bevy::{
    app::PluginsState,
    camera::{Exposure, Hdr, RenderTarget},
    log::LogPlugin,
    prelude::*,
    render::{
        RenderPlugin,
        gpu_readback::{Readback, ReadbackComplete},
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{AsBindGroup, PollType, TextureFormat, TextureUsages},
        renderer::RenderDevice,
        view::{DebandDither, Tonemapping},
    },
    time::TimeUpdateStrategy,
    window::ExitCondition,
    winit::WinitPlugin,
};
use bevy_voxcone::{BakedLightPlugin, Voxcone, VoxconePlugin, VoxconeSettings, VoxconeStatus};

use crate::log;

/// Not Bevy's default, so that a light that ignores it shows.
pub const EXPOSURE: Exposure = Exposure { ev100: 11.0 };
/// The folder that assets are loaded from.
pub const ASSETS: &str = env!("CARGO_TARGET_TMPDIR");
const TIME_LIMIT: Duration = Duration::from_secs(300);
/// Frames that a view gathers light for once the octree's has settled.
const GATHERING: u32 = 24;

/// Radiance in cd/m², row by row.
pub struct Picture {
    pub size: UVec2,
    pub pixels: Vec<Vec3>,
}

impl Picture {
    pub fn mean(&self, corner: UVec2, size: UVec2) -> Vec3 {
        let rows = (corner.y..corner.y + size.y).map(|y| (y * self.size.x + corner.x) as usize);
        rows.flat_map(|start| &self.pixels[start..][..size.x as usize]).sum::<Vec3>()
            / size.element_product() as f32
    }

    pub fn whole(&self) -> Vec3 {
        self.mean(UVec2::ZERO, self.size)
    }
}

#[derive(Component)]
struct Prop;

#[derive(Deref, DerefMut)]
pub struct Stage(App);

type Job = Box<dyn FnOnce(&mut Stage) + Send>;

/// Runs `test` on an empty stage. It fails if it leaves a warning of the plugin's or any error in the log.
pub fn on_stage(test: fn(&mut Stage)) {
    static JOBS: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
        let (sender, jobs) = mpsc::channel::<Job>();
        std::thread::spawn(move || {
            let mut stage = Stage::new();
            jobs.into_iter().for_each(|job| job(&mut stage));
        });
        sender
    });
    let (sender, outcome) = mpsc::channel();
    let job = move |stage: &mut Stage| {
        let run = || {
            stage.clear();
            test(stage);
            assert_eq!(log::take(), [""; 0]);
        };
        let outcome = catch_unwind(AssertUnwindSafe(run));
        log::take().iter().for_each(|line| eprintln!("logged: {line}"));
        sender.send(outcome).unwrap();
    };
    JOBS.send(Box::new(job)).expect("Bevy has started");
    outcome.recv().expect("Bevy has started").unwrap_or_else(|panic| resume_unwind(panic));
}

impl Stage {
    fn new() -> Self {
        log::collect();
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(AssetPlugin { file_path: ASSETS.into(), ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<LogPlugin>()
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, VoxconePlugin, BakedLightPlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 30))
            .insert_resource(ClearColor(Color::BLACK));
        while app.plugins_state() == PluginsState::Adding {
            std::thread::yield_now();
        }
        app.finish();
        app.cleanup();
        // The prepass has a branch for each, and the adapter decides which one is tested.
        println!("materials are bindless: {}", StandardMaterial::bindless_supported(app.world().resource()));
        Self(app)
    }

    fn clear(&mut self) {
        let world = self.world_mut();
        let props = Vec::from_iter(world.query_filtered::<Entity, With<Prop>>().iter(world));
        props.into_iter().for_each(|prop| _ = world.despawn(prop));
        self.insert_resource(GlobalAmbientLight::NONE).insert_resource(VoxconeSettings::default());
        self.frames(2);
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn((bundle, Prop)).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn assets<A: Asset>(&mut self) -> Mut<'_, Assets<A>> {
        self.world_mut().resource_mut()
    }

    pub fn add<A: Asset>(&mut self, asset: A) -> Handle<A> {
        self.assets().add(asset)
    }

    pub fn object(&mut self, mesh: Mesh, material: StandardMaterial, transform: Transform) -> Entity {
        let parts = (Mesh3d(self.add(mesh)), MeshMaterial3d(self.add(material)));
        self.spawn((parts, transform))
    }

    /// Its width must be a multiple of 32, or its rows come back padded.
    pub fn target(&mut self, size: UVec2) -> Handle<Image> {
        let mut image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba16Float, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        self.add(image)
    }

    /// One that draws radiance times [`EXPOSURE`].
    pub fn camera(&mut self, target: &Handle<Image>, degrees: f32, transform: Transform) -> Entity {
        let projection = Projection::from(PerspectiveProjection { fov: degrees.to_radians(), ..default() });
        let film =
            (RenderTarget::from(target.clone()), Hdr, Tonemapping::None, DebandDither::Disabled, EXPOSURE);
        self.spawn((Camera3d::default(), Voxcone, Msaa::Off, film, projection, transform))
    }

    pub fn frames(&mut self, count: u32) {
        for _ in 0..count {
            self.update();
            assert!(self.should_exit().is_none(), "Bevy has quit");
            self.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely()).unwrap();
        }
    }

    /// Runs until the status has been `wanted` for longer than it can lag.
    pub fn wait_for(&mut self, wanted: impl Fn(&VoxconeStatus) -> bool) {
        let (began, mut streak) = (Instant::now(), 0);
        while streak < 4 {
            self.frames(1);
            let status = self.world().resource::<VoxconeStatus>();
            streak = if wanted(status) { streak + 1 } else { 0 };
            assert!(began.elapsed() < TIME_LIMIT, "the light is still {status:?}");
        }
    }

    /// Once the light has settled.
    pub fn settled(&mut self, target: &Handle<Image>) -> Picture {
        self.wait_for(|status| *status == VoxconeStatus::Settled);
        self.frames(GATHERING);
        self.picture(target)
    }

    pub fn picture(&mut self, target: &Handle<Image>) -> Picture {
        let (sender, copies) = mpsc::channel();
        let reader = self.spawn(Readback::texture(target.clone()));
        self.entity(reader).observe(move |copy: On<ReadbackComplete>| _ = sender.send(copy.data.clone()));
        let data = (0..100).find_map(|_| {
            self.frames(1);
            copies.try_recv().ok()
        });
        self.entity(reader).despawn();
        let image = Image { data, ..self.assets().get(target).unwrap().clone() };
        let size = image.size();
        let pixel = |i| {
            image.get_color_at(i % size.x, i / size.x).unwrap().to_linear().to_vec3() / EXPOSURE.exposure()
        };
        Picture { size, pixels: (0..size.element_product()).map(pixel).collect() }
    }
}

/// A pure Lambert surface.
pub fn matte(albedo: Vec3) -> StandardMaterial {
    let base_color = LinearRgba::from_vec3(albedo).into();
    StandardMaterial { base_color, perceptual_roughness: 1.0, reflectance: 0.0, ..default() }
}
