//! The options that come from the table of settings, and `--size`. Each one that is given replaces a default,
//! or a value from a settings file.

use clap::{
    Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches,
    builder::{BoolValueParser, PossibleValuesParser, TypedValueParser},
};
use glam::UVec2;

use super::values;
use crate::document::{
    Document,
    settings::{Notation, SETTINGS, Setting, Value},
};

/// The size of a picture when nothing else gives one.
pub const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

#[derive(Clone, Debug, Default, Args)]
pub struct Options {
    /// The picture's or the window's size, in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    pub size: Option<UVec2>,

    #[command(flatten)]
    settings: GivenSettings<false>,
}

impl Options {
    pub fn apply(&self, document: &mut Document) {
        self.settings.apply(document);
    }

    pub fn is_given(&self, option: &str) -> bool {
        self.settings.is_given(option)
    }
}

/// The settings that the command line gives, in the order of [`SETTINGS`]. With `OF_STAGE` they are those that
/// change what is shown, such as the daylight, and without it those that change how it is rendered.
#[derive(Clone, Debug, Default)]
pub struct GivenSettings<const OF_STAGE: bool>(Vec<(&'static Setting, Value)>);

impl<const OF_STAGE: bool> GivenSettings<OF_STAGE> {
    fn offered() -> impl Iterator<Item = &'static Setting> {
        SETTINGS.iter().filter(|setting| setting.section.sets_the_stage() == OF_STAGE)
    }

    pub fn apply(&self, document: &mut Document) {
        self.0.iter().for_each(|&(setting, value)| setting.set(document, value));
    }

    pub fn is_given(&self, option: &str) -> bool {
        self.0.iter().any(|(setting, _)| setting.option == option)
    }
}

fn argument(setting: &'static Setting) -> Arg {
    let argument = Arg::new(setting.option).long(setting.option).help_heading(setting.section.group());
    if setting.notation == Notation::Flag {
        let parser = BoolValueParser::new().map(Value::Switch);
        return argument.help(setting.help).action(ArgAction::SetTrue).value_parser(parser);
    }
    let help = format!("{} [default: {}]", setting.explanation(), setting.default_text());
    let (argument, words) = (argument.help(help).value_name(setting.placeholder()), setting.words());
    if words.is_empty() {
        return argument.allow_hyphen_values(true).value_parser(|text: &str| setting.parse(text));
    }
    let argument = argument.hide_possible_values(setting.choices().is_empty());
    argument.value_parser(PossibleValuesParser::new(words).try_map(|word| setting.parse(&word)))
}

impl<const OF_STAGE: bool> Args for GivenSettings<OF_STAGE> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::offered().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const OF_STAGE: bool> FromArgMatches for GivenSettings<OF_STAGE> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_given = |setting: &&Setting| {
            matches.value_source(setting.option) == Some(clap::parser::ValueSource::CommandLine)
        };
        let given = Self::offered().filter(is_given);
        Ok(Self(given.filter_map(|setting| Some((setting, *matches.get_one(setting.option)?))).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|given| *self = given)
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use glam::DVec3;

    use super::*;
    use voxcone::{
        gi::{ConeMode, Cones, Coverage, Quality},
        render::{Exposure, Layer, RenderSettings, TextureFilter, ToneMap},
        scene::Bounds,
    };

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        stage: GivenSettings<true>,
    }

    fn applied(line: &str, mut document: Document) -> Result<Document, clap::Error> {
        Line::try_parse_from(["voxcone"].into_iter().chain(line.split_whitespace()))?
            .options
            .apply(&mut document);
        Ok(document)
    }

    #[test]
    fn options_set_the_fields_that_they_name() {
        let line = "--resolution 64 --bounds -1,0,-3,1,0,3 --min-level 12 --memory-budget 1.5GiB --aperture 90 \
                    --cones 64 --bounces 0 --cone-mode classic --subdivision off --seed -1 --layer steps \
                    --exposure 1e-30 --compensation -40 --tone-map clip --squares --quality low";
        let mut expected = Document::default();
        let Document { voxels, cones, picture, .. } = &mut expected;
        let bounds = Bounds { min: DVec3::new(-1.0, 0.0, -3.0), max: DVec3::new(1.0, 0.0, 3.0) };
        (voxels.resolution, voxels.coverage, voxels.min_level) = (64, Coverage::Box(bounds), 12);
        (voxels.memory_budget, voxels.quality) = (Some(3 << 29), Quality::Low);
        (cones.aperture, cones.count, cones.bounces) = (90.0, 64, Some(0));
        (cones.mode, cones.subdivision, cones.seed) = (ConeMode::Classic, false, u32::MAX - 1);
        (picture.layer, picture.exposure, picture.squares) = (Layer::Steps, Exposure::Fixed(1e-30), true);
        (picture.compensation, picture.tone_map) = (-40.0, ToneMap::Clip);
        assert_eq!(applied(line, Document::default()).unwrap(), expected);
        assert_eq!(applied("", expected.clone()).unwrap(), expected);
    }

    #[test]
    fn options_override_the_preset_and_leave_the_rest() {
        let before = applied("--seed 7 --bounces 2 --cones 9", Document::default()).unwrap();
        let after = applied("--aperture 33 --quality high", before.clone()).unwrap();
        assert_eq!(after.cones, with!(Cones { seed: 7, aperture: 33.0, ..Quality::High.into() }));
        let picture = with!(RenderSettings { texture_filter: TextureFilter::Anisotropic, ..before.picture });
        assert_eq!((after.voxels.quality, after.picture), (Quality::High, picture));
    }

    #[test]
    fn every_setting_has_an_option_that_refuses_nonsense_by_name() {
        for Setting { option, .. } in SETTINGS {
            for text in ["", "nan", "-1e19", "1e300", "1,2,3", "é"] {
                let error = applied(&format!("--{option}={text}"), Document::default()).unwrap_err();
                assert!(error.kind() != clap::error::ErrorKind::UnknownArgument, "{error}");
                assert!(error.to_string().contains(&format!("--{option}")), "{error}");
            }
        }
    }
}
