//! The octree's records, exactly as the GPU reads them. `docs/architecture.md` draws them.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3, Vec3A};

use super::Hull;

/// Two bits of a level-1 node count each leaf's sheets.
pub const MAX_SHEETS_IN_LEAF: usize = 3;
/// Nodes from this level up have bricks. Leaves are level 0.
pub const FIRST_BRICK_LEVEL: u32 = 2;
/// How many points of its surface a probe's cones start from.
pub const PROBE_SITES: usize = 8;

/// A cube of the octree, above the leaves.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Node {
    /// The tile of the eight children, whose number is also that of this node's brick; 0 if the
    /// node is collapsed. At level 1 it is the first of the leaves' sheets, which lie packed.
    pub children: u32,
    pub hull: Hull,
    /// The low 16 bits hold, at level 1, two bits for each leaf: how many sheets it has.
    pub flags: u32,
}

impl Node {
    /// A surface passes through.
    pub const OCCUPIED: u32 = 1 << 16;
    /// One layer of one surface passes through, so the node may stand in for its children.
    pub const PLAIN: u32 = 1 << 17;
    /// Something in it emits. Emitters are sampled directly, so only the eye may take it whole.
    pub const GLOWS: u32 = 1 << 18;

    pub fn is_occupied(&self) -> bool {
        self.flags & Self::OCCUPIED != 0
    }

    pub fn is_plain(&self) -> bool {
        self.flags & Self::PLAIN != 0
    }

    /// The sheets of the leaf in `slot` of a level-1 node.
    #[cfg(any(feature = "app", test))]
    pub fn leaf_sheets(&self, slot: u32) -> std::ops::Range<u32> {
        let before = self.flags & ((1 << (2 * slot)) - 1);
        let first = self.children + (before & 0x5555).count_ones() + 2 * (before & 0xaaaa).count_ones();
        first..first + (self.flags >> (2 * slot) & 3)
    }
}

/// The eight children of a node, in Morton order.
pub type Tile = [Node; 8];

/// Which node a tile, and so a brick, belongs to.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct TileOwner {
    /// The node's place among those of its level, 10 bits an axis, then the cascade.
    pub place: u32,
    /// The node's level, or 0 if the tile is free or holds nothing; [`Node::PLAIN`]; and the flag below.
    pub level: u32,
    /// The sheets under the node.
    pub first_sheet: u32,
    pub sheet_count: u32,
}

impl TileOwner {
    pub const LEVEL_MASK: u32 = 0xff;
    /// The node or one above it is plain, so narrow cones need its mean light.
    pub const FEEDS_PLAIN: u32 = 1 << 18;

    pub fn place(cell: UVec3, cascade: usize) -> u32 {
        cell.x | cell.y << 10 | cell.z << 20 | (cascade as u32) << 30
    }
}

/// One side of a sheet, as it reflects light.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Face {
    /// The square root of the albedo (3 × 8 bits), then the flags below.
    pub albedo: u32,
    /// The probe (24 bits), then a byte of the whole sheet: its area on the front face, and its
    /// roughness and metalness on the back.
    pub probe: u32,
}

impl Face {
    /// From here, a bit for each sheet of the leaf: it stands on this face and divides it.
    pub const DIVIDERS_SHIFT: u32 = 24;
    /// From here, a bit for each divider: the site, where the face's light is measured, lies behind
    /// it. The bit of the face's own sheet is set too, which tells its place in the leaf.
    pub const ROOM_SHIFT: u32 = 27;
    pub const EMITS: u32 = 1 << 30;
    /// The sheet belongs to the outer cascade.
    pub const OUTER: u32 = 1 << 31;
    /// Metal that is smoother than this passes a glossy cone on.
    pub const MIRROR_ROUGHNESS: f32 = 0.65;
    pub const PROBE_MASK: u32 = (1 << 24) - 1;

    pub fn new(albedo: Vec3A) -> Self {
        let bytes = (albedo.clamp(Vec3A::ZERO, Vec3A::ONE).map(f32::sqrt) * 255.0 + 0.5).as_uvec3();
        Self { albedo: bytes.x | bytes.y << 8 | bytes.z << 16, probe: 0 }
    }
}

/// The front of a sheet looks along its hull's normal; then comes the back.
pub type Faces = [Face; 2];

/// Where a sheet takes its light, and what it gives off.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Site {
    /// The surface's centroid in the middle of the slab, in voxels of the inner cascade.
    pub position: Vec3,
    /// RGBE radiance, in cd/m².
    pub emission: u32,
}

/// Neighbouring faces that look the same way with no wall between them, and so share their
/// bounced light.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Probe {
    /// Faces (twice the sheet, plus one for its back), picked by area.
    pub sites: [u32; PROBE_SITES],
}

impl Probe {
    pub const UNUSED: u32 = u32::MAX;
}

impl Default for Probe {
    fn default() -> Self {
        Self { sites: [Self::UNUSED; PROBE_SITES] }
    }
}

/// Where a probe is, so that its successor can be found after an edit. It stays on the CPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProbeAnchor {
    pub position: Vec3,
    pub normal: Vec3,
}

/// A glowing face. It stays on the CPU, which makes the table that the GPU samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    pub face: u32,
    /// Luminance times the area over which it is sampled, in square voxels of the inner cascade.
    pub weight: f32,
    pub leaf: UVec3,
    pub cascade: u8,
}
