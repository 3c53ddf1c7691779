//! The renderer's WGSL.

use super::{
    Layer, ToneMap,
    history::Reuse,
    look,
    settings::{Coding, HEAT_STOPS},
    staging::{CUT_ALPHA, CUT_LIGHT},
};
use crate::{
    gi::{SquareRule, Tracer},
    gpu::{Library, graph::Shader},
    math::ggx,
};

pub(super) const VISIBILITY: Shader = Shader::new("render/visibility", library);
pub(super) const GBUFFER: Shader = Shader::new("render/gbuffer", library);
pub(super) const SHADE: Shader = Shader::new("render/shade", library);
pub(super) const MIRRORS: Shader = Shader::new("render/mirrors", library);
pub(super) const TRANSPARENCY: Shader = Shader::new("render/transparency", library);
pub(super) const ILLUMINANCE: Shader = Shader::new("render/illuminance", library);
pub(super) const INSPECT: Shader = Shader::new("render/inspect", library);
pub(super) const METER: Shader = Shader::new("render/meter", library);
pub(super) const MEAN: Shader = Shader::new("render/mean", library);
pub(super) const DEFOCUS: Shader = Shader::new("render/defocus", library);
pub(super) const BLOOM: Shader = Shader::new("render/bloom", library);
pub(super) const DISPLAY: Shader = Shader::new("render/display", library);

pub(super) fn library() -> Library {
    let packed = |[r, g, b]: [u8; 3]| u32::from_le_bytes([r, g, b, 0]);
    let heat = HEAT_STOPS.map(packed).into_iter().enumerate();
    Tracer::shader_library()
        .with_variants("TONE_MAP", ToneMap::ALL.iter().map(|&map| (map, map as u32)))
        .with_variants("CODING", Coding::ALL.map(|coding| (coding, coding as u32)))
        .with_variants("REUSE", Reuse::ALL.map(|reuse| (reuse, reuse as u32)))
        .with_variants("HEAT", heat)
        .with_variants("SQUARE_COLOR", SquareRule::ALL.map(|rule| (rule, packed(rule.color()))))
        .with_integers(&[
            ("LOBE_TABLE_SIZE", ggx::TABLE_SIZE as u32),
            ("CUT_LIGHT", CUT_LIGHT),
            ("CUT_ALPHA", CUT_ALPHA),
            ("WHITES", look::WHITES as u32),
        ])
        .with_floats(&[
            ("DIELECTRIC_F0", ggx::DIELECTRIC_F0),
            ("LEAST_SHEEN_ROUGHNESS", ggx::LEAST_SHEEN_ROUGHNESS),
            ("HOTTEST_STEPS", Layer::HOTTEST_STEPS),
            ("HIGHLIGHT_STOPS", look::HIGHLIGHT_STOPS),
            ("MOST_HIGHLIGHT_STOPS", look::MOST_HIGHLIGHT_STOPS),
            ("HIGHLIGHT_SHARE", look::HIGHLIGHT_SHARE),
            ("PAPER_SHARE", look::PAPER_SHARE),
            ("SUBJECT_STOPS", look::SUBJECT_STOPS),
            ("WHITE_WEIGHT", look::WHITE_WEIGHT),
            ("WIDEST_CIRCLE", look::WIDEST_CIRCLE),
        ])
}
