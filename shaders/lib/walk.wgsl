// Follows a cone's axis cell by cell, and ends it at the coarsest node that its width allows.
// `Octree::trace` is the twin on the CPU.

#include lib/octree

// Well above the 3 × 32 regions and their levels that a cone can cross, and far below a watchdog.
const MAX_STEPS = 384u;
const MISSED = 255u;
// Marks a cone from the eye, for which every node counts as clutter.
const EYE_SPREAD = 1e-20;
// Sheets this near, in leaves, can be the very surface that the cone starts on…
const OWN_DISTANCE = 1.5;
// …if they are turned less than 45° from it…
const OWN_COSINE = 0.7;
// …and the start is no further behind them than this, which covers a depth buffer's rounding.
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
    // Its width at unit distance: plain nodes no wider than that stand in for their children…
    spread: f32,
    // …and so does any node no wider than `clutter_width` plus this much a unit.
    clutter_spread: f32,
    clutter_width: f32,
    // From 0 to 1. The cone passes hulls until their opacity adds up to this.
    stamina: f32,
}

struct Hit {
    distance: f32,
    // 0 for a sheet, or MISSED.
    level: u32,
    // The sheet, or the node's child pointer.
    index: u32,
    hull: vec2u,
    // A leaf within the cell.
    leaf: vec3u,
    cascade: u32,
    is_plain: bool,
    // The cone began inside a wall, and no side of it can be trusted.
    is_buried: bool,
    steps: u32,
}

const START_PASSES = 0u;
const START_STOPS = 1u;
const START_BURIED = 2u;

// What a sheet does to a cone that meets its hull at `enter`, given that the cone may start on it.
fn judge_start(cone: Cone, origin: vec3f, slab: Slab, enter: f32) -> u32 {
    let height = slab_height(slab, origin);
    let rate = dot(slab.normal, cone.direction);
    let alike = dot(slab.normal, cone.normal);
    if enter < OWN_DISTANCE && alike * alike > OWN_COSINE * OWN_COSINE * dot(slab.normal, slab.normal) {
        let is_before = select(-height, height, alike > 0.0) > -2.0 * slab.half - OWN_DEPTH;
        return select(START_STOPS, START_PASSES, is_before && rate * alike > 0.0);
    }
    // A thick slab holds relief, whose hollows lie behind its middle. The eye knows better.
    let seen = dot(slab.normal, cone.lookout);
    let side = select(height, seen, slab.half < THIN_SLAB || abs(seen) > GRAZING);
    let from_inside = select(select(START_STOPS, START_PASSES, side * rate > 0.0), START_BURIED, side == 0.0);
    return select(START_STOPS, from_inside, enter <= 0.0);
}

