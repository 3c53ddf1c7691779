//! The options that light a scene.

use std::path::PathBuf;

use clap::{
    Args, ValueHint,
    builder::{PathBufValueParser, TypedValueParser},
};
use voxcone::{
    color::luminance,
    daylight::{Moment, Weather},
    scene::Light,
};

use crate::{
    cli::{
        CliError, console,
        options::GivenSettings,
        values::{self, SkySource},
    },
    document::{AreaLight, Document, LightEdit, Opened, Panorama, SkyChoice, WeatherFile},
};

/// A panorama that gives less than this share of a sun's lux shows as black beside it.
const FAINTEST_SKY: f32 = 0.002;

#[derive(Clone, Debug, Default, Args)]
pub struct LightArgs {
    /// Radiance from outside the scene, in cd/m², or a panorama
    #[arg(long, value_name = "R,G,B|FILE.hdr", help_heading = "Light", allow_hyphen_values = true)]
    #[arg(value_parser = PathBufValueParser::new().try_map(values::sky), value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with_all = ["daylight", "showroom"])]
    pub sky: Option<SkySource>,

    /// A year's weather and its place, from an .epw or .wea file, in place of all other suns and skies
    #[arg(long, value_name = "FILE", help_heading = "Light", value_hint = ValueHint::FilePath)]
    #[arg(conflicts_with_all = ["daylight", "showroom", "sky", "sun"])]
    year: Option<PathBuf>,

    /// One moment of that year, in its standard time, as in 06-21T14:30 [default for pictures: 03-21T12:00]
    #[arg(long, value_name = "MM-DDThh:mm", help_heading = "Light", value_parser = moment)]
    moment: Option<Moment>,

    /// Turn a panorama or the showroom's lights about +Y, anticlockwise seen from above [default: 0]
    #[arg(long, value_name = "DEG", help_heading = "Light")]
    #[arg(value_parser = values::degrees, allow_hyphen_values = true)]
    sky_rotation: Option<f32>,

    /// Add a white directional light; X,Y,Z points towards it. May be repeated
    #[arg(long, value_name = "X,Y,Z,LUX", help_heading = "Light", conflicts_with_all = ["daylight", "showroom"])]
    #[arg(value_parser = values::sun, allow_hyphen_values = true)]
    sun: Vec<Light>,

    /// The angular diameter of every sun, for soft shadows [default: 0.53]
    #[arg(long, value_name = "DEG", help_heading = "Light")]
    #[arg(value_parser = values::sun_size, allow_hyphen_values = true)]
    sun_size: Option<f32>,

    /// Point and spot lights are balls of this radius, in the scene's units [default: 0]
    #[arg(long, value_name = "R", help_heading = "Light")]
    #[arg(value_parser = values::radius, allow_hyphen_values = true)]
    lamp_radius: Option<f32>,

    /// Add a lamp of so many lumens, white or of a temperature in kelvin. May be repeated
    #[arg(long, value_name = "X,Y,Z,LM[,K]", help_heading = "Light")]
    #[arg(value_parser = values::lamp, allow_hyphen_values = true)]
    lamp: Vec<LightEdit>,

    /// Likewise a spot light that shines along DX,DY,DZ, in a cone of this full angle
    #[arg(long, value_name = "X,Y,Z,DX,DY,DZ,DEG,LM[,K]", help_heading = "Light")]
    #[arg(value_parser = values::spot, allow_hyphen_values = true)]
    spot: Vec<LightEdit>,

    /// Likewise a glowing rectangle that faces DX,DY,DZ, of this width and height
    #[arg(long, value_name = "X,Y,Z,DX,DY,DZ,W,H,LM[,K]", help_heading = "Light")]
    #[arg(value_parser = values::area_light, allow_hyphen_values = true)]
    area_light: Vec<AreaLight>,
}

/// In a leap year, so that any date is taken.
fn moment(text: &str) -> Result<Moment, String> {
    format!("2028-{text}Z")
        .parse()
        .map_err(|_| "expected a month, a day and a time, as in 06-21T14:30".into())
}

impl LightArgs {
    pub fn has_moment(&self) -> bool {
        self.moment.is_some()
    }

