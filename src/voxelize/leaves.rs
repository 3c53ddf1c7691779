//! A region's leaves, as the GPU reads them and as its nodes and probes are made from them.

use std::ops::Range;

use glam::{UVec3, Vec3A};

use super::{index::CopyId, place::Place, surfel::Surfel};
use crate::{
    math::{
        color,
        lanes::{self, Quad},
    },
    octree::{Contour, Face, Faces, Node, Site, Slab, Through},
};

/// Two faces whose emission differs by less than this share count as equally bright.
const EVEN_GLOW: f32 = 0.01;
/// A smooth surfel is a mirror if its metalness is above this.
const MIRROR_METALLIC: f32 = 0.5;

#[derive(Clone)]
pub struct Leaf {
    pub cell: UVec3,
    pub code: u32,
    pub fragments: u32,
    /// Its ranges in [`Leaves`].
    pub surfels: Range<usize>,
    pub corners: Range<usize>,
    pub copies: Range<usize>,
}

/// What nodes and probes need to know of a [`Surfel`]. The fields of the same name are described there.
#[derive(Clone, Copy)]
pub struct Sheet {
    pub slab: Slab,
    pub normal: Vec3A,
    pub site: Vec3A,
    pub area: f32,
    pub projected_area: f32,
    /// The `area`, projected along the slab's axis.
    pub footprint: f32,
    pub coverage: f32,
    /// The opacity of its contour.
    pub opacity: f32,
    /// [`Node::GLOWS`] and [`Node::TINTS`].
    pub flags: u32,
    /// Whether a brick could stand in for it.
    pub is_simple: bool,
    /// Each side's [`Side::crevice`](super::surfel::Side::crevice), which is 0 for most.
    pub crevices: [i8; 2],
}

impl Sheet {
    /// The area for which a side's probe measures the light.
    #[inline]
    pub fn measured_area(&self, side: usize) -> f32 {
        if self.crevices[side] == 0 { self.area } else { 0.0 }
    }
}

/// Where a leaf's records start in the arrays of [`Leaves`].
#[derive(Clone, Copy)]
pub struct Starts {
    pub surfels: usize,
    pub corners: usize,
    copies: usize,
}

/// The occupied leaves of a region, in Morton order.
#[derive(Clone, Default)]
pub struct Leaves {
    pub list: Vec<Leaf>,
    /// One of each for every surfel. The faces have no probes yet.
    pub sheets: Vec<Sheet>,
    pub contours: Vec<Contour>,
    pub faces: Vec<Faces>,
    pub sites: Vec<Site>,
    /// Points whose hull holds each leaf's surface.
    pub corners: Vec<Quad>,
    /// The copies that have fragments in each leaf, if they were asked for.
    pub copies: Vec<CopyId>,
}

impl Leaves {
    pub fn clear(&mut self) {
        self.list.clear();
        self.sheets.clear();
        self.contours.clear();
        self.faces.clear();
        self.sites.clear();
        self.corners.clear();
        self.copies.clear();
    }

    #[inline]
    pub fn next_starts(&self) -> Starts {
        Starts { surfels: self.sheets.len(), corners: self.corners.len(), copies: self.copies.len() }
    }

    /// Lists a leaf for all that has been added since these `starts`.
    #[inline]
    pub fn close(&mut self, cell: UVec3, code: u32, fragments: u32, starts: Starts) {
        self.list.push(Leaf {
            cell,
            code,
            fragments,
            surfels: starts.surfels..self.sheets.len(),
            corners: starts.corners..self.corners.len(),
            copies: starts.copies..self.copies.len(),
        });
    }

