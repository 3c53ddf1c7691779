//! Each camera's textures and history, and its frame.

use bevy::{
    core_pipeline::prepass::ViewPrepassTextures,
    ecs::entity::EntityHashMap,
    pbr::ScreenSpaceReflectionsPipelineId,
    prelude::*,
    render::{
        render_resource::TextureView,
        renderer::{RenderContext, ViewQuery},
    },
};
use voxcone::{
    gi::{Tracer, View},
    glam,
    render::Mirrors,
    wgpu,
};

use super::{
    delivery::{self, Delivery, DeliveryPass},
    gbuffer::{GBuffer, GBufferPass, Prepass},
    lens::Lens,
};
use crate::{fullscreen, mirror::Observer, volume::Lighting};

struct Traced {
    /// The viewport's size, and the render target's.
    sizes: [glam::UVec2; 2],
    view: View,
    gbuffer: GBuffer,
    delivered: TextureView,
}

impl Traced {
    fn new(tracer: &Tracer, sizes: [glam::UVec2; 2]) -> Self {
        Self {
            sizes,
            view: View::new(tracer, sizes[0]),
            gbuffer: GBuffer::new(tracer.device(), sizes[0]),
            delivered: fullscreen::target(tracer.device(), "voxcone light", sizes[1], delivery::FORMAT)
                .into(),
        }
    }
}

#[derive(Resource, Default)]
pub struct Views {
    cameras: EntityHashMap<Traced>,
    passes: Option<(GBufferPass, Mirrors, DeliveryPass)>,
}

/// `None` if a texture is missing or multisampled.
fn prepass(textures: &ViewPrepassTextures) -> Option<Prepass<'_>> {
    let depth: &wgpu::TextureView = textures.depth_only_view()?;
    let prepass = Prepass {
        depth,
        normal: textures.normal_view()?,
        motion: textures.motion_vectors_view()?,
        deferred: textures.deferred_view().map(|view| &**view),
    };
    (depth.texture().sample_count() == 1).then_some(prepass)
}

/// Keeps a view of the right size for each camera that is traced in this frame, and for no other.
pub fn prepare(
    mut views: ResMut<Views>,
    lighting: Res<Lighting>,
    observer: Res<Observer>,
    cameras: Query<(Lens, &ViewPrepassTextures)>,
) {
    let mut old = std::mem::take(&mut views.cameras);
    for &camera in observer.cameras.iter().filter(|_| lighting.volume().is_some()) {
        let Ok((lens, textures)) = cameras.get(camera) else { continue };
        let ([corner, size], target) =
            (lens.viewport(), glam::UVec2::new(textures.size.width, textures.size.height));
        if prepass(textures).is_none() {
            warn_once!(
                "a camera with Voxcone gets no bounced light without its depth, normal and motion prepasses"
            );
        } else if !lens.has_level_depth() {
            warn_once!("a camera with Voxcone gets no bounced light while its near plane is slanted");
        } else if size.min_element() > 0 && corner.saturating_add(size).cmple(target).all() {
            let kept = old.remove(&camera).filter(|traced| traced.sizes == [size, target]);
            views
                .cameras
                .insert(camera, kept.unwrap_or_else(|| Traced::new(&lighting.tracer, [size, target])));
        }
    }
}

/// Traced light has the reflections already. Bevy skips its own pass for a camera that lacks the pipeline, which it
/// gives anew in each frame.
pub fn skip_screen_space_reflections(mut commands: Commands, views: Res<Views>) {
    for &camera in views.cameras.keys() {
        commands.entity(camera).remove::<ScreenSpaceReflectionsPipelineId>();
    }
}

/// Bevy's view bindings have no room for a plugin's texture. So while they are made, the light stands in
/// for the motion vectors, which it holds a copy of.
pub fn exchange(mut views: ResMut<Views>, mut cameras: Query<&mut ViewPrepassTextures>) {
    for (&camera, traced) in &mut views.cameras {
        if let Ok(mut textures) = cameras.get_mut(camera)
            && let Some(motion) = &mut textures.motion_vectors
        {
            std::mem::swap(&mut motion.texture.default_view, &mut traced.delivered);
        }
    }
}

/// Undoes [`exchange`]. It is a system of its own, since Bevy cannot order one that is in a schedule twice.
pub fn exchange_back(views: ResMut<Views>, cameras: Query<&mut ViewPrepassTextures>) {
    exchange(views, cameras);
}

pub fn trace(
    camera: ViewQuery<(Lens, &ViewPrepassTextures)>,
    mut views: ResMut<Views>,
    lighting: Res<Lighting>,
    mut context: RenderContext,
) {
    let Views { cameras, passes } = &mut *views;
    let (traced, (lens, textures)) = (cameras.get_mut(&camera.entity()), camera.into_inner());
    let (Some(traced), Some(prepass), Some(volume)) = (traced, prepass(textures), lighting.volume()) else {
        return;
    };
    let (device, encoder, viewport) = (lighting.tracer.device(), context.command_encoder(), lens.viewport());
    let (gbuffer_pass, mirrors, delivery_pass) = passes.get_or_insert_with(|| {
        (GBufferPass::new(device), Mirrors::new(&lighting.tracer), DeliveryPass::new(&lighting.tracer))
    });

    gbuffer_pass.encode(device, encoder, prepass, viewport, &traced.gbuffer);
    let surfaces = traced.gbuffer.surfaces();
    mirrors.trace(&mut *encoder, &mut traced.view, volume, &lens.eye(), surfaces, None);
    let delivery = Delivery {
        volume,
        view: &traced.view,
        surfaces,
        motion: prepass.motion,
        world_from_clip: lens.world_from_clip(),
        viewport,
        target: &traced.delivered,
    };
    delivery_pass.encode(device, encoder, &delivery);
}
