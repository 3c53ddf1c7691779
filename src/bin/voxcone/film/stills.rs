//! Takes one picture after another, each with all the layers that its file will hold.

use voxcone::{
    render::{Headless, Layer, Picture, RenderError, RenderSettings, Renderer},
    scene::{Camera, Scene},
    trace::{Outlook, PathTracer, Shot},
};

use super::{
    error::FilmError,
    layered::Layered,
    metering::Reading,
    picture_spec::PictureSpec,
    sphere::{self, Stitching},
};
use crate::platform::OwnDevice;

pub struct Stills {
    pub spec: PictureSpec,
    /// The path tracer needs none.
    pub headless: Option<Headless>,
    /// It comes last, so that it outlives what is made on it.
    device: Option<OwnDevice>,
}

impl Stills {
    pub fn new(spec: PictureSpec) -> Self {
        Self { spec, headless: None, device: None }
    }

    /// Forgets all light, and voxelizes `scene` for a first picture by `camera`.
    pub async fn start(&mut self, scene: &Scene, camera: &Camera) -> Result<(), RenderError> {
        match &mut self.headless {
            _ if self.spec.path_trace => {}
            Some(headless) => headless.start_over_at(scene, Some(camera))?,
            None => {
                let gpu = self.device.insert(OwnDevice::open().await?).gpu.clone();
                let PictureSpec { size, outlook, .. } = self.spec;
                Renderer::check_size(size, &gpu.device.limits())?;
                let size = if outlook == Outlook::AllAround { sphere::face_size(size) } else { size };
                let headless = Headless::on(gpu, scene, size, &self.spec.voxels, Some(camera))?;
                self.headless.insert(headless).cones = self.spec.cones.clone();
            }
        }
        Ok(())
    }

    /// Runs frames for the light that they leave behind.
    pub fn run(&mut self, scene: &Scene, camera: &Camera, frames: u32) -> Result<(), RenderError> {
        let Some(headless) = &mut self.headless else { return Ok(()) };
        headless.settings = without_optics(&self.spec.settings);
        (0..frames).try_for_each(|_| headless.frame(scene, camera))
    }

    /// Runs `frames` for each layer, and calls `on_step` for each of them.
    pub async fn take(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        frames: u32,
        on_step: impl Fn() + Sync,
    ) -> Result<Layered, FilmError> {
        let Self { spec, headless, .. } = self;
        let (mut tracer, mut shared) = (None, spec.settings.clone());
        // A cut-out's edges are mapped again, with no scene at hand.
        if spec.outlook == Outlook::Ahead {
            shared.tone_map = shared.curve(scene.staging);
        }
        if spec.outlook == Outlook::AllAround && headless.is_some() && Reading::is_needed_by(&shared) {
            Reading::take(spec, scene, camera)?.fix(&mut shared);
        }
        let mut expose = async |layer: Layer| -> Result<Picture, FilmError> {
            let (&PictureSpec { size, outlook, .. }, settings) =
                (&*spec, &with!(RenderSettings { layer, ..shared.clone() }));
            let Some(headless) = headless else {
                let shot = Shot { camera, outlook, size, samples: frames, seed: spec.cones.seed, settings };
                return Ok(shot.expose(tracer.get_or_insert_with(|| PathTracer::new(scene)), &on_step)?);
            };
            // Only the last frame is seen, so no other pays for depth of field or bloom.
            let mut view = async |camera: &Camera, last: RenderSettings, is_cut: bool| {
                headless.settings = without_optics(&last);
                if is_cut {
                    headless.cut();
                }
                for frame in 1..=frames {
                    if frame == frames {
                        headless.settings.clone_from(&last);
                    }
                    headless.frame_async(scene, camera).await?;
                    on_step();
                }
                headless.picture_async().await
            };
            if outlook == Outlook::Ahead {
                return Ok(view(camera, settings.clone(), false).await?);
            }
            let mut stitching = Stitching::new(size, camera, settings);
            for face in sphere::faces(camera) {
                stitching.add(&face, &view(&face, without_optics(settings), true).await?);
            }
            Ok(stitching.finish())
        };
        let mut layered = Layered::plain(expose(shared.layer).await?, shared.clone(), spec.jpeg_quality);
        layered.is_all_around = spec.outlook == Outlook::AllAround;
        if shared.transparent {
            layered.cut_out(&expose(Layer::Alpha).await?);
        }
        for &layer in &spec.layers {
            layered.layers.push((layer, expose(layer).await?.linear));
        }
        Ok(layered)
    }
}

fn without_optics(settings: &RenderSettings) -> RenderSettings {
    with!(RenderSettings { f_number: None, bloom: 0.0, ..settings.clone() })
}
