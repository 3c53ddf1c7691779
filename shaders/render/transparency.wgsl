// Lights the see-through surfaces of a pixel from front to back, one a pass, and lays them over the solid
// one. The nearest has cones of its own; those behind it read the light that the octree holds.

#include render/lighting
#include render/sample
#include render/staging

override IS_NEAREST: bool;
override IS_LAST: bool;
override HAS_REFRACTION: bool;

// As `render/gbuffer` wrote it.
@bound var lobe_image: texture_2d<u32>;
// As `render/refraction` wrote it, and the light that its cones brought.
@bound var refraction: texture_2d<u32>;
@bound var refracted_image: texture_2d<f32>;
// What the surfaces behind the last one let through.
@bound var remainder_image: texture_2d<f32>;
@bound var stack: texture_2d<u32>;
@bound var next_stack: texture_storage_2d<rgba32uint, write>;
@bound var solid_samples: texture_2d<u32>;

// The surfaces so far.
struct Stack {
    shown: vec3f,
    metered: f32,
    through: vec3f,
    // The share of the solid surface for which refracted light does not stand.
    solid_share: f32,
}

fn pack_stack(so_far: Stack) -> vec4u {
    let through = vec3u(saturate(so_far.through) * 1023.0 + 0.5);
    let metered = bitcast<u32>(finite(vec3f(so_far.metered)).x) & ~255u;
    return vec4u(pack_wide_color(so_far.shown), through.x | (through.y << 10u) | (through.z << 20u), metered | u32(so_far.solid_share * 255.0 + 0.5));
}

fn unpack_stack(bits: vec4u) -> Stack {
    let through = vec3f(vec3u(bits.z, bits.z >> 10u, bits.z >> 20u) & vec3u(1023u)) / 1023.0;
    return Stack(unpack_wide_color(bits.xy), bitcast<f32>(bits.w & ~255u), through, f32(bits.w & 255u) / 255.0);
}

fn with_surface(before: Stack, pixel: vec2u, depth: f32) -> Stack {
    let offset = pixel_offset(pixel, depth);
    let shares = unpack4x8unorm(textureLoad(lobe_image, pixel, 0).y);
    let coverage = shares.g;
    var surface = load_surface(packed_image, extension_image, pixel);
    surface.finish.transmission = shares.b;
    let brdf = brdf_of(surface.finish, surface.normal, to_eye_from(offset));
    var gathered: Gathered;
    if IS_NEAREST {
        gathered = gathered_at(pixel);
    } else {
        let cached = cached_light(frame.eye + offset, surface.face_normal);
        gathered = Gathered(cached, cached, vec3f(0.0));
    }
    var radiance = radiance_of(surface, brdf, pixel, frame.eye + offset, gathered);
    var solid_share = before.solid_share;
    if IS_NEAREST && HAS_REFRACTION {
        let ray = textureLoad(refraction, pixel, 0);
        if ray.z != 0u {
            radiance.indirect += brdf.passes * unpack_rgbe(ray.w) * textureLoad(refracted_image, pixel, 0).rgb;
            solid_share = 1.0 - coverage;
        }
    }
    var through = mix(vec3f(1.0), brdf.passes * unabsorbed(surface.finish.extensions), coverage);
    var weight = before.through * coverage;
    if IS_LAST {
        // The surfaces that are left shine as this one does, for the share of light that they stop.
        let left = textureLoad(remainder_image, pixel, 0).rgb;
        let stopped = 1.0 - vec2f(dot(through, vec3f(1.0 / 3.0)), dot(left, vec3f(1.0 / 3.0)));
        weight *= 1.0 + through * (stopped.y / max(stopped.x, 0.01));
        through *= left;
    }
    let metered = select(luminance((radiance.direct + radiance.indirect) * weight), 0.0, surface.is_unlit);
    return Stack(before.shown + shown_part(radiance, f32(pixel.x)) * weight, before.metered + metered, before.through * through, solid_share);
}

@compute @workgroup_size(8, 8)
fn add_layer(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) {
        return;
    }
    var bits = pack_stack(Stack(vec3f(0.0), 0.0, vec3f(1.0), 1.0));
    if !IS_NEAREST {
        bits = textureLoad(stack, id.xy, 0);
    }
    let depth = textureLoad(depth_image, id.xy, 0);
    if depth > 0.0 {
        bits = pack_stack(with_surface(unpack_stack(bits), id.xy, depth));
    }
    textureStore(next_stack, id.xy, bits);
}

@compute @workgroup_size(8, 8)
fn cover(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) {
        let over = unpack_stack(textureLoad(stack, id.xy, 0));
        let through = over.through * over.solid_share;
        store_sample(id.xy, vec4f(laid_over(over.shown, through), over.metered) + bitcast<vec4f>(textureLoad(solid_samples, id.xy, 0)) * vec4f(through, luminance(through)));
    }
}
