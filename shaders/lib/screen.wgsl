// A view's camera, and what its passes know about each pixel's surface.

#include lib/packing

// The ray through a point of the image, which is (x, y, 1) in pixels. A step of the direction's
// length is one unit of grid space along the view axis.
struct PixelRays {
    origin: mat3x3f,
    direction: mat3x3f,
}

struct Screen {
    rays: PixelRays,
    previous_rays: PixelRays,
    // Grid space to the previous frame's pixels, in homogeneous coordinates.
    reproject: mat4x4f,
    // The same for this frame, with the depth in z, which is not to be divided.
    project: mat4x4f,
    // Depth along the view axis is (x d + y) / (z d + w), for d from the depth buffer.
    depth_fit: vec4f,
    size: vec2u,
    // Where the squares' grid starts this frame, up and left of the image.
    grid_shift: vec2u,
    frame: u32,
    seed: u32,
    // Squares are at most 2 to this power on a side.
    largest_level: u32,
    // What the depth buffer holds where nothing was drawn.
    background_depth: f32,
    // The most frames that a pixel's history may count for.
    history_limit: f32,
    // The widest step of the denoiser, in pixels.
    filter_step: f32,
    // The width of cones from the eye: at unit distance, and everywhere.
    eye_spread: f32,
    eye_width: f32,
    // The near plane's depth.
    near: f32,
    is_still: u32,
    has_motion: u32,
    disturbance_count: u32,
    // The previous frame's jitter less this one's, in pixels.
    jitter_step: vec2f,
    // By how much the light is changing everywhere.
    disturbance: f32,
    // Which frame the screen light is of: one of LIGHT_AGE_*.
    light_age: u32,
    // Where else the light is changing: a sphere's centre and radius, and the amount there in the next one's x.
    disturbances: array<vec4f, 2u * MAX_DISTURBANCES>,
    // Objects whose voxels are behind: the corners of a box, the first with a w of 1 until the list ends; then the
    // step to where the voxels are, and in w how much further they may lie in any direction.
    lags: array<vec4f, 3u * MAX_LAGS>,
}

@bound var<uniform> screen: Screen;
@bound var guide: texture_2d<u32>;

// Surfaces rougher than the second reflect their diffuse light; from the first they begin to.
const GLOSSY_ROUGHNESS = vec2f(0.55, 0.65);

struct Guide {
    // Along the view axis, in grid space. 0 is background.
    depth: f32,
    geometric_normal: vec3f,
    normal: vec3f,
    roughness: f32,
    // The frames for which the surface has been in view under the same light, up to 63; and if any, the step to the pixel
    // that showed it in the last one.
    age: u32,
    to_previous: vec2i,
    // Whether that pixel traced glossy cones.
    was_glossy: bool,
    // Whether it is glass that bends or blurs what is seen through it.
    refracts: bool,
}

// The longest such step.
const FURTHEST_PREVIOUS = 2047;

// The geometric normal only steers and weighs, so a byte an axis is enough.
fn pack_guide(surface: Guide) -> vec4u {
    let geometric = pack4x8snorm(vec4f(surface.geometric_normal, 0.0)) | (min(surface.age, 63u) << 26u) | (u32(surface.refracts) << 25u) | (u32(surface.was_glossy) << 24u);
    let step = vec2u(surface.to_previous + FURTHEST_PREVIOUS);
    let rest = u32(surface.roughness * 255.0 + 0.5) | (step.x << 8u) | (step.y << 20u);
    return vec4u(bitcast<u32>(surface.depth), geometric, pack_direction(surface.normal), rest);
}

fn unpack_guide(bits: vec4u) -> Guide {
    let to_previous = vec2i(vec2u((bits.w >> 8u) & 4095u, bits.w >> 20u)) - FURTHEST_PREVIOUS;
    let roughness = f32(i32(bits.w & 255u)) / 255.0;
    return Guide(bitcast<f32>(bits.x), unpack4x8snorm(bits.y).xyz, unpack_direction(bits.z), roughness, bits.y >> 26u, to_previous, (bits.y & (1u << 24u)) != 0u, (bits.y & (1u << 25u)) != 0u);
}

fn guide_at(pixel: vec2i) -> Guide {
    return unpack_guide(textureLoad(guide, pixel, 0));
}

fn on_screen(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(screen.size) - 1);
}

fn pixel_center(pixel: vec2i) -> vec3f {
    return vec3f(vec2f(pixel) + 0.5, 1.0);
}

fn point_on(rays: PixelRays, pixel: vec2i, depth: f32) -> vec3f {
    return rays.origin * pixel_center(pixel) + rays.direction * pixel_center(pixel) * depth;
}

// A point's place in pixels and its depth. Off the screen, the depth is 0.
fn place_of(point: vec3f) -> vec3f {
    let projected = screen.project * vec4f(point, 1.0);
    let place = projected.xy / projected.w;
    return vec3f(place, select(0.0, projected.z, projected.z > screen.near && all(abs(place / vec2f(screen.size) - 0.5) < vec2f(0.5))));
}

fn towards_eye(rays: PixelRays, pixel: vec2i) -> vec3f {
    return -normalize(rays.direction * pixel_center(pixel));
}

// The side of the denoiser's blocks. Without subdivision, no two pixels share their light.
fn block_side() -> i32 {
    return select(1, 2, screen.largest_level > 0u);
}

// A pixel's height at a depth.
fn pixel_width(depth: f32) -> f32 {
    return length(screen.rays.origin[1]) + length(screen.rays.direction[1]) * depth;
}

// How far the voxels of a moving surface may still lie above it. Cones that started under them would find the
// object's inside.
fn lag_above(point: vec3f, normal: vec3f) -> f32 {
    var height = 0.0;
    for (var i = 0u; i < 3u * MAX_LAGS && screen.lags[i].w > 0.0; i += 3u) {
        let is_inside = all(point >= screen.lags[i].xyz) && all(point <= screen.lags[i + 1u].xyz);
        height = max(height, select(0.0, dot(vec4f(normal, 1.0), screen.lags[i + 2u]), is_inside));
    }
    return height;
}

// A history may span frames in which the light changes by this much in all. Its mean lags by a third
// of that, and the change is an upper bound.
const TOLERATED_CHANGE = 0.4;

// The frames for which the light at a point has been about the same.
fn steady_frames(point: vec3f) -> f32 {
    return steady_frames_along(point, vec3f(0.0), 0.0);
}

// The same for all of a ray, up to `reach`.
fn steady_frames_along(point: vec3f, direction: vec3f, reach: f32) -> f32 {
    return min(floor(TOLERATED_CHANGE / (change_along(point, direction, reach) + TINY)), screen.history_limit);
}

// The twin of `Disturbance::at`.
fn change_along(point: vec3f, direction: vec3f, reach: f32) -> f32 {
    var amount = screen.disturbance;
    for (var i = 0u; i < screen.disturbance_count; i++) {
        let sphere = screen.disturbances[2u * i];
        let nearest = point + direction * clamp(dot(sphere.xyz - point, direction), 0.0, reach);
        let offset = (nearest - sphere.xyz) / sphere.w;
        amount += screen.disturbances[2u * i + 1u].x / (1.0 + dot(offset, offset));
    }
    return amount;
}
