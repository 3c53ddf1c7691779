// The textbook's cones (Crassin et al. 2011): six fixed ones of 60°, stepping through the bricks
// and blending front to back. They are smooth and cheap, and they leak.

#include lib/gather

// 2 tan 30°.
const CLASSIC_SPREAD = 1.1547;

// Radiance, and how open the cone was nearby.
fn classic_cone(origin: vec3f, direction: vec3f) -> vec4f {
    let side = f32(1 << grid.root_level);
    let smallest = f32(1 << FIRST_BRICK_LEVEL);
    var radiance = vec3f(0.0);
    var passed = 1.0;
    var openness = 1.0;
    for (var t = smallest; t < min(side, grid.reach) && passed > 0.02; t += 0.5 * CLASSIC_SPREAD * t) {
        let level = clamp(u32(log2(CLASSIC_SPREAD * t)), FIRST_BRICK_LEVEL, grid.root_level);
        let size = f32(1 << level);
        let place = (origin + direction * t) / size;
        let node = node_at(vec3u(vec3i(floor(place))), level, 0u);
        if is_occupied(node) {
            let seen = read_brick_along(node.x, direction, fract(place), vec2u(0u, 3u));
            // The opacity is that of a whole node, and the step is shorter.
            let stopped = passed * (1.0 - pow(1.0 - min(seen.a, 0.999), 0.5 * CLASSIC_SPREAD * t / size));
            radiance += seen.rgb * stopped;
            passed -= stopped;
            openness -= stopped * saturate(1.0 - t / (OCCLUSION_REACH * side));
        }
    }
    return vec4f(radiance + sky_for_cones(direction) * passed, openness);
}

// One cone along the normal and five at 60° from it, each weighted by its share of the cosine.
fn gather_classic(receiver: Receiver) -> Gathered {
    let frame = basis_around(receiver.lobe.normal);
    let origin = receiver.point + receiver.geometric_normal * f32(1 << FIRST_BRICK_LEVEL);
    var sum = vec4f(0.0);
    for (var i = 0u; i < 6u; i++) {
        let angle = f32(i) * 0.4 * PI;
        let local = select(vec3f(vec2f(cos(angle), sin(angle)) * sqrt(0.75), 0.5), vec3f(0.0, 0.0, 1.0), i == 5u);
        sum += classic_cone(origin, frame * local) * select(0.15, 0.25, i == 5u);
    }
    return Gathered(sum.rgb, vec3f(0.0), sum.a, 0u);
}
