//! Merges fragments into one two-faced surfel.

use glam::Vec3A;
use smallvec::SmallVec;

use super::fragments::Fragment;
use crate::octree::{Contour, Face, Slab, Through};

/// Light that passes is taken for untinted if no primary differs from the mean by more than this share.
const LEAST_TINT: f32 = 0.01;
/// The last step of a contour's opacity below 1.
const DARKEST_GLASS: f32 = 62.0 / 63.0;
/// A curved sheet can fall short of its contour's cross-section down to this share, with no gap in it.
const FULL: f32 = 0.9;
/// A surface that covers its contour's cross-section more often than this has layers that lie behind one another.
const LAYERED: f32 = 1.05;

/// What is seen on one side of a surfel.
#[derive(Clone, Copy, Default)]
pub struct Side {
    pub face: Face,
    pub emission: Vec3A,
    /// A face that lies too close to another of its leaf to be measured takes that one's light. This is the other
    /// face's number less its own, or 0 if it is measured itself.
    pub crevice: i8,
}

pub struct Surfel {
    pub contour: Contour,
    /// The contour before rounding.
    pub slab: Slab,
    /// The slab's normal, of unit length.
    pub normal: Vec3A,
    /// The surface's centroid, in the middle of the slab.
    pub site: Vec3A,
    /// The area of the surface, projected along the slab's axis, with every layer counted.
    pub projected_area: f32,
    /// The area that each face shows.
    pub area: f32,
    /// The same, projected along the slab's axis.
    pub footprint: f32,
    /// The share of what the contour stops that the surface does.
    pub fill: f32,
    /// The mean opacity of the material.
    pub coverage: f32,
    pub roughness: f32,
    pub metallic: f32,
    /// Front, then back.
    pub sides: [Side; 2],
    pub through: Option<Through>,
}

/// A fragment's area, projected along the slab's axis. `stretch` is the length of the slab's normal.
#[inline]
fn projected(fragment: &Fragment, slab: &Slab, stretch: f32) -> f32 {
    fragment.area * fragment.normal.dot(slab.normal).abs() * (stretch * stretch).recip()
}

/// The surfel is opaque if its fragments fill the share `solid` of its contour.
#[inline(always)]
pub fn merge(group: &[&Fragment], slab: Slab, solid: f32) -> Surfel {
    let stretch = slab.normal.length();
    let (mut total_area, mut projected_area) = (0.0, 0.0);
    let [mut moment, mut finish, mut albedo, mut glow, mut passes] = [Vec3A::ZERO; 5];
    let mut opaque_area = 0.0;
    for fragment in group.iter() {
        let (look, area) = (&fragment.look, fragment.area);
        total_area += area;
        let projected = projected(fragment, &slab, stretch);
        projected_area += projected;
        opaque_area += if look.opacity >= 1.0 { projected } else { 0.0 };
        moment += fragment.centroid * area;
        finish += Vec3A::new(look.opacity, look.roughness, look.metallic) * area;
        albedo += look.albedo * (look.opacity * area);
        (glow, passes) = (glow.max(look.emission), passes.max(look.through.abs()));
    }
    let ([coverage, roughness, metallic], centroid) = ((finish / total_area).to_array(), moment / total_area);

    let section = slab.cross_section().max(f32::MIN_POSITIVE);
    let layers = projected_area / section;
    let opacity = match layers {
        _ if layers < solid => coverage * layers / solid,
        // Glass over a wall does not thin the wall.
        _ if layers > LAYERED && opaque_area > solid * section => 1.0,
        _ if coverage < 1.0 && layers > 1.0 => 1.0 - (1.0 - coverage).powf(layers),
        _ => coverage,
    };
    // However dark it is, glass has to pass some cones.
    let contour = Contour::around(&slab, 1.0).with_opacity(if opacity < 1.0 && opaque_area == 0.0 {
        opacity.min(DARKEST_GLASS)
    } else {
        opacity
    });

    let is_layered = layers > LAYERED && group.len() > 1;
    let emits = glow.max_element() > 0.0;
    let sides = if is_layered || emits {
        unlike_sides(group, &slab, emits.then_some(contour), if is_layered { section } else { f32::INFINITY })
    } else {
        [Side { face: Face::new(albedo / finish.x), ..Side::default() }; 2]
    };
    let site = centroid + slab.normal * ((slab.middle() - slab.height(centroid)) / (stretch * stretch));
    let footprint = projected_area.min(section);
    Surfel {
        contour,
        slab,
        normal: slab.normal / stretch,
        site,
        projected_area,
        area: footprint * stretch,
        footprint,
        fill: if layers < FULL { coverage * layers / opacity } else { 1.0 },
        coverage,
        roughness,
        metallic,
        sides,
        through: if passes == Vec3A::ZERO {
            None
        } else {
            through(group, total_area, layers, [opacity, contour.opacity()])
        },
    }
}

