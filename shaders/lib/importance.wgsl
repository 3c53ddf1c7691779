// Diffuse cones are sent more often where earlier ones found much light. Space is hashed into cells, and each
// has a map of the half octahedron around an axis. A cone is weighed by the density of both ways to draw it, so
// a map that is wrong, or that two cells share, costs only noise.

#include lib/contour
#include lib/lobe
#include lib/screen

// A row for each cell. It holds each bin's chance, four to a texel, and then the sums of the map's rows. The
// rest of the chance goes to the cosine lobe.
@bound var importance: texture_2d<f32>;

const IMPORTANCE_BINS = IMPORTANCE_CELLS * IMPORTANCE_SIDE * IMPORTANCE_SIDE;
const ROW_SUMS = IMPORTANCE_SIDE * IMPORTANCE_SIDE / 4u;
// A cell is this many pixels wide, or this share of the picture's height if that is more.
const CELL_WIDTH = vec2f(64.0, 1.0 / 8.0);

struct Cell {
    row: u32,
    axis: u32,
    sign: f32,
}

fn importance_cell(point: vec3f, normal: vec3f, depth: f32) -> Cell {
    let size = abs(normal);
    let axis = select(select(2u, 1u, size.y > size.z), 0u, size.x > max(size.y, size.z));
    let level = round(log2(pixel_width(depth) * max(CELL_WIDTH.x, CELL_WIDTH.y * f32(screen.size.y))));
    let place = bitcast<vec3u>(vec3i(floor(point * exp2(-level))));
    let kind = 8u * bitcast<u32>(i32(level)) + 2u * axis + u32(normal[axis] < 0.0);
    return Cell(hash(place.x + hash(place.y + hash(place.z + hash(kind)))) % IMPORTANCE_CELLS, axis, select(1.0, -1.0, normal[axis] < 0.0));
}

// A point of the octahedron, with the axis first, from a place in the map in bins.
fn on_octahedron(place: vec2f) -> vec3f {
    let unit = place / f32(IMPORTANCE_SIDE);
    let across = vec2f(unit.x + unit.y - 1.0, unit.x - unit.y);
    return vec3f(1.0 - abs(across.x) - abs(across.y), across);
}

// The steradians of a bin, as they are at this point of the octahedron.
fn bin_size(point: vec3f) -> f32 {
    let square = dot(point, point);
    return 2.0 / (f32(IMPORTANCE_SIDE * IMPORTANCE_SIDE) * square * sqrt(square));
}

struct Choice {
    index: u32,
    // What is left of the random number, in units of chance.
    rest: f32,
    chance: f32,
}

// Picks the first of eight chances at which their running sum passes `u`.
fn choose(low: vec4f, high: vec4f, u: f32) -> Choice {
    let is_high = u >= dot(low, vec4f(1.0));
    let four = select(low, high, is_high);
    let rest = u - select(0.0, dot(low, vec4f(1.0)), is_high);
    let is_passed = vec3f(vec3f(rest) >= vec3f(four.x, four.x + four.y, four.x + four.y + four.z));
    let within = u32(dot(is_passed, vec3f(1.0)));
    return Choice(4u * u32(is_high) + within, rest - dot(is_passed, four.xyz), four[within]);
}

struct Drawn {
    direction: vec3f,
    // The cosine lobe's density, over that with which it was drawn.
    weight: f32,
    // Among those of all cells. It is past the last if the direction lies outside the map.
    bin: u32,
}

fn draw_diffuse(cell: Cell, lobe: Lobe, u: vec2f) -> Drawn {
    let low = textureLoad(importance, vec2u(ROW_SUMS, cell.row), 0);
    let high = textureLoad(importance, vec2u(ROW_SUMS + 1u, cell.row), 0);
    let mapped = dot(low + high, vec4f(1.0));
    let row = choose(low, high, u.x);
    let column = choose(textureLoad(importance, vec2u(2u * row.index, cell.row), 0), textureLoad(importance, vec2u(2u * row.index + 1u, cell.row), 0), row.rest);
    let place = vec2f(vec2u(column.index, row.index)) + vec2f(saturate(column.rest / max(column.chance, TINY)), u.y);
    let from_map = normalize(from_main_axis(on_octahedron(place), cell.axis)) * cell.sign;
    let direction = select(sample_lobe(lobe, vec2f((u.x - mapped) / (1.0 - mapped), u.y), 0u), from_map, u.x < mapped);

    let turned = from_main_axis(direction * cell.sign, (3u - cell.axis) % 3u);
    let point = turned / dot(abs(turned), vec3f(1.0));
    let bins = min(vec2u(vec2f(point.y + point.z + 1.0, point.y - point.z + 1.0) * (0.5 * f32(IMPORTANCE_SIDE))), vec2u(IMPORTANCE_SIDE - 1u));
    let bin = bins.y * IMPORTANCE_SIDE + bins.x;
    let chance = select(0.0, textureLoad(importance, vec2u(bin / 4u, cell.row), 0)[bin % 4u], point.x >= 0.0);
    let density = lobe_density(lobe, direction);
    let number = select(IMPORTANCE_CELLS, cell.row, point.x >= 0.0) * IMPORTANCE_SIDE * IMPORTANCE_SIDE + bin;
    return Drawn(direction, density / ((1.0 - mapped) * density + chance / bin_size(point) + TINY), number);
}