    /// Adds a `run` of neighbours from the list of an `earlier` build.
    pub fn copy(&mut self, earlier: &Self, run: &[Leaf]) {
        let Some((first, last)) = run.first().zip(run.last()) else { return };
        let Starts { surfels, corners, copies } = self.next_starts();
        let moved = |range: &Range<usize>, from: &Range<usize>, to: usize| {
            range.start - from.start + to..range.end - from.start + to
        };
        self.list.extend(run.iter().map(|leaf| Leaf {
            surfels: moved(&leaf.surfels, &first.surfels, surfels),
            corners: moved(&leaf.corners, &first.corners, corners),
            copies: moved(&leaf.copies, &first.copies, copies),
            ..*leaf
        }));
        let surfels = first.surfels.start..last.surfels.end;
        self.sheets.extend_from_slice(&earlier.sheets[surfels.clone()]);
        self.contours.extend_from_slice(&earlier.contours[surfels.clone()]);
        self.faces.extend_from_slice(&earlier.faces[surfels.clone()]);
        self.sites.extend_from_slice(&earlier.sites[surfels]);
        self.corners.extend_from_slice(&earlier.corners[first.corners.start..last.corners.end]);
        self.copies.extend_from_slice(&earlier.copies[first.copies.start..last.copies.end]);
    }

    /// Packs a surfel of the leaf that is being made.
    #[inline(always)]
    pub fn push(&mut self, surfel: &Surfel, place: &Place) {
        let Surfel { contour, slab, normal, site, area, projected_area, footprint, coverage, .. } = *surfel;
        let [front, back] = &surfel.sides;
        let (mut faces, opacity) = ([front.face, back.face], contour.opacity());
        let glows = front.emission.max(back.emission).cmpgt(Vec3A::ZERO).any();
        let position = place.site(site);
        self.sites.push(if glows {
            glowing_site(position, [front.emission, back.emission], &mut faces)
        } else {
            Site::new(position, surfel.through.map_or(0, Through::pack)).with_fill(surfel.fill)
        });
        if !glows && matches!(surfel.through, Some(Through::Scattered(_))) {
            faces[0].probe |= Face::SCATTERS;
        }
        let shares = Vec3A::new(footprint * opacity, surfel.roughness, surfel.metallic);
        let steps = shares.clamp(Vec3A::ZERO, Vec3A::ONE) * Vec3A::new(255.0, 31.0, 7.0) + 0.5;
        let [stopping_area, roughness, metallic, _] = lanes::truncated(bytemuck::cast(steps));
        faces[0].probe |= stopping_area.max(1) << 24;
        faces[1].probe |= (roughness | metallic << 5) << 24;
        self.faces.push(faces);
        self.contours.push(contour);

        // A brick has one colour for all directions and all cones, and lets no light through. Emitters are also
        // sampled directly, which only adds up if cones meet the same faces.
        let mirrors = (surfel.metallic > MIRROR_METALLIC) & (surfel.roughness < Face::MIRROR_ROUGHNESS);
        let is_simple = !glows & !mirrors & surfel.through.is_none();
        let tints = matches!(surfel.through, Some(Through::Tinted { .. }));
        let flags = (u32::from(glows) * Node::GLOWS) | (u32::from(tints) * Node::TINTS);
        let crevices = [front.crevice, back.crevice];
        self.sheets.push(Sheet {
            slab,
            normal,
            site,
            area,
            projected_area,
            footprint,
            coverage,
            opacity,
            flags,
            is_simple,
            crevices,
        });
    }
}

/// Packs the site of a surfel that glows, and marks the `faces` that emit.
#[cold]
fn glowing_site(position: UVec3, [front, back]: [Vec3A; 2], faces: &mut Faces) -> Site {
    let is_even = front.abs_diff_eq(back, EVEN_GLOW * front.max_element());
    let is_back = back.max_element() > front.max_element();
    let emitting = [is_even || !is_back, is_even || is_back];
    let (brighter, dimmer) = match emitting {
        [true, true] => (front.midpoint(back), Vec3A::ZERO),
        [true, false] => (front, back),
        _ => (back, front),
    };
    let emission = color::pack_rgbe(brighter.into());
    for (face, emits) in faces.iter_mut().zip(emitting) {
        face.albedo |= if emits && emission != 0 { Face::EMITS } else { 0 };
    }
    Site::new(position, emission).with_dimmer_side(dimmer)
}
