//! The options that give a material's transmittance or reflectance as a number.

use clap::Args;

use super::choice::Choices;
use crate::{
    cli::{CliError, values},
    document::{Opened, Part},
};

fn named_share(text: &str) -> Result<(String, f32), String> {
    let (name, share) = text.rsplit_once(':').ok_or("expected a material and a share, as in Glass:0.65")?;
    let share = match share.strip_suffix('%') {
        Some(percent) => values::number(percent)? / 100.0,
        None => values::number(share)?,
    };
    if (0.0..=1.0).contains(&share) {
        Ok((name.into(), share as f32))
    } else {
        Err("the share must be from 0 to 1, or from 0% to 100%".into())
    }
}

#[derive(Clone, Debug, Default, Args)]
pub struct MaterialArgs {
    /// That material is window glass, and a pane passes this share of the light that meets it square on. May be repeated
    #[arg(long, value_name = "MATERIAL:SHARE", help_heading = "Materials", value_parser = named_share)]
    glazing: Vec<(String, f32)>,

    /// That material is matte, and reflects this share. May be repeated
    #[arg(long, value_name = "MATERIAL:SHARE", help_heading = "Materials", value_parser = named_share)]
    reflectance: Vec<(String, f32)>,
}

impl MaterialArgs {
    /// A name is for all the materials that have it.
    pub fn apply(&self, Opened { document, model, .. }: &mut Opened) -> Result<(), CliError> {
        let (ids, names): (Vec<_>, Vec<_>) =
            model.scene.materials.iter().map(|(id, material)| (id, material.label(id))).unzip();
        let choices = Choices::new("material", &names);
        for (option, given) in [("reflectance", &self.reflectance), ("glazing", &self.glazing)] {
            for (wanted, share) in given {
                let name = &names[choices.find(option, wanted)?];
                let namesakes = ids.iter().zip(&names).filter(|(_, own)| *own == name).map(|(&id, _)| id);
                document.change_materials(&model.scene, namesakes, |edit| {
                    (edit.glazing, edit.reflectance) =
                        if option == "glazing" { (Some(*share), None) } else { (None, Some(*share)) };
                });
            }
        }
        Ok(())
    }
}
