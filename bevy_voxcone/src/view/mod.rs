//! What is done for each camera, between Bevy's prepass and its main pass.

mod delivery;
mod frame;
mod gbuffer;
mod lens;

use bevy::{
    core_pipeline::schedule::{Core3d, Core3dSystems},
    pbr::prepare_mesh_view_bind_groups,
    prelude::*,
    render::{GpuResourceAppExt, Render, RenderSystems},
};

pub fn add_to(app: &mut SubApp) {
    app.init_gpu_resource::<frame::Views>()
        .add_systems(
            Render,
            (
                (frame::prepare, frame::exchange).chain().before(prepare_mesh_view_bind_groups),
                (frame::exchange_back, frame::skip_screen_space_reflections)
                    .after(prepare_mesh_view_bind_groups),
            )
                .in_set(RenderSystems::PrepareBindGroups),
        )
        .add_systems(Core3d, frame::trace.after(Core3dSystems::Prepass).before(Core3dSystems::MainPass));
}
