// Window glass: one sheet that stands for a slab. `scene::pane` is its twin, and has the sources.

const PANE_IOR = 1.52;
const PANE_F0 = (0.52 / 2.52) * (0.52 / 2.52);

struct Pane {
    passes: vec3f,
    reflects: vec3f,
}

// `color` is the material's base colour.
fn slab(color: vec3f, cosine: f32) -> Pane {
    let share = color * (1.0 - PANE_F0);
    let clear = (1.0 - PANE_F0) * (1.0 - PANE_F0);
    let unabsorbed = 2.0 * share / (clear + sqrt(clear * clear + 4.0 * PANE_F0 * PANE_F0 * share * share));
    let outside = clamp(cosine, 1e-4, 1.0);
    let inside = sqrt(1.0 - (1.0 - outside * outside) / (PANE_IOR * PANE_IOR));
    let crossing = pow(max(unabsorbed, vec3f(1e-20)), vec3f(1.0 / inside));
    let outer = vec2f(outside, PANE_IOR * outside);
    let inner = vec2f(PANE_IOR * inside, inside);
    let amplitudes = (outer - inner) / (outer + inner);
    let one = polarized_slab(amplitudes.x * amplitudes.x, crossing);
    let other = polarized_slab(amplitudes.y * amplitudes.y, crossing);
    let passes = min(0.5 * (one.passes + other.passes), vec3f(1.0));
    return Pane(passes, min(0.5 * (one.reflects + other.reflects), 1.0 - passes));
}

// Each face reflects `face`, and the glass between them lets `crossing` through.
fn polarized_slab(face: f32, crossing: vec3f) -> Pane {
    let passes = (1.0 - face) * (1.0 - face) * crossing / max(1.0 - face * face * crossing * crossing, vec3f(1e-6));
    return Pane(passes, face * (1.0 + passes * crossing));
}
