// Cones whose first stretch is a ray. The triangles say what is hit, and the octree says what light is there.

#include lib/cache
#include raster/meetings

// Whether the volume has the triangles' hierarchies, and its preset asks for them.
override IS_EXACT: bool = false;

// A ray's own surface may lie this many leaves above its origin, which covers a depth buffer's rounding.
const OWN_HEIGHT = 0.02;

// The leaf and the surfel that hold the place where a ray has stopped.
fn hit_of(ray: Ray, stop: Stop) -> Hit {
    var hit = surfel_at(ray.origin + ray.direction * stop.crossing.distance, stop.normal);
    // Which room a point is in cannot be told on the wall itself.
    hit.point -= ray.direction * min(OWN_HEIGHT, stop.crossing.distance / hit.leaf_size);
    hit.distance = stop.crossing.distance;
    hit.level = select(0u, MISSED, stop.crossing.instance == 0u);
    hit.tint = pack_rgbe(stop.tint);
    return hit;
}

// Follows a cone for `stretch` as a ray, if the volume is exact, and from there on through the octree. The surface
// that it starts on may lie `own_height` above its origin.
fn trace(cone: Cone, stretch: f32, own_height: f32) -> Hit {
    if !IS_EXACT {
        return walk(cone);
    }
    let ray = Ray(cone.origin, cone.direction, min(cone.limit, stretch), 0.0);
    var hit = hit_of(ray, follow(ray, cone.threshold, vec4f(cone.normal, own_height)));
    if hit.level == MISSED && stretch < cone.limit {
        var rest = cone;
        rest.start = stretch;
        rest.threshold = fract(cone.threshold * 1024.0);
        let tint = unpack_rgbe(hit.tint);
        hit = walk(rest);
        hit.tint = pack_rgbe(tint * unpack_rgbe(hit.tint));
    }
    return hit;
}

// The same for a cone of no width, which would go down to the leaves all the way.
fn trace_thin(cone: Cone, own_height: f32) -> Hit {
    if !IS_EXACT {
        return walk(cone);
    }
    let ray = Ray(cone.origin, cone.direction, cone.limit, 0.0);
    return hit_of(ray, follow(ray, cone.threshold, vec4f(cone.normal, own_height)));
}
