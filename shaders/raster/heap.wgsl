// The triangles, vertices and instances of `raster::Geometry`. An address counts the heap's texels.

#include lib/packing

@bound var heap: texture_2d_array<u32>;
// The addresses of an instance and of a cluster of its mesh; both 0 in a free place.
@bound var<storage> pieces: array<vec2u>;

fn heap_at(address: u32) -> vec4u {
    let row = address / HEAP_SIDE;
    return textureLoad(heap, vec2u(address, row) % HEAP_SIDE, row / HEAP_SIDE, 0);
}

struct Instance {
    // A point of the mesh times this is in grid space.
    rows: mat3x4f,
    // The address of the mesh's first vertex, and the texels that each vertex has.
    vertices: u32,
    stride: u32,
    // The address of the instance as it was before the last change, or 0 if it has not moved.
    earlier: u32,
    material: u32,
    // The normal of the solid that it lies on, or zero.
    facing: vec3f,
    is_mirrored: bool,
    is_opaque: bool,
}

fn instance_at(address: u32) -> Instance {
    let rows = mat3x4f(bitcast<vec4f>(heap_at(address)), bitcast<vec4f>(heap_at(address + 1u)), bitcast<vec4f>(heap_at(address + 2u)));
    let words = heap_at(address + 3u);
    let flags = words.w >> 24u;
    return Instance(rows, words.x, flags & 3u, words.y, words.z, unpack4x8snorm(words.w).xyz, (flags & INSTANCE_MIRRORED) != 0u, (flags & INSTANCE_OPAQUE) != 0u);
}

// A cluster's header. A texel for each triangle follows it.
struct Cluster {
    center: vec3f,
    half_size: vec3f,
    runs: u32,
}

fn cluster_at(address: u32) -> Cluster {
    let first = heap_at(address);
    return Cluster(bitcast<vec3f>(first.xyz), bitcast<vec3f>(heap_at(address + 1u).xyz), first.w);
}

struct Triangle {
    instance: Instance,
    // The numbers of its vertices, counter-clockwise from the front even in a mirrored instance.
    corners: vec3u,
}

// An identity is the piece's number times CLUSTER_TRIANGLES, plus the triangle's number in it, plus 1. No triangle has 0.
fn triangle_of(identity: u32) -> Triangle {
    let piece = pieces[(identity - 1u) / CLUSTER_TRIANGLES];
    return triangle_at(piece.x, piece.y + CLUSTER_HEADER + (identity - 1u) % CLUSTER_TRIANGLES);
}

fn triangle_at(instance_address: u32, address: u32) -> Triangle {
    let instance = instance_at(instance_address);
    let corners = heap_at(address).xyz;
    return Triangle(instance, select(corners, corners.xzy, instance.is_mirrored));
}

// The twin of `mesh::pack_direction`.
fn unpack_vertex_direction(bits: u32) -> vec3f {
    let steps = vec2i(vec2u(bits, bits >> 15u) & vec2u(32767u));
    return select(vec3f(0.0), from_octahedron(vec2f(steps - 16384) / 16383.0), steps.x != 0);
}

struct Vertex {
    // In grid space.
    position: vec3f,
    // These are in the mesh's own space. The normal is zero where the face's is wanted.
    local: vec3f,
    normal: vec3f,
}

fn vertex_at(instance: Instance, vertex: u32) -> Vertex {
    let words = heap_at(instance.vertices + vertex * instance.stride);
    let local = bitcast<vec3f>(words.xyz);
    return Vertex(vec4f(local, 1.0) * instance.rows, local, unpack_vertex_direction(words.w));
}

// A mesh's own normal in grid space, of any length.
fn transformed_normal(instance: Instance, normal: vec3f) -> vec3f {
    let rows = instance.rows;
    let scale = inverseSqrt(dot(rows[0].xyz, rows[0].xyz) + dot(rows[1].xyz, rows[1].xyz));
    let x = rows[0].xyz * scale;
    let y = rows[1].xyz * scale;
    let z = rows[2].xyz * scale;
    // The cofactors are the inverse transpose, times the determinant.
    return normal * mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * select(1.0, -1.0, instance.is_mirrored);
}

struct Attributes {
    // Both sets of texture coordinates.
    uvs: vec4f,
    color: vec4f,
    // In the mesh's own space, and zero where it has none; then its handedness.
    tangent: vec4f,
}

fn attributes_at(instance: Instance, vertex: u32) -> Attributes {
    var attributes = Attributes(vec4f(0.0), vec4f(1.0), vec4f(0.0));
    let address = instance.vertices + vertex * instance.stride;
    if instance.stride > 1u {
        let words = heap_at(address + 1u);
        let root = unpack4x8unorm(words.z);
        let tangent = vec4f(unpack_vertex_direction(words.w), select(1.0, -1.0, (words.w >> 31u) != 0u));
        attributes = Attributes(vec4f(bitcast<vec2f>(words.xy), 0.0, 0.0), root * root, tangent);
    }
    if instance.stride > 2u {
        attributes.uvs = vec4f(attributes.uvs.xy, bitcast<vec2f>(heap_at(address + 2u).xy));
    }
    return attributes;
}
