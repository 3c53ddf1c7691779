//! The octree's records, exactly as the GPU reads them. `docs/architecture.md` draws them.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec3, Vec3, Vec3A};

use super::contour::Contour;
use crate::math::{Random, lanes};

/// Two bits of a level-1 node count each leaf's surfels.
pub const MAX_SURFELS_IN_LEAF: usize = 3;
/// Nodes from this level up have bricks. Leaves are level 0.
pub const FIRST_BRICK_LEVEL: u32 = 2;
/// A planar node stands in for its children when its slab is thinner than this share of the cone's
/// width, and the node itself no wider than the cone.
pub const STAND_IN_THICKNESS: f32 = 0.1;
/// How many points of its surface a probe's cones start from.
pub const PROBE_SITES: usize = 8;

/// A cube of the octree, above the leaves.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Node {
    /// The tile of the eight children, whose number is also that of this node's brick; 0 if the
    /// node is collapsed. At level 1 it is the first of the leaves' surfels, which lie packed.
    pub children: u32,
    pub contour: Contour,
    /// The low 16 bits hold, at level 1, two bits for each leaf: how many surfels it has.
    pub flags: u32,
}

impl Node {
    /// A surface passes through.
    pub const OCCUPIED: u32 = 1 << 16;
    /// One layer of one surface passes through, so the node may stand in for its children.
    pub const PLANAR: u32 = 1 << 17;
    /// Something in it emits. Emitters are sampled directly, so only the eye may take it whole.
    pub const GLOWS: u32 = 1 << 18;
    /// A cell of an index whose content is in the finer page that `children` names.
    pub const FINER: u32 = 1 << 19;
    /// A cell of an index whose content is in the coarser page that `children` names. The low three
    /// bits tell which octant of that page this one is.
    pub const COARSER: u32 = 1 << 20;
    /// At level 1: a surfel in it tints the cones that pass.
    pub const TINTS: u32 = 1 << 21;
    /// On a node above the regions, either flag tells that such a cell lies below.
    pub const LINKS: u32 = Self::FINER | Self::COARSER;

    /// Whether there is nothing in it, in any page.
    pub fn is_void(&self) -> bool {
        self.flags & (Self::OCCUPIED | Self::LINKS) == 0
    }

    pub fn is_occupied(&self) -> bool {
        self.flags & Self::OCCUPIED != 0
    }

    pub fn is_planar(&self) -> bool {
        self.flags & Self::PLANAR != 0
    }

    /// The surfels of the leaf in `slot` of a level-1 node.
    pub fn leaf_surfels(&self, slot: u32) -> std::ops::Range<u32> {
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
    /// The node's place among those of its level in its page, 10 bits an axis.
    pub place: u32,
    /// The node's level, or 0 if the tile is free or holds nothing; the flags below; and from bit 16
    /// the page.
    pub level: u32,
    /// The surfels under the node.
    pub first_surfel: u32,
    pub surfel_count: u32,
}

impl TileOwner {
    pub const LEVEL_MASK: u32 = 0xff;
    /// As [`Node::PLANAR`].
    pub const PLANAR: u32 = 1 << 8;
    /// The node or one above it is planar, so narrow cones need its mean light.
    pub const FEEDS_PLANAR: u32 = 1 << 9;

    pub fn place(cell: UVec3) -> u32 {
        cell.x | cell.y << 10 | cell.z << 20
    }
}

/// A page's place in the pool of indices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageId(pub u32);

/// One side of a surfel, as it reflects light.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Face {
    /// The square root of the albedo (3 × 8 bits), then the flags below.
    pub albedo: u32,
    /// The probe (23 bits) and [`Self::SCATTERS`], then a byte of the whole surfel: its area on the front face, and its
    /// roughness and metalness on the back.
    pub probe: u32,
}

impl Face {
    /// From here, a bit for each surfel of the leaf: it stands on this face and divides it.
    pub const PARTITIONS_SHIFT: u32 = 24;
    /// From here, a bit for each partition: the site, where the face's light is measured, lies behind
    /// it. The bit of the face's own surfel is set too, which tells its place in the leaf.
    pub const ROOM_SHIFT: u32 = 27;
    pub const EMITS: u32 = 1 << 30;
    /// Metal that is smoother than this passes a glossy cone on.
    pub const MIRROR_ROUGHNESS: f32 = 0.65;
    /// A glossy cone is passed on by this many mirrors, and takes the next for matte.
    pub const MAX_MIRRORS: u32 = 2;
    pub const PROBE_MASK: u32 = (1 << 23) - 1;
    /// On the front: the surfel's site has [`Through::Scattered`].
    pub const SCATTERS: u32 = 1 << 23;

    #[inline]
    pub fn new(albedo: Vec3A) -> Self {
        let [r, g, b, _] =
            lanes::truncated(lanes::roots(albedo.clamp(Vec3A::ZERO, Vec3A::ONE)) * 255.0 + 0.5);
        Self { albedo: (r | g << 8 | b << 16) & 0xff_ffff, probe: 0 }
    }
}

