// Further bounces: each probe gathers from its faces, and the result lights the next round. A thread
// traces one cone, and its workgroup adds up those of each probe.

#include lib/exact
#include lib/lamps

struct Round {
    job_count: u32,
    // From each probe: a power of two, up to a workgroup's threads.
    cone_count: u32,
    // Rounds that these probes have had since the jobs were written.
    rounds_done: u32,
    seed: u32,
    // Where the bounce that is read, and the one that is refined, start in `probe_light`.
    source: u32,
    refined: u32,
}

@bound var<uniform> round: Round;
// A probe; then in the low half the rounds that it has ever had, and in the high half its age as a
// half float. To inherit: a new probe, and the one that it follows.
@bound var<storage> jobs: array<vec2u>;
@bound var<storage> probe_sites: array<u32>;
// By job: the sum of the radiance, and the luminance of its part that came straight from lamps.
@bound var<storage, read_write> gathered: array<vec4f>;
// `probe_light`. Its fourth component is 0 until the probe has been measured.
@bound var<storage, read_write> next_light: array<vec4f>;

// Clutter's slabs fill their leaf, and a start on top of one could be beyond a wall.
const MOST_LIFT = 0.3;

var<workgroup> found: array<vec3f, 64>;
// What the light of a thread's next cone is multiplied by.
var<workgroup> tints: array<vec3f, 64>;

// Where one cone starts, and its random numbers.
struct Sample {
    receiver: Receiver,
    leaf_size: f32,
    // Up to the top of the slab, the surface that it starts on may lie above it.
    own_height: f32,
    u: vec2f,
    bits: u32,
}

fn is_traced(thread: u32) -> bool {
    return thread < round.job_count * round.cone_count;
}

fn sample_of(thread: u32) -> Sample {
    let job = jobs[thread / round.cone_count];
    let seed = hash(job.x ^ round.seed);
    let index = ((job.y & 0xffffu) + round.rounds_done) * round.cone_count + thread % round.cone_count;
    let face = probe_sites[job.x * PROBE_SITES + shuffle(index, seed) % PROBE_SITES];
    let site = surfel_site(face / 2u);
    let normal = select(site.normal, -site.normal, (face & 1u) == 1u);
    let lift = min(site.lift, MOST_LIFT * site.leaf_size);
    let point = site.position + normal * lift;
    return Sample(Receiver(point, normal, vec3f(0.0), Lobe(normal, normal, DIFFUSE)), site.leaf_size, site.lift - lift + OWN_HEIGHT * site.leaf_size, sobol(index, seed), hash(index + seed));
}

// Adds up the cones of each probe in its first thread.
fn add_up(thread: u32, radiance: vec3f, adds: bool, is_direct: bool) {
    let local = thread % 64u;
    found[local] = finite(radiance);
    workgroupBarrier();
    if local % round.cone_count == 0u && is_traced(thread) {
        var sum = vec3f(0.0);
        for (var other = local; other < local + round.cone_count; other++) {
            sum += found[other];
        }
        let before = select(vec4f(0.0), gathered[thread / round.cone_count], adds);
        gathered[thread / round.cone_count] = before + vec4f(sum, select(0.0, luminance(sum), is_direct));
    }
}

