// What a rasterizer would have interpolated for a pixel, from the identity of the triangle that it shows.

#include raster/heap
#include render/frame

// Of the surfaces that are being worked on.
@bound var identities: texture_2d<u32>;

struct Fragment {
    triangle: Triangle,
    // The corners' shares of the point, and how those change to the next pixel across and down.
    weights: vec3f,
    across: vec3f,
    down: vec3f,
    offset: vec3f,
    // To the eye, or to the last mirror or glass on the way there.
    to_eye: vec3f,
    // From the first corner to the other two.
    edges: mat2x3f,
    // In the mesh's own space.
    normal: vec3f,
}

fn cross_2d(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// Homogeneous coordinates around the pixel serve for either projection, and for corners behind the eye (Olano and Greer 1997).
fn fragment_at(identity: u32, pixel: vec2u) -> Fragment {
    let triangle = triangle_of(identity);
    let a = vertex_at(triangle.instance, triangle.corners.x);
    let b = vertex_at(triangle.instance, triangle.corners.y);
    let c = vertex_at(triangle.instance, triangle.corners.z);
    // Edges are taken in the mesh's own space, where a small triangle far away keeps its shape.
    let edges = mat2x3f(vec4f(b.local - a.local, 0.0) * triangle.instance.rows, vec4f(c.local - a.local, 0.0) * triangle.instance.rows);
    let corner = a.position - frame.eye;
    let first = frame.clip_from_offset * vec4f(corner, 1.0);
    let second = frame.clip_from_offset * vec4f(edges[0], 0.0);
    let third = frame.clip_from_offset * vec4f(edges[1], 0.0);
    let ndc = pixel_ndc(pixel);
    let p = first.xy - ndc * first.w;
    let q = second.xy - ndc * second.w;
    let r = third.xy - ndc * third.w;
    // The shares (s, t) of the two edges make p + s q + t r zero, and a step of the pixel moves that by w.
    let area = cross_2d(q, r);
    let inverse = mat2x2f(r.y, -q.y, -r.x, q.x) * select(0.0, 1.0 / area, abs(area) > TINY);
    let shares = -(inverse * p);
    let step = (first.w + shares.x * second.w + shares.y * third.w) * vec2f(2.0, -2.0) / vec2f(frame.size);
    let across = inverse[0] * step.x;
    let down = inverse[1] * step.y;
    // The rasterizer snaps corners, so a pixel can lie just outside its triangle.
    let inside = max(vec3f(1.0 - shares.x - shares.y, shares), vec3f(0.0));
    let weights = inside / dot(inside, vec3f(1.0));
    let normal = mat3x3f(a.normal, b.normal, c.normal) * weights;
    let offset = corner + edges * weights.yz;
    return Fragment(triangle, weights, vec3f(-across.x - across.y, across), vec3f(-down.x - down.y, down), offset, to_eye_from(offset), edges, normal);
}

// The same where a ray of this `width` meets a triangle.
fn fragment_along(triangle: Triangle, weights: vec3f, offset: vec3f, direction: vec3f, width: f32) -> Fragment {
    let a = vertex_at(triangle.instance, triangle.corners.x);
    let b = vertex_at(triangle.instance, triangle.corners.y);
    let c = vertex_at(triangle.instance, triangle.corners.z);
    let edges = mat2x3f(vec4f(b.local - a.local, 0.0) * triangle.instance.rows, vec4f(c.local - a.local, 0.0) * triangle.instance.rows);
    // The edges as the ray sees them, in its widths.
    let basis = basis_around(direction);
    let q = (edges[0] * basis).xy / width;
    let r = (edges[1] * basis).xy / width;
    let area = cross_2d(q, r);
    let inverse = mat2x2f(r.y, -q.y, -r.x, q.x) * select(0.0, 1.0 / area, abs(area) > TINY);
    let normal = mat3x3f(a.normal, b.normal, c.normal) * weights;
    return Fragment(triangle, weights, vec3f(-inverse[0].x - inverse[0].y, inverse[0]), vec3f(-inverse[1].x - inverse[1].y, inverse[1]), offset, -direction, edges, normal);
}

// The attributes at a fragment, and how its coordinates change to the next pixel across and down.
struct Interpolated {
    at: Attributes,
    across: vec4f,
    down: vec4f,
}

fn interpolated(fragment: Fragment) -> Interpolated {
    let triangle = fragment.triangle;
    let a = attributes_at(triangle.instance, triangle.corners.x);
    let b = attributes_at(triangle.instance, triangle.corners.y);
    let c = attributes_at(triangle.instance, triangle.corners.z);
    let steps = mat2x4f(b.uvs - a.uvs, c.uvs - a.uvs);
    let color = a.color + mat2x4f(b.color - a.color, c.color - a.color) * fragment.weights.yz;
    let at = Attributes(a.uvs + steps * fragment.weights.yz, color, mat3x4f(a.tangent, b.tangent, c.tangent) * fragment.weights);
    return Interpolated(at, steps * fragment.across.yz, steps * fragment.down.yz);
}

// Where a fragment was before the geometry last changed. Its instance has moved.
fn earlier_offset(fragment: Fragment) -> vec3f {
    let earlier = instance_at(fragment.triangle.instance.earlier);
    let corners = fragment.triangle.corners;
    let points = mat3x3f(vertex_at(earlier, corners.x).position - frame.eye, vertex_at(earlier, corners.y).position - frame.eye, vertex_at(earlier, corners.z).position - frame.eye);
    return points * fragment.weights;
}
