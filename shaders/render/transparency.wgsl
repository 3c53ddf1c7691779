// Lights a pixel's see-through surfaces and lays them over the solid one: first those behind the nearest, which read the
// light that the octree holds, and then the nearest, which has cones of its own.

#include lib/screen
#include render/layers
#include render/lighting
#include render/sample
#include render/staging
#include render/surface

// What the surfaces behind the fourth let through.
@bound var remainder_image: texture_2d<f32>;
// The samples that they are laid over.
@bound var under: texture_2d<u32>;

// Surfaces, one behind the other.
struct Stack {
    shown: vec3f,
    metered: f32,
    through: vec3f,
}

// By thread. It waits here while a surface is lit, which takes all the registers that suit a GPU.
var<workgroup> stacks: array<Stack, 64>;

// The picture has no see-through walls, and the solid ones' G-buffer is gone by now.
fn shows_wall(place: vec2f, center: vec3f, normal: vec3f, reach: f32) -> bool {
    return false;
}

fn cached_gathered(pixel: vec2u, point: vec3f, surface: Surface) -> Gathered {
    let cached = cached_light(point, surface.face_normal, probe_offset(pixel_noise(pixel)));
    return Gathered(cached, cached, vec3f(0.0), true);
}

// Puts a surface behind the thread's stack. `refracted` is the light that comes through it by rays, and
// `left` what the surfaces behind it that are not lit let through. They shine as it does, for the share that they stop.
fn add_surface(thread: u32, pixel: vec2u, offset: vec3f, surface: Surface, coverage: f32, gathered: Gathered, refracted: vec3f, left: vec3f) {
    let brdf = brdf_of(surface.finish, surface.normal, to_eye_from(offset));
    let through = mix(vec3f(1.0), brdf.passes * unabsorbed(surface.finish.extensions), coverage);
    let stopped = 1.0 - vec2f(dot(through, vec3f(1.0 / 3.0)), dot(left, vec3f(1.0 / 3.0)));
    let weight = stacks[thread].through * coverage * (1.0 + through * (max(stopped.y, 0.0) / max(stopped.x, 0.01)));
    let passed = select(through, brdf.passes * coverage, surface.finish.extensions.refracts);
    add_radiance(thread, pixel, Radiance(vec3f(0.0), refracted), stacks[thread].through * passed, surface.is_unlit);
    stacks[thread].through *= through * left;
    add_radiance(thread, pixel, radiance_of(surface, brdf, pixel_noise(pixel), frame.eye + offset, gathered), weight, surface.is_unlit);
}

fn add_radiance(thread: u32, pixel: vec2u, radiance: Radiance, weight: vec3f, is_unlit: bool) {
    stacks[thread].shown += shown_part(radiance, f32(pixel.x)) * weight;
    stacks[thread].metered += select(luminance((radiance.direct + radiance.indirect) * weight), 0.0, is_unlit);
}

// What lies under the stack is multiplied by `share`. Refracted rays bring the rest of it.
fn store_over(pixel: vec2u, stack: Stack, share: f32) {
    let through = stack.through * share;
    let bits = textureLoad(under, pixel, 0);
    let below = abs(bitcast<vec4f>(bits));
    let mark = select(0u, bits.a & BARE_GROUND, all(through == vec3f(1.0)));
    if all(pixel < frame.size) {
        store_marked_sample(pixel, vec4f(laid_over(stack.shown, through), stack.metered) + below * vec4f(through, luminance(through)), mark);
    }
}

fn nearest_identity(pixel: vec2u) -> u32 {
    return select(0u, textureLoad(identities, pixel, 0).x, all(pixel < frame.size));
}

@compute @workgroup_size(8, 8)
fn behind(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let pixel = id.xy;
    let has_layers = nearest_identity(pixel) != 0u;
    stacks[thread] = Stack(vec3f(0.0), 0.0, vec3f(1.0));
    begin_light_list(thread);
    for (var layer = 1u; LISTS_LIGHTS && has_layers && deeper_identity(pixel, layer) != 0u; layer++) {
        include_in_light_list(frame.eye + fragment_at(deeper_identity(pixel, layer), pixel).offset);
    }
    end_light_list(thread);
    for (var layer = 1u; has_layers && deeper_identity(pixel, layer) != 0u; layer++) {
        let fragment = fragment_at(deeper_identity(pixel, layer), pixel);
        let coverage = coverage_at(fragment);
        let surface = surface_of(fragment);
        let left = select(vec3f(1.0), textureLoad(remainder_image, pixel, 0).rgb, layer == LAST_LAYER);
        add_surface(thread, pixel, fragment.offset, surface, coverage, cached_gathered(pixel, frame.eye + fragment.offset, surface), vec3f(0.0), left);
    }
    var share = 1.0;
    if EXTENDED && has_layers {
        let fragment = fragment_at(nearest_identity(pixel), pixel);
        share = select(f32(!bends_behind(pixel)), 1.0 - coverage_at(fragment), bends(nearest_identity(pixel)));
        // Rays find these layers again.
        stacks[thread].shown *= share;
        stacks[thread].metered *= share;
    }
    store_over(pixel, stacks[thread], share);
}

@compute @workgroup_size(8, 8)
fn foremost(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let pixel = id.xy;
    let identity = nearest_identity(pixel);
    stacks[thread] = Stack(vec3f(0.0), 0.0, vec3f(1.0));
    begin_light_list(thread);
    if LISTS_LIGHTS && identity != 0u {
        include_in_light_list(frame.eye + fragment_at(identity, pixel).offset);
    }
    end_light_list(thread);
    if identity != 0u {
        let fragment = fragment_at(identity, pixel);
        let coverage = coverage_at(fragment);
        let surface = surface_of(fragment);
        var gathered = gathered_at(pixel);
        var refracted = vec3f(0.0);
        if EXTENDED && guide_at(vec2i(pixel)).refracts {
            // Its body's rays went through it.
            refracted = gathered.diffuse;
            gathered.diffuse = cached_gathered(pixel, frame.eye + fragment.offset, surface).diffuse;
        }
        add_surface(thread, pixel, fragment.offset, surface, coverage, gathered, refracted, vec3f(1.0));
    }
    store_over(pixel, stacks[thread], 1.0);
}
