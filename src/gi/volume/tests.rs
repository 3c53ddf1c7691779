use super::{bounce::Round, grid::Grid, inject::Injection};
use crate::{
    gi::{library::library, lights::Light, schedule::ProbeRun},
    gpu::testing::assert_same_layout,
};

#[test]
fn uniforms_have_one_layout_in_rust_and_wgsl() {
    let source = |name| library().source(name);
    assert_same_layout!(
        source("lib/grid"),
        Grid {
            world_origin,
            voxel_size,
            sky_tint,
            brick_scale,
            brick_texel,
            reach,
            page_level,
            region_level,
            root_page,
            first_page,
            page_stride,
            light_count,
            first_sky_light,
            lamp_slots,
            emitter_count,
            emitter_weight,
            last_bounce,
            bounce_stride,
            spread,
            glossy_scale,
            has_tint,
            probe_size,
            finest_leaf,
            occlusion_reach,
            brick_directions,
            classic_spread
        }
    );
    assert_same_layout!(
        source("lib/lights"),
        Light {
            position,
            kind,
            intensity,
            inverse_range,
            right,
            cone_scale,
            up,
            cone_offset,
            forward,
            first_tile,
            depth,
            tiles_in_row,
            last_map,
            size,
            tile_side,
            map_side,
            unused,
            fits
        }
    );
    assert_same_layout!(
        source("gi/bounce"),
        Round { job_count, cone_count, rounds_done, seed, source, refined }
    );
    assert_same_layout!(source("gi/probe_jobs"), ProbeRun { first_job, first_probe, state });
    assert_same_layout!(source("gi/inject"), Injection { adds_resting, unused, unused_pair, chosen });
}