// Shortens `hit` if something in this cascade is nearer. Each turn of the loop tests one hull.
fn walk_cascade(cone: Cone, cascade: u32, hit: ptr<function, Hit>) {
    let scale = leaf_size(cascade);
    let origin = in_cascade(cone.origin, cascade);
    let direction = select(cone.direction, vec3f(1e-9), abs(cone.direction) < vec3f(1e-9));
    let inverse = 1.0 / direction;
    // Cells are stepped in a mirror where every component of the direction is positive.
    let last = (1 << grid.root_level) - 1;
    let is_mirrored = direction < vec3f(0.0);
    let mirror = select(vec3i(0), vec3i(last), is_mirrored);
    let foot = select(origin, f32(last + 1) - origin, is_mirrored);
    let octant_shift = 4u * child_slot(select(vec3u(1u), vec3u(0u), is_mirrored));

    var t = max(cone.start / scale, max3(-foot * abs(inverse)));
    var t_end = min((*hit).distance / scale, min3((f32(last + 1) - foot) * abs(inverse)));
    var at = clamp(vec3i(foot + abs(direction) * t), vec3i(0), vec3i(last));
    var level = grid.region_level;
    var tile = 0u;
    // The tiles that hold the current nodes of levels 1 to 4.
    var tiles = vec4u(0u);
    var leaf_counts = 0u;
    var sheets_done = 0u;
    // Where the cone leaves the parent's hull, beyond which no sibling can be met.
    var parent_exit = FAR;
    var stamina = cone.stamina;
    var steps = (*hit).steps;

    while (t < t_end || sheets_done > 0u) && steps < MAX_STEPS {
        steps++;
        let leaf = vec3u(at ^ mirror);
        let place = leaf >> vec3u(level);
        let slot = child_slot(place);
        var node: vec4u;
        var sheets = 0u;
        if level == 0u {
            let sheet = tile + sheets_before(leaf_counts, slot) + sheets_done;
            sheets = leaf_counts >> 2u * slot & 3u;
            node = vec4u(sheet, hulls[sheet], select(0u, NODE_OCCUPIED, sheets > 0u));
        } else {
            node = nodes[select(tile * 8u + slot, index_address(place, cascade), level == grid.region_level)];
        }
        let size = f32(1 << level);
        let slab = unpack_hull(node.yz, vec3f(vec3i(place)) * size, size);
        let span = slab_span(slab, origin, direction, inverse);
        let enter = max(span.x, 0.0);
        let is_met = is_occupied(node) && enter <= min(span.y, t_end);

        let width = cone.spread * enter;
        let is_flat = is_plain(node) && size <= width && 2.0 * slab.half <= STAND_IN_THICKNESS * width;
        let is_from_eye = cone.spread == EYE_SPREAD;
        let may_merge = is_from_eye || (level >= FIRST_BRICK_LEVEL && (node.w & NODE_GLOWS) == 0u);
        let is_clutter = may_merge && size <= cone.clutter_width + cone.clutter_spread * enter;
        let is_final = level == 0u || (level >= FIRST_BRICK_LEVEL && is_flat) || is_clutter;
        if is_met && is_final {
            let start = judge_start(cone, origin, slab, enter);
            let opacity = select(hull_opacity(node.yz), 0.0, start == START_PASSES);
            if opacity > stamina {
                t_end = enter;
                *hit = Hit(enter * scale, level, node.x, node.yz, leaf, cascade, is_plain(node), start == START_BURIED, 0u);
            } else {
                stamina = (stamina - opacity) / (1.0 - opacity);
            }
        }

        sheets_done = select(0u, sheets_done + 1u, sheets_done + 1u < sheets);
        if is_met && !is_final {
            t = max(t, enter);
            at = clamp(vec3i(foot + abs(direction) * t), at, at | vec3i((1 << level) - 1));
            level--;
            tile = node.x;
            tiles = select(tiles, vec4u(tile), vec4u(level) == vec4u(1u, 2u, 3u, 4u));
            leaf_counts = node.w;
            parent_exit = span.y;
        } else if sheets_done == 0u {
            // An empty cell of the index tells how many cells are empty ahead of it.
            let is_open = level == grid.region_level && !is_occupied(node);
            let cells = select(1, i32(node.x >> octant_shift & 15u), is_open);
            var beyond = ((at >> vec3u(level)) + cells) << vec3u(level);
            if min3((vec3f(beyond) - foot) * abs(inverse)) > parent_exit {
                beyond = (at | vec3i((2 << level) - 1)) + 1;
            }
            let exits = (vec3f(beyond) - foot) * abs(inverse);
            t = min3(exits);
            let next = select(clamp(vec3i(foot + abs(direction) * t), at, beyond - 1), beyond, exits <= vec3f(t));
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
    }
    (*hit).steps = steps;
    // A cone that runs out of steps is in deep clutter, where the sky is the worst guess.
    if steps >= MAX_STEPS && (*hit).level == MISSED {
        *hit = Hit(t * scale, 0u, 0u, vec2u(0u), vec3u(0u), cascade, false, true, steps);
    }
}

fn walk(cone: Cone) -> Hit {
    var hit = Hit();
    hit.distance = cone.limit;
    hit.level = MISSED;
    for (var cascade = 0u; cascade < grid.cascades; cascade++) {
        walk_cascade(cone, cascade, &hit);
    }
    return hit;
}
