// Bevy's forward prepass has no roughness, so it travels in the normal's texel. The two bits of alpha
// give its quarter, and the normal's length its place in that quarter. Bevy normalizes what it reads.
// The last quarter is matte and keeps the unit length, so what any other shader writes is matte.

// 16 steps of the texture's 10 bits.
const LENGTH_SPAN = 1.0 / 32.0;

fn encode_normal(normal: vec3f, roughness: f32) -> vec4f {
    let quarters = min(4.0 * saturate(roughness), 3.0);
    let shortened = normalize(normal) * (1.0 - LENGTH_SPAN * fract(quarters));
    return vec4f(shortened * 0.5 + 0.5, floor(quarters) / 3.0);
}

fn decode_roughness(texel: vec4f) -> f32 {
    let quarter = round(3.0 * texel.a);
    let within = saturate((1.0 - length(texel.xyz * 2.0 - 1.0)) / LENGTH_SPAN);
    return select((quarter + within) / 4.0, 1.0, quarter == 3.0);
}
