// A face that a wall divides has its light measured in one room only. From another room, the wall's
// own light is the nearest that can be trusted. A room is a bit for each surfel of the leaf, set if
// it lies behind that surfel.

#include lib/walk

// The face whose light stands for a point that was hit.
struct Substitute {
    surfel: u32,
    is_back: bool,
    probe: u32,
    // Otherwise no face of the leaf is measured in the point's room.
    is_found: bool,
}

// A bit for each partition that stands between a face's site and `room`.
fn partitions_crossed(face_bits: u32, room: u32) -> u32 {
    return ((face_bits >> ROOM_SHIFT) ^ room) & (face_bits >> PARTITIONS_SHIFT) & 7u;
}

fn is_behind(surfel: u32, leaf: vec3u, point: vec3f) -> u32 {
    return u32(slab_height(unpack_contour(contours[surfel], vec3f(leaf), 1.0), point) < 0.0);
}

fn find_substitute(hit: Hit, is_back: bool, face: vec2u) -> Substitute {
    var substitute = Substitute(hit.index, is_back, face.y, true);
    var untried = (face.x >> PARTITIONS_SHIFT) & 7u;
    if untried != 0u {
        let own = firstTrailingBit((face.x >> ROOM_SHIFT) & ~untried);
        let first = hit.index - own;
        // A leaf with two surfels has no use for the third bit, whichever surfel that is read from.
        let others = vec2u(u32(own == 0u), 2u - u32(own == 2u));
        let room = (u32(is_back) << own) | (is_behind(first + others.x, hit.leaf, hit.point) << others.x)
            | (is_behind(first + others.y, hit.leaf, hit.point) << others.y);
        let crossed = partitions_crossed(face.x, room);
        substitute.is_found = crossed == 0u;
        while !substitute.is_found && untried != 0u {
            let wall = firstTrailingBit(select(untried, untried & crossed, (untried & crossed) != 0u));
            untried &= ~(1u << wall);
            let is_wall_back = ((room >> wall) & 1u) != 0u;
            let both = textureLoad(faces, array_texel(first + wall), 0);
            let other = select(both.xy, both.zw, is_wall_back);
            substitute = Substitute(first + wall, is_wall_back, other.y, partitions_crossed(other.x, room) == 0u);
        }
    }
    return substitute;
}