    fn apply_year(
        &self,
        Document { daylight, .. }: &mut Document,
        settings: &GivenSettings<true>,
    ) -> Result<(), CliError> {
        let weather = settings.is_given("weather").then_some(daylight.weather);
        if self.sky.is_some()
            || !self.sun.is_empty()
            || ["daylight", "showroom"].iter().any(|option| settings.is_given(option))
        {
            // The file goes first, or `drop_year` would move the site of `--daylight` to the file's place.
            daylight.year = None;
            daylight.drop_year();
        }
        if let Some(path) = &self.year {
            let file = WeatherFile::load(path)?;
            file.climate.warning().into_iter().for_each(console::warn);
            daylight.take_year(file);
        }
        daylight.weather = weather.unwrap_or(daylight.weather);
        match (&daylight.year, self.moment) {
            (Some(file), Some(moment)) => {
                let (mut site, (month, day)) = (file.climate.site, moment.month_and_day());
                let date = site.time.with_date(None, month.into(), day.into());
                site.time = date
                    .map_err(|_| CliError::Usage("--moment is on a day that the weather file lacks".into()))?
                    .with_hour(moment.hour());
                daylight.site = Some(site);
            }
            (None, Some(_)) => return Err(CliError::Usage("--moment needs --year".into())),
            (None, _) if weather == Some(Weather::Recorded) => {
                return Err(CliError::Usage("--weather recorded needs --year".into()));
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether it, or one of the `settings`, asks for a light of its own.
    pub fn is_given(&self, settings: &GivenSettings<true>) -> bool {
        let adds_nothing =
            self.sun.is_empty() && self.lamp.is_empty() && self.spot.is_empty() && self.area_light.is_empty();
        self.sky.is_some()
            || self.year.is_some()
            || !adds_nothing
            || ["daylight", "showroom", "ground"].iter().any(|option| settings.is_given(option))
    }

    /// `opened` already has the `settings`. What is given takes the place of a settings file's other kinds of sky.
    pub fn apply(&self, opened: &mut Opened, settings: &GivenSettings<true>) -> Result<(), CliError> {
        let was_dark = !self.sun.is_empty() && self.sky.is_none() && opened.subject().light_if_dark();
        let (document, has_sky_or_sun) = (&mut opened.document, self.sky.is_some() || !self.sun.is_empty());
        if has_sky_or_sun || settings.is_given("showroom") && !settings.is_given("daylight") {
            document.daylight.site = None;
        }
        document.surroundings.showroom &= !has_sky_or_sun;
        self.apply_year(document, settings)?;
        match &self.sky {
            Some(SkySource::Uniform(radiance)) => document.sky = Some(SkyChoice::Uniform(*radiance)),
            Some(SkySource::File(path)) => document.sky = Some(SkyChoice::Panorama(Panorama::load(path)?)),
            None => {}
        }
        let (has_panorama, has_daylight) = (document.panorama().is_some(), document.daylight.site.is_some());
        let needs = [
            (
                "sky-rotation",
                self.sky_rotation.is_some(),
                has_panorama || document.surroundings.showroom,
                "a panorama; give one with --sky",
            ),
            ("sky-sun", settings.is_given("sky-sun"), has_panorama, "a panorama; give one with --sky"),
            ("weather", settings.is_given("weather"), has_daylight, "--daylight"),
            ("hours", settings.is_given("hours"), has_daylight, "--daylight"),
        ];
        if let Some((option, .., need)) =
            needs.into_iter().find(|&(_, is_given, is_met, _)| is_given && !is_met)
        {
            return Err(CliError::Usage(format!("--{option} needs {need}")));
        }
        document.sky_rotation = self.sky_rotation.or(document.sky_rotation);
        (document.sun_size, document.lamp_radius) =
            (self.sun_size.or(document.sun_size), self.lamp_radius.or(document.lamp_radius));
        for light in &mut document.lights {
            light.size = light.size.filter(|_| self.sun_size.is_none());
            light.radius = light.radius.filter(|_| self.lamp_radius.is_none());
        }
        document
            .lights
            .extend(self.sun.iter().map(LightEdit::from).chain(self.lamp.iter().chain(&self.spot).cloned()));
        document.area_lights.extend_from_slice(&self.area_light);
        if was_dark {
            console::warn("--sun alone leaves the sky black; --sky 4500,6000,8500 is the default sky");
        }
        if matches!(self.sky, Some(SkySource::File(_))) {
            warn_if_outshone(opened);
        }
        Ok(())
    }
}

fn warn_if_outshone(opened: &Opened) {
    let scene = opened.scene();
    let suns = scene.lights.iter().filter(|(_, light)| light.shines() && !light.is_lamp());
    let (sun, sky) =
        (suns.map(|(_, sun)| sun.intensity).fold(0.0, f32::max), luminance(scene.sky.level_illuminance()));
    if sky < FAINTEST_SKY * sun {
        console::warn(format_args!(
            "the panorama gives {sky:.1} lx and will look black beside a sun of {sun:.0} lx; try --sky-sun take or match"
        ));
    }
}
