// The colours of a thin film, by Airy's sum over its inner reflections (Belcour and Barla 2017).

#include lib/math

// The middle of each primary's band, in nanometres…
const WAVELENGTHS = vec3f(610.0, 545.0, 455.0);
// …and the band's standard deviation, as a share of that. It washes out the colours of thick films.
const BAND_SPREAD = 0.055;

// What Schlick's formula needs head on, to give the film's reflectance at this `cosine`. `base` is the
// reflectance of what the film lies on, and `thickness` is in nanometres.
fn film_f0(base: vec3f, cosine: f32, film_ior: f32, thickness: f32) -> vec3f {
    // A film of no thickness is air.
    let ior = mix(1.0, film_ior, min(thickness / 30.0, 1.0));
    let inside = sqrt(saturate(1.0 - (1.0 - cosine * cosine) / (ior * ior)));
    let grazing = fifth_power(1.0 - cosine);
    let root = sqrt(min(base, vec3f(0.99)));
    let base_ior = (1.0 + root) / (1.0 - root);
    let head_on = (ior - 1.0) * (ior - 1.0) / ((ior + 1.0) * (ior + 1.0));
    let outer = mix(head_on, 1.0, grazing * min(50.0 * head_on, 1.0));
    // It is negative where the reflection keeps its phase.
    let amplitude = (base_ior - ior) / (base_ior + ior);
    let inner = mix(amplitude * amplitude, vec3f(1.0), fifth_power(1.0 - inside));
    let phase = 4.0 * PI * ior * thickness * inside / WAVELENGTHS;
    let returned = (1.0 - outer) * (1.0 - outer) * inner / max(1.0 - outer * inner, vec3f(1e-5));
    var sum = outer + returned;
    var weight = 2.0 * (returned - (1.0 - outer));
    for (var order = 1.0; order <= 2.0; order += 1.0) {
        let turn = phase * order;
        weight *= -sqrt(outer * inner) * sign(amplitude);
        sum += weight * cos(turn) * exp(-0.5 * BAND_SPREAD * BAND_SPREAD * turn * turn);
    }
    return saturate((sum - grazing) / max(1.0 - grazing, 1e-3));
}
