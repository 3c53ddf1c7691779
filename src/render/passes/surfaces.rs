//! Each pixel's nearest solid surface. The rasterizer gives its depth and its triangle, and a kernel all the rest.

use wgpu::TextureFormat;

use super::setup::Planner;
use crate::{
    gi::Stratum,
    gpu::graph::{Draw, Handle, Image, Load, Raster, Targets},
    raster::{Bin, Culled, Culling, List, Phase},
    render::shaders::{GBUFFER, VISIBILITY},
};

/// The names that these are kept under until the next frame.
pub const DEPTH_IMAGE: &str = "depth";
pub const MOTION_IMAGE: &str = "motion";

/// Occlusion culling draws in two passes and reads every pixel. With fewer triangles than one for this many pixels,
/// there is too little to save.
const PIXELS_A_TRIANGLE: u64 = 32;

/// What the rasterizer found.
pub(super) struct Visible {
    pub depth: Image,
    /// The triangles, wherever the depth is not 0.
    identities: Image,
    pub culled: Culled,
    /// What is not hidden of the see-through surfaces.
    pub see_through: Option<List>,
}

/// Each pixel's solid surface, with its material evaluated.
#[derive(Clone, Copy)]
pub(super) struct GBuffer {
    pub depth: Image,
    /// For shading to evaluate a material with extensions again, if there may be one.
    pub identities: Option<Image>,
    /// See `shaders/render/packing.wgsl`.
    pub packed: Image,
    /// These two are as `GuideSource::Packed` has them. There is no motion if nothing has moved but the camera.
    pub lobes: Image,
    pub motion: Option<Image>,
}

impl Planner<'_> {
    pub fn rasterize(&mut self) -> Visible {
        let (setup, mut culling) = (self.setup, Culling::default());
        let occludes =
            setup.candidates.triangles() * PIXELS_A_TRIANGLE > setup.frame.size.element_product().into();
        let view = culling.add_view(&setup.viewport, setup.frame.size, occludes);
        let lists =
            Bin::ALL.map(|bin| culling.add_list([(view, bin, &setup.candidates.blocks[bin as usize][..])]));
        let culled = culling.begin(self.graph, setup.candidates.runs, Some(setup.block_count));
        let (depth, identities) =
            (self.image(TextureFormat::Depth32Float), self.image(TextureFormat::R32Uint));
        self.graph.keep(DEPTH_IMAGE, depth);

        let mut load = Load::Clear(0.0);
        for phase in [Phase::Early, Phase::Late].into_iter().skip(usize::from(!occludes)) {
            culled.cull(self.graph, phase);
            let each = Bin::ALL.into_iter().zip(lists).filter_map(|(bin, list)| {
                let raster = self.solid_raster(bin)?;
                culled.draw(self.graph, list?, phase, raster)
            });
            let draws: Vec<Draw> = each.collect();
            // The depth tells where something was drawn, so the identities need no clearing.
            let targets =
                Targets { color: Some((identities.into(), Load::Keep)), depth: (depth.into(), load) };
            self.graph.render("visibility", targets, draws);
            if phase == Phase::Early {
                culled.build_pyramid(self.graph, view, depth.into());
                load = Load::Keep;
            }
        }
        Visible { depth, identities, culled, see_through: lists[Bin::SeeThrough as usize] }
    }

    /// `None` if nothing in `bin` can be solid.
    fn solid_raster(&self, bin: Bin) -> Option<Raster> {
        let variant = &self.setup.variant;
        let painted = variant.traits.for_maps(VISIBILITY.kernel("painted"));
        let (vertex, fragment) = match bin {
            Bin::OneSided | Bin::TwoSided => (VISIBILITY.kernel("plain"), "opaque"),
            Bin::Masked => (painted, "masked"),
            // The layers that show no light take every surface for solid.
            Bin::SeeThrough if variant.layer.needs_no_light() => (painted, "masked"),
            Bin::SeeThrough => variant.traits.has_solid_blends.then_some((painted, "solid"))?,
        };
        Some(Raster {
            fragment: Some(fragment),
            target: Some(TextureFormat::R32Uint.into()),
            culls_back_faces: bin == Bin::OneSided,
            ..Raster::depth_only(vertex)
        })
    }

    pub fn evaluate_materials(&mut self, &Visible { depth, identities, .. }: &Visible) -> GBuffer {
        let variant = self.setup.variant;
        let (packed, lobes) = (self.image(TextureFormat::Rgba32Uint), self.image(TextureFormat::Rg32Uint));
        let motion = (self.setup.frame.has_motion != 0).then(|| self.image(TextureFormat::R32Uint));
        // Naming the last frame's motion without keeping it lets its texture go.
        match motion {
            Some(motion) => self.graph.keep(MOTION_IMAGE, motion),
            None => self.graph.previous(MOTION_IMAGE, self.shape(TextureFormat::R32Uint)),
        };
        self.for_samples("g-buffer", variant.with_materials(GBUFFER.kernel("solid"), Stratum::Solid))
            .read("depth_image", depth)
            .read("identities", identities)
            .write("next_packed", packed)
            .write("next_lobes", lobes)
            .write("next_motion", Handle::from(motion));
        let identities = variant.traits.has_solid_extensions.then_some(identities);
        GBuffer { depth, identities, packed, lobes, motion }
    }
}
