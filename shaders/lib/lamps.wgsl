// More lamps than there are shadow maps for. One is picked by descending a tree of them, each time
// to a child by its estimated share of the light (Conty Estevez and Kulla 2018), and a cone shadows it.

#include lib/falloff
#include lib/gather

// A binary heap from 1 of `grid.lamp_slots` leaves: a sphere's centre, then the upper halves of the
// floats of its radius and its power. Then four words for each lamp, as `lights::tree` packs them.
@bound var<storage> lamp_tree: array<vec4u>;

// A surface within this share of a lamp's distance from it casts no shadow, so that a lamp set flush into it still shines.
const FLUSH = 1e-4;

fn lamp_importance(node: vec4u, point: vec3f, normal: vec3f) -> f32 {
    let offset = bitcast<vec3f>(node.xyz) - point;
    let radius = bitcast<f32>(node.w << 16u);
    let square = max(dot(offset, offset), 0.25 * radius * radius + TINY);
    // No lamp in the sphere stands higher over the surface than this.
    let cosine = saturate((dot(normal, offset) + radius) * inverseSqrt(square));
    return bitcast<f32>(node.w & 0xffff0000u) * cosine / square;
}

// The radiance is illuminance over π. With `beyond_maps`, it leaves out what the lamps that have
// shadow maps give through those. Lamps are taken to be at least the root of `least_square` away.
fn aim_at_lamp(receiver: Receiver, random: f32, bits: u32, beyond_maps: bool, least_square: f32) -> Aim {
    var node = 1u;
    var u = random;
    var probability = 1.0;
    while node < grid.lamp_slots {
        let first = lamp_importance(lamp_tree[2u * node], receiver.point, receiver.lobe.normal);
        let second = lamp_importance(lamp_tree[2u * node + 1u], receiver.point, receiver.lobe.normal);
        let share = first / (first + second + TINY);
        let is_second = u >= share;
        let chance = max(select(share, 1.0 - share, is_second), 1e-12);
        u = min((u - select(0.0, share, is_second)) / chance, 0.9999999);
        probability *= chance;
        node = 2u * node + u32(is_second);
    }
    let record = 4u * node - 2u * grid.lamp_slots;
    let place = bitcast<vec4f>(lamp_tree[record]);
    let intensity = bitcast<vec4f>(lamp_tree[record + 1u]);
    let forward = bitcast<vec4f>(lamp_tree[record + 2u]);
    let mapped = bitcast<vec3f>(lamp_tree[record + 3u].xyz);
    let cone = aim_at(receiver, place.xyz, bits);
    let square = cone.limit * cone.limit;
    let fade = spot_fade(dot(forward.xyz, -cone.direction), intensity.w, forward.w);
    let window = range_window(square, place.w) - select(0.0, mapped.y * range_window(square, mapped.x), beyond_maps);
    let cosine = saturate(dot(receiver.lobe.normal, cone.direction));
    // The shadow is that of a point on the lamp's disc.
    let on_disc = unit_pair(hash(bits + 1u));
    let around = vec3f(cos(2.0 * PI * on_disc.x), sin(2.0 * PI * on_disc.x), 0.0) * (sqrt(on_disc.y) * mapped.z);
    let shadow = aim_at(receiver, place.xyz + basis_around(cone.direction) * around, bits);
    return aim_with(shadow, intensity.rgb * (fade * window * cosine / (PI * max(square, least_square) * probability)));
}

// The share of its light that a cone brings back. A coarse leaf's contour can swallow the lamp that hangs in it.
fn share_of_lamp(cone: Cone, hit: Hit) -> vec3f {
    let lamp = hit.point + cone.direction * ((cone.limit - hit.distance) / hit.leaf_size);
    let slab = unpack_contour(hit.contour, vec3f(hit.leaf), 1.0);
    let is_within = all(lamp >= slab.low) && all(lamp <= slab.high) && abs(slab_height(slab, lamp)) <= slab.half;
    let is_flush = cone.limit - hit.distance < FLUSH * cone.limit;
    return unpack_rgbe(hit.tint) * f32(hit.level == MISSED || select(slab.half > THIN_SLAB && is_within && !hit.is_buried, is_flush, is_exact(hit)));
}
