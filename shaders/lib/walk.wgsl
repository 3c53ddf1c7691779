// Follows a cone's axis cell by cell, and ends it at the coarsest node that its width allows.
// `Octree::trace` is the twin on the CPU.

#include lib/octree

// Well above the regions, levels and pages that a cone can cross, and far below a watchdog.
const MAX_STEPS = 512u;
const MISSED = 255u;
// Marks a cone from the eye, for which every node counts as clutter.
const EYE_SPREAD = 1e-20;
// Surfels this near, in leaves, can be the very surface that the cone starts on…
const OWN_DISTANCE = 1.5;
// …if they are turned less than OWN_COSINE from it, and the start is no further behind them than this, which covers a depth buffer's rounding.
const OWN_DEPTH = 0.05;
// Within a slab thinner than twice this, a point's side cannot be told from its height.
const THIN_SLAB = 0.03;
// Below this cosine, the side from which a slab is seen says nothing of the relief in it.
const GRAZING = 0.2;

struct Cone {
    origin: vec3f,
    direction: vec3f,
    // The geometric normal of the surface that it starts on, or zero.
    normal: vec3f,
    // A direction in which the origin is known to be in the open, or zero.
    lookout: vec3f,
    start: f32,
    limit: f32,
    // Its width at unit distance: planar nodes no wider than that stand in for their children…
    spread: f32,
    // …and so does any node no wider than `clutter_width` plus this much a unit.
    clutter_spread: f32,
    clutter_width: f32,
    // From 0 to 1. The cone passes contours until their opacity adds up to this.
    threshold: f32,
}

struct Hit {
    distance: f32,
    // 0 for a surfel, or MISSED.
    level: u32,
    // The surfel, or the node's child pointer.
    index: u32,
    contour: vec2u,
    // A leaf within the cell, and the point that was hit, both in the page's leaves.
    leaf: vec3u,
    point: vec3f,
    page: u32,
    leaf_size: f32,
    is_planar: bool,
    // The cone began inside a wall, and no side of it can be trusted.
    is_buried: bool,
    steps: u32,
    // RGBE, of the glass that the cone has passed.
    tint: u32,
    // If a ray has found it, the triangle's normal on the ray's side. Otherwise zero.
    normal: vec3f,
}

fn is_exact(hit: Hit) -> bool {
    return any(hit.normal != vec3f(0.0));
}

// Whether the back of a surfel is what a cone or ray along `direction` has met.
fn shows_back(hit: Hit, direction: vec3f) -> bool {
    return dot(contour_normal(hit.contour), select(direction, -hit.normal, is_exact(hit))) > 0.0;
}

const START_PASSES = 0u;
const START_STOPS = 1u;
const START_BURIED = 2u;

// What a surfel does to a cone that meets its contour at `enter`, given that the cone may start on it.
// `sides` has the cone's normal in its low halves, and its lookout in the high ones.
fn judge_start(sides: vec3u, origin: vec3f, direction: vec3f, slab: Slab, enter: f32) -> u32 {
    let products = mat3x2f(unpack2x16snorm(sides.x), unpack2x16snorm(sides.y), unpack2x16snorm(sides.z)) * slab.normal;
    let height = slab_height(slab, origin);
    let rate = dot(slab.normal, direction);
    let alike = products.x;
    // A cone that grazes its own wall enters that one's thin slabs from their sides, however far it has gone.
    if (enter < OWN_DISTANCE || slab.half < THIN_SLAB) && alike * alike > OWN_COSINE * OWN_COSINE * dot(slab.normal, slab.normal) {
        let is_before = select(-height, height, alike > 0.0) > -2.0 * slab.half - OWN_DEPTH;
        return select(START_STOPS, START_PASSES, is_before && rate * alike > 0.0);
    }
    // A thick slab holds relief, whose hollows lie behind its middle. The lookout tells the side there, unless it grazes.
    let seen = products.y;
    let side = select(height, seen, slab.half < THIN_SLAB || abs(seen) > GRAZING);
    let from_inside = select(select(START_STOPS, START_PASSES, side * rate > 0.0), START_BURIED, side == 0.0);
    return select(START_STOPS, from_inside, enter <= 0.0);
}

// A hit while the walk goes on, in as few registers as will hold it.
struct Candidate {
    // Of the node, or the surfel.
    address: u32,
    // The leaf's x and y; then its z, the level from bit 16, and whether the cone is buried from bit 24.
    place: vec2u,
    // The page, and from bit 16 the steps so far.
    page: u32,
}

