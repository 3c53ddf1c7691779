// A fragment's material.

#include raster/materials
#include render/fragment
#include render/packing

// Rougher surfaces trace no glossy cones, so the light of rougher glass is filtered as if it had this.
const MOST_REFRACTING_ROUGHNESS = 0.54;

// What a tangent frame is built from, besides a texture's coordinates.
struct TangentSource {
    // The vertices' normal, and their tangent or zero.
    normal: vec3f,
    tangent: vec4f,
    // The steps along the surface to the next pixel across and down.
    steps: mat2x3f,
}

// The right and up of a normal map, and the normal: the mesh's own frame, or else the one that the
// texture's coordinates span (Schüler 2013).
fn tangent_frame(source: TangentSource, across: vec2f, down: vec2f) -> mat3x3f {
    let winding = sign(cross_2d(across, down));
    let is_given = any(source.tangent.xyz != vec3f(0.0));
    let right = select(source.steps * vec2f(down.y, -across.y) * winding, source.tangent.xyz, is_given);
    let up = select(source.steps * vec2f(down.x, -across.x) * winding, cross(source.normal, right) * source.tangent.w, is_given);
    let tangent = normalize_or(right - source.normal * dot(source.normal, right), vec3f(0.0));
    let other = cross(source.normal, tangent);
    return mat3x3f(tangent, other * sign(dot(other, up)), source.normal);
}

fn mapped_normal(axes: mat3x3f, texel: vec3f, scale: f32) -> vec3f {
    return normalize_or(axes * ((texel * 2.0 - 1.0) * vec3f(scale, scale, 1.0)), axes[2]);
}

// A material's extensions before their maps. The reflectance is still to be held to 1, and the direction of
// anisotropy to be put across the normal.
fn given_extensions(material: u32, axes: mat3x3f, is_front: bool) -> Extensions {
    let given = materials[material].extensions;
    let bare = (given.ior - 1.0) / (given.ior + 1.0);
    return Extensions(
        given.ior, given.dispersion, bare * bare * given.specular_color, given.clearcoat, given.clearcoat_roughness, axes[2],
        given.sheen_color, given.sheen_roughness, given.anisotropy, axes * vec3f(given.anisotropy_direction, 0.0),
        given.iridescence, given.film_ior, given.film_thickness.y, given.thickness / frame.voxel_size, given.absorption * frame.voxel_size,
        given.diffuse_transmission, given.diffuse_transmission_color, given.refracts != 0u, is_front,
        material_is(material, MATERIAL_PANE),
    );
}

// The twin of `Extensions::apply`. `axes` is the frame of the map's own coordinates.
fn with_extension_map(before: Finish, material: u32, role: u32, texel: vec4f, axes: mat3x3f) -> Finish {
    var finish = before;
    let more = &finish.extensions;
    let given = &materials[material].extensions;
    let direction = (*given).anisotropy_direction;
    switch role {
        // Anisotropy without a map of its own lies in the normal map's frame.
        case MAP_NORMAL: { (*more).anisotropy_direction = axes * vec3f(direction, 0.0); }
        case MAP_TRANSMISSION: { finish.transmission *= texel.r; }
        case MAP_SPECULAR: { finish.specular *= texel.a; }
        case MAP_SPECULARCOLOR: { (*more).reflectance *= texel.rgb; }
        case MAP_CLEARCOAT: { (*more).clearcoat *= texel.r; }
        case MAP_CLEARCOATROUGHNESS: { (*more).clearcoat_roughness *= texel.g; }
        case MAP_CLEARCOATNORMAL: { (*more).clearcoat_normal = mapped_normal(axes, texel.xyz, (*given).clearcoat_normal_scale); }
        case MAP_SHEENCOLOR: { (*more).sheen_color *= texel.rgb; }
        case MAP_SHEENROUGHNESS: { (*more).sheen_roughness *= texel.a; }
        case MAP_ANISOTROPY: {
            let turn = texel.xy * 2.0 - 1.0;
            (*more).anisotropy_direction = axes * vec3f(turn.x * direction + turn.y * vec2f(-direction.y, direction.x), 0.0);
            (*more).anisotropy *= texel.b;
        }
        case MAP_IRIDESCENCE: { (*more).iridescence *= texel.r; }
        case MAP_FILMTHICKNESS: { (*more).film_thickness = mix((*given).film_thickness.x, (*given).film_thickness.y, texel.g); }
        case MAP_THICKNESS: { (*more).thickness *= max(texel.g, 1e-3); }
        case MAP_DIFFUSETRANSMISSION: { (*more).diffuse_transmission *= texel.a; }
        case MAP_DIFFUSETRANSMISSIONCOLOR: { (*more).diffuse_transmission_color *= texel.rgb; }
        default: {}
    }
    return finish;
}

