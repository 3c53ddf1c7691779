// A pixel's see-through surfaces behind the nearest.

#include raster/heap
#include raster/materials

// The second and third layers, and the fourth.
@bound var middle_identities: texture_2d<u32>;
@bound var last_identities: texture_2d<u32>;

const LAST_LAYER = 3u;

// Of layers 1 to 3. Each is 0 if the one before is.
fn deeper_identity(pixel: vec2u, layer: u32) -> u32 {
    let middle = textureLoad(middle_identities, pixel, 0);
    let identity = select(select(middle.x, middle.y, layer == 2u), textureLoad(last_identities, pixel, 0).x, layer == LAST_LAYER);
    return select(0u, identity, layer <= LAST_LAYER);
}

// Whether a triangle bends or blurs what is seen through it.
fn bends(identity: u32) -> bool {
    return materials[triangle_of(identity).instance.material].extensions.refracts != 0u;
}

// Whether any of them does. Rays then take over from the nearest layer on.
fn bends_behind(pixel: vec2u) -> bool {
    var is_bent = false;
    for (var layer = 1u; deeper_identity(pixel, layer) != 0u; layer++) {
        is_bent = is_bent || bends(deeper_identity(pixel, layer));
    }
    return is_bent;
}
