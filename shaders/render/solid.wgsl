// The solid surfaces, as the kernels that light them read them.

#include render/lighting
#include render/surface

@bound var depth_image: texture_depth_2d;
@bound var packed_image: texture_2d<u32>;

// What hides a tap is a wall if it is turned further than this cosine from the surface, and its plane passes by.
const WALL_COSINE = 0.9;
// Of a normal in the G-buffer, in radians.
const NORMAL_ERROR = 1e-3;

// Few pixels have extensions, and those would take twice the G-buffer's bytes, so they are evaluated again.
fn solid_surface(pixel: vec2u) -> Surface {
    let words = textureLoad(packed_image, pixel, 0);
    if EXTENDED && words.y == HAS_EXTENSIONS {
        return surface_of(fragment_at(textureLoad(identities, pixel, 0).x, pixel));
    }
    return unpack_surface(words);
}

// Lists the lights for a workgroup's pixels, and gives this one's depth. It is 0 outside the picture.
fn begin_lighting(pixel: vec2u, thread: u32) -> f32 {
    let depth = select(0.0, textureLoad(depth_image, pixel, 0), all(pixel < frame.size));
    begin_light_list(thread);
    if depth > 0.0 {
        include_in_light_list(frame.eye + pixel_offset(pixel, depth));
    }
    end_light_list(thread);
    return depth;
}

// Whether the picture has, at this place, a wall that passes within `reach` of a point of a surface.
fn shows_wall(place: vec2f, center: vec3f, normal: vec3f, reach: f32) -> bool {
    let pixel = nearest_pixel(place);
    let depth = textureLoad(depth_image, pixel, 0);
    let shown = frame.eye + pixel_offset(pixel, depth) - center;
    let wall = unpack_normal(textureLoad(packed_image, pixel, 0).w).xyz;
    let is_near = abs(dot(wall, shown)) < reach + NORMAL_ERROR * length(shown);
    return depth > 0.0 && dot(shown, normal) > 0.0 && dot(wall, normal) < WALL_COSINE && is_near;
}
