// The octree's records, as `octree::records` packs them, and look-ups by place.

#include lib/grid
#include lib/hull

// The child pointer, two words of hull, and the flags.
@bound var<storage> nodes: array<vec4u>;
@bound var<storage> hulls: array<vec2u>;
// By sheet: the front's albedo and probe, then the back's.
@bound var faces: texture_2d<u32>;
// By sheet: the position's three floats, and RGBE emission.
@bound var sites: texture_2d<u32>;

fn is_occupied(node: vec4u) -> bool {
    return (node.w & NODE_OCCUPIED) != 0u;
}

fn is_plain(node: vec4u) -> bool {
    return (node.w & NODE_PLAIN) != 0u;
}

// The sheets that a level-1 node's leaves before `slot` hold.
fn sheets_before(flags: u32, slot: u32) -> u32 {
    let counts = flags & ((1u << 2u * slot) - 1u);
    let pairs = (counts & 0x3333u) + (counts >> 2u & 0x3333u);
    return ((pairs & 0x0f0fu) + (pairs >> 4u & 0x0f0fu)) * 0x0101u >> 8u & 0xffu;
}

fn index_address(region: vec3u, cascade: u32) -> u32 {
    let depth = grid.root_level - grid.region_level;
    return ((cascade << depth | region.z) << depth | region.y) << depth | region.x;
}

// The node at `place` among those of `level`, which is at least 1. Outside the cube it is empty.
fn node_at(place: vec3u, level: u32, cascade: u32) -> vec4u {
    if max(place.x, max(place.y, place.z)) >> (grid.root_level - level) != 0u {
        return vec4u(0u);
    }
    let is_indexed = level <= grid.region_level;
    var depth = select(grid.root_level, grid.region_level, is_indexed) - level;
    var node = nodes[select(grid.root_tile * 8u + cascade, index_address(place >> vec3u(depth), cascade), is_indexed)];
    while depth > 0u && is_occupied(node) {
        depth--;
        node = nodes[node.x * 8u + child_slot(place >> vec3u(depth))];
    }
    return node;
}

// Where a sheet's light is measured.
struct Site {
    // In the middle of the slab.
    position: vec3f,
    // Of unit length, on the front.
    normal: vec3f,
    // From there to either side of the slab.
    lift: f32,
    emission: u32,
}

fn sheet_site(sheet: u32) -> Site {
    let site = textureLoad(sites, array_texel(sheet), 0);
    var size = 1.0;
    if grid.cascades > 1u && (textureLoad(faces, array_texel(sheet), 0).x & FACE_OUTER) != 0u {
        size = grid.outer_scale;
    }
    let slab = unpack_hull(hulls[sheet], vec3f(0.0), size);
    let shrink = inverseSqrt(dot(slab.normal, slab.normal));
    return Site(bitcast<vec3f>(site.xyz), slab.normal * shrink, slab.half * shrink, site.w);
}
