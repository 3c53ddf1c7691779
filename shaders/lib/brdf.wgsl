// glTF's materials: Lambert under a GGX lobe, under sheen, under a clear coat. Each layer gets only
// the light that those over it leave, as in the voxels, so that no surface gains energy.

#include lib/pane
#include lib/thin_film

// Whether a material may be more than glTF's core.
override EXTENDED: bool;

// `math::ggx::ALBEDO`, then `SHEEN_ALBEDO`.
@bound var lobe_table: texture_2d<f32>;
@bound var linear_sampler: sampler;

// A light of no size would have a highlight of no size on a perfect mirror.
const LEAST_LIT_ROUGHNESS = 0.04;

// As `scene::Extensions`, with lengths in grid units and directions in grid space.
struct Extensions {
    ior: f32,
    dispersion: f32,
    // Of a dielectric head on, before the specular factor.
    reflectance: vec3f,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    sheen_color: vec3f,
    sheen_roughness: f32,
    anisotropy: f32,
    anisotropy_direction: vec3f,
    iridescence: f32,
    film_ior: f32,
    film_thickness: f32,
    thickness: f32,
    absorption: vec3f,
    diffuse_transmission: f32,
    diffuse_transmission_color: vec3f,
    refracts: bool,
    is_front: bool,
    is_pane: bool,
}

fn no_extensions(normal: vec3f) -> Extensions {
    var none = Extensions();
    none.ior = 1.5;
    none.reflectance = vec3f(DIELECTRIC_F0);
    none.clearcoat_normal = normal;
    none.film_ior = 1.0;
    return none;
}

// Of light that is not bent, each of a solid's two surfaces absorbs for half of its thickness.
fn unabsorbed(more: Extensions) -> vec3f {
    return exp(-0.5 * more.thickness * more.absorption);
}

struct Finish {
    base: vec3f,
    metallic: f32,
    roughness: f32,
    specular: f32,
    transmission: f32,
    extensions: Extensions,
}

// A pixel has glossy cones for one lobe. A clear coat gets them, unless it is the rougher.
fn traces_coat(finish: Finish) -> bool {
    let more = finish.extensions;
    return more.clearcoat > 0.0 && !more.refracts && (more.clearcoat_roughness <= finish.roughness || finish.specular + finish.metallic == 0.0);
}

// A finish as one viewer sees it. The albedos are as in `scene::Albedos`.
struct Brdf {
    normal: vec3f,
    to_eye: vec3f,
    cos_view: f32,
    // GGX's width along the direction of anisotropy, and across it.
    alphas: vec2f,
    f0: vec3f,
    f90: vec3f,
    sheen_color: vec3f,
    diffuse_albedo: vec3f,
    glossy_albedo: vec3f,
    sheen_albedo: vec3f,
    coat_albedo: f32,
    translucent_albedo: vec3f,
    passes: vec3f,
}

fn lobe_albedos(cosine: f32, roughness: f32) -> vec3f {
    let size = f32(LOBE_TABLE_SIZE);
    return textureSampleLevel(lobe_table, linear_sampler, (vec2f(cosine, roughness) * (size - 1.0) + 0.5) / size, 0.0).xyz;
}

fn brdf_of(finish: Finish, normal: vec3f, to_eye: vec3f) -> Brdf {
    let more = finish.extensions;
    let cos_view = clamp(dot(normal, to_eye), 1e-3, 1.0);
    let alpha = finish.roughness * finish.roughness;
    let alphas = vec2f(mix(alpha, 1.0, more.anisotropy * more.anisotropy), alpha);
    let lobe = lobe_albedos(cos_view, select(finish.roughness, sqrt(sqrt(alphas.x * alphas.y)), EXTENDED));

    var dielectric = more.reflectance * finish.specular;
    // Where there is no change of index, there is no reflection at any angle.
    let bare = (more.ior - 1.0) / (more.ior + 1.0);
    let grazing = min(50.0 * bare * bare, 1.0) * finish.specular;
    var metal = finish.base;
    var coat = 0.0;
    var sheen = 0.0;
    var translucency = more.diffuse_transmission_color;
    if EXTENDED {
        if more.iridescence > 0.0 {
            metal = mix(metal, film_f0(metal, cos_view, more.film_ior, more.film_thickness), more.iridescence);
            dielectric = mix(dielectric, film_f0(dielectric, cos_view, more.film_ior, more.film_thickness), more.iridescence);
        }
        let coat_lobe = lobe_albedos(saturate(dot(more.clearcoat_normal, to_eye)), more.clearcoat_roughness);
        coat = more.clearcoat * (DIELECTRIC_F0 * coat_lobe.x + coat_lobe.y);
        sheen = lobe_albedos(cos_view, more.sheen_roughness).z;
        translucency *= unabsorbed(more);
    }
    // What one reflection among the facets loses, further ones give back (Turquin 2019). That is not linear
    // in the reflectance, so the dielectric and the metal are mixed only afterwards.
    let lost = 1.0 / (lobe.x + lobe.y) - 1.0;
    let dielectric_gain = 1.0 + dielectric * lost;
    let metal_gain = 1.0 + metal * lost;
    let reflected = max3((dielectric * lobe.x + grazing * lobe.y) * dielectric_gain);
    let sheen_color = more.sheen_color * ((1.0 - coat) / max(sheen, 1.0));
    let uncovered = (1.0 - coat) * (1.0 - max3(more.sheen_color) * min(sheen, 1.0));
    let f0 = mix(dielectric * dielectric_gain, metal * metal_gain, finish.metallic) * uncovered;
    let f90 = mix(grazing * dielectric_gain, metal_gain, finish.metallic) * uncovered;
    let entering = uncovered * (1.0 - finish.metallic) * (1.0 - reflected);
    let scattered = entering * (1.0 - finish.transmission);
    var passes = select(finish.base, sqrt(finish.base), more.thickness > 0.0) * (entering * finish.transmission);
    if EXTENDED && more.is_pane {
        passes = slab(finish.base, cos_view).passes;
    }
    return Brdf(
        normal, to_eye, cos_view, alphas, f0, f90, sheen_color,
        finish.base * (scattered * (1.0 - more.diffuse_transmission)), f0 * lobe.x + f90 * lobe.y, sheen_color * sheen, coat,
        translucency * (scattered * more.diffuse_transmission), passes,
    );
}