@compute @workgroup_size(64)
fn trace_lobes(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    // The light waits in workgroup memory, since the walk takes all the registers that suit a GPU.
    found[lane] = vec3f(0.0);
    if is_traced(thread_index(id)) {
        let sample = sample_of(thread_index(id));
        let own = probe_light[round.refined + jobs[thread_index(id) / round.cone_count].x];
        var reading = Reading(round.source, AS_MATTE, 0.0, SUSPECT_CONTRAST * luminance(own.rgb), vec2f());
        // These cones go down to the leaves, so that a round needs no filtering before the next.
        var cone = lobe_cone(sample.receiver, sample.u, sample.bits, 0.0);
        var density = lobe_density(sample.receiver.lobe, cone.direction);
        tints[lane] = vec3f(1.0);
        for (var turn = 0u; turn <= SUSPECT_TURNS && max3(tints[lane]) > 0.0; turn++) {
            let met = lobe_light(cone, trace_thin(cone, sample.own_height), density, reading);
            found[lane] += met.radiance * tints[lane];
            tints[lane] *= met.tint;
            // No cone is aimed at emitters from where it goes on.
            cone = lobe_cone(met.next, unit_pair(hash(sample.bits + 2u * turn + 1u)), hash(sample.bits + 2u * turn + 2u), 0.0);
            density = FAR;
            reading.bounce = select(reading.bounce - grid.bounce_stride, UNREFLECTED, reading.bounce < grid.bounce_stride);
            reading.ceiling = select(FAR, reading.ceiling, turn + 1u < SUSPECT_TURNS);
        }
    }
    add_up(thread_index(id), found[lane], false, false);
}

@compute @workgroup_size(64)
fn trace_emitters(@builtin(global_invocation_id) id: vec3u) {
    var radiance = vec3f(0.0);
    if is_traced(thread_index(id)) {
        let sample = sample_of(thread_index(id));
        let aim = aim_at_emitter(sample.receiver, sample.u, sample.bits);
        radiance = aim.radiance * share_of_emitter(aim.cone, trace_thin(aim.cone, sample.own_height));
    }
    add_up(thread_index(id), radiance, true, false);
}

// Lamps that the leaves were not given light the probes instead.
@compute @workgroup_size(64)
fn trace_lamps(@builtin(global_invocation_id) id: vec3u) {
    var radiance = vec3f(0.0);
    if is_traced(thread_index(id)) {
        let sample = sample_of(thread_index(id));
        // A site stands for its share of the probe's cell, which no lamp can give more than its flux.
        let side = grid.probe_size * sample.leaf_size;
        let aim = aim_at_lamp(sample.receiver, sample.u.x, sample.bits, false, side * side / (2.0 * PI * f32(PROBE_SITES)));
        radiance = aim.radiance * share_of_lamp(aim.cone, trace_thin(aim.cone, sample.own_height));
    }
    add_up(thread_index(id), radiance, true, true);
}

// The twin of `schedule::bounce::blend`.
fn blend_at(age: f32) -> f32 {
    return AVERAGING_GAIN / (AVERAGING_GAIN + max(age, 0.0));
}

@compute @workgroup_size(64)
fn blend(@builtin(global_invocation_id) id: vec3u) {
    if thread_index(id) < round.job_count {
        let job = jobs[thread_index(id)];
        let before = next_light[round.refined + job.x];
        let share = select(1.0, blend_at(unpack2x16float(job.y).y + f32(round.rounds_done)), before.w > 0.0);
        let fresh = gathered[thread_index(id)] * (PI / f32(round.cone_count));
        let light = mix(vec4f(before.rgb, luminance(before.rgb) * lamp_share(before)), fresh, share);
        let lamps = min(finite(light.www / luminance(light.rgb)).x, 1.0);
        next_light[round.refined + job.x] = vec4f(finite(light.rgb), 1.0 + lamps);
    }
}

// A new probe starts from the light of the one that it replaces. It may take another's place, so all
// are read before any is written.
@compute @workgroup_size(64)
fn fetch_predecessors(@builtin(global_invocation_id) id: vec3u) {
    if thread_index(id) < round.job_count {
        let old = jobs[thread_index(id)].y;
        let is_first = old == PROBE_UNUSED;
        gathered[thread_index(id)] = select(probe_light[round.refined + select(old, 0u, is_first)], vec4f(0.0), is_first);
    }
}

@compute @workgroup_size(64)
fn store_successors(@builtin(global_invocation_id) id: vec3u) {
    if thread_index(id) < round.job_count {
        next_light[round.refined + jobs[thread_index(id)].x] = gathered[thread_index(id)];
    }
}
