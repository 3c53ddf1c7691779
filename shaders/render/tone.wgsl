// From exposed radiance to what a screen can show.

fn tone_mapped(exposed: vec3f, tone_map: u32) -> vec3f {
    let x = min(exposed, vec3f(1e4));
    switch tone_map {
        case TONE_MAP_PHOTO: {
            return long_shoulder(x);
        }
        case TONE_MAP_SOFT: {
            return soft_shoulder(x);
        }
        case TONE_MAP_ACES: {
            // Narkowicz's fit of 2015. It has an exposure built in, which the 0.6 takes out again.
            let y = 0.6 * x;
            return y * (2.51 * y + 0.03) / (y * (2.43 * y + 0.59) + 0.14);
        }
        case TONE_MAP_NEUTRAL: {
            return khronos_neutral(x);
        }
        case TONE_MAP_REINHARD: {
            return x / (1.0 + x);
        }
        default: {
            return x;
        }
    }
}

const PHOTO_KNEE = 0.4;
// It solves PHOTO_KNEE + PHOTO_BEND ln(1 + (32 - PHOTO_KNEE) / PHOTO_BEND) = 1.
const PHOTO_BEND = 0.10509;

// Unchanged up to the knee. Above it, a logarithm continues with the same slope, so that each stop takes about ten of a
// screen's levels, up to white at 32.
fn photo_level(peak: f32) -> f32 {
    return min(min(peak, PHOTO_KNEE) + PHOTO_BEND * log(1.0 + max(peak - PHOTO_KNEE, 0.0) / PHOTO_BEND), 1.0);
}

// Its inverse.
fn photo_peak(level: f32) -> f32 {
    return min(level, PHOTO_KNEE) + PHOTO_BEND * (exp(max(level - PHOTO_KNEE, 0.0) / PHOTO_BEND) - 1.0);
}

// The curve is applied to the strongest channel, and colours pale only near its end.
fn long_shoulder(x: vec3f) -> vec3f {
    let peak = max(max(x.r, x.g), max(x.b, PHOTO_KNEE));
    let level = photo_level(peak);
    let rise = (level - PHOTO_KNEE) / (1.0 - PHOTO_KNEE);
    return mix(x / peak, vec3f(1.0), rise * rise * rise) * level;
}

// Unchanged up to the knee; above it, Reinhard's curve continues with the same slope.
fn soft_shoulder(x: vec3f) -> vec3f {
    const KNEE = 0.4;
    let over = max(x - KNEE, vec3f(0.0));
    return min(x, vec3f(KNEE)) + over * (1.0 - KNEE) / (over + 1.0 - KNEE);
}

// The Khronos PBR Neutral specification of 2024, with its constants.
fn khronos_neutral(exposed: vec3f) -> vec3f {
    const REFLECTION = 0.04;
    const KNEE = 0.8 - REFLECTION;
    const DESATURATION = 0.15;
    let least = min(min(exposed.r, exposed.g), min(exposed.b, 2.0 * REFLECTION));
    let color = exposed - (least - least * least / (4.0 * REFLECTION));
    let peak = max(max(color.r, color.g), max(color.b, KNEE));
    let new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3f(new_peak), color * (new_peak / peak), 1.0 / (DESATURATION * (peak - new_peak) + 1.0));
}

// IEC 61966-2-1.
fn srgb_encoded(linear: vec3f) -> vec3f {
    let x = saturate(linear);
    return select(1.055 * pow(x, vec3f(1.0 / 2.4)) - 0.055, 12.92 * x, x <= vec3f(0.0031308));
}

// sRGB, for `heat` from 0 to 1. The twin of `render::heat_color`.
fn heat_color(heat: f32) -> vec3f {
    var stops = array(HEAT_0, HEAT_1, HEAT_2, HEAT_3, HEAT_4, HEAT_5);
    let place = saturate(heat) * 5.0;
    let stop = min(u32(place), 4u);
    return mix(unpack4x8unorm(stops[stop]), unpack4x8unorm(stops[stop + 1u]), place - f32(stop)).rgb;
}
