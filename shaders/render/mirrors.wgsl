// Sharp reflections, and what is seen through glass that bends or blurs. Their paths are rays, and each surface that
// they meet is lit as the picture's own are, with the bounced light that the screen or the octree holds for it.

#include lib/paths
#include lib/screen_light
#include raster/meetings
#include render/glass
#include render/lighting
#include render/staging
#include render/surface

const LAST_TURN = 9u;
// A reflection is followed as its share of the light grows from the first to the second. A weaker one is taken for
// diffuse, since a ray that went that way only now and then would be all noise.
const FOLLOWED_SHARE = vec2f(0.1, 0.3);
// The same as the roughness grows from the first to the second.
const FOLLOWED_ROUGHNESS = vec2f(0.5, MIRROR_ROUGHNESS);
// Rougher glass spreads a ray wider than the sun.
const BLURRING_ROUGHNESS = 0.1;
// A ray starts this share of its coordinates and its length from the surface that it leaves.
const CLEARANCE = 1e-5;
// A path starts this many pixel widths before the glass that it is to pass.
const RUN_UP = 2.0;
// A boundary between solids is bare if this share of what enters its material passes.
const CLEAR_SHARE = 0.99;

// What a path knows besides its next ray.
struct Journey {
    media: Media,
    band: u32,
    crossing: Crossing,
    direction: vec3f,
    // At the crossing: the face's normal, and then the bounced light there as RGBE.
    normal: u32,
    bounced: u32,
    // From the eye, and from the last reflection.
    length: f32,
    since_reflection: f32,
    // Of the direction that it took there, if a cone was aimed at an emitter too; or else FAR.
    density: f32,
    // See `Ray`.
    clearance: f32,
    // Until then it is the eye's own ray, which sees the backdrop, and passes the backs of one-sided surfaces.
    is_reflected: u32,
    // Whether a rough surface has scattered it.
    is_blurred: u32,
}

var<workgroup> journeys: array<Journey, 64>;

// This kernel comes first.
fn earlier_sample(pixel: vec2i) -> vec2u {
    return vec2u(0u);
}

fn cones_a_turn() -> u32 {
    return 1u;
}

// The walls of the picture are not those that a mirror shows.
fn shows_wall(place: vec2f, center: vec3f, normal: vec3f, reach: f32) -> bool {
    return false;
}

// A lobe of no width.
fn straight_on(point: vec3f, direction: vec3f) -> Receiver {
    return Receiver(point, direction, direction, Lobe(direction, direction, 0.0));
}

fn begin_path(path: u32, surface: Guide, start: Start, band: u32) {
    var receiver = start.receiver;
    if IS_BODY {
        receiver = straight_on(receiver.point + receiver.lookout * (RUN_UP * pixel_width(surface.depth)), -receiver.lookout);
    }
    if select(start.is_sharp, surface.refracts, IS_BODY) {
        journeys[path] = Journey(Media(), select(1u, band, DISPERSES), Crossing(), vec3f(0.0), 0u, 0u, surface.depth, 0.0, FAR, 0.0, u32(!IS_BODY), 0u);
        send(path, receiver, start.u, start.bits, select(vec3f(1.0), vec3f(vec3u(band) == vec3u(0u, 1u, 2u)), DISPERSES));
    }
}

// Finds the next surface that is there for the path.
fn cast_ray(path: u32, turn: u32) {
    let start = start_of(path);
    let lobe = start.receiver.lobe;
    let direction = select(sample_lobe(lobe, start.u, start.bits), lobe.to_eye, lobe.alpha == 0.0);
    if turn == 0u && !IS_BODY {
        journeys[path].density = lobe_density(lobe, direction);
    }
    journeys[path].direction = direction;
    let ray = Ray(start.receiver.point, direction, grid.reach, journeys[path].clearance);
    var crossing = Crossing();
    for (var crossed = 0u; crossed < MOST_CROSSINGS; crossed++) {
        crossing = next_crossing(ray, crossing, false);
        if crossing.instance == 0u {
            break;
        }
        let meeting = meeting_at(crossing, direction);
        journeys[path].normal = pack_direction(meeting.normal);
        let is_drawn = meeting.is_front || journeys[path].is_reflected != 0u || !material_is(meeting.material, MATERIAL_ONE_SIDED);
        if is_drawn && (meeting.is_opaque || coverage_of(meeting.material, sharp_color(meeting.material, meeting.uvs, meeting.color)) > 0.0) {
            break;
        }
    }
    journeys[path].crossing = crossing;
}

