// Each surfel reads the lights' maps at its site, and keeps their sum by side, and their main direction.

#include lib/direct
#include lib/light_list
#include lib/octree
#include lib/random
#include lib/worklist

struct Injection {
    adds_resting: u32,
    unused: u32,
    unused_pair: vec2u,
    // A bit for each light that is given.
    chosen: array<vec4u, MAX_LIGHTS / 128u>,
}

@bound var<uniform> injection: Injection;
// The same sums over the lights that have not changed lately.
@bound var resting: texture_2d<u32>;
@bound var lit: texture_storage_2d<rg32uint, write>;

// A lamp nearer than this many square leaves would give its surfel more than its whole flux of 2π I.
const LEAST_SQUARE_DISTANCE = 1.0 / (2.0 * PI);

// Within this many leaves of a lamp, the octree cannot tell the inside of a fitting from its outside.
const FITTING = 4.0;
const FITTING_DIRECTIONS = 32u;
// A lamp in the corner of a room is open to this share of all directions.
const LEAST_OPEN = 0.125;

// How much of what a lamp gives the surfaces around it gets out from between them: nothing if it is shut in.
fn escaping_share(index: u32, reach: f32) -> f32 {
    let light = lights[index];
    var open = 0.0;
    for (var number = 0u; number < FITTING_DIRECTIONS; number++) {
        let u = sobol(number, 0u);
        let direction = vec3f(vec2f(cos(2.0 * PI * u.x), sin(2.0 * PI * u.x)) * (2.0 * sqrt(u.y * (1.0 - u.y))), 1.0 - 2.0 * u.y);
        let seen = project_to_light(light, 0u, lights[index].fits[0], light.position + direction * reach);
        open += f32(textureLoad(shadow_maps, vec2u(seen.texel), seen.layer, 0) < seen.depth);
    }
    return min(open / (LEAST_OPEN * f32(FITTING_DIRECTIONS)), 1.0);
}

struct Side {
    illuminance: vec3f,
    direction: vec3f,
}

fn resting_side(words: vec2u, is_back: bool) -> Side {
    let illuminance = side_illuminance(words, is_back);
    return Side(illuminance, main_direction(words) * select(0.0, luminance(illuminance), is_brighter_side(words, is_back)));
}

// Each workgroup lights one block of 64 surfels.
@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let item = group_index(group);
    if item >= work.count {
        return;
    }
    let surfel = work.items[item] * 64u + thread;
    let site = surfel_site(surfel);
    begin_light_list(thread);
    include_in_light_list(site.position);
    end_light_list(thread);
    var front = Side();
    var back = Side();
    if injection.adds_resting != 0u {
        let kept = textureLoad(resting, array_texel(surfel), 0).xy;
        front = resting_side(kept, false);
        back = resting_side(kept, true);
    }
    for (var light = next_light(0u); light < grid.light_count; light = next_light(light + 1u)) {
        if ((injection.chosen[light / 128u][light / 32u % 4u] >> (light % 32u)) & 1u) == 0u {
            continue;
        }
        let incidence = unshadowed(lights[light], site.position, LEAST_SQUARE_DISTANCE * site.leaf_size * site.leaf_size);
        let cosine = dot(site.normal, incidence.towards);
        if max3(incidence.illuminance) > 0.0 {
            let outward = site.normal * sign(cosine);
            var received = incidence.illuminance * (abs(cosine) * site.fill) * light_visibility(light, site.position + outward * site.lift, outward);
            if lights[light].kind == LIGHT_CUBE && distance(lights[light].position, site.position) < (FITTING + 1.0) * site.leaf_size {
                received *= escaping_share(light, FITTING * site.leaf_size);
            }
            let pull = incidence.towards * luminance(received);
            if cosine > 0.0 {
                front = Side(front.illuminance + received, front.direction + pull);
            } else {
                back = Side(back.illuminance + received, back.direction + pull);
            }
        }
    }
    var sum = Direct(front.illuminance, back.illuminance, front.direction);
    sum.towards = select(front.direction, back.direction, is_back_brighter(sum));
    // By place, so that the result does not depend on where the surfel lies in its pool.
    let dither = unit_float(hash(dot(bitcast<vec3u>(site.position), vec3u(1u, 0x9e3779b9u, 0x85ebca6bu)) + injection.adds_resting));
    textureStore(lit, array_texel(surfel), vec4u(pack_direct(sum, dither), 0u, 0u));
}
