// Further bounces: each probe gathers from its faces, and the result lights the next round.

#include lib/gather

struct Round {
    first_probe: u32,
    // Of probes, or of successions.
    count: u32,
    cone_count: u32,
    // Cones that each probe has traced before.
    cones_done: u32,
    seed: u32,
    // Where the bounce that is read, and the one that is refined, start in `probe_light`.
    source: u32,
    refined: u32,
    // The share of the new estimate in the result.
    blend: f32,
}

@bound var<uniform> round: Round;
@bound var<storage> probe_sites: array<u32>;
@bound var<storage> successions: array<vec2u>;
// Its fourth component is 1 once the probe has been measured.
@bound var<storage, read_write> next_light: array<vec4f>;

// Clutter's slabs fill their leaf, and a start on top of one could be beyond a wall.
const MOST_LIFT = 0.3;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let probe = round.first_probe + thread_index(id);
    if thread_index(id) >= round.count || probe_sites[probe * PROBE_SITES] == PROBE_UNUSED {
        return;
    }
    let seed = hash(probe ^ round.seed);
    var sum = vec3f(0.0);
    for (var i = 0u; i < round.cone_count; i++) {
        let index = round.cones_done + i;
        let bits = hash(index + seed);
        let face = probe_sites[probe * PROBE_SITES + shuffle(index, seed) % PROBE_SITES];
        let site = sheet_site(face / 2u);
        let normal = select(site.normal, -site.normal, (face & 1u) == 1u);
        let receiver = Receiver(site.position + normal * min(site.lift, MOST_LIFT * leaf_size(grid.cascades - 1u)), normal, vec3f(0.0), Lobe(normal, normal, DIFFUSE));
        // These cones go down to the leaves, so that a round needs no filtering before the next.
        sum += gather_leg(receiver, sobol(index, seed), bits, 0.0, Reading(round.source, AS_MATTE, 0.0, vec2f())).gathered.radiance;
    }
    let before = probe_light[round.refined + probe];
    let blend = select(1.0, round.blend, before.w > 0.0);
    next_light[probe] = vec4f(mix(before.rgb, sum * (PI / f32(round.cone_count)), blend), 1.0);
}

// After an edit, each new probe starts from the light of the one that it replaces.
@compute @workgroup_size(64)
fn inherit(@builtin(global_invocation_id) id: vec3u) {
    if thread_index(id) < round.count {
        let pair = successions[thread_index(id)];
        let is_first = pair.y == PROBE_UNUSED;
        next_light[pair.x] = select(probe_light[round.refined + select(pair.y, 0u, is_first)], vec4f(0.0), is_first);
    }
}
