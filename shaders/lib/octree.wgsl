// The octree's records, as `octree::records` packs them, and look-ups by place.

#include lib/grid
#include lib/contour
#include lib/packing

// The child pointer, two words of contour, and the flags.
@bound var<storage> nodes: array<vec4u>;
@bound var<storage> contours: array<vec2u>;
// By surfel: the front's albedo and probe, then the back's.
@bound var faces: texture_2d<u32>;
// By surfel: two words of position, the page, and the emission or what passes through.
@bound var sites: texture_2d<u32>;

fn face_albedo(bits: u32) -> vec3f {
    let root = unpack_bytes(bits) / 255.0;
    return root * root;
}

// What a surfel multiplies the cones by that pass it at this cosine.
fn surfel_tint(surfel: u32, cosine: f32) -> vec3f {
    let bits = textureLoad(sites, array_texel(surfel), 0).w;
    let halves = (bits >> 24u) - THROUGH_TINTED;
    let slant = pow(max(1.0 - fifth_power(1.0 - abs(cosine)), TINY), 0.5 * f32(i32(halves & 31u)));
    return select(vec3f(1.0), face_albedo(bits) * (GREATEST_TINT * slant), halves <= THROUGH_LAST - THROUGH_TINTED);
}

// The radiance of a glowing surfel's face that is not marked as emitting. See `Site::with_dimmer_side`.
fn dimmer_emission(site: vec4u) -> vec3f {
    let bits = site.z >> PAGE_BITS;
    let step = bitcast<f32>((max(site.w >> 24u, 5u + (bits >> 15u)) - (bits >> 15u) - 4u) << 23u);
    return vec3f(vec3i(vec3u(bits, bits >> 5u, bits >> 10u) & vec3u(31u))) * step;
}

fn is_occupied(node: vec4u) -> bool {
    return (node.w & NODE_OCCUPIED) != 0u;
}

fn is_planar(node: vec4u) -> bool {
    return (node.w & NODE_PLANAR) != 0u;
}

// The surfels of the leaf in `slot` of a level-1 node.
fn surfels_in(flags: u32, slot: u32) -> u32 {
    return (flags >> (2u * slot)) & 3u;
}

// The surfels that a level-1 node's leaves before `slot` hold.
fn surfels_before(flags: u32, slot: u32) -> u32 {
    let counts = flags & ((1u << (2u * slot)) - 1u);
    let pairs = (counts & 0x3333u) + ((counts >> 2u) & 0x3333u);
    return ((((pairs & 0x0f0fu) + ((pairs >> 4u) & 0x0f0fu)) * 0x0101u) >> 8u) & 0xffu;
}

// A page starts with its root, the link that leads out of it, and its placement.
const PAGE_EXIT = 1u;
const PAGE_PLACEMENT = 2u;

fn page_address(page: u32) -> u32 {
    return grid.first_page + page * grid.page_stride;
}

// The least corner, and the leaves' size.
fn page_placement(page: u32) -> vec4f {
    return bitcast<vec4f>(nodes[page_address(page) + PAGE_PLACEMENT]);
}

// A point of grid space, in the leaves of a page.
fn in_page(point: vec3f, placement: vec4f) -> vec3f {
    return (point - placement.xyz) / placement.w;
}

// Of a region's cell, from the start of its page.
fn index_offset(region: vec3u) -> u32 {
    let depth = grid.page_level - grid.region_level;
    return PAGE_HEADER + ((((region.z << depth) | region.y) << depth) | region.x);
}

// The page that holds what is at a point, or at the nearest point of the root.
fn page_at(point: vec3f) -> u32 {
    let last = f32((1 << grid.page_level) - 1);
    var link = vec4u(grid.root_page, 0u, 0u, NODE_FINER);
    var page: u32;
    while (link.w & NODE_FINER) != 0u {
        page = link.x;
        let leaf = vec3u(clamp(in_page(point, page_placement(page)), vec3f(0.0), vec3f(last)));
        link = nodes[page_address(page) + index_offset(leaf >> vec3u(grid.region_level))];
    }
    return page;
}

// The node at `place` among those of `level`, which is at least 1. Outside the page it is empty.
fn node_at(place: vec3u, level: u32, page: u32) -> vec4u {
    if (max(place.x, max(place.y, place.z)) >> (grid.page_level - level)) != 0u {
        return vec4u(0u);
    }
    let is_indexed = level <= grid.region_level;
    var depth = select(grid.page_level, grid.region_level, is_indexed) - level;
    var node = nodes[page_address(page) + select(0u, index_offset(place >> vec3u(depth)), is_indexed)];
    while depth > 0u && is_occupied(node) {
        depth--;
        node = nodes[node.x * 8u + child_slot(place >> vec3u(depth))];
    }
    return node;
}

// Where a surfel's light is measured.
struct Site {
    // In the middle of the slab.
    position: vec3f,
    // Of unit length, on the front.
    normal: vec3f,
    // From there to either side of the slab.
    lift: f32,
    leaf_size: f32,
    // See `Site::with_fill`.
    fill: f32,
}

fn surfel_site(surfel: u32) -> Site {
    let site = textureLoad(sites, array_texel(surfel), 0);
    let placement = page_placement(site.z & PAGE_MASK);
    let steps = vec3u(site.xy % SITE_STEPS, (site.x >> 21u) | ((site.y >> 21u) << 11u));
    let position = placement.xyz + vec3f(vec3i(steps)) * (placement.w * f32(1 << grid.page_level) / f32(SITE_STEPS));
    let slab = unpack_contour(contours[surfel], vec3f(0.0), placement.w);
    let shrink = inverseSqrt(dot(slab.normal, slab.normal));
    let fill = select(1.0 - f32(site.z >> PAGE_BITS) / 255.0, 1.0, (site.w >> 24u) > THROUGH_LAST);
    return Site(position, slab.normal * shrink, slab.half * shrink, placement.w, saturate(fill));
}
