//! Materials and samplers only affect looks, so a member of the wrong type is dropped and takes its default.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::lenient;
use crate::io::{Cause, import::Import};

pub fn parse<T: DeserializeOwned>(text: &str, import: &mut Import) -> Result<T, Cause> {
    let mut item = lenient::value(text, import)?;
    drop_misfits(&mut item, "", import);
    lenient::typed(&item)
}

fn drop_misfits(object: &mut Value, name: &str, import: &mut Import) {
    let Some(members) = object.as_object_mut() else { return };
    members.retain(|key, member| {
        let Some(kind) = Kind::of(name, key) else { return true };
        let fits = kind.fits(member);
        if fits {
            drop_misfits(member, key, import);
        } else {
            import.warn(format!("\"{key}\": {member} is not valid, and was replaced by the default"));
        }
        fits
    });
}

/// The type that the specification gives a member.
enum Kind {
    Text,
    Switch,
    Whole,
    Number,
    Numbers(usize),
    Texture,
    Object,
}

impl Kind {
    /// Of the member `key` in the object called `parent`. `None` for one that is never read.
    fn of(parent: &str, key: &str) -> Option<Self> {
        Some(match (parent, key) {
            ("extensions", _) => return key.starts_with("KHR_").then_some(Self::Object),
            (_, "extensions" | "pbrMetallicRoughness") => Self::Object,
            (_, "name" | "alphaMode") => Self::Text,
            (_, "doubleSided") => Self::Switch,
            (_, "index" | "texCoord" | "magFilter" | "minFilter" | "wrapS" | "wrapT") => Self::Whole,
            (_, "baseColorFactor" | "diffuseFactor") => Self::Numbers(4),
            (_, "emissiveFactor" | "attenuationColor") => Self::Numbers(3),
            ("KHR_materials_pbrSpecularGlossiness", "specularFactor") => Self::Numbers(3),
            ("KHR_texture_transform", "offset" | "scale") => Self::Numbers(2),
            (_, "alphaCutoff" | "dispersion" | "ior" | "rotation" | "scale" | "strength") => Self::Number,
            _ if key.ends_with("ColorFactor") => Self::Numbers(3),
            _ if key.ends_with("Texture") => Self::Texture,
            _ if NUMBER_ENDINGS.iter().any(|ending| key.ends_with(ending)) => Self::Number,
            _ => return None,
        })
    }

    fn fits(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Switch => value.is_boolean(),
            Self::Whole => value.as_u64().is_some_and(|whole| u32::try_from(whole).is_ok()),
            Self::Number => value.is_number(),
            Self::Numbers(count) => {
                value.as_array().is_some_and(|all| all.len() == count && all.iter().all(Value::is_number))
            }
            Self::Texture => Self::Whole.fits(&value["index"]),
            Self::Object => value.is_object(),
        }
    }
}

const NUMBER_ENDINGS: [&str; 7] = ["Factor", "Strength", "Rotation", "Ior", "Distance", "Minimum", "Maximum"];
