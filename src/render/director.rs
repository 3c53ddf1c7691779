//! Decides what each of a camera's frames does. It needs no device.

use glam::{UVec2, Vec2};

use super::{
    Layer, RenderSettings, WhiteBalance,
    history::{History, Subject, Work},
    lens::Lens,
    look::Look,
    passes::{self, Setup, Variant},
    staging::Stage,
    uniform::Frame,
};
use crate::{
    gi::{ConeVariant, EyeFrame, Stages, Stratum, Tracing},
    gpu::graph::Graph,
    raster::{Appearances, AtlasLimits, Bin, Detail},
    scene::{Camera, Staging},
};

/// What one frame is of.
#[derive(Clone, Copy)]
pub(super) struct Take<'a> {
    pub stages: &'a Stages,
    pub staging: Staging,
    pub camera: &'a Camera,
    pub settings: &'a RenderSettings,
    pub seed: u32,
    /// Of the picture.
    pub size: UVec2,
}

pub(super) struct Director {
    pub appearances: Appearances,
    pub history: History,
    /// Of the last frame that was sampled.
    pub last: Option<Setup>,
    /// Whether frames keep their solid surfaces for the spot meter.
    pub keeps_surfaces: bool,
    solid: Tracing,
    clear: Tracing,
    /// The variant whose pipelines have all been asked for.
    rehearsed: Option<Variant>,
}

impl Director {
    pub fn new(limits: AtlasLimits) -> Self {
        Self {
            appearances: Appearances::new(Detail::Full, limits),
            history: History::default(),
            last: None,
            keeps_surfaces: false,
            solid: Tracing::default(),
            clear: Tracing::default(),
            rehearsed: None,
        }
    }

    /// Forgets the images that its cones have gathered.
    pub fn forget_light(&mut self) {
        (self.last, self.solid, self.clear) = Default::default();
    }

    /// The graph is empty if the picture has settled.
    pub fn plan(&mut self, take: Take) -> Graph {
        let Take { stages, staging, camera, settings, seed, size } = take;
        let (geometry, layer, sampled) = (&stages.geometry, settings.layer, settings.sampled_size(size));
        if self.last.as_ref().is_some_and(|last| last.frame.size != sampled) {
            self.forget_light();
        }
        self.appearances.update(&stages.voxels.census);
        let subject = Subject {
            camera: camera.clone(),
            revisions: [stages.revisions[1], geometry.revision()],
            settings: settings.clone(),
            staging,
            has_unlit: self.appearances.traits.has_unlit,
            scale: sampled.x as f32 / size.x as f32,
        };
        if stages.is_fading() {
            self.history.keep_moving();
        }
        let work = self.history.advance(subject, stages.is_settled, stages.pace.seconds());
        if work == Work::Nothing {
            return Graph::default();
        }

        let bounds = geometry.bounds().transformed(&stages.grid_from_world().inverse());
        let jitter = if settings.antialiasing && layer != Layer::Depth {
            self.history.jitter(seed)
        } else {
            Vec2::ZERO
        };
        let lens =
            Lens::new(camera, [sampled, size], jitter, [bounds, stages.focus()], stages.grid_from_world());
        let has_motion =
            geometry.has_motion() && self.history.geometry.is_some_and(|seen| seen != geometry.revision());
        let frame = Frame::new(&lens, &self.history, settings, staging, seed, has_motion);
        let stage = Stage::new(staging, settings, stages.grid_from_world(), lens.position());
        let look = Look::new(settings, camera, &lens);
        let variant = Variant {
            layer,
            traits: self.appearances.traits,
            bins: Bin::ALL.map(|bin| geometry.has_bin(bin)),
            cones: ConeVariant::of(stages),
            lists_lights: stages.lists_lights(),
            has_penumbras: stages.has_penumbras(),
            casts_rays: geometry.serves_rays(),
            shows_squares: settings.squares && layer.traces_cones(),
            has_paper: settings.shows_paper(staging),
            meters_white: settings.white_balance == WhiteBalance::Auto && settings.shows_light(),
            is_defocused: look.blur > 0.0,
            has_bloom: look.bloom > 0.0,
        };
        let blank = Setup { frame, stage, look, ..Setup::blank(variant, [sampled, size]) };
        if let (Work::Display, Some(last)) = (work, &self.last) {
            return passes::plan_display(&Setup { solid: last.solid, ..blank });
        }

        let setup = self.set_up(blank, take, &lens);
        let mut graph = passes::plan_frame(&setup);
        if !stages.pace.waits && self.rehearsed.replace(variant) != Some(variant) {
            passes::rehearse(&mut graph, &setup, geometry.candidates(None));
        }
        (self.history.lens, self.history.geometry, self.last) =
            (Some(lens), Some(geometry.revision()), Some(setup));
        graph
    }

    fn set_up(&mut self, blank: Setup, Take { stages, settings, .. }: Take, lens: &Lens) -> Setup {
        let (layer, eye, viewport, is_first) =
            (settings.layer, lens.eye(), lens.viewport(), self.history.is_first());
        let candidates = stages.geometry.candidates(Some(&viewport));
        let solid = layer.traces_cones().then(|| self.solid.advance(Stratum::Solid, stages, &eye, lens.size));
        let has_clear = layer.is_shaded() && !candidates.blocks[Bin::SeeThrough as usize].is_empty();
        let clear = has_clear.then(|| self.clear.advance(Stratum::Clear, stages, &eye, lens.size));
        if !has_clear {
            self.clear.interrupt();
        }
        Setup {
            viewport,
            candidates,
            block_count: stages.geometry.block_count(),
            reuse: self.history.reuse(),
            is_first,
            has_screen_light: !is_first
                && self.last.as_ref().is_some_and(|last| last.variant.layer.is_shaded()),
            keeps_surfaces: self.keeps_surfaces,
            solid: solid.unwrap_or(blank.solid),
            clear: clear.unwrap_or(blank.clear),
            eye_cones: (layer == Layer::Voxels)
                .then(|| EyeFrame::new(stages, &eye, lens.size, settings.voxel_level)),
            ..blank
        }
    }
}
