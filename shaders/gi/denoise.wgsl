// An à-trous filter (Dammertz et al. 2010) from narrow steps to wide, on blocks of pixels. It averages a block with
// others of the same surface as far as their noise explains their difference. Each pass leaves less noise, so the wide
// ones reach only across light that is smooth.

#include lib/noisy

// This pass's step, as a share of the widest.
@bound var<uniform> step_share: f32;
@bound var noisy: texture_2d<u32>;
@bound var next_noisy: texture_storage_2d<rgba32uint, write>;

// Passes with more than this share of the widest step are wide.
const WIDE_SHARE = 0.3;
// In standard errors: the difference at which a tap's weight has fallen to 1 / e. Narrow passes must spread stray bright
// cones, and can blur little. Wide ones would blur a contact shadow.
const NARROW_TOLERANCE = 2.5;
const WIDE_TOLERANCE = 1.2;
// Earlier passes have mixed neighbours, so averaging them removes less noise than it seems to.
const SHARED_NOISE = 1.5;

struct Tap {
    estimate: Estimate,
    luminance: f32,
    variance: f32,
    // Its `resemblance` to the block.
    surface: f32,
}

fn tap_at(block: vec2i, likeness: Likeness) -> Tap {
    let listed = vec4i(listed_bounds(own_list())) / block_side();
    let is_listed = all(block >= listed.xy) && all(block < listed.zw) && all(block <= last_block());
    let there = clamp(block, vec2i(0), last_block());
    let other = unpack_noisy(select(vec4u(0u), textureLoad(noisy, there, 0), is_listed));
    let brightness = luminance(other.estimate.radiance);
    let error = brightness * other.noise;
    return Tap(other.estimate, brightness, error * error, resemblance(likeness, block_pixel(there), other));
}

// From 0 to 1: how likely a difference is to be noise of this variance.
fn plausibility(difference: vec3f, variance: vec3f) -> vec3f {
    let tolerance = select(NARROW_TOLERANCE, WIDE_TOLERANCE, step_share > WIDE_SHARE);
    return exp(-difference * difference / (tolerance * tolerance * variance + TINY));
}

fn smoothed(block: vec2i, center: Noisy) -> Noisy {
    // A reflection is blurred no further than its lobe blurs it.
    let wanted_step = step_share * screen.filter_step / f32(block_side()) * select(1.0, saturate(2.0 * center.roughness), IS_GLOSSY);
    // A step of less than a block is a weaker step of one, so small pictures are blurred no more.
    let strength = saturate(wanted_step);
    let step = max(wanted_step, 1.0);
    // The ring of taps turns from frame to frame, so that it leaves no pattern.
    let angle = 2.0 * PI * unit_float(hash(hash(screen.frame + screen.seed) + u32(step_share * 64.0)));
    var arm = select(vec2f(cos(angle), sin(angle)), vec2f(1.0, 0.0), step < 2.0) * step * 1.2;
    let likeness = likeness_to(block_pixel(block), center, f32(block_side()) * step, IS_GLOSSY);
    let own = luminance(center.estimate.radiance);
    let own_variance = own * center.noise * own * center.noise;

    var moved = vec4f(0.0);
    var gradient = center.estimate.gradient * own;
    var gradient_weight = own;
    var total = 1.0;
    var shared_out = 0.0;
    var variance = 0.0;
    for (var pair = 0u; pair < 4u; pair++) {
        let a = tap_at(block + vec2i(round(arm)), likeness);
        let b = tap_at(block - vec2i(round(arm)), likeness);
        arm = vec2f(arm.x - arm.y, arm.x + arm.y) * sqrt(0.5);
        // A bright sample comes with a large variance, so both it and its neighbours accept the exchange, and its light
        // is not lost. Wide passes judge opposite taps by their mean, which an even slope of the light leaves unchanged.
        let likely = plausibility(
            vec3f(a.luminance, b.luminance, 0.5 * (a.luminance + b.luminance)) - own,
            vec3f(a.variance, b.variance, 0.35 * (a.variance + b.variance)) + own_variance,
        );
        let paired = select(0.0, min(a.surface, b.surface), step_share > WIDE_SHARE);
        let weights = strength * (paired * likely.z + (vec2f(a.surface, b.surface) - paired) * likely.xy);
        moved += vec4f(a.estimate.radiance, a.estimate.visibility) * weights.x + vec4f(b.estimate.radiance, b.estimate.visibility) * weights.y;
        gradient += a.estimate.gradient * (a.luminance * weights.x) + b.estimate.gradient * (b.luminance * weights.y);
        gradient_weight += dot(vec2f(a.luminance, b.luminance), weights);
        total += a.surface + b.surface;
        shared_out += weights.x + weights.y;
        variance += dot(weights * weights, vec2f(a.variance, b.variance));
    }
    // What is refused stays with the block.
    let kept = total - shared_out;
    let mean = (vec4f(center.estimate.radiance, center.estimate.visibility) * kept + moved) / total;
    let error = sqrt(min(SHARED_NOISE * (variance + kept * kept * own_variance) / (total * total), variance / total + own_variance));
    let estimate = Estimate(mean.rgb, gradient / max(gradient_weight, TINY), mean.a);
    return Noisy(estimate, min(error / max(luminance(mean.rgb), TINY), MOST_NOISE), center.depth, center.normal, center.roughness);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let block = vec2i(listed_bounds(own_list()).xy) / block_side() + vec2i(id.xy);
    if any(block > last_block()) {
        return;
    }
    var bits = textureLoad(noisy, block, 0);
    if bits.y != 0u {
        bits = pack_noisy(smoothed(block, unpack_noisy(bits)));
    }
    textureStore(next_noisy, block, bits);
}
