// The scene from a light's view: the depth of what stops light, and the tint of what passes it.

#include raster/pull

struct Painted {
    @builtin(position) position: vec4f,
    @location(0) uvs: vec4f,
    @location(1) color: vec4f,
    @location(2) @interpolate(flat) material: u32,
    // The shading normal and the way that the light goes, of any length.
    @location(3) normal: vec3f,
    @location(4) way: vec3f,
}

// Whether the surfaces are see-through. Others have no use for their angle to the light.
override TINTS: bool = false;

fn painted_vertex(pulled: Pulled) -> Painted {
    let paint = paint_of(pulled);
    var painted = Painted(pulled.in_target, paint.uvs, paint.color, paint.material, vec3f(0.0), vec3f(0.0));
    if TINTS {
        let instance = pulled.triangle.instance;
        let a = vertex_at(instance, pulled.triangle.corners.x).local;
        let edge = normalize_or(vertex_at(instance, pulled.triangle.corners.y).local - a, vec3f(0.0));
        let face = normalize_or(cross(edge, vertex_at(instance, pulled.triangle.corners.z).local - a), vec3f(0.0));
        painted.normal = transformed_normal(instance, normalize_or(vertex_at(instance, pulled.vertex).normal, face));
        // Along this direction a point keeps its place in the map, for a lamp as for a sun.
        let rows = transpose(views[pulled.view].clip_from_offset);
        let scale = 1.0 / max3(abs(rows[0].xyz));
        let x = rows[0].xyz * scale;
        let y = rows[1].xyz * scale;
        painted.way = mat3x3f(cross(y, rows[3].xyz) * scale, cross(rows[3].xyz, x) * scale, cross(x, y)) * pulled.in_view.xyw;
    }
    return painted;
}

@fragment
fn masked(in: Painted) {
    if is_hole(in.material, sharp_color(in.material, in.uvs, in.color)) {
        discard;
    }
}

@fragment
fn see_through(in: Painted) -> @location(0) vec4f {
    let cosine = dot(normalize_or(in.normal, vec3f(0.0)), normalize_or(in.way, vec3f(0.0)));
    return vec4f(transmittance_of(in.material, sharp_color(in.material, in.uvs, in.color), cosine), in.position.z);
}
