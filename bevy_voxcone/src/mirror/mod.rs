//! Keeps a voxcone scene in step with the ECS. Each part touches only what has changed, and voxcone
//! then voxelizes and lights only that.

mod atmosphere;
mod attributes;
mod lights;
mod materials;
mod meshes;
mod objects;
mod observer;
mod rig;
mod scene;
mod sky;
mod textures;

use bevy::{
    prelude::*,
    render::{GpuResourceAppExt, Render, RenderSystems, render_asset::AssetExtractionSystems},
};

use crate::readback::Reader;
pub use observer::Observer;
pub use scene::Mirror;
pub use sky::Sky;
pub use textures::Textures;

/// After these, in both the extract and the render schedule, [`Mirror`] is up to date.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct MirrorSystems;

pub fn add_to(app: &mut SubApp) {
    let extraction = (
        observer::extract,
        // Bevy then takes away the vertices of meshes that are kept in the render world alone.
        meshes::extract.before(AssetExtractionSystems),
        textures::extract,
        materials::extract,
        objects::extract,
        objects::extract_poses,
        lights::extract,
        sky::extract,
    );
    app.init_resource::<Mirror>()
        .init_resource::<Observer>()
        .init_resource::<meshes::Meshes>()
        .init_resource::<Textures>()
        .init_resource::<materials::Materials>()
        .init_resource::<objects::Objects>()
        .init_resource::<Sky>()
        .init_gpu_resource::<Reader>()
        .add_systems(ExtractSchedule, extraction.chain().in_set(MirrorSystems))
        .add_systems(
            Render,
            (textures::read, sky::read, objects::deform)
                .chain()
                .in_set(MirrorSystems)
                .in_set(RenderSystems::PrepareResources),
        );
}
