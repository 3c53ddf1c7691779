// What the tests ask of a volume. A question is a point in grid space, a direction and a number.

#include gi/host
#include raster/rays

struct Question {
    point: vec3f,
    direction: vec3f,
    number: f32,
}

@bound var<storage> questions: array<Question>;
@bound var<storage, read_write> answers: array<vec4f>;

const MEAN_CONES = 32u;

fn cone_of(question: Question) -> Cone {
    return Cone(question.point, question.direction, vec3f(0.0), vec3f(0.0), 0.0, FAR, question.number, 0.0, 0.0, 0.5);
}

// The number is a level.
@compute @workgroup_size(1)
fn node(@builtin(global_invocation_id) id: vec3u) {
    let question = questions[id.x];
    let found = node_at(vec3u(question.point) >> vec3u(u32(question.number)), u32(question.number), 0u);
    answers[id.x] = vec4f(select(-1.0, f32(found.x), is_occupied(found)));
}

// In the next two, the number is the cone's spread.
@compute @workgroup_size(1)
fn end(@builtin(global_invocation_id) id: vec3u) {
    let hit = walk(cone_of(questions[id.x]));
    answers[id.x] = vec4f(hit.distance, select(f32(hit.level), -1.0, hit.level == MISSED), f32(hit.index), f32(hit.steps));
}

@compute @workgroup_size(1)
fn radiance(@builtin(global_invocation_id) id: vec3u) {
    let cone = cone_of(questions[id.x]);
    let hit = walk(cone);
    answers[id.x] = vec4f(hit_radiance(cone, hit, Reading(grid.last_bounce, AS_MATTE, 0.0, FAR, vec2f())).reflected, f32(hit.level));
}

// The direction is a normal, and the number tells one batch of cones from the next.
@compute @workgroup_size(1)
fn diffuse(@builtin(global_invocation_id) id: vec3u) {
    let question = questions[id.x];
    let normal = question.direction;
    let receiver = Receiver(question.point, normal, normal, Lobe(normal, normal, DIFFUSE));
    var sum = vec3f(0.0);
    for (var i = 0u; i < MEAN_CONES; i++) {
        let index = u32(question.number) * MEAN_CONES + i;
        sum += gather(receiver, sobol(index, 7u), hash(index));
    }
    answers[id.x] = vec4f(sum / f32(MEAN_CONES), 0.0);
}

@compute @workgroup_size(1)
fn crossing(@builtin(global_invocation_id) id: vec3u) {
    let found = next_crossing(Ray(questions[id.x].point, questions[id.x].direction, FAR, 0.0), Crossing(), false);
    answers[id.x] = vec4f(found.distance, f32(found.instance), 0.0, 0.0);
}
