// A face that a wall divides has its light measured in one room only. From another room, the wall's
// own light is the nearest that can be trusted. A room is a bit for each sheet of the leaf, set if
// it lies behind that sheet.

#include lib/walk

// The face whose light stands for a point that was hit.
struct Lender {
    sheet: u32,
    is_back: bool,
    probe: u32,
    // Otherwise no face of the leaf is measured in the point's room.
    is_found: bool,
}

// A bit for each divider that stands between a face's site and `room`.
fn dividers_crossed(face_bits: u32, room: u32) -> u32 {
    return ((face_bits >> ROOM_SHIFT) ^ room) & (face_bits >> DIVIDERS_SHIFT) & 7u;
}

fn is_behind(sheet: u32, leaf: vec3u, point: vec3f) -> u32 {
    return u32(slab_height(unpack_hull(hulls[sheet], vec3f(leaf), 1.0), point) < 0.0);
}

fn find_lender(cone: Cone, hit: Hit, is_back: bool, face: vec2u) -> Lender {
    var lender = Lender(hit.index, is_back, face.y, true);
    var untried = face.x >> DIVIDERS_SHIFT & 7u;
    if untried != 0u {
        let own = firstTrailingBit(face.x >> ROOM_SHIFT & ~untried);
        let first = hit.index - own;
        let point = in_cascade(cone.origin + cone.direction * hit.distance, hit.cascade);
        // A leaf with two sheets has no use for the third bit, whichever sheet that is read from.
        let others = vec2u(u32(own == 0u), 2u - u32(own == 2u));
        let room = u32(is_back) << own | is_behind(first + others.x, hit.leaf, point) << others.x
            | is_behind(first + others.y, hit.leaf, point) << others.y;
        let crossed = dividers_crossed(face.x, room);
        lender.is_found = crossed == 0u;
        while !lender.is_found && untried != 0u {
            let wall = firstTrailingBit(select(untried, untried & crossed, (untried & crossed) != 0u));
            untried &= ~(1u << wall);
            let shows_back = (room >> wall & 1u) != 0u;
            let both = textureLoad(faces, array_texel(first + wall), 0);
            let lent = select(both.xy, both.zw, shows_back);
            lender = Lender(first + wall, shows_back, lent.y, dividers_crossed(lent.x, room) == 0u);
        }
    }
    return lender;
}
