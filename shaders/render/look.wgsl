// How a picture is developed for the screen. None of it changes the linear values.

struct Look {
    // Between linear sRGB and the eye's three cone responses, each of which is 1 for white.
    cones_from_rgb: mat3x3f,
    rgb_from_cones: mat3x3f,
    // The log2 of those responses to the light of evenly spaced mireds, from the first of `mired_range` to the second.
    whites: array<vec4f, WHITES>,
    mired_range: vec2f,
    // Nearness is 1 over the distance along the view axis. It is x times the depth buffer's value, plus y.
    nearness: vec2f,
    // A million over the kelvin that become white. 0 leaves the colours alone, and a negative number asks the meter.
    mired: f32,
    // The nearness that is sharp. A negative number asks the meter.
    focus: f32,
    // The radius of a point's blur in pixels, for each unit of nearness by which it is out of focus.
    blur: f32,
    // The share of light that the lens scatters.
    bloom: f32,
}

@bound var<uniform> look: Look;

// Von Kries's adaptation. The twin of `render::white::balance`.
fn balanced(color: vec3f, mired: f32) -> vec3f {
    let place = saturate((mired - look.mired_range.x) / (look.mired_range.y - look.mired_range.x)) * f32(WHITES - 1u);
    let first = min(u32(place), WHITES - 2u);
    let white = mix(look.whites[first], look.whites[first + 1u], place - f32(first)).xyz;
    return select(color, max(look.rgb_from_cones * (look.cones_from_rgb * color * exp2(-white)), vec3f(0.0)), mired > 0.0);
}

// That of the light which is as warm as `color`. The twin of `render::white::kelvin_of`.
fn mired_of(color: vec3f) -> f32 {
    let cones = max(look.cones_from_rgb * color, vec3f(1e-9));
    let warmth = log2(cones.x / cones.z);
    var place = 0.0;
    for (var first = 0u; first + 1u < WHITES; first++) {
        let ends = vec2f(look.whites[first].x - look.whites[first].z, look.whites[first + 1u].x - look.whites[first + 1u].z);
        place += saturate((warmth - ends.x) / (ends.y - ends.x));
    }
    return mix(look.mired_range.x, look.mired_range.y, place / f32(WHITES - 1u));
}
