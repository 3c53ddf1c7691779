use super::{
    screen::{Rays, Screen},
    targets::{END_BYTES, PATH_BYTES},
    trace::Turn,
};
use crate::{
    gi::library::library,
    gpu::testing::{assert_same_layout, wgsl_layout},
};

#[test]
fn records_have_one_layout_in_rust_and_wgsl() {
    let source = |name| library().source(name);
    assert_eq!(wgsl_layout(&source("gi/trace"), "Path").0 as u64, PATH_BYTES);
    assert_eq!(wgsl_layout(&source("gi/trace"), "End").0 as u64, END_BYTES);
    assert_same_layout!(source("gi/trace"), Turn { first_cone, repeats, repeat, number, bands });
    assert_same_layout!(source("gi/trace"), Rays { origin, direction });
    assert_same_layout!(
        source("gi/trace"),
        Screen {
            rays,
            previous_rays,
            reproject,
            project,
            depth_fit,
            size,
            grid_shift,
            frame,
            seed,
            batch_cones,
            largest_level,
            background_depth,
            history_limit,
            filter_step,
            list_capacity,
            eye_spread,
            eye_width,
            near,
            is_still,
            has_motion,
            disturbance_count,
            jitter_step,
            disturbance,
            light_age,
            unused,
            disturbances
        }
    );
}
