// How the view bends at the surface of solid glass. The twin of `trace::glass`.

#include raster/materials
#include lib/brdf

// The solids that a ray is in, from the innermost: each one's material plus 1, or 0.
alias Media = vec3u;

// The twin of `Extensions::band_iors`. The bands are red, green and blue.
fn band_ior(medium: u32, band: u32) -> f32 {
    let glass = &materials[max(medium, 1u) - 1u].extensions;
    let spread = ((*glass).ior - 1.0) * (*glass).dispersion / 20.0;
    return select(max((*glass).ior + spread * 0.5 * (f32(band) - 1.0), 1.0), 1.0, medium == 0u);
}

// For each unit of the scene.
fn absorption_in(media: Media) -> vec3f {
    return materials[max(media.x, 1u) - 1u].extensions.absorption * f32(media.x != 0u);
}

// Solids may overlap, so the one that is left need not be the innermost.
fn media_beyond(media: Media, material: u32, enters: bool) -> Media {
    let own = material + 1u;
    let left = select(select(vec3u(media.xy, media.z * u32(media.z != own)), vec3u(media.xz, 0u), media.y == own), vec3u(media.yz, 0u), media.x == own);
    return select(left, vec3u(own, media.xy), enters);
}

// The index of refraction before a solid's surface, over that behind it.
fn index_ratio(media: Media, material: u32, enters: bool, band: u32) -> f32 {
    // A ray that leaves a solid which it was not seen to enter has started in it.
    let before = select(media.x, material + 1u, !enters && all(media != vec3u(material + 1u)));
    return band_ior(before, band) / band_ior(media_beyond(media, material, enters).x, band);
}

// The share that a smooth boundary reflects, by Schlick's formula with the angle in the thinner medium.
fn reflected_share(ratio: f32, view: vec3f, facet: vec3f, specular: f32) -> f32 {
    let bent = refract(view, facet, ratio);
    let bare = (ratio - 1.0) / (ratio + 1.0);
    let cosine = min(-dot(view, facet), -dot(bent, facet));
    let share = specular * mix(bare * bare, min(50.0 * bare * bare, 1.0), fifth_power(1.0 - saturate(cosine)));
    return select(share, 1.0, all(bent == vec3f(0.0)));
}