// Where a walk ended, in few bytes.
struct End {
    place: vec2u,
    address: u32,
    // The page, and from bit 16 the steps.
    page: u32,
    distance: f32,
    tint: u32,
}

fn walk(cone: Cone) -> Hit {
    return hit_at(cone, find_end(cone));
}

fn hit_at(cone: Cone, found: End) -> Hit {
    let page = found.page & 0xffffu;
    let level = (found.place.y >> 16u) & 255u;
    var node = nodes[select(found.address, 0u, level == 0u)];
    if level == 0u {
        node = vec4u(found.address, contours[found.address], 0u);
    }
    let placement = page_placement(page);
    let leaf = vec3u(found.place.x & 0xffffu, found.place.x >> 16u, found.place.y & 0xffffu);
    let point = in_page(cone.origin + cone.direction * found.distance, placement);
    let is_buried = (found.place.y >> 24u) != 0u;
    return Hit(found.distance, level, node.x, node.yz, leaf, point, page, placement.w, is_planar(node), is_buried, found.page >> 16u, found.tint, vec3f(0.0));
}

// Each turn of the loop tests one contour, or follows one link to another page. Within it, lengths
// are the leaves of the page that the cone is in.
fn find_end(cone: Cone) -> End {
    let direction = cone.direction;
    let inverse = 1.0 / select(direction, vec3f(1e-9), abs(direction) < vec3f(1e-9));
    let side = 1 << grid.page_level;
    let root = page_placement(grid.root_page);
    let to_low = (root.xyz - cone.origin) * inverse;
    let to_high = (root.xyz + root.w * f32(side) - cone.origin) * inverse;
    let start = max(cone.start, max3(min(to_low, to_high)));

    var page = page_at(cone.origin + direction * start);
    let placement = page_placement(page);
    var origin = in_page(cone.origin, placement);
    var t = start / placement.w;
    var t_end = min(cone.limit, min3(max(to_low, to_high))) / placement.w;
    // Cells are stepped in a mirror where every component of the direction is positive.
    let is_mirrored = inverse < vec3f(0.0);
    var at = clamp(vec3i(select(origin, f32(side) - origin, is_mirrored) + abs(direction) * t), vec3i(0), vec3i(side - 1));
    var level = grid.region_level;
    var tile = 0u;
    // The tiles that hold the current nodes of levels 1 to 4.
    var tiles = vec4u(0u);
    var leaf_counts = 0u;
    var surfels_done = 0u;
    // Where the cone leaves the parent's contour, beyond which no sibling can be met.
    var parent_exit = FAR;
    var threshold = cone.threshold;
    let sides = vec3u(pack2x16snorm(vec2f(cone.normal.x, cone.lookout.x)), pack2x16snorm(vec2f(cone.normal.y, cone.lookout.y)), pack2x16snorm(vec2f(cone.normal.z, cone.lookout.z)));
    var tint = pack_rgbe(vec3f(1.0));
    var found = Candidate(0u, vec2u(0u, MISSED << 16u), page);

    while t < t_end || surfels_done > 0u {
        found.page += 1u << 16u;
        let leaf = vec3u(select(at, at ^ vec3i(side - 1), is_mirrored));
        let place = leaf >> vec3u(level);
        let slot = child_slot(place);
        let is_outside = (at.x | at.y | at.z) >= side;
        var address: u32;
        var node: vec4u;
        var surfels = 0u;
        if level == 0u {
            address = tile + surfels_before(leaf_counts, slot) + surfels_done;
            surfels = surfels_in(leaf_counts, slot);
            node = vec4u(address, contours[address], select(0u, NODE_OCCUPIED, surfels > 0u));
        } else {
            let indexed = page_address(page) + select(index_offset(place), PAGE_EXIT, is_outside);
            address = select(tile * 8u + slot, indexed, level == grid.region_level);
            node = nodes[address];
        }
        let size = f32(1 << level);
        let slab = unpack_contour(node.yz, vec3f(vec3i(place)) * size, size);
        let span = slab_span(slab, origin, direction, inverse);
        let enter = max(span.x, 0.0);
        let is_met = is_occupied(node) && enter <= min(span.y, t_end);

        let width = cone.spread * enter;
        let is_flat = is_planar(node) && size <= width && 2.0 * slab.half <= STAND_IN_THICKNESS * width;
        let is_from_eye = cone.spread == EYE_SPREAD;
        let may_merge = is_from_eye || (level >= FIRST_BRICK_LEVEL && (node.w & NODE_GLOWS) == 0u);
        let is_clutter = may_merge && size <= cone.clutter_width + cone.clutter_spread * enter;
        let is_final = level == 0u || (level >= FIRST_BRICK_LEVEL && is_flat) || is_clutter;
        if is_met && is_final {
            let start = judge_start(sides, origin, direction, slab, enter);
            // A cone can cross one pane's slab in several leaves, but its middle in only one.
            let is_glazed = level == 0u && (leaf_counts & NODE_TINTS) != 0u && contour_opacity(node.yz) < 1.0;
            let is_grazed = is_glazed && slab_height(slab, origin + direction * span.x) * slab_height(slab, origin + direction * span.y) > 0.0;
            let opacity = select(contour_opacity(node.yz), 0.0, start == START_PASSES || is_grazed);
            if opacity > threshold {
                t_end = enter;
                let kind = level | (u32(start == START_BURIED) << 8u);
                found = Candidate(address, leaf.xz | (vec2u(leaf.y, kind) << vec2u(16u)), page | (found.page & 0xffff0000u));
            } else {
                threshold = (threshold - opacity) / (1.0 - opacity);
                if is_glazed && !is_grazed && start != START_PASSES {
                    tint = pack_rgbe(unpack_rgbe(tint) * surfel_tint(address, dot(normalize(slab.normal), direction)));
                }
            }
        }

        surfels_done = select(0u, surfels_done + 1u, surfels_done + 1u < surfels);
        // The walk goes on in the box from `at` to `last`, at `t`.
        var last = at;
        var descends = is_met && !is_final;
        if (node.w & NODE_LINKS) != 0u {
            // A page is an octant of the coarser one, with leaves half as large.
            let is_finer = (node.w & NODE_FINER) != 0u;
            let is_upper = select(corner_offset(node.w) == vec3u(1u), vec3i(leaf) >= vec3i(side / 2), is_finer);
            let corner = select(vec3f(0.0), vec3f(f32(side / 2)), is_upper);
            let mirrored_corner = select(vec3i(0), vec3i(side / 2), is_upper != is_mirrored);
            origin = select(origin * 0.5 + corner, (origin - corner) * 2.0, is_finer);
            at = select((at >> vec3u(1u)) + mirrored_corner, (at - mirrored_corner) * 2, is_finer);
            last = at + i32(is_finer);
            t *= select(0.5, 2.0, is_finer);
            t_end *= select(0.5, 2.0, is_finer);
            page = node.x;
            descends = true;
        } else if descends {
            t = max(t, enter);
            last = at | vec3i((1 << level) - 1);
            level--;
            tile = node.x;
            tiles = select(tiles, vec4u(tile), vec4u(level) == vec4u(1u, 2u, 3u, 4u));
            leaf_counts = node.w;
            parent_exit = span.y;
        }
        let foot = select(origin, f32(side) - origin, is_mirrored);
        if descends {
            at = clamp(vec3i(foot + abs(direction) * t), at, last);
        } else if surfels_done == 0u {
            // An empty cell of the index tells how many cells are empty ahead of it.
            let octant = child_slot(select(vec3u(1u), vec3u(0u), is_mirrored));
            let is_open = level == grid.region_level && !is_occupied(node);
            let cells = select(1, i32((node.x >> (4u * octant)) & 15u), is_open);
            var beyond = min(((at >> vec3u(level)) + cells) << vec3u(level), vec3i(side));
            if min3((vec3f(beyond) - foot) * abs(inverse)) > parent_exit {
                beyond = (at | vec3i((2 << level) - 1)) + 1;
            }
            let exits = (vec3f(beyond) - foot) * abs(inverse);
            // Only the root has no link that leads out.
            t = select(min3(exits), FAR, is_outside);
            let next = select(clamp(vec3i(foot + abs(direction) * min3(exits)), at, beyond - 1), beyond, exits <= vec3f(t));
            // The highest bit that changed is the level of the largest cell that was left.
            let changed = next ^ at;
            let left = (bitcast<u32>(f32(changed.x | changed.y | changed.z)) >> 23u) - 127u;
            if left != level {
                parent_exit = FAR;
                level = select(min(left, grid.region_level), grid.region_level, left > 4u);
                tile = select(select(tiles.w, tiles.z, level == 3u), select(tiles.y, tiles.x, level == 1u), level < 3u);
            }
            at = next;
        }
        if (found.page >> 16u) >= MAX_STEPS {
            // A cone that runs out of steps is in deep clutter, where the sky is the worst guess.
            if (found.place.y >> 16u) == MISSED {
                found.place.y = 1u << 24u;
                t_end = min(t, t_end);
            }
            t = t_end;
            surfels_done = 0u;
        }
    }
    return End(found.place, found.address, found.page, t_end * page_placement(page).w, tint);
}
