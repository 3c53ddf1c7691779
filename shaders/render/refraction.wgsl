// Finds where and in which direction the view leaves the nearest glass, so that cones can go on from
// there. A solid's far side is the next see-through surface in the picture (Wyman 2005).

#include lib/refraction
#include render/surface

// Whose index of refraction counts: red's, green's or blue's.
@bound var<uniform> band: u32;
// The first channel has the layer behind `identities`.
@bound var middle_identities: texture_2d<u32>;
@bound var solid_depth: texture_depth_2d;
// Only pixels that refract are written.
@bound var next_refraction: texture_storage_2d<rgba32uint, write>;

const EXIT_STEPS = 4u;
// A far side whose depth is within this share of the solid surface's lies on it.
const RESTING = 1e-3;

struct Exit {
    is_found: bool,
    distance: f32,
    // Both lead back into the glass.
    normal: vec3f,
    face_normal: vec3f,
}

// Newton's method: the far side at one pixel is taken for a plane, and the ray meets that at the next.
fn find_exit(first_pixel: vec2u, entry: vec3f, inside: vec3f) -> Exit {
    var exit = Exit();
    var pixel = first_pixel;
    for (var step = 0u; step < EXIT_STEPS; step++) {
        let identity = textureLoad(middle_identities, pixel, 0).x;
        if identity == 0u {
            break;
        }
        let fragment = fragment_at(identity, pixel);
        let back = surface_of(fragment);
        let clip = frame.clip_from_offset * vec4f(fragment.offset, 1.0);
        let is_resting = clip.z / clip.w <= textureLoad(solid_depth, pixel, 0) * (1.0 + RESTING);
        if is_resting || !back.finish.extensions.refracts || back.finish.extensions.is_front {
            break;
        }
        let apart = fragment.offset - entry;
        let to_plane = dot(back.face_normal, apart) / min(dot(back.face_normal, inside), -1e-3);
        exit = Exit(true, clamp(to_plane, 0.0, 2.0 * length(apart)), back.normal, back.face_normal);
        pixel = nearest_pixel(place_in_picture(entry + inside * exit.distance));
    }
    return exit;
}

// The twin of `Extensions::band_iors`.
fn band_ior(glass: Extensions) -> f32 {
    let spread = (glass.ior - 1.0) * glass.dispersion / 20.0;
    return max(glass.ior + spread * 0.5 * (f32(band) - 1.0), 1.0);
}

fn ray_from(pixel: vec2u, entry: vec3f, surface: Surface) -> Refracted {
    let glass = surface.finish.extensions;
    let view = -to_eye_from(entry);
    if glass.thickness == 0.0 || !glass.is_front {
        return Refracted(vec3f(0.0), -surface.face_normal, view, select(0.0, max(surface.finish.roughness, 1e-3), glass.thickness == 0.0), vec3f(1.0));
    }
    let ior = band_ior(glass);
    let inside = refract(view, select(surface.face_normal, surface.normal, dot(surface.normal, view) < 0.0), 1.0 / ior);
    let exit = find_exit(pixel, entry, inside);
    if !exit.is_found {
        // Something solid is in the glass, or under it.
        let solid = textureLoad(solid_depth, pixel, 0);
        let crossed = min(glass.thickness, select(FAR, distance(pixel_offset(pixel, solid), entry), solid > 0.0));
        return Refracted(vec3f(0.0), -surface.face_normal, inside, 0.0, sqrt(surface.finish.base) * exp(-crossed * glass.absorption));
    }
    let normal = select(exit.face_normal, exit.normal, dot(exit.normal, inside) < 0.0);
    let outside = refract(inside, normal, ior);
    let share = sqrt(surface.finish.base) * exp(-exit.distance * glass.absorption);
    if all(outside == vec3f(0.0)) {
        // It is reflected whole, and leaves by a surface that the picture does not show.
        return Refracted(inside * exit.distance, exit.face_normal, reflect(inside, normal), 0.0, share);
    }
    let grazing = min(50.0 * max3(glass.reflectance), 1.0);
    let reflected = surface.finish.specular * mix(max3(glass.reflectance), grazing, fifth_power(1.0 - saturate(-dot(normal, outside))));
    return Refracted(inside * exit.distance, -exit.face_normal, outside, 0.0, share * (1.0 - reflected));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let identity = textureLoad(identities, id.xy, 0).x;
    if all(id.xy < frame.size) && identity != 0u {
        let fragment = fragment_at(identity, id.xy);
        if materials[fragment.triangle.instance.material].extensions.refracts != 0u {
            textureStore(next_refraction, id.xy, pack_refracted(ray_from(id.xy, fragment.offset, surface_of(fragment))));
        }
    }
}
