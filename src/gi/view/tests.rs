use super::{
    screen::{PixelRays, Screen},
    signals::Portion,
};
use crate::{gi::library::library, gpu::testing::assert_same_layout};

#[test]
fn records_have_one_layout_in_rust_and_wgsl() {
    let source = |name| library().source(name);
    assert_same_layout!(source("gi/lamps"), Portion { first_repeat, end_repeat, repeats, adds });
    assert_same_layout!(source("gi/lamps"), PixelRays { origin, direction });
    assert_same_layout!(
        source("gi/lamps"),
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
            largest_level,
            background_depth,
            history_limit,
            filter_step,
            eye_spread,
            eye_width,
            near,
            is_still,
            has_motion,
            disturbance_count,
            jitter_step,
            disturbance,
            light_age,
            disturbances,
            lags
        }
    );
}
