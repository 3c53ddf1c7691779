// Sets the exposure, the white balance and the focus from a grid of this frame's samples. `trace::develop::meter` is its
// twin, and `render::look` explains the constants.

#include render/look
#include render/packing
#include render/paper

// Depth is scaled by its greatest value instead.
override FITS_GREATEST: bool;
// Whether there is a `packed_image`, whose albedos tell the light's colour from the surfaces'.
override METERS_WHITE: bool;

@bound var samples: texture_2d<u32>;
@bound var depth_image: texture_depth_2d;
@bound var packed_image: texture_2d<u32>;
// x multiplies the picture, and y is the log2 of the level that is metered as middle grey. z is the mired of the light
// that becomes white, or 0, and w the nearness that is in focus. The last three adapt over time.
@bound var<storage, read_write> next_exposure: vec4f;

const SIDE = 64u;
const THREADS = 128u;

struct Totals {
    // Each is a sum of fourth roots of luminance, and of their weights. The subject leaves out the paper.
    whole: vec2f,
    subject: vec2f,
    // The sum of the colours of the light on matte surfaces. Pale ones tell it best, and count most.
    light: vec3f,
    paper: f32,
    greatest: f32,
    // Of the surface nearest to the picture's middle: the inverse square of how far from that it is, and its depth.
    middle: vec2f,
}

var<workgroup> totals: array<Totals, THREADS>;
// For each of four steps down in exposure, the samples that it would rescue.
var<workgroup> highlights: array<vec4f, THREADS>;

fn joined(one: Totals, other: Totals) -> Totals {
    return Totals(
        one.whole + other.whole, one.subject + other.subject, one.light + other.light, one.paper + other.paper,
        max(one.greatest, other.greatest), select(one.middle, other.middle, other.middle.x > one.middle.x),
    );
}

fn metered_pixel(place: u32) -> vec2u {
    return (2u * vec2u(place % SIDE, place / SIDE) + 1u) * frame.size / (2u * SIDE);
}

fn totals_at(place: u32) -> Totals {
    let pixel = metered_pixel(place);
    let sample = abs(bitcast<vec4f>(textureLoad(samples, pixel, 0)));
    let depth = textureLoad(depth_image, pixel, 0);
    let off_middle = vec2f(vec2u(place % SIDE, place / SIDE)) - 0.5 * f32(SIDE - 1u);
    var own = Totals();
    // Close to the geometric mean (Reinhard et al. 2002), but nearly black pixels cannot drag it away.
    let root = vec2f(sqrt(sqrt(sample.a)), sign(sample.a));
    own.whole = root * select(1.0, stage.background_weight, depth == 0.0);
    own.paper = f32(stage.meters_paper != 0u && shows_paper(pixel, depth));
    own.subject = root * (1.0 - own.paper);
    own.greatest = sample.a;
    own.middle = vec2f(f32(depth > 0.0) / dot(off_middle, off_middle), depth);
    if METERS_WHITE && depth > 0.0 && luminance(sample.rgb) > 0.0 {
        let words = textureLoad(packed_image, pixel, 0);
        let finish = unpack_surface(words).finish;
        let albedo = finish.base * ((1.0 - finish.metallic) * f32(words.y == 0u || words.y == HAS_EXTENSIONS));
        let light = sample.rgb / luminance(sample.rgb) / max(albedo, vec3f(1e-4));
        let least = min(min(albedo.r, albedo.g), albedo.b);
        own.light = light / luminance(light) * (least * least);
    }
    return own;
}

fn level_of(roots: vec2f, otherwise: f32) -> f32 {
    return clamp(select(otherwise, 4.0 * log2(roots.x / roots.y), roots.y > 0.0), -100.0, 100.0);
}

fn all_totals(thread: u32) -> Totals {
    var total = Totals();
    for (var place = thread; place < SIDE * SIDE; place += THREADS) {
        total = joined(total, totals_at(place));
    }
    totals[thread] = total;
    for (var stride = THREADS / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if thread < stride {
            totals[thread] = joined(totals[thread], totals[thread + stride]);
        }
    }
    workgroupBarrier();
    return totals[0];
}

// The stops by which the exposure gives way to the highlights. Only the first thread has them.
fn stops_for_highlights(thread: u32, typical: f32) -> f32 {
    const STEP = MOST_HIGHLIGHT_STOPS / 4.0;
    var rescued = vec4f(0.0);
    for (var place = thread; place < SIDE * SIDE; place += THREADS) {
        let value = abs(bitcast<f32>(textureLoad(samples, metered_pixel(place), 0).a));
        rescued += saturate((log2(max(value, 1e-35)) - typical - HIGHLIGHT_STOPS) / STEP - vec4f(0.0, 1.0, 2.0, 3.0));
    }
    highlights[thread] = rescued;
    for (var stride = THREADS / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if thread < stride {
            highlights[thread] += highlights[thread + stride];
        }
    }
    return dot(saturate(highlights[thread] / (HIGHLIGHT_SHARE * f32(SIDE * SIDE))), vec4f(STEP));
}

@compute @workgroup_size(THREADS)
fn meter(@builtin(local_invocation_index) thread: u32) {
    let total = all_totals(thread);
    let typical = level_of(total.whole, log2(MIDDLE_GREY));
    let reflected = typical + stops_for_highlights(thread, typical);
    if thread != 0u {
        return;
    }
    if FITS_GREATEST {
        next_exposure.x = 1.0 / max(total.greatest, 1e-30);
        return;
    }
    let white = max(log2(max(luminance(stage.white), 1e-30)), level_of(total.subject, -100.0) - SUBJECT_STOPS);
    let metered = mix(reflected, white + log2(MIDDLE_GREY), saturate(total.paper / (PAPER_SHARE * f32(SIDE * SIDE))));
    let level = mix(next_exposure.y, metered, frame.adaptation);
    let factor = select(MIDDLE_GREY * exp2(-level), frame.fixed_exposure, frame.fixed_exposure > 0.0) * frame.compensation;

    var mired = select(look.mired, next_exposure.z, look.mired < 0.0);
    if METERS_WHITE {
        mired = mix(next_exposure.z, mired_of(total.light / f32(SIDE * SIDE) + WHITE_WEIGHT), frame.adaptation);
    }
    let nearness = look.nearness.x * total.middle.y + look.nearness.y;
    next_exposure = vec4f(factor, level, mired, select(look.focus, mix(next_exposure.w, nearness, frame.adaptation), look.focus < 0.0));
}