fn surface_of(fragment: Fragment) -> Surface {
    let instance = fragment.triangle.instance;
    let material = instance.material;
    let given = &materials[material];
    let to_eye = fragment.to_eye;
    let front = normalize_or(cross(normalize_or(fragment.edges[0], vec3f(0.0)), fragment.edges[1]), to_eye);
    let is_front = dot(front, to_eye) >= 0.0;
    let face_normal = select(-front, front, is_front);
    let attributes = interpolated(fragment);
    let tangent = vec4f(vec4f(attributes.at.tangent.xyz, 0.0) * instance.rows, attributes.at.tangent.w * select(1.0, -1.0, instance.is_mirrored));
    let source = TangentSource(normalize_or(transformed_normal(instance, fragment.normal), front), tangent, fragment.edges * mat2x2f(fragment.across.yz, fragment.down.yz));

    var normal = source.normal;
    var emission = (*given).emission;
    var finish = Finish(attributes.at.color.rgb * (*given).base_color.rgb, (*given).metallic, (*given).roughness, (*given).specular, (*given).transmission, no_extensions(normal));
    if EXTENDED {
        finish.extensions = given_extensions(material, tangent_frame(source, attributes.across.xy, attributes.down.xy), is_front);
    }
    for (var number = (*given).first_map; HAS_MAPS && number < (*given).first_map + (*given).map_count; number++) {
        let map = open_map(number);
        let across = map_coordinates(map, attributes.across, 0.0);
        let down = map_coordinates(map, attributes.down, 0.0);
        let texel = read_filtered(map, map_coordinates(map, attributes.at.uvs, 1.0), across, down, frame.texture_bias, frame.texture_filter);
        let role = maps[number].role;
        if role == MAP_BASE {
            finish.base *= texel.rgb;
        } else if role == MAP_METALLICROUGHNESS {
            finish.roughness *= texel.g;
            finish.metallic *= texel.b;
        } else if role == MAP_EMISSION {
            emission *= texel.rgb;
        } else {
            let axes = tangent_frame(source, across, down);
            normal = select(normal, mapped_normal(axes, texel.xyz, (*given).normal_scale), role == MAP_NORMAL);
            if EXTENDED {
                finish = with_extension_map(finish, material, role, texel, axes);
            }
        }
    }

    // Not the winding's side, since a mesh's normals may point against that.
    let side = select(-1.0, 1.0, dot(source.normal, face_normal) >= 0.0);
    normal *= side;
    if EXTENDED {
        let along = finish.extensions.anisotropy_direction;
        finish.extensions.anisotropy_direction = normalize_or(along - normal * dot(normal, along), basis_around(normal)[0]);
        finish.extensions.reflectance = min(finish.extensions.reflectance, vec3f(1.0));
        finish.extensions.clearcoat_normal *= side;
    }
    return Surface(finish, emission, normal, face_normal, material_is(material, MATERIAL_UNLIT));
}

// The share of the pixel in which a see-through surface is there at all.
fn coverage_at(fragment: Fragment) -> f32 {
    let attributes = interpolated(fragment).at;
    let material = fragment.triangle.instance.material;
    // The rasterizer has left out the holes of a mask.
    return select(1.0, saturate(sharp_color(material, attributes.uvs, attributes.color).a), material_is(material, MATERIAL_BLENDS));
}

// The normal and roughness that cones are traced for, with 1 where there is no glossy lobe.
fn traced_lobe(surface: Surface, to_eye: vec3f) -> vec4f {
    let finish = surface.finish;
    let more = finish.extensions;
    if more.refracts {
        return vec4f(surface.normal, min(finish.roughness, MOST_REFRACTING_ROUGHNESS));
    }
    if traces_coat(finish) {
        return vec4f(more.clearcoat_normal, more.clearcoat_roughness);
    }
    var normal = surface.normal;
    if more.anisotropy > 0.0 {
        // Brushed metal reflects as the cylinders of its grooves would (McAuley 2015).
        let groove = cross(normal, more.anisotropy_direction);
        let on_cylinder = normalize_or(to_eye - groove * dot(groove, to_eye), normal);
        normal = normalize_or(mix(normal, on_cylinder, more.anisotropy * more.anisotropy * finish.metallic), normal);
    }
    return vec4f(normal, select(1.0, finish.roughness, finish.specular + finish.metallic > 0.0 && !surface.is_unlit));
}
