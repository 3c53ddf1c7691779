// Hashes and well-spread points.

// Wellons' "lowbias32" constants.
fn hash(value: u32) -> u32 {
    var x = (value ^ (value >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

// From 0 up to, but never, 1.
fn unit_float(bits: u32) -> f32 {
    return f32(i32(bits >> 8u)) / 16777216.0;
}

fn unit_pair(bits: u32) -> vec2f {
    return vec2f(vec2i(vec2u(bits & 0xffffu, bits >> 16u))) / 65536.0;
}

// The R2 sequence (Roberts 2018): any run of it covers the unit square evenly.
fn r2_point(index: u32) -> vec2f {
    return vec2f(unit_float(index * 0xc13fa9a9u), unit_float(index * 0x91e10da6u));
}

// Each bit is changed only by those below it (Laine and Karras 2011), so on reversed bits this is
// an Owen scramble.
fn scramble_upwards(value: u32, seed: u32) -> u32 {
    var x = value + seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ (x * 0x8d22f6e6u);
}

// Reorders indices so that every aligned run of 2ⁿ stays one.
fn shuffle(index: u32, seed: u32) -> u32 {
    return reverseBits(scramble_upwards(reverseBits(index), seed));
}

// The first two dimensions of Sobol's sequence, scrambled. Every aligned run of 2ⁿ is stratified.
fn sobol(index: u32, seed: u32) -> vec2f {
    // Pascal's triangle modulo 2, applied by halves.
    var y = index ^ (index >> 16u);
    y ^= (y & 0xff00ff00u) >> 8u;
    y ^= (y & 0xf0f0f0f0u) >> 4u;
    y ^= (y & 0xccccccccu) >> 2u;
    y ^= (y & 0xaaaaaaaau) >> 1u;
    let x = reverseBits(scramble_upwards(index, seed));
    return vec2f(unit_float(x), unit_float(reverseBits(scramble_upwards(y, seed * 0x9e3779b9u + 1u))));
}

// Interleaves two 16-bit numbers.
fn morton_index(place: vec2u) -> u32 {
    var v = (place | (place << vec2u(8u))) & vec2u(0x00ff00ffu);
    v = (v | (v << vec2u(4u))) & vec2u(0x0f0f0f0fu);
    v = (v | (v << vec2u(2u))) & vec2u(0x33333333u);
    v = (v | (v << vec2u(1u))) & vec2u(0x55555555u);
    return v.x | (v.y << 1u);
}