// A sun in the panorama is also a light, whose highlight a mirror already has. Through frosted glass it would be all specks.
fn sky_beyond(direction: vec3f, is_reflected: bool, is_blurred: bool) -> vec3f {
    var is_sun = false;
    for (var light = grid.first_sky_light; light < grid.light_count; light++) {
        is_sun = is_sun || dot(lights[light].forward, -direction) > SKY_SUN_COSINE;
    }
    let sky = select(sky_for_eye(direction), sky_for_cones(direction), is_sun && (is_reflected || is_blurred));
    return select(background(sky), sky, is_reflected);
}

// The ray is as wide as a pixel would be at the end of its whole path.
fn fragment_of(path: u32) -> Fragment {
    let journey = journeys[path];
    let triangle = crossed_triangle(journey.crossing);
    let offset = paths[path].point - frame.eye + journey.direction * journey.crossing.distance;
    return fragment_along(triangle, crossed_weights(journey.crossing, triangle), offset, journey.direction, pixel_width(journey.length));
}

fn find_bounced(path: u32) {
    let point = paths[path].point + journeys[path].direction * journeys[path].crossing.distance;
    let normal = unpack_direction(journeys[path].normal);
    // The picture has the light of lamps without maps apart, where probes hold it too.
    let shown = shown_light(point, normal) * f32(grid.lamp_slots == 0u);
    journeys[path].bounced = pack_rgbe(mix(cached_light(point, normal, probe_offset(paths[path].u)), shown.rgb, shown.a));
}

// The part of a surface's glow that no cone aimed at it has brought.
fn unaimed_share(path: u32, surface: Surface, point: vec3f) -> f32 {
    let leaves = journeys[path].since_reflection / page_placement(page_at(point)).w;
    let other = emitter_density(surface.emission, surface.face_normal, journeys[path].direction, leaves) * f32(grid.emitter_count > 0u);
    return 1.0 / (1.0 + other / (journeys[path].density + TINY));
}

// Where the light of a surface comes from that a further ray has to find.
struct Onward {
    // Each one's share of the light.
    straight: vec3f,
    bent: vec3f,
    reflected: vec3f,
}

// Picks one of the ways, by its share, and queues the path.
fn go_on(path: u32, onward: Onward, point: vec3f, normal: vec3f, bent: vec3f, reflected: vec3f, beyond: Media) {
    let weights = vec3f(max3(onward.straight), max3(onward.bent), max3(onward.reflected));
    let total = weights.x + weights.y + weights.z;
    let pick = unit_float(hash(paths[path].bits + 3u)) * total;
    let is_bent = pick >= weights.x && pick < weights.x + weights.y;
    let is_reflected = pick >= weights.x + weights.y;
    let share = select(select(onward.straight, onward.bent, is_bent), onward.reflected, is_reflected);
    let direction = select(select(journeys[path].direction, bent, is_bent), reflected, is_reflected);
    let clearance = CLEARANCE * (max3(abs(point)) + journeys[path].crossing.distance);
    // A ray that goes through starts before the surface, or it would miss what that rests on.
    let goes_through = dot(direction, normal) < 0.0;
    let origin = point + select(normal, -direction, goes_through) * clearance;
    journeys[path].clearance = select(0.0, 4.0 * clearance, goes_through);
    journeys[path].media = select(journeys[path].media, beyond, is_bent);
    if is_reflected {
        journeys[path].is_reflected = 1u;
        journeys[path].density = FAR;
    }
    pass_on(path, share * (total / max(max3(share), TINY)), straight_on(origin, direction));
}

