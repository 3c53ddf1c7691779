//! Every setting. Defaults and presets are the library's own.

use std::ops::RangeInclusive;

use voxcone::{
    bake::MapSettings,
    gi::{ConeMode, Cones, VoxelSettings},
    render::{Layer, RenderSettings, WhiteBalance},
};

use super::{
    description::{Notation, Optional, Place, Section, Setting},
    value::{MAX_MAGNITUDE, Value},
};
use crate::document::Document;

const FINEST: u32 = *VoxelSettings::RESOLUTIONS.end();
const GIB: f64 = (1 << 30) as f64;
const POSITIVE: RangeInclusive<f64> = 1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE;

/// A setting of this field of a document, with nothing special about it.
macro_rules! at {
    ($($field:ident).+) => {
        Setting {
            place: Place {
                key: stringify!($($field).+),
                read: |document| &document.$($field).+,
                write: |document| &mut document.$($field).+,
            },
            option: "",
            label: "",
            section: Section::Tracing,
            help: "",
            notation: Notation::Plain,
            range: 0.0..=u32::MAX as f64,
            is_unlimited_in_files: false,
            slider: None,
            is_logarithmic: false,
            optional: None,
            is_preset: false,
            applies: |_| true,
        }
    };
}

/// In the order in which they are shown and applied. The preset is first, so that the rest override it.
pub static SETTINGS: &[Setting] = &[
    Setting {
        option: "quality",
        label: "Preset",
        section: Section::Tracing,
        help: "A preset for cones, shadow maps and bounces. Higher is slower and less noisy. The other \
               cone settings override it.",
        ..at!(voxels.quality)
    },
    Setting {
        option: "cone-mode",
        label: "Mode",
        section: Section::Tracing,
        help: "How diffuse cones are aimed and ended. Classic is the textbook's six fixed cones, \
               which leak, for comparison.",
        ..at!(cones.mode)
    },
    Setting {
        option: "subdivision",
        label: "Subdivide the picture",
        section: Section::Tracing,
        help: "Warnock's subdivision: squares of the picture that one smooth surface fills share their cones. Off \
               traces and denoises every pixel by itself, as in a small picture.",
        is_preset: true,
        ..at!(cones.subdivision)
    },
    Setting {
        option: "seed",
        label: "Seed",
        section: Section::Tracing,
        help: "Chooses every sampling pattern. The same seed, adapter and settings give the same picture.",
        notation: Notation::Seed,
        slider: Some(|_, _| 0.0..=99.0),
        ..at!(cones.seed)
    },
    Setting {
        option: "aperture",
        label: "Aperture",
        section: Section::DiffuseCones,
        help: "The full angle of diffuse cones. Wide ones end sooner and are smoother, but less exact.",
        notation: Notation::Degrees,
        range: 0.0..=90.0,
        is_preset: true,
        applies: |document| document.cones.mode != ConeMode::Classic,
        ..at!(cones.aperture)
    },
    Setting {
        option: "classic-aperture",
        label: "Aperture",
        section: Section::DiffuseCones,
        help: "The same in the classic mode. Narrow ones leak less, and leave gaps between the six.",
        notation: Notation::Degrees,
        range: Cones::LEAST_CLASSIC_APERTURE as f64..=90.0,
        applies: |document| document.cones.mode == ConeMode::Classic,
        ..at!(cones.classic_aperture)
    },
    Setting {
        option: "cones",
        label: "Count",
        section: Section::DiffuseCones,
        help: "Diffuse cones from each traced pixel in a frame. More take longer, and leave less noise.",
        range: 1.0..=Cones::MAX_COUNT as f64,
        is_logarithmic: true,
        is_preset: true,
        applies: |document| document.cones.mode != ConeMode::Classic,
        ..at!(cones.count)
    },
    Setting {
        option: "bounces",
        label: "Bounces",
        section: Section::DiffuseCones,
        help: "Indirect reflections.",
        range: 0.0..=Cones::MAX_BOUNCES as f64,
        optional: Some(Optional {
            switch: "Limit the bounces",
            otherwise: "until the light has faded",
            initial: |_| 1.0,
        }),
        is_preset: true,
        ..at!(cones.bounces)
    },
    Setting {
        option: "cone-distance",
        label: "Distance",
        section: Section::DiffuseCones,
        help: "A cone that gets this far, in the scene's units, sees the sky.",
        notation: Notation::Length,
        range: POSITIVE,
        slider: Some(|_, size| size * 1e-3..=size),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Limit the distance",
            otherwise: "until it meets a surface",
            initial: |size| size / 4.0,
        }),
        ..at!(cones.distance)
    },
    Setting {
        option: "glossy-scale",
        label: "Glossy aperture",
        section: Section::OtherCones,
        help: "Multiplies the aperture that a reflection takes from its surface's roughness.",
        notation: Notation::Factor,
        range: 0.0..=100.0,
        slider: Some(|_, _| 0.0..=4.0),
        ..at!(cones.glossy_scale)
    },
    Setting {
        option: "eye-aperture",
        label: "Eye aperture",
        section: Section::OtherCones,
        help: "The full angle of cones from the eye, in the voxels layer. Wider ones read coarser levels \
               sooner.",
        notation: Notation::Degrees,
        range: 0.0..=90.0,
        slider: Some(|_, _| 0.0..=20.0),
        ..at!(cones.eye_aperture)
    },
    Setting {
        option: "resolution",
        label: "Resolution",
        section: Section::Octree,
        help: "Leaf voxels along the scene's edge. Twice as many halve the leaves at every distance, and \
               take about four times the memory.",
        notation: Notation::Resolution,
        range: *VoxelSettings::RESOLUTIONS.start() as f64..=FINEST as f64,
        ..at!(voxels.resolution)
    },
    Setting {
        option: "bounds",
        label: "Covers",
        section: Section::Octree,
        help: "Where the voxels are finest. Auto holds the whole scene, is finest at the camera, and \
               follows it. The whole scene, or a box, has one size of voxel over the cube on its longest \
               side.",
        ..at!(voxels.coverage)
    },
    Setting {
        option: "min-level",
        label: "Full levels",
        section: Section::Octree,
        help: "This many levels from the top are subdivided even where they are empty.",
        range: 0.0..=FINEST.ilog2() as f64,
        is_unlimited_in_files: true,
        slider: Some(|document, _| 0.0..=root_level(document).min(6.0)),
        ..at!(voxels.min_level)
    },
    Setting {
        option: "memory-budget",
        label: "Budget",
        section: Section::Octree,
        help: "The most GPU memory for the octree, its light and the view: MiB, or with a unit, as in 1.5GiB; \
               in a settings file, bytes. With auto bounds, far detail gives way until it fits. Otherwise, what \
               will not fit is refused before it is allocated, with the resolution that would.",
        notation: Notation::Bytes,
        range: 1.0..=MAX_MAGNITUDE,
        is_unlimited_in_files: true,
        slider: Some(|_, _| GIB / 64.0..=GIB * 32.0),
        is_logarithmic: true,
        optional: Some(Optional { switch: "Limit the memory", otherwise: "no limit", initial: |_| GIB }),
        ..at!(voxels.memory_budget)
    },
    Setting {
        option: "layer",
        label: "Layer",
        section: Section::Layer,
        help: "What the picture shows.",
        ..at!(picture.layer)
    },
    Setting {
        option: "voxel-level",
        label: "Voxel level",
        section: Section::Layer,
        help: "The one level that the voxels layer shows. 0 is the leaves.",
        range: 0.0..=FINEST.ilog2() as f64,
        is_unlimited_in_files: true,
        slider: Some(|document, _| 0.0..=root_level(document) - 1.0),
        optional: Some(Optional {
            switch: "Show one level",
            otherwise: "leaves when near, coarser when far",
            initial: |_| 1.0,
        }),
        applies: |document| document.picture.layer == Layer::Voxels,
        ..at!(picture.voxel_level)
    },
    Setting {
        option: "luminance-range",
        label: "Scale",
        section: Section::Layer,
        help: "The cd/m² at the cold and hot ends of the luminance layer's logarithmic scale.",
        notation: Notation::Luminance,
        range: POSITIVE,
        slider: Some(|_, _| 1e-3..=1e6),
        is_logarithmic: true,
        applies: |document| document.picture.layer == Layer::Luminance,
        ..at!(picture.luminance_range)
    },
    Setting {
        option: "illuminance-range",
        label: "Lux",
        section: Section::Layer,
        help: "The lux at the cold and hot ends of the illuminance layer's logarithmic scale. A work plane's \
               plan fits its own scale unless this is changed.",
        notation: Notation::Lux,
        range: POSITIVE,
        slider: Some(|_, _| 0.1..=2e5),
        is_logarithmic: true,
        applies: |document| document.picture.layer == Layer::Illuminance,
        ..at!(picture.illuminance_range)
    },
    Setting {
        option: "split",
        label: "Split at",
        section: Section::Overlays,
        help: "Left of this share of the width, the final layer has no bounced light.",
        notation: Notation::Share,
        range: 0.0..=1.0,
        optional: Some(Optional { switch: "Split view", otherwise: "no split", initial: |_| 0.5 }),
        ..at!(picture.split)
    },
    Setting {
        option: "squares",
        label: "Warnock's squares",
        section: Section::Overlays,
        help: "Draws the squares of Warnock's subdivision over the picture, coloured by the rule that ended each.",
        notation: Notation::Flag,
        ..at!(picture.squares)
    },
    Setting {
        option: "exposure",
        label: "Exposure",
        section: Section::Exposure,
        help: "What light is multiplied by: 1 over the cd/m² that become white, or a camera's value at ISO 100, \
               as in EV12. Automatic exposure shows the typical luminance as middle grey, or up to a stop darker \
               beside a window or a patch of sun. Before a backdrop, it shows white paper as white.",
        notation: Notation::Factor,
        range: 1e-45..=MAX_MAGNITUDE,
        ..at!(picture.exposure)
    },
    Setting {
        option: "metering",
        label: "Metering",
        section: Section::Exposure,
        help: "What automatic exposure looks at: the solid surfaces, or the background too.",
        ..at!(picture.metering)
    },
    Setting {
        option: "compensation",
        label: "Compensation",
        section: Section::Exposure,
        help: "Added to the exposure. Each stop doubles the picture's brightness.",
        notation: Notation::Stops,
        range: -64.0..=64.0,
        slider: Some(|_, _| -6.0..=6.0),
        ..at!(picture.compensation)
    },
    Setting {
        option: "tone-map",
        label: "Tone mapper",
        section: Section::Exposure,
        help: "How exposed light is fitted to the screen. Photo and soft leave shadows and mid-tones as they \
               are, photo keeps the most detail in highlights, and neutral is Khronos PBR Neutral. Before a \
               backdrop, photo is neutral.",
        ..at!(picture.tone_map)
    },
    Setting {
        option: "white-balance",
        label: "White balance",
        section: Section::Lens,
        help: "The temperature of the light that is shown as white, in kelvin. Automatic balance takes that of \
               the light which falls on the surfaces in view.",
        notation: Notation::Kelvin,
        range: *WhiteBalance::KELVINS.start() as f64..=*WhiteBalance::KELVINS.end() as f64,
        is_logarithmic: true,
        ..at!(picture.white_balance)
    },
    Setting {
        option: "f-number",
        label: "F-number",
        section: Section::Lens,
        help: "Blurs what is out of focus, as a lens of this f-number does on a full-frame camera, if the scene is \
               in metres. Half the number gives twice the blur.",
        range: 0.001..=1000.0,
        slider: Some(|_, _| 0.1..=22.0),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Depth of field",
            otherwise: "everything is sharp",
            initial: |_| 1.4,
        }),
        ..at!(picture.f_number)
    },
    Setting {
        option: "focus",
        label: "Focus",
        section: Section::Lens,
        help: "With an f-number, the distance along the view axis that is sharp.",
        notation: Notation::Length,
        range: POSITIVE,
        slider: Some(|_, size| size * 1e-2..=size * 4.0),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Focus by hand",
            otherwise: "that of the surface in the picture's middle",
            initial: |size| size / 4.0,
        }),
        applies: |document| document.picture.f_number.is_some(),
        ..at!(picture.focus)
    },
    Setting {
        option: "bloom",
        label: "Bloom",
        section: Section::Lens,
        help: "The share of light that the lens scatters, which makes lamps and windows glow. A real one's is \
               about 0.02.",
        notation: Notation::Share,
        range: 0.0..=1.0,
        slider: Some(|_, _| 0.0..=0.2),
        ..at!(picture.bloom)
    },
    Setting {
        option: "still-frames",
        label: "Still frames",
        section: Section::Refinement,
        help: "The window refines a still view for this many frames, and then idles.",
        slider: Some(|_, _| 1.0..=4096.0),
        is_logarithmic: true,
        ..at!(picture.still_frames)
    },
    Setting {
        option: "antialiasing",
        label: "Antialiasing",
        section: Section::Refinement,
        help: "Samples move about the pixel, which smooths edges over a few frames.",
        ..at!(picture.antialiasing)
    },
    Setting {
        option: "texture-filter",
        label: "Textures",
        section: Section::Refinement,
        help: "How textures are read where they are far away or seen at a slant. Anisotropic is the sharpest, \
               and comes with the high and reference presets; the others have trilinear.",
        is_preset: true,
        ..at!(picture.texture_filter)
    },
    Setting {
        option: "scale",
        label: "Picture scale",
        section: Section::Refinement,
        help: "Each frame traces this share of the picture's width and height, and successive frames are \
               put together at the full size. In software the window starts with less.",
        notation: Notation::Share,
        range: *RenderSettings::SCALES.start() as f64..=*RenderSettings::SCALES.end() as f64,
        ..at!(picture.scale)
    },
    Setting {
        option: "frame-rate",
        label: "Frames a second",
        section: Section::Refinement,
        help: "While things move, the window lowers the scale as far as it must to keep this many frames \
               a second. On a GPU it starts with 30, unless a scale or a settings file is given.",
        range: 1.0..=1000.0,
        slider: Some(|_, _| 10.0..=240.0),
        optional: Some(Optional {
            switch: "Hold a frame rate",
            otherwise: "a fixed scale",
            initial: |_| 30.0,
        }),
        ..at!(window.frame_rate)
    },
    Setting {
        option: "transparent",
        label: "Transparent background",
        section: Section::Output,
        help: "A .png, .webp or .exr gets an alpha channel in place of the sky. Of a ground, only the shadows are \
               kept. The window shows it over black.",
        notation: Notation::Flag,
        ..at!(picture.transparent)
    },
    Setting {
        option: "layers",
        label: "More layers in an EXR",
        section: Section::Output,
        help: "Further layers for an .exr to hold, each in channels under its name.",
        ..at!(output.layers)
    },
    Setting {
        option: "panorama",
        label: "360° panorama",
        section: Section::Output,
        help: "Pictures and videos show everything around the camera. They are level, equirectangular, and twice as \
               wide as they are high.",
        notation: Notation::Flag,
        ..at!(output.panorama)
    },
    Setting {
        option: "jpeg-quality",
        label: "JPEG quality",
        section: Section::Output,
        help: "A higher one keeps more detail, in a larger file.",
        range: 1.0..=100.0,
        ..at!(output.jpeg_quality)
    },
    Setting {
        option: "sky-strength",
        label: "Strength",
        section: Section::Sky,
        help: "Multiplies the sky, whichever kind it is.",
        notation: Notation::Factor,
        range: 0.0..=MAX_MAGNITUDE,
        slider: Some(|_, _| 1e-2..=1e5),
        is_logarithmic: true,
        applies: |document| document.surroundings.sky_lux.is_none(),
        ..at!(surroundings.sky_strength)
    },
    Setting {
        option: "sky-lux",
        label: "Sky lux",
        section: Section::Sky,
        help: "Scales the sky so that it alone puts this on open level ground, whatever its strength.",
        notation: Notation::Lux,
        range: 0.0..=MAX_MAGNITUDE,
        slider: Some(|_, _| 1.0..=1e5),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Set the sky's lux",
            otherwise: "the sky's own",
            initial: |_| 1e4,
        }),
        ..at!(surroundings.sky_lux)
    },
    Setting {
        option: "sky-sun",
        label: "The sun",
        section: Section::Sky,
        help: "With a panorama: keep the scene's sun as it is, take the sun from the panorama, or match the \
               panorama's brightness and rotation to the scene's sun.",
        applies: |document| {
            document.panorama().is_some()
                && document.daylight.site.is_none()
                && !document.surroundings.showroom
        },
        ..at!(surroundings.sky_sun)
    },
    Setting {
        option: "showroom",
        label: "Showroom",
        section: Section::Staging,
        help: "Soft boxes in place of the sun and sky, with a ground, a backdrop and a close view.",
        notation: Notation::Flag,
        ..at!(surroundings.showroom)
    },
    Setting {
        option: "ground",
        label: "Ground",
        section: Section::Staging,
        help: "Puts a matte ground under the models, which takes their shadows. It has the ground's \
               reflectance, or the backdrop's colour.",
        notation: Notation::Flag,
        applies: |document| !document.surroundings.showroom,
        ..at!(surroundings.ground)
    },
    Setting {
        option: "backdrop",
        label: "Paper",
        section: Section::Staging,
        help: "The eye sees paper of this linear colour in place of the sky, as bright as it would be on open \
               ground. Automatic exposure shows just that colour. The sky still gives the light.",
        range: 0.0..=1.0,
        optional: Some(Optional {
            switch: "Choose a backdrop",
            otherwise: "the sky, or the showroom's grey",
            initial: |_| 0.5,
        }),
        ..at!(surroundings.backdrop)
    },
    Setting {
        option: "daylight",
        label: "Place",
        section: Section::Daylight,
        help: "The sun and sky of a place and a moment, in place of all others: degrees north and east, and a \
               time such as 2026-06-21T14:30-07:00.",
        optional: Some(Optional {
            switch: "Daylight of a place and time",
            otherwise: "the scene's own light",
            initial: |_| 0.0,
        }),
        ..at!(daylight.site)
    },
    Setting {
        option: "weather",
        label: "Weather",
        section: Section::Daylight,
        help: "For daylight: the CIE standard clear sky with its sun, the CIE standard overcast sky with none, or \
               what the weather file has recorded.",
        applies: |document| document.daylight.site.is_some(),
        ..at!(daylight.weather)
    },
    Setting {
        option: "north",
        label: "North",
        section: Section::Daylight,
        help: "North is −Z and east +X, unless turned by this much clockwise, seen from above.",
        notation: Notation::Degrees,
        range: -MAX_MAGNITUDE..=MAX_MAGNITUDE,
        slider: Some(|_, _| -180.0..=180.0),
        ..at!(daylight.north)
    },
    Setting {
        option: "ground-reflectance",
        label: "Ground reflects",
        section: Section::Daylight,
        help: "The share of light that the ground reflects, where the model has none of its own.",
        notation: Notation::Share,
        range: 0.0..=1.0,
        ..at!(daylight.ground)
    },
    Setting {
        option: "grid",
        label: "Height",
        section: Section::WorkPlane,
        help: "The Y of a level grid of sensors that face up, to be measured.",
        notation: Notation::Length,
        range: -MAX_MAGNITUDE..=MAX_MAGNITUDE,
        slider: Some(|_, _| 0.0..=3.0),
        optional: Some(Optional { switch: "Lay a work plane", otherwise: "no work plane", initial: |_| 0.8 }),
        ..at!(grid.height)
    },
    Setting {
        option: "grid-spacing",
        label: "Spacing",
        section: Section::WorkPlane,
        help: "From one of its sensors to the next.",
        notation: Notation::Length,
        range: POSITIVE,
        slider: Some(|_, size| size * 1e-3..=size * 0.2),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Set the spacing",
            otherwise: "by each room's size",
            initial: |_| 0.5,
        }),
        applies: |document| document.grid.height.is_some(),
        ..at!(grid.spacing)
    },
    Setting {
        option: "grid-margin",
        label: "Margin",
        section: Section::WorkPlane,
        help: "Its sensors keep this far from walls.",
        notation: Notation::Length,
        range: 0.0..=MAX_MAGNITUDE,
        slider: Some(|_, _| 0.0..=1.0),
        applies: |document| document.grid.height.is_some(),
        ..at!(grid.margin)
    },
    Setting {
        option: "grid-area",
        label: "Corner",
        section: Section::WorkPlane,
        help: "Two opposite corners of the rectangle that it fills.",
        optional: Some(Optional {
            switch: "Set the area",
            otherwise: "the rooms, or else the whole scene",
            initial: |size| size / 8.0,
        }),
        applies: |document| document.grid.height.is_some(),
        ..at!(grid.area)
    },
    Setting {
        option: "noise",
        label: "Noise",
        section: Section::Measuring,
        help: "The standard error that a sensor may keep, as a share of its lux. Half as much takes four times as long.",
        notation: Notation::Share,
        range: 0.001..=1.0,
        slider: Some(|_, _| 0.001..=0.1),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Set the noise goal",
            otherwise: "0.02, 0.01, 0.005 or 0.002, by the preset",
            initial: |_| 0.01,
        }),
        ..at!(measuring.noise)
    },
    Setting {
        option: "turntable",
        label: "Turntable",
        section: Section::Motion,
        help: "The camera goes once round what it looks at, in the film's duration.",
        notation: Notation::Flag,
        ..at!(film.turntable)
    },
    Setting {
        option: "hours",
        label: "Hour",
        section: Section::Motion,
        help: "The daylight's hour at the film's start and at its end.",
        notation: Notation::Hours,
        range: 0.0..=24.0,
        optional: Some(Optional { switch: "Let the day pass", otherwise: "a fixed hour", initial: |_| 7.0 }),
        applies: |document| document.daylight.site.is_some(),
        ..at!(film.hours)
    },
    Setting {
        option: "duration",
        label: "Duration",
        section: Section::Motion,
        help: "The seconds that the path, the turntable and the hours take, and that a whole film lasts.",
        notation: Notation::Seconds,
        range: 0.001..=1e5,
        slider: Some(|_, _| 1.0..=120.0),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Set the duration",
            otherwise: "the animation's, or else 8",
            initial: |_| 8.0,
        }),
        ..at!(film.duration)
    },
    Setting {
        option: "ease",
        label: "Ease in and out",
        section: Section::Motion,
        help: "Those motions gather speed in the first fifth of the time, and lose it in the last.",
        notation: Notation::Flag,
        ..at!(film.ease)
    },
    Setting {
        option: "fps",
        label: "Rate",
        section: Section::Film,
        help: "Frame n of a sequence shows the time n / N.",
        range: 9e-7..=MAX_MAGNITUDE,
        slider: Some(|_, _| 1.0..=60.0),
        ..at!(film.fps)
    },
    Setting {
        option: "carry",
        label: "Carry the light",
        section: Section::Film,
        help: "Whether each picture of a sequence goes on from the light of the last, which is several times \
               faster than starting cold. Auto does so in a video.",
        ..at!(film.carry)
    },
    Setting {
        option: "carry-frames",
        label: "Frames each",
        section: Section::Film,
        help: "Frames to run for each picture that carries its light. More leave less noise, and less lag \
               behind a light that changes.",
        range: 1.0..=1024.0,
        slider: Some(|_, _| 1.0..=32.0),
        ..at!(film.carry_frames)
    },
    Setting {
        option: "direct",
        label: "With direct light",
        section: Section::Bake,
        help: "The lightmaps also hold the first light of lamps and suns, so that an engine needs no shadow maps.",
        notation: Notation::Flag,
        ..at!(bake.direct)
    },
    Setting {
        option: "texel-density",
        label: "Density",
        section: Section::Bake,
        help: "A lightmap's texels along a metre.",
        range: POSITIVE,
        slider: Some(|_, size| 20.0 / size..=2000.0 / size),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Set the density",
            otherwise: "by the scene's area",
            initial: |size| 200.0 / size,
        }),
        ..at!(bake.density)
    },
    Setting {
        option: "map-size",
        label: "Largest map",
        section: Section::Bake,
        help: "The most texels along a lightmap's side. What does not fit goes on further maps.",
        range: *MapSettings::SIZES.start() as f64..=*MapSettings::SIZES.end() as f64,
        is_logarithmic: true,
        ..at!(bake.size)
    },
    Setting {
        option: "texel-paths",
        label: "Paths",
        section: Section::Bake,
        help: "The mean number of paths from a texel. The noisiest texels get the most.",
        range: *MapSettings::PATHS.start() as f64..=*MapSettings::PATHS.end() as f64,
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Set the paths",
            otherwise: "48, 96, 256 or 1024, by the preset",
            initial: |_| 256.0,
        }),
        ..at!(bake.paths)
    },
    Setting {
        option: "probe-spacing",
        label: "Spacing",
        section: Section::Bake,
        help: "From one baked probe to the next.",
        notation: Notation::Length,
        range: POSITIVE,
        slider: Some(|_, size| size * 0.01..=size * 0.5),
        is_logarithmic: true,
        optional: Some(Optional {
            switch: "Space the probes",
            otherwise: "8 texels, or wider to keep to about 2048 probes",
            initial: |size| size * 0.05,
        }),
        ..at!(bake.probe_spacing)
    },
];

fn root_level(document: &Document) -> f64 {
    document.voxels.resolution.ilog2().into()
}

impl Setting {
    /// Choosing a preset also sets everything that presets choose.
    pub fn set(&self, document: &mut Document, value: Value) {
        self.set_alone(document, value);
        if self.place.key == "voxels.quality" {
            let mut preset = Document { cones: document.voxels.quality.into(), ..Document::default() };
            preset.picture.texture_filter = document.voxels.quality.into();
            for follower in SETTINGS.iter().filter(|setting| setting.is_preset) {
                follower.set(document, follower.get(&preset));
            }
        }
    }

    pub fn set_alone(&self, document: &mut Document, value: Value) {
        (self.place.write)(document).set(value);
        document.stopgaps.retain(|stopgap| stopgap.key != self.place.key);
    }
}
