// Where a ray ends on something that the picture shows, the picture has its bounced light in more detail than the probes.

#include lib/screen

// The solid surfaces of this frame, and their diffuse light as RGBE. That is the last frame's if `screen.light_age` says so.
@bound var screen_light_guide: texture_2d<u32>;
@bound var screen_light: texture_2d<u32>;

// The picture gives way to the probes within this share of its edge.
const EDGE_FADE = 0.1;
// A pixel shows a point if that lies within this many pixel widths of its plane, and their normals agree to this cosine.
const SHOWN_PLANE = 2.0;
const SHOWN_COSINE = 0.8;

// Bounced illuminance over π on the side of `normal`, and then from 0 to 1 how far that can be trusted.
fn shown_light(point: vec3f, normal: vec3f) -> vec4f {
    let place = place_of(point);
    let pixel = on_screen(vec2i(place.xy));
    let surface = unpack_guide(textureLoad(screen_light_guide, pixel, 0));
    let apart = abs(dot(normal, point_on(screen.rays, pixel, surface.depth) - point));
    let is_shown = place.z > 0.0 && surface.depth > 0.0 && apart < SHOWN_PLANE * pixel_width(place.z) && dot(surface.geometric_normal, normal) > SHOWN_COSINE;
    let is_old = screen.light_age == LIGHT_AGE_PREVIOUS;
    if !is_shown || screen.light_age == LIGHT_AGE_NONE || (is_old && (surface.age == 0u || steady_frames(point) == 0.0)) {
        return vec4f(0.0);
    }
    let to_edge = 0.5 - abs(place.xy / vec2f(screen.size) - 0.5);
    let light = textureLoad(screen_light, on_screen(pixel + select(vec2i(0), surface.to_previous, is_old)), 0).x;
    return vec4f(unpack_rgbe(light), smoothstep(0.0, EDGE_FADE, min(to_edge.x, to_edge.y)));
}
