// Sets the exposure from a grid of this frame's samples.

#include render/frame
#include render/staging

// Depth is scaled by its greatest value instead.
override FITS_GREATEST: bool;

@bound var samples: texture_2d<f32>;
@bound var depth_image: texture_depth_2d;
// x multiplies the picture, y is the metered level that it is adapting from, and z is 1 / x.
@bound var<storage, read_write> next_exposure: vec4f;

const SIDE = 64u;

// Each row's sum of fourth roots, its count and its greatest value.
var<workgroup> rows: array<vec3f, SIDE>;

@compute @workgroup_size(SIDE)
fn meter(@builtin(local_invocation_index) row: u32) {
    var total = vec3f(0.0);
    for (var column = 0u; column < SIDE; column++) {
        let pixel = (2u * vec2u(column, row) + 1u) * frame.size / (2u * SIDE);
        let value = textureLoad(samples, pixel, 0).a;
        let weight = select(1.0, stage.background_weight, textureLoad(depth_image, pixel, 0) == 0.0);
        // Close to the geometric mean (Reinhard et al. 2002), but nearly black pixels cannot drag it away.
        total = vec3f(total.xy + vec2f(sqrt(sqrt(value)), sign(value)) * weight, max(total.z, value));
    }
    rows[row] = total;
    workgroupBarrier();
    if row != 0u {
        return;
    }
    for (var other = 1u; other < SIDE; other++) {
        total = vec3f(total.xy + rows[other].xy, max(total.z, rows[other].z));
    }
    if FITS_GREATEST {
        next_exposure.x = 1.0 / max(total.z, 1e-30);
        return;
    }
    let metered = select(log2(MIDDLE_GREY), 4.0 * log2(total.x / total.y), total.y > 0.0);
    let level = mix(next_exposure.y, clamp(metered, -100.0, 100.0), frame.adaptation);
    let factor = select(MIDDLE_GREY * exp2(-level), frame.fixed_exposure, frame.fixed_exposure > 0.0) * frame.compensation;
    next_exposure = vec4f(factor, level, 1.0 / factor, 0.0);
}
