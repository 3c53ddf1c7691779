use super::{
    screen::{Rays, Screen},
    targets::Tally,
};
use crate::{gi::library::library, gpu::testing::assert_same_layout};

#[test]
fn records_have_one_layout_in_rust_and_wgsl() {
    let source = library().source("gi/subdivide");
    assert_same_layout!(source, Tally { trace, pixels, blocks, total, unused, by_level });
    assert_same_layout!(source, Rays { origin, direction });
    assert_same_layout!(
        source,
        Screen {
            rays,
            previous_rays,
            reproject,
            depth_fit,
            size,
            grid_shift,
            frame,
            seed,
            cone_count,
            largest_level,
            background_depth,
            history_limit,
            filter_step,
            list_capacity,
            eye_spread,
            eye_width,
            near,
            is_still,
        }
    );
}