fn light_path(path: u32, turn: u32) {
    let crossing = journeys[path].crossing;
    let view = journeys[path].direction;
    // The glass that the pixel shows has been lit already, and its own share is the picture's to apply.
    let is_entry = IS_BODY && turn == 0u;
    if crossing.instance == 0u {
        add_to_path(path, sky_beyond(view, journeys[path].is_reflected != 0u, journeys[path].is_blurred != 0u), 0u, 0.0, 0u);
        return;
    }
    if turn == u32(IS_BODY) {
        paths[path].nearness = 1.0 / max(crossing.distance, grid.finest_leaf);
    }
    journeys[path].length += crossing.distance;
    journeys[path].since_reflection += crossing.distance;
    let absorbed = exp(-crossing.distance * frame.voxel_size * absorption_in(journeys[path].media));
    paths[path].tint = pack_rgbe(unpack_rgbe(paths[path].tint) * absorbed);

    let fragment = fragment_of(path);
    let material = fragment.triangle.instance.material;
    let point = frame.eye + fragment.offset;
    let bits = paths[path].bits;
    let coverage = coverage_at(fragment);
    var surface = surface_of(fragment);
    let more = surface.finish.extensions;
    let brdf = brdf_of(surface.finish, surface.normal, -view);
    let is_one_sided = material_is(material, MATERIAL_ONE_SIDED) && dot(cross(fragment.edges[0], fragment.edges[1]), view) > 0.0;
    surface.emission *= unaimed_share(path, surface, point) * f32(!is_one_sided);

    // One facet serves both the reflection and the refraction.
    let lobe = traced_lobe(surface, -view);
    let normal = select(surface.face_normal, lobe.xyz, dot(lobe.xyz, view) < 0.0);
    let roughness = select(lobe.w, surface.finish.roughness, more.refracts);
    journeys[path].is_blurred |= u32(more.refracts && roughness > BLURRING_ROUGHNESS);
    let reflected = sample_lobe(glossy_lobe(normal, -view, roughness), unit_pair(hash(bits + 1u)), bits + 2u);
    let facet = normalize_or(reflected - view, normal);
    var bent = reflect(reflected, normal);
    var beyond = journeys[path].media;
    var reflects = traced_albedo(surface.finish, brdf);
    var passes = brdf.passes;
    var is_bare = false;
    if EXTENDED && more.refracts && more.thickness > 0.0 {
        let ratio = index_ratio(beyond, material, more.is_front, journeys[path].band);
        let share = reflected_share(ratio, view, facet, surface.finish.specular);
        let is_clear = surface.finish.transmission * (1.0 - surface.finish.metallic) > CLEAR_SHARE;
        is_bare = !is_entry && (!more.is_front || (is_clear && beyond.x != 0u));
        reflects = select(reflects, vec3f(share), is_bare);
        passes = select(passes, sqrt(surface.finish.base) * (1.0 - share), is_bare);
        bent = select(refract(view, facet, ratio), reflected, share == 1.0);
        beyond = select(media_beyond(beyond, material, more.is_front), beyond, share == 1.0);
    }
    let followed = smoothstep(FOLLOWED_SHARE.x, FOLLOWED_SHARE.y, max3(reflects)) * (1.0 - smoothstep(FOLLOWED_ROUGHNESS.x, FOLLOWED_ROUGHNESS.y, roughness))
        * f32(turn < LAST_TURN && !surface.is_unlit);
    let bends = f32(EXTENDED && more.refracts);
    let onward = Onward(1.0 - coverage + passes * (coverage * (1.0 - bends)), passes * (coverage * bends), reflects * (coverage * followed));
    if is_entry && max3(passes) + 1.0 - coverage > 0.0 {
        go_on(path, Onward(vec3f(1.0 - bends), vec3f(bends), vec3f(0.0)), point, surface.face_normal, bent, reflected, beyond);
        return;
    }

    let bounced = unpack_rgbe(journeys[path].bounced);
    // Whatever the last turn leaves unknown is taken to be as bright as the surface's surroundings.
    let light = bounced * (reflects * (coverage * (1.0 - followed) * f32(is_bare)) + (onward.straight + onward.bent) * f32(turn == LAST_TURN));
    // The tint of the path so far, which going on replaces.
    let tint = unpack_rgbe(paths[path].tint) * (coverage * f32(!is_bare));
    add_to_path(path, light, 0u, 0.0, 0u);
    if turn < LAST_TURN {
        go_on(path, onward, point, surface.face_normal, bent, reflected, beyond);
    }
    if !is_bare {
        let radiance = radiance_of(surface, brdf, unit_pair(hash(bits + 4u)), point, Gathered(bounced, bounced * (1.0 - followed), vec3f(0.0), true));
        paths[path].radiance += finite((radiance.direct + radiance.indirect) * tint);
    }
}

// In three stages, since any two together would need more registers than suit a GPU.
fn trace_turn(path: u32, turn: u32, repeat: u32) {
    if path != NO_PATH {
        cast_ray(path, turn);
    }
    workgroupBarrier();
    if path != NO_PATH && journeys[path % 64u].crossing.instance != 0u {
        find_bounced(path);
    }
    workgroupBarrier();
    if path != NO_PATH {
        light_path(path, turn);
    }
}
