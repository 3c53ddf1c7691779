// Finds where and in which direction the view leaves the nearest glass, so that cones can go on from
// there. A solid's far side is the next see-through surface in the picture (Wyman 2005).

#include render/frame
#include render/packing

// Whose index of refraction counts: red's, green's or blue's.
override BAND: u32;

@bound var depth_image: texture_depth_2d;
@bound var packed_image: texture_2d<u32>;
@bound var extension_image: texture_2d_array<u32>;
@bound var back_depth: texture_depth_2d;
@bound var back_packed: texture_2d<u32>;
@bound var back_extensions: texture_2d_array<u32>;
@bound var solid_depth: texture_depth_2d;
// As `Surfaces::refraction`.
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
        let depth = textureLoad(back_depth, pixel, 0);
        let flags = textureLoad(back_extensions, pixel, 1, 0).w;
        if depth <= textureLoad(solid_depth, pixel, 0) * (1.0 + RESTING) || (flags & (REFRACTS | IS_FRONT)) != REFRACTS {
            break;
        }
        let back = unpack_surface(textureLoad(back_packed, pixel, 0));
        let apart = pixel_offset(pixel, depth) - entry;
        let to_plane = dot(back.face_normal, apart) / min(dot(back.face_normal, inside), -1e-3);
        exit = Exit(true, clamp(to_plane, 0.0, 2.0 * length(apart)), back.normal, back.face_normal);
        pixel = nearest_pixel(place_in_picture(entry + inside * exit.distance));
    }
    return exit;
}

fn pack_ray(step: vec3f, normal: vec3f, direction: vec3f, share: vec3f) -> vec4u {
    let held = clamp(step, vec3f(-60000.0), vec3f(60000.0));
    let side = pack4x8snorm(vec4f(0.0, 0.0, to_octahedron(normal)));
    return vec4u(pack2x16float(held.xy), pack2x16float(vec2f(held.z, 0.0)) | side, pack_direction(direction) | 1u, pack_rgbe(share));
}

// The twin of `Extensions::band_iors`.
fn band_ior(glass: Extensions) -> f32 {
    let spread = (glass.ior - 1.0) * glass.dispersion / 20.0;
    return max(glass.ior + spread * 0.5 * (f32(BAND) - 1.0), 1.0);
}

fn ray_at(pixel: vec2u) -> vec4u {
    let depth = textureLoad(depth_image, pixel, 0);
    let flags = textureLoad(extension_image, pixel, 1, 0).w;
    if depth == 0.0 || (flags & REFRACTS) == 0u {
        return vec4u(0u);
    }
    let surface = load_surface(packed_image, extension_image, pixel);
    let glass = surface.finish.extensions;
    let entry = pixel_offset(pixel, depth);
    let view = -to_eye_from(entry);
    if glass.thickness == 0.0 || !glass.is_front {
        var ray = pack_ray(vec3f(0.0), -surface.face_normal, view, vec3f(1.0));
        ray.z = select(ray.z, bitcast<u32>(max(surface.finish.roughness, 1e-3)) & ~1u, glass.thickness == 0.0);
        return ray;
    }
    let ior = band_ior(glass);
    let inside = refract(view, select(surface.face_normal, surface.normal, dot(surface.normal, view) < 0.0), 1.0 / ior);
    let exit = find_exit(pixel, entry, inside);
    if !exit.is_found {
        // Something solid is in the glass, or under it.
        let solid = textureLoad(solid_depth, pixel, 0);
        let crossed = min(glass.thickness, select(FAR, distance(pixel_offset(pixel, solid), entry), solid > 0.0));
        return pack_ray(vec3f(0.0), -surface.face_normal, inside, sqrt(surface.finish.base) * exp(-crossed * glass.absorption));
    }
    let normal = select(exit.face_normal, exit.normal, dot(exit.normal, inside) < 0.0);
    let outside = refract(inside, normal, ior);
    let share = sqrt(surface.finish.base) * exp(-exit.distance * glass.absorption);
    if all(outside == vec3f(0.0)) {
        // It is reflected whole, and leaves by a surface that the picture does not show.
        return pack_ray(inside * exit.distance, exit.face_normal, reflect(inside, normal), share);
    }
    let grazing = min(50.0 * max3(glass.reflectance), 1.0);
    let reflected = surface.finish.specular * mix(max3(glass.reflectance), grazing, fifth_power(1.0 - saturate(-dot(normal, outside))));
    return pack_ray(inside * exit.distance, -exit.face_normal, outside, share * (1.0 - reflected));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) {
        textureStore(next_refraction, id.xy, ray_at(id.xy));
    }
}
