// The textbook's cones (Crassin et al. 2011): six fixed, wide ones, stepping through the bricks
// and blending front to back. They are smooth and cheap, and they leak.

#include lib/gather

// Radiance, and how open the cone was nearby.
fn classic_cone(origin: vec3f, direction: vec3f, smallest: f32) -> vec4f {
    let side = f32(1 << grid.page_level);
    let far = min(side * page_placement(grid.root_page).w, grid.reach);
    var radiance = vec3f(0.0);
    var passed = 1.0;
    var visibility = 1.0;
    for (var t = smallest; t < far && passed > 0.02; t += 0.5 * grid.classic_spread * t) {
        let page = page_at(origin + direction * t);
        let placement = page_placement(page);
        let level = clamp(u32(max(log2(grid.classic_spread * t / placement.w), 0.0)), FIRST_BRICK_LEVEL, grid.page_level);
        let size = f32(1 << level) * placement.w;
        let place = (origin + direction * t - placement.xyz) / size;
        let node = node_at(vec3u(vec3i(floor(place))), level, page);
        if is_occupied(node) {
            let seen = read_brick_along(node.x, direction, fract(place), vec2u(0u, 3u));
            // The opacity is that of a whole node, and the step is shorter.
            let stopped = passed * (1.0 - pow(1.0 - min(seen.a, 0.999), 0.5 * grid.classic_spread * t / size));
            radiance += seen.rgb * stopped;
            passed -= stopped;
            visibility -= stopped * saturate(1.0 - t / grid.occlusion_reach);
        }
    }
    return vec4f(radiance + sky_for_cones(direction) * passed, visibility);
}

// Cone `i` of five at 60° from the normal and one along it, weighted so that the mean of all six
// follows the cosine.
fn classic_light(receiver: Receiver, i: u32) -> vec4f {
    let smallest = f32(1 << FIRST_BRICK_LEVEL) * page_placement(page_at(receiver.point)).w;
    let angle = f32(i) * 0.4 * PI;
    let local = select(vec3f(vec2f(cos(angle), sin(angle)) * sqrt(0.75), 0.5), vec3f(0.0, 0.0, 1.0), i == 5u);
    let origin = receiver.point + receiver.geometric_normal * smallest;
    return classic_cone(origin, basis_around(receiver.lobe.normal) * local, smallest) * (6.0 * select(0.15, 0.25, i == 5u));
}
