// An à-trous filter (Dammertz et al. 2010) from wide steps to narrow, on blocks of pixels. It
// averages a block with others of the same surface as far as their noise explains their difference.

#include lib/noisy

// This pass's step, as a share of the widest.
@bound var<uniform> step_share: f32;
@bound var noisy: texture_2d<u32>;
@bound var next_noisy: texture_storage_2d<rgba32uint, write>;

// A difference of this many standard errors is taken half for noise and half for detail.
const NOISE_TOLERANCE = 2.0;
// Neighbours shared some of their cones, so averaging them removes less noise than it seems to.
const SHARED_NOISE = 2.0;

fn smoothed(block: vec2i, center: Noisy) -> Noisy {
    // A reflection is blurred no further than its lobe blurs it.
    let wanted_step = step_share * screen.filter_step / f32(block_side()) * select(1.0, saturate(2.0 * center.roughness), IS_GLOSSY);
    // A step of less than a block is a weaker step of one, so small pictures are blurred no more.
    let strength = saturate(wanted_step);
    let step = max(wanted_step, 1.0);
    // Each block turns its ring of taps, which leaves fine noise for the next pass, and no pattern.
    let angle = 2.0 * PI * unit_float(hash(u32(block.x + (block.y << 16u)) + hash(screen.frame + screen.seed) + u32(step_share * 64.0)));
    var arm = select(vec2f(cos(angle), sin(angle)), vec2f(1.0, 0.0), step < 2.0) * step * 1.2;
    let likeness = likeness_to(block_pixel(block), center, f32(block_side()) * step, IS_GLOSSY);
    let own = luminance(center.estimate.radiance);
    let own_error = own * center.noise;
    let last = last_block();
    let listed = vec4i(listed_bounds(own_list())) / block_side();

    var moved = vec4f(0.0);
    var gradient = center.estimate.gradient * own;
    var gradient_weight = own;
    var total = 1.0;
    var shared_out = 0.0;
    var variance = 0.0;
    for (var tap = 0u; tap < 8u; tap++) {
        let there = clamp(block + vec2i(round(arm)), vec2i(0), last);
        arm = vec2f(arm.x - arm.y, arm.x + arm.y) * sqrt(0.5);
        let is_listed = all(there >= listed.xy) && all(there < listed.zw);
        let other = unpack_noisy(select(vec4u(0u), textureLoad(noisy, there, 0), is_listed));
        let surface = resemblance(likeness, block_pixel(there), other);

        // The weight is the same from both sides, and what it refuses stays with the block, so
        // bright samples are spread and never lost.
        let theirs = luminance(other.estimate.radiance);
        let error = theirs * other.noise;
        let explained = NOISE_TOLERANCE * NOISE_TOLERANCE * (own_error * own_error + error * error) + TINY;
        let weight = strength * surface * (explained / (explained + (own - theirs) * (own - theirs)));
        moved += vec4f(other.estimate.radiance - center.estimate.radiance, other.estimate.visibility - center.estimate.visibility) * weight;
        gradient += other.estimate.gradient * (theirs * weight);
        gradient_weight += theirs * weight;
        total += surface;
        shared_out += weight;
        variance += weight * weight * error * error;
    }
    let radiance = max(center.estimate.radiance + moved.rgb / total, vec3f(0.0));
    let kept = (total - shared_out) * own_error;
    let error = min(sqrt(SHARED_NOISE * (variance + kept * kept)) / total, sqrt(variance / total + own_error * own_error));
    let visibility = center.estimate.visibility + moved.a / total;
    let estimate = Estimate(radiance, gradient / max(gradient_weight, TINY), visibility);
    return Noisy(estimate, min(error / max(luminance(radiance), TINY), MOST_NOISE), center.depth, center.normal, center.roughness);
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
