// What rays find of the surfaces that they cross: holes, glass, and whatever stops them.

#include raster/materials
#include raster/rays

// A ray that has crossed this many holes and panes ends at the next.
const MOST_CROSSINGS = 32u;

// A surface where a ray crosses it.
struct Meeting {
    // The face's, of unit length and on the ray's side.
    normal: vec3f,
    is_front: bool,
    // Between the ray and the shading normal.
    cosine: f32,
    material: u32,
    uvs: vec4f,
    // The vertices'.
    color: vec4f,
    is_opaque: bool,
}

fn meeting_at(crossing: Crossing, direction: vec3f) -> Meeting {
    let triangle = crossed_triangle(crossing);
    let instance = triangle.instance;
    let weights = crossed_weights(crossing, triangle);
    let a = vertex_at(instance, triangle.corners.x);
    let b = vertex_at(instance, triangle.corners.y);
    let c = vertex_at(instance, triangle.corners.z);
    let edge = normalize_or(vec4f(b.local - a.local, 0.0) * instance.rows, vec3f(0.0));
    let front = normalize_or(cross(edge, vec4f(c.local - a.local, 0.0) * instance.rows), -direction);
    let is_front = dot(front, direction) <= 0.0;
    let shading = normalize_or(transformed_normal(instance, mat3x3f(a.normal, b.normal, c.normal) * weights), front);
    var meeting = Meeting(select(-front, front, is_front), is_front, dot(shading, direction), instance.material, vec4f(0.0), vec4f(0.0), instance.is_opaque);
    for (var corner = 0u; corner < 3u; corner++) {
        let is = vec3u(corner) == vec3u(0u, 1u, 2u);
        let attributes = attributes_at(instance, dot(triangle.corners, vec3u(is)));
        meeting.uvs += attributes.uvs * dot(weights, vec3f(is));
        meeting.color += attributes.color * dot(weights, vec3f(is));
    }
    return meeting;
}

// Where a ray ends.
struct Stop {
    // It has no instance if the ray has reached its limit.
    crossing: Crossing,
    // The face's, on the ray's side.
    normal: vec3f,
    // What the surfaces before it leave of the light.
    tint: vec3f,
}

// In place of a threshold: the ray only asks how much light gets through.
const SHADOW_RAY = -1.0;

// The ray passes see-through surfaces until their opacity adds up to `threshold`, as a cone does. `own` is the normal
// of the surface that it starts on, and the height up to which that surface may lie above its origin.
fn follow(ray: Ray, threshold: f32, own: vec4f) -> Stop {
    var stop = Stop(Crossing(), vec3f(0.0), vec3f(1.0));
    var left = threshold;
    for (var crossed = 0u; crossed < MOST_CROSSINGS; crossed++) {
        stop.crossing = next_crossing(ray, stop.crossing, threshold == SHADOW_RAY && own.w == 0.0);
        if stop.crossing.instance == 0u {
            break;
        }
        let meeting = meeting_at(stop.crossing, ray.direction);
        stop.normal = meeting.normal;
        let height = dot(own.xyz, ray.direction) * stop.crossing.distance;
        if height > 0.0 && height < own.w && dot(own.xyz, meeting.normal) < -OWN_COSINE {
            continue;
        }
        if meeting.is_opaque {
            break;
        }
        let passes = transmittance_of(meeting.material, sharp_color(meeting.material, meeting.uvs, meeting.color), meeting.cosine);
        let chance = dot(passes, vec3f(1.0 / 3.0));
        if chance <= 0.0 || (threshold != SHADOW_RAY && 1.0 - chance > left) {
            break;
        }
        left = (left - 1.0 + chance) / chance;
        stop.tint *= passes / select(chance, 1.0, threshold == SHADOW_RAY);
    }
    return stop;
}

// The share of light that gets from a ray's limit to its origin.
fn passed_along(ray: Ray) -> vec3f {
    let stop = follow(ray, SHADOW_RAY, vec4f(0.0));
    return stop.tint * f32(stop.crossing.instance == 0u);
}

// What a surface does with the rays that it stops, taken as matte. It needs every material, not only those of shadows.
struct Matte {
    albedo: vec3f,
    // The share that is scattered through to the other side.
    translucency: vec3f,
    emission: vec3f,
}

fn matte_of(meeting: Meeting) -> Matte {
    let given = &materials[meeting.material];
    let color = sharp_color(meeting.material, meeting.uvs, meeting.color);
    var emission = (*given).emission * f32(meeting.is_front || !material_is(meeting.material, MATERIAL_ONE_SIDED));
    for (var number = (*given).first_map; HAS_MAPS && number < (*given).first_map + (*given).map_count; number++) {
        if maps[number].role == MAP_EMISSION {
            let map = open_map(number);
            emission *= read_level(map, map_coordinates(map, meeting.uvs, 1.0), 0u, true).rgb;
        }
    }
    // Glass reflects what it does not pass or absorb, which at a slant is more than on average.
    let passes = dot(transmittance_of(meeting.material, color, meeting.cosine), vec3f(1.0 / 3.0));
    let mean_passes = dot(transmittance_at_best(meeting.material, color), vec3f(1.0 / 3.0)) * (*given).mean_share;
    let coverage = coverage_of(meeting.material, color);
    let held_back = coverage * mean_passes + 1.0 - coverage - passes;
    let per_stopped = 1.0 / max(1.0 - passes, 1e-4);
    let albedo = mix((*given).black_albedo, (*given).white_albedo, color.rgb) * coverage + held_back;
    return Matte(saturate(albedo * per_stopped), (*given).translucency * (coverage * per_stopped), emission * (coverage * per_stopped));
}