/// The sides of a surfel that has layers, or that is `glowing` in a contour. Each shows this much projected area.
fn unlike_sides(group: &[&Fragment], slab: &Slab, glowing: Option<Contour>, shown: f32) -> [Side; 2] {
    // The contour is larger than the surface, so it glows less, to give the same power.
    let contour_area = glowing.map_or(0.0, |contour| {
        contour.unpack(slab.center - 0.5, 1.0).cross_section() * slab.normal.length() * contour.opacity()
    });
    // Of two faces back to back, each is the nearer from its own front.
    let height = |fragment: &Fragment| slab.height(fragment.centroid + fragment.normal * 1e-3);
    let mut layers =
        SmallVec::<[_; 32]>::from_iter(group.iter().map(|&fragment| (height(fragment), fragment)));
    layers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let highest_first = layers.iter().map(|&(_, fragment)| fragment);
    [
        side(highest_first.clone(), slab, 1.0, shown, contour_area),
        side(highest_first.rev(), slab, -1.0, shown, contour_area),
    ]
}

/// What a surfel with these fragments does to the light that it lets through, if more than to dim it. Its contour
/// has the `opacity` only as `rounded`.
fn through(group: &[&Fragment], area: f32, layers: f32, [opacity, rounded]: [f32; 2]) -> Option<Through> {
    let (mut scattered, mut stopping, mut passes) = (Vec3A::ZERO, 0.0, Vec3A::ZERO);
    for Fragment { look, area: part, .. } in group {
        scattered += look.through * (f32::from(look.is_translucent) * look.opacity * part);
        stopping += look.opacity * part;
        passes += look.passes() * (part / area);
    }
    if scattered != Vec3A::ZERO {
        return Some(Through::Scattered(scattered / stopping));
    }
    // What all layers together pass, found as `merge` finds the opacity, but for each primary.
    let mean = passes.element_sum() / 3.0;
    let all =
        if layers > 1.0 { passes.powf(layers) } else { 1.0 - (1.0 - passes) * (opacity / (1.0 - mean)) };
    let glass = || group.iter().filter_map(|fragment| Some(fragment.look.glass_faces? * fragment.area));
    let is_glass = glass().next().is_some() && opacity < 1.0;
    let tint = all / (1.0 - if is_glass { rounded } else { opacity });
    let faces = glass().sum::<f32>() / area * layers.max(1.0);
    (tint.is_finite() && (is_glass || (tint - 1.0).abs().max_element() > LEAST_TINT))
        .then_some(Through::Tinted { tint, faces })
}

/// What is seen from `outward` along the slab's normal. Where layers lie behind one another, only
/// the nearest fragments show, until they have filled the `uncovered` projected area.
fn side<'a>(
    nearest_first: impl Iterator<Item = &'a Fragment>,
    slab: &Slab,
    outward: f32,
    mut uncovered: f32,
    contour_area: f32,
) -> Side {
    let stretch = slab.normal.length();
    let (mut albedo, mut power, mut weight) = (Vec3A::ZERO, Vec3A::ZERO, f32::MIN_POSITIVE);
    // The tint is that of the glass in front of the next fragment.
    let (mut tint, section) = (Vec3A::ONE, uncovered);
    for fragment in nearest_first {
        let hides = projected(fragment, slab, stretch) * fragment.look.opacity;
        let seen = fragment.area * fragment.look.opacity * (uncovered / hides).min(1.0);
        albedo += fragment.look.albedo * seen;
        weight += seen;
        if fragment.look.emits_behind || fragment.normal.dot(slab.normal) * outward > 0.0 {
            power += fragment.look.emission * tint * seen;
        }
        let passes = fragment.look.passes();
        if passes.max_element() > 0.0 {
            tint *= Vec3A::ONE.lerp(
                passes * (3.0 / passes.element_sum()),
                (projected(fragment, slab, stretch) / section).min(1.0),
            );
        }
        uncovered -= hides;
        if uncovered <= 0.0 {
            break;
        }
    }
    Side { face: Face::new(albedo / weight), emission: power / contour_area.max(weight), crevice: 0 }
}
