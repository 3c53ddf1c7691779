// Sets the exposure from a grid of this frame's samples.

#include render/frame
#include render/staging

// Depth is scaled by its greatest value instead.
override FITS_GREATEST: bool;

@bound var samples: texture_2d<u32>;
@bound var depth_image: texture_depth_2d;
// x multiplies the picture, y is the metered level that it is adapting from, and z is 1 / x.
@bound var<storage, read_write> next_exposure: vec4f;

const SIDE = 64u;
const THREADS = 256u;

// Each is a sum of fourth roots, a count and the greatest value.
var<workgroup> totals: array<vec3f, THREADS>;

fn joined(one: vec3f, other: vec3f) -> vec3f {
    return vec3f(one.xy + other.xy, max(one.z, other.z));
}

@compute @workgroup_size(THREADS)
fn meter(@builtin(local_invocation_index) thread: u32) {
    var total = vec3f(0.0);
    for (var place = thread; place < SIDE * SIDE; place += THREADS) {
        let pixel = (2u * vec2u(place % SIDE, place / SIDE) + 1u) * frame.size / (2u * SIDE);
        let value = bitcast<vec4f>(textureLoad(samples, pixel, 0)).a;
        let weight = select(1.0, stage.background_weight, textureLoad(depth_image, pixel, 0) == 0.0);
        // Close to the geometric mean (Reinhard et al. 2002), but nearly black pixels cannot drag it away.
        total = joined(total, vec3f(vec2f(sqrt(sqrt(value)), sign(value)) * weight, value));
    }
    totals[thread] = total;
    for (var stride = THREADS / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if thread < stride {
            total = joined(total, totals[thread + stride]);
            totals[thread] = total;
        }
    }
    if thread != 0u {
        return;
    }
    if FITS_GREATEST {
        next_exposure.x = 1.0 / max(total.z, 1e-30);
        return;
    }
    let metered = select(log2(MIDDLE_GREY), 4.0 * log2(total.x / total.y), total.y > 0.0);
    let level = mix(next_exposure.y, clamp(metered, -100.0, 100.0), frame.adaptation);
    let factor = select(MIDDLE_GREY * exp2(-level), frame.fixed_exposure, frame.fixed_exposure > 0.0) * frame.compensation;
    next_exposure = vec4f(factor, level, 0.0, 0.0);
}
