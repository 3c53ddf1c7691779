//! Blended and transmissive surfaces: peeled off from front to back (Everitt 2001), and lit as solid ones are.
//!
//! Only their own triangles are drawn again, and only as identities. The nearest has cones, in the lists and
//! scratch images that the solid surfaces have finished with. Those behind it read the light that the octree holds.

use wgpu::{BlendComponent, BlendFactor, ColorTargetState, ColorWrites, TextureFormat};

use super::{lighting::gather_lamps, setup::Planner, surfaces::Visible};
use crate::{
    gi::{GuideSource, ScreenLight, Stratum},
    gpu::graph::{Image, Load, Raster, Targets},
    raster::{List, Phase},
    render::shaders::{GBUFFER, TRANSPARENCY, VISIBILITY},
};

const LABEL: &str = "see-through";
const REMAINDER: TextureFormat = TextureFormat::Rgba8Unorm;

/// What one pass over the see-through triangles draws into.
struct Peel {
    color: (Image, Load),
    target: ColorTargetState,
    /// Of the last layer, if there was one.
    peeled_depth: Option<Image>,
}

impl Planner<'_> {
    /// Gives the `solid` samples with the see-through surfaces laid over them. Refracted rays read the solid surfaces'
    /// `guide` and `light`.
    pub fn lay_see_through_over(
        &mut self,
        solid: Image,
        visible: &Visible,
        guide: Image,
        light: Image,
    ) -> Image {
        let (setup, variant) = (self.setup, self.setup.variant);
        let Some(list) = visible.see_through else {
            setup.clear.forget(self.graph);
            return solid;
        };

        let nearest = self.image(TextureFormat::R32Uint);
        let list_squares = |plan: &mut Self, depth: Image, [middle, last]: [Option<Image>; 2]| {
            let lobes = plan.image(TextureFormat::Rg32Uint);
            plan.for_samples(LABEL, variant.with_materials(GBUFFER.kernel("clear"), Stratum::Clear))
                .read("identities", nearest)
                .read("middle_identities", middle)
                .read("last_identities", last)
                .write("next_lobes", lobes);
            let source = GuideSource::Packed { depth, lobes, motion: None };
            setup.clear.list_squares(plan.graph, source, ScreenLight::Behind { light, guide })
        };
        // The guide needs the nearest layer's depth, and keeping that through the other peels would take a fourth depth
        // texture. So the guide is made at once, unless it has to know whether a deeper layer bends light.
        let mut depth = self.peel_nearest(visible, list, nearest);
        let squares = (!variant.traits.has_clear_extensions).then(|| list_squares(self, depth, [None; 2]));
        // The second and third layers take a channel each of one image, and the fourth has its own.
        let [middle, last] =
            [TextureFormat::Rg32Uint, TextureFormat::R32Uint].map(|format| (self.image(format), format));
        for ((image, format), write_mask, load) in [
            (middle, ColorWrites::RED, Load::Clear(0.0)),
            (middle, ColorWrites::GREEN, Load::Keep),
            (last, ColorWrites::ALL, Load::Clear(0.0)),
        ] {
            let target = ColorTargetState { write_mask, ..format.into() };
            depth =
                self.peel(visible, list, Peel { color: (image, load), target, peeled_depth: Some(depth) });
        }
        let remainder = self.multiply_remainder(visible, list, depth);
        let squares = squares.unwrap_or_else(|| {
            let depth = self.peel_nearest(visible, list, nearest);
            list_squares(self, depth, [Some(middle.0), Some(last.0)])
        });

        let behind = self.image(TextureFormat::Rgba32Uint);
        self.for_samples(LABEL, variant.with_lights(TRANSPARENCY.kernel("behind"), Stratum::Clear))
            .read("identities", nearest)
            .read("middle_identities", middle.0)
            .read("last_identities", last.0)
            .read("remainder_image", remainder)
            .read("under", solid)
            .write("next_samples", behind);

        let rays = self.rays();
        let gathered = squares.gather(self.graph, rays.as_ref()).resolve_packed(self.graph);
        let lamps = gather_lamps(self.graph, &squares, self.lamp_shape());
        let samples = self.image(TextureFormat::Rgba32Uint);
        self.for_samples(LABEL, variant.with_lights(TRANSPARENCY.kernel("foremost"), Stratum::Clear))
            .read("identities", nearest)
            .read("guide", squares.guide)
            .read("gathered_image", gathered)
            .read("lamp_image", lamps)
            .read("under", behind)
            .write("next_samples", samples);
        samples
    }

    /// Draws the first layer, and gives its depth.
    fn peel_nearest(&mut self, visible: &Visible, list: List, identities: Image) -> Image {
        let (color, target) = ((identities, Load::Clear(0.0)), TextureFormat::R32Uint.into());
        self.peel(visible, list, Peel { color, target, peeled_depth: None })
    }

    /// Draws the nearest surfaces behind the last layer, and gives their depth.
    fn peel(&mut self, visible: &Visible, list: List, peel: Peel) -> Image {
        let depth = self.image(TextureFormat::Depth32Float);
        self.draw_unpeeled(visible, list, peel, "peel", (depth, Load::Clear(0.0)));
        depth
    }

    /// Gives the share of light that passes all the surfaces behind the last layer.
    fn multiply_remainder(&mut self, visible: &Visible, list: List, peeled_depth: Image) -> Image {
        let color = BlendComponent {
            src_factor: BlendFactor::Zero,
            dst_factor: BlendFactor::Src,
            ..BlendComponent::REPLACE
        };
        let blend = Some(wgpu::BlendState { color, alpha: BlendComponent::REPLACE });
        let (remainder, target) = (self.image(REMAINDER), ColorTargetState { blend, ..REMAINDER.into() });
        let peel = Peel { color: (remainder, Load::Clear(1.0)), target, peeled_depth: Some(peeled_depth) };
        self.draw_unpeeled(visible, list, peel, "remainder", (visible.depth, Load::ReadOnly));
        remainder
    }

    fn draw_unpeeled(
        &mut self,
        visible: &Visible,
        list: List,
        peel: Peel,
        fragment: &'static str,
        (depth, load): (Image, Load),
    ) {
        let vertex = self
            .setup
            .variant
            .traits
            .for_maps(VISIBILITY.kernel("painted"))
            .with("IS_NEAREST", peel.peeled_depth.is_none());
        let raster = Raster {
            fragment: Some(fragment),
            target: Some(peel.target),
            writes_depth: load != Load::ReadOnly,
            ..Raster::depth_only(vertex)
        };
        let mut draws = Vec::from_iter(visible.culled.draw(self.graph, list, Phase::Late, raster));
        for draw in &mut draws {
            draw.bindings.read("solid_depth", visible.depth).read("peeled_depth", peel.peeled_depth);
        }
        let targets =
            Targets { color: Some((peel.color.0.into(), peel.color.1)), depth: (depth.into(), load) };
        self.graph.render(LABEL, targets, draws);
    }
}