/// The front of a surfel looks along its contour's normal; then comes the back.
pub type Faces = [Face; 2];

/// What a surfel does to the light that it lets through.
#[derive(Clone, Copy, Debug)]
pub enum Through {
    /// Multiplies the cones that pass. Its mean is about 1, since the opacity does the dimming. At a slant, each of
    /// its `faces` of glass reflects more, as Schlick's formula has it.
    Tinted { tint: Vec3A, faces: f32 },
    /// The share of the light on one face that leaves the other.
    Scattered(Vec3A),
}

impl Through {
    /// The top byte of [`Self::pack`] for scattered light. No RGBE colour has this byte, or those for tints.
    pub const SCATTERED: u32 = 1;
    /// The top byte for a tint is this plus twice its faces of glass, and at most [`Self::LAST`].
    pub const TINTED: u32 = 2;
    pub const LAST: u32 = 26;
    /// The share of diffuse light that a smooth face passes, over that of light which meets it square on.
    pub const DIFFUSE_SHARE: f32 = 20.0 / 21.0;
    /// The greatest that a primary of a tint can be, which is when it has all the light.
    pub const GREATEST_TINT: f32 = 3.0;

    /// The colour is packed as an albedo.
    pub fn pack(self) -> u32 {
        match self {
            Self::Tinted { tint, faces } => {
                let halves = ((2.0 * faces + 0.5) as u32).min(Self::LAST - Self::TINTED);
                let square_on = tint / Self::DIFFUSE_SHARE.powf(0.5 * halves as f32);
                Face::new(square_on / Self::GREATEST_TINT).albedo | (Self::TINTED + halves) << 24
            }
            Self::Scattered(share) => Face::new(share).albedo | Self::SCATTERED << 24,
        }
    }
}

/// Where a surfel takes its light, and what it gives off.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Site {
    /// The surface's centroid in the middle of the slab: 21 bits an axis across its page.
    position: [u32; 2],
    /// In the bits of [`Self::PAGE_MASK`]. Above them, see [`Self::with_dimmer_side`] and [`Self::with_fill`].
    pub page: u32,
    /// The RGBE radiance of the faces that [emit](Face::EMITS), in cd/m². Otherwise 0, or a [`Through`].
    pub emission: u32,
}

impl Site {
    /// Steps across a page.
    pub const STEPS: u32 = 1 << 21;
    pub const PAGE_BITS: u32 = 12;
    pub const PAGE_MASK: u32 = (1 << Self::PAGE_BITS) - 1;

    /// `position` counts [`Self::STEPS`] across the page.
    #[inline]
    pub fn new(position: UVec3, emission: u32) -> Self {
        let steps = position.min(UVec3::splat(Self::STEPS - 1));
        Self { position: [steps.x | steps.z << 21, steps.y | steps.z >> 11 << 21], page: 0, emission }
    }

    /// For a surfel that does not glow: the share of its contour that is surface. Shadow maps have the true
    /// surface, so only that share of the light is the surfel's to give off.
    #[inline]
    pub fn with_fill(self, fill: f32) -> Self {
        Self { page: self.page | u32::from(((1.0 - fill) * 255.0) as u8) << Self::PAGE_BITS, ..self }
    }

    /// Adds the radiance of a face that glows less than the other. It has five bits a primary, and five
    /// for the octaves by which its exponent is the lower. Rounding is dithered, so the mean is exact.
    pub fn with_dimmer_side(self, radiance: Vec3A) -> Self {
        let exponent = (radiance.max_element() * (32.0 / 31.0)).to_bits() >> 23;
        let octaves = (self.emission >> 24).saturating_sub(exponent).min(31);
        let step = 2f32.powi((self.emission >> 24) as i32 - octaves as i32 - 131);
        let dither = Random::new(bytemuck::cast(self.position)).unit();
        let steps = (radiance / step + dither).as_uvec3().min(UVec3::splat(31));
        let bits = steps.x | steps.y << 5 | steps.z << 10 | octaves << 15;
        Self { page: self.page | bits << Self::PAGE_BITS, ..self }
    }

    /// Its position, from 0 to 1 across its page.
    #[cfg(test)]
    pub fn within(self) -> DVec3 {
        let [a, b] = self.position;
        let steps = UVec3::new(a % Self::STEPS, b % Self::STEPS, a >> 21 | b >> 21 << 11);
        steps.as_dvec3() / f64::from(Self::STEPS)
    }
}

/// Neighbouring faces that look the same way with no wall between them, and so share their
/// bounced light.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Probe {
    /// Faces (twice the surfel, plus one for its back), picked by area.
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
    /// In lattice space.
    pub position: DVec3,
    pub normal: Vec3,
}

/// A glowing face. It stays on the CPU, which makes the table that the GPU samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Emitter {
    pub face: u32,
    /// Luminance times the area over which it is sampled, in its own square leaves. Leaves grow with
    /// their distance from the cameras, so far emitters count for less.
    pub weight: f32,
    /// In its page.
    pub leaf: UVec3,
}
