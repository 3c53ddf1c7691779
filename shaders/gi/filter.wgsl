// Filters light up the tree: first each node's mean by direction, a level at a time, then the
// corners of its brick from the means around them.

#include lib/radiance
#include lib/worklist

// Whether clutter gets bricks too. Narrow cones read only those of planar nodes.
override ALL_NODES: bool = false;

@bound var<uniform> swept_level: u32;
// By tile: its node's place, level, flags and page, first surfel and number of surfels.
@bound var<storage> owners: array<vec4u>;
// By tile and direction: radiance times `brick_scale`, and the share of the cross-section covered.
@bound var<storage, read_write> means: array<vec2u>;
@bound var brick_corners: texture_storage_3d<rgba16float, write>;

const LARGEST_HALF = 65000.0;
// Slabs that come this near at a corner, as a share of the node's side, are one surface.
const SEAM = 0.01;

// A planar node, and all below it, has only the two directions of its axis.
fn directions() -> u32 {
    return select(2u, 6u, ALL_NODES);
}

fn mean_address(tile: u32, direction: u32) -> u32 {
    return tile * directions() + direction % directions();
}

fn read_mean(tile: u32, direction: u32) -> vec4f {
    let bits = means[mean_address(tile, direction)];
    return vec4f(unpack2x16float(bits.x), unpack2x16float(bits.y));
}

// A mean with its radiance multiplied by its area, so that means can be added.
fn weighted(mean: vec4f) -> vec4f {
    return vec4f(mean.rgb * mean.a, mean.a);
}

fn unweighted(sum: vec4f, areas: f32) -> vec4f {
    return min(vec4f(finite(sum.rgb / max(sum.a, TINY)), sum.a / areas), vec4f(LARGEST_HALF));
}

fn write_mean(tile: u32, direction: u32, sum: vec4f, areas: f32) {
    let mean = unweighted(sum, areas);
    means[mean_address(tile, direction)] = vec2u(pack2x16float(mean.rg), pack2x16float(mean.ba));
}

fn face_radiance(face: vec2u, from_lights: vec3f, emission: u32) -> vec3f {
    let reflected = face_albedo(face.x) * face_illuminance(from_lights, face.y, grid.last_bounce) / PI;
    return (reflected + unpack_rgbe(select(0u, emission, (face.x & FACE_EMITS) != 0u))) * grid.brick_scale;
}

fn is_wanted(owner: vec4u) -> bool {
    return (owner.y & OWNER_LEVEL) == swept_level;
}

// The lowest level with bricks, from its surfels.
@compute @workgroup_size(64)
fn average_surfels(@builtin(global_invocation_id) id: vec3u) {
    let tile = work.items[thread_index(id)];
    if thread_index(id) >= work.count || !is_wanted(owners[tile]) {
        return;
    }
    let owner = owners[tile];
    var fronts = mat3x4f();
    var backs = mat3x4f();
    for (var surfel = owner.z; surfel < owner.z + owner.w; surfel++) {
        let both = textureLoad(faces, array_texel(surfel), 0);
        let lit = direct_at(surfel);
        var emission = 0u;
        var axis = 0u;
        // Nothing that glows is planar.
        if ALL_NODES {
            emission = textureLoad(sites, array_texel(surfel), 0).w;
            axis = contour_axis(contours[surfel]);
        }
        let share = vec3f(vec3u(axis) == vec3u(0u, 1u, 2u)) * (f32(i32(both.y >> 24u)) / 255.0);
        let front = vec4f(face_radiance(both.xy, side_illuminance(lit, false), emission), 1.0);
        let back = vec4f(face_radiance(both.zw, side_illuminance(lit, true), emission), 1.0);
        fronts += mat3x4f(front * share.x, front * share.y, front * share.z);
        backs += mat3x4f(back * share.x, back * share.y, back * share.z);
    }
    let areas = f32(1u << (2u * FIRST_BRICK_LEVEL));
    write_mean(tile, 0u, fronts[0], areas);
    write_mean(tile, 1u, backs[0], areas);
    if ALL_NODES {
        write_mean(tile, 2u, fronts[1], areas);
        write_mean(tile, 3u, backs[1], areas);
        write_mean(tile, 4u, fronts[2], areas);
        write_mean(tile, 5u, backs[2], areas);
    }
}

// One thread a direction.
@compute @workgroup_size(64)
fn average_children(@builtin(global_invocation_id) id: vec3u) {
    let tile = work.items[thread_index(id) / directions()];
    if thread_index(id) / directions() >= work.count || !is_wanted(owners[tile]) {
        return;
    }
    let direction = thread_index(id) % directions();
    var sum = vec4f(0.0);
    for (var slot = 0u; slot < 8u; slot++) {
        let child = nodes[tile * 8u + slot];
        if is_occupied(child) {
            sum += weighted(read_mean(child.x, direction));
        }
    }
    write_mean(tile, direction, sum, 4.0);
}

// One thread a corner. A planar node shares its corners only with planar neighbours that continue
// its surface, so light never crosses a wall or passes from one layer to the next.
@compute @workgroup_size(64)
fn fill_bricks(@builtin(global_invocation_id) id: vec3u) {
    let tile = work.items[thread_index(id) / 8u];
    let owner = owners[tile];
    let level = owner.y & OWNER_LEVEL;
    let planar = (owner.y & OWNER_PLANAR) != 0u;
    if thread_index(id) / 8u >= work.count || level == 0u || !(planar || ALL_NODES) {
        return;
    }
    let place = vec3u(owner.x, owner.x >> 10u, owner.x >> 20u) & vec3u(1023u);
    let page = owner.y >> 16u;
    let offset = corner_offset(thread_index(id));
    let corner = place + offset;
    let contour = node_at(place, level, page).yz;
    let own = unpack_contour(contour, vec3f(place), 1.0);
    let own_axis = contour_axis(contour);

    for (var axis = select(own_axis, 0u, ALL_NODES); axis <= select(own_axis, 2u, ALL_NODES); axis++) {
        var front = vec4f(0.0);
        var back = vec4f(0.0);
        var count = 0.0;
        for (var slot = 0u; slot < 8u; slot++) {
            let there = corner - corner_offset(slot);
            let node = node_at(there, level, page);
            let slab = unpack_contour(node.yz, vec3f(there), 1.0);
            let gap = abs(slab_height(slab, vec3f(corner)) - slab_height(own, vec3f(corner)));
            let continues = is_planar(node) && contour_axis(node.yz) == own_axis && gap <= slab.half + own.half + SEAM;
            if is_occupied(node) && (continues || !planar) {
                front += weighted(read_mean(node.x, 2u * axis));
                back += weighted(read_mean(node.x, 2u * axis + 1u));
                count += 1.0;
            }
        }
        textureStore(brick_corners, brick_origin(tile, 2u * axis) + offset, unweighted(front, count));
        textureStore(brick_corners, brick_origin(tile, 2u * axis + 1u) + offset, unweighted(back, count));
    }
}
