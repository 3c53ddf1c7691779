// A texel of delivered light holds Bevy's motion vector, then the diffuse and the glossy radiance, each as
// RGBE (Ward 1991) in the bits of one float. The shared exponent lies in that float's own exponent field,
// so it is never a NaN or a denormal, which GPUs may alter. Nor is it 0, which is what the third channel
// of Bevy's own texture reads as.

const EXPONENT_BIAS = 127;
// Radiance is kept between 2⁻¹⁰⁰ and 2¹⁰⁰ cd/m².
const LEAST_RADIANCE = 0x1p-100f;
const MOST_RADIANCE = 0x1p100f;

fn encode_radiance(radiance: vec3f) -> f32 {
    let light = clamp(radiance, vec3f(0.0), vec3f(MOST_RADIANCE));
    let exponent = frexp(max(max(light.r, light.g), max(light.b, LEAST_RADIANCE))).exp;
    let bytes = pack4x8unorm(vec4f(light * exp2(f32(-exponent)), 0.0));
    return bitcast<f32>((bytes & 0x7fffffu) | (u32(exponent + EXPONENT_BIAS) << 23u) | ((bytes >> 23u) << 31u));
}

fn decode_radiance(stored: f32) -> vec3f {
    let bits = bitcast<u32>(stored);
    let bytes = (bits & 0x7fffffu) | ((bits >> 31u) << 23u);
    return unpack4x8unorm(bytes).rgb * exp2(f32(i32((bits >> 23u) & 0xffu) - EXPONENT_BIAS));
}
