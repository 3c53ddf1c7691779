use super::{bounce::Round, grid::Grid, inject::Injection, lights::Light, worklist::WorkCounts};
use crate::{gi::library::library, gpu::testing::assert_same_layout};

#[test]
fn uniforms_have_one_layout_in_rust_and_wgsl() {
    let source = |name| library().source(name);
    assert_same_layout!(
        source("lib/grid"),
        Grid {
            outer_origin,
            outer_scale,
            world_origin,
            voxel_size,
            sky_tint,
            brick_scale,
            brick_texel,
            reach,
            root_level,
            region_level,
            root_tile,
            cascades,
            light_count,
            first_sky_light,
            emitter_count,
            emitter_weight,
            last_bounce,
            spread,
            glossy_scale,
            has_tint,
            unused,
            probe_size,
            bounce_stride,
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
            fine,
            coarse,
            depth,
            tiles_in_row,
            last_map,
        }
    );
    assert_same_layout!(
        source("gi/bounce"),
        Round { first_probe, count, cone_count, cones_done, seed, source, refined, blend }
    );
    assert_same_layout!(source("lib/worklist"), WorkCounts { listed, run_start, total });
    assert_same_layout!(
        source("gi/inject"),
        Injection { light_count, adds_resting, sheet_count, unused, chosen }
    );
}
