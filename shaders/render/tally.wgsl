// What the mean keeps of a pixel's samples besides their light. It lies in the bits of the alpha.

struct Tally {
    // The mean of the samples' weights.
    weight: f32,
    // The share of them that show paper.
    paper: f32,
    // The mean of what a screen would show for each, over what it shows for their mean. It is below 1 at a bright edge.
    shown: f32,
}

// The weight keeps the upper half of its float, so a filter over the alpha still gives it to within 1%.
fn pack_tally(tally: Tally) -> f32 {
    let weight = (bitcast<u32>(tally.weight) + 0x8000u) & 0xffff0000u;
    return bitcast<f32>(weight | pack4x8unorm(vec4f(tally.paper, 1.0 - sqrt(tally.shown), 0.0, 0.0)));
}

fn unpack_tally(alpha: f32) -> Tally {
    let bytes = unpack4x8unorm(bitcast<u32>(alpha));
    return Tally(bitcast<f32>(bitcast<u32>(alpha) & 0xffff0000u), bytes.x, (1.0 - bytes.y) * (1.0 - bytes.y));
}