// The square of GGX's width under a light whose radius is `size` at unit distance, which spreads the
// halfway direction by half of that.
fn widened(alphas: vec2f, size: f32) -> vec2f {
    let least = LEAST_LIT_ROUGHNESS * LEAST_LIT_ROUGHNESS;
    return min(max(alphas * alphas, vec2f(least * least)) + 0.25 * size * size, vec2f(1.0));
}

// π times the distribution of Trowbridge and Reitz (1975), times Smith's height-correlated masking over
// 4 cos cos (Heitz 2014). `axis` is of unit length and across the normal, or zero if the two widths are one.
fn ggx_lobe(normal: vec3f, axis: vec3f, squares: vec2f, to_eye: vec3f, towards: vec3f, half: vec3f) -> f32 {
    // The sine comes from a cross product, which stays exact near 0.
    let tilt = cross(normal, half);
    let along = vec3f(dot(axis, half), dot(axis, to_eye), dot(axis, towards));
    let spread = mix(squares.y, 1.0, dot(tilt, tilt)) + along.x * along.x * (squares.y / squares.x - 1.0);
    let distribution = squares.y * sqrt(squares.y / squares.x) / (spread * spread);
    let cosines = vec2f(max(dot(normal, to_eye), 1e-3), saturate(dot(normal, towards)));
    let roots = sqrt(mix(cosines * cosines, vec2f(1.0), squares.y) + along.yz * along.yz * (squares.x - squares.y));
    return distribution * 0.5 / dot(cosines.yx, roots);
}

// π times the distribution of Conty Estevez and Kulla (2017), with the masking of Neubelt and Pettineo (2013).
fn sheen_lobe(brdf: Brdf, roughness: f32, cos_light: f32, half: vec3f) -> f32 {
    let sharpness = 1.0 / max(roughness * roughness, LEAST_SHEEN_ROUGHNESS * LEAST_SHEEN_ROUGHNESS);
    let tilt = cross(brdf.normal, half);
    return (2.0 + sharpness) * pow(dot(tilt, tilt) + 1e-12, 0.5 * sharpness) / (8.0 * mix(cos_light, 1.0, brdf.cos_view));
}

// The radiance sent to the eye for each lux that arrives from `towards`, from a light of this `size`.
fn brdf_response(brdf: Brdf, more: Extensions, towards: vec3f, size: f32) -> vec3f {
    let cos_light = saturate(dot(brdf.normal, towards));
    let sum = towards + brdf.to_eye;
    let half = sum * inverseSqrt(max(dot(sum, sum), 1e-12));
    // Schlick 1994.
    let grazing = fifth_power(1.0 - saturate(dot(brdf.to_eye, half)));
    let squares = widened(select(brdf.alphas.yy, brdf.alphas, EXTENDED), size);
    let glossy = ggx_lobe(brdf.normal, more.anisotropy_direction, squares, brdf.to_eye, towards, half);
    var response = (brdf.diffuse_albedo + mix(brdf.f0, brdf.f90, grazing) * glossy) * cos_light;
    if EXTENDED {
        let coat_squares = widened(vec2f(more.clearcoat_roughness * more.clearcoat_roughness), size);
        let coat = ggx_lobe(more.clearcoat_normal, vec3f(0.0), coat_squares, brdf.to_eye, towards, half);
        response += more.clearcoat * mix(DIELECTRIC_F0, 1.0, grazing) * coat * saturate(dot(more.clearcoat_normal, towards));
        response += brdf.sheen_color * (sheen_lobe(brdf, more.sheen_roughness, cos_light, half) * cos_light);
    }
    return response / PI;
}
