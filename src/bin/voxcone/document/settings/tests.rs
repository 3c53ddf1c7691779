use std::collections::BTreeSet;

use voxcone::gi::Quality;

use super::*;
use crate::document::Document;

fn named(option: &str) -> &'static Setting {
    SETTINGS.iter().find(|setting| setting.option == option).unwrap()
}

fn blank() -> Document {
    Document::of("a.obj".as_ref())
}

fn through_a_file(document: &Document) -> Result<Document, String> {
    Document::parse(&toml::to_string(document).unwrap()).map_err(|cause| cause.to_string())
}

/// As they would be typed: the ends of its range and numbers past them, or all its words.
fn trials(setting: &Setting) -> Vec<String> {
    let (least, most) = setting.range.clone().into_inner();
    let numbers = [least, most, least - 1.0, (most + 1.0).min(1e18), least + 1.0].into_iter();
    match setting.default_value() {
        Value::Switch(_) | Value::Choice(_) => {
            setting.words().iter().map(|word| word.get_name().into()).collect()
        }
        Value::Coverage(_) => {
            COVERAGES.iter().map(|known| known.1).chain(["0,0,0,1,2,3"]).map(Into::into).collect()
        }
        Value::Several(_) => vec!["depth,albedo".into(), "none".into()],
        Value::Color(_) => vec!["0,0.5,1".into(), "0,0,2".into()],
        Value::Rectangle(_) => vec!["3,-1,0,2".into(), "0,0,0,1".into()],
        Value::Site(_) => vec!["-33.9,151.2,2026-12-21T09:15:30+11:00".into()],
        Value::Interval(_) => vec![format!("{least},{most}"), format!("{},1", least - 1.0)],
        _ if setting.notation == Notation::Bytes => numbers.map(|number| format!("{number}B")).collect(),
        _ => numbers.map(|number| number.to_string()).collect(),
    }
}

#[test]
fn every_key_of_the_settings_file_has_one_entry_and_one_option() {
    let defaults = serde_json::to_value(blank()).unwrap();
    let mut stored = BTreeSet::new();
    for (table, keys) in defaults.as_object().unwrap() {
        stored.extend(keys.as_object().into_iter().flatten().map(|(key, _)| format!("{table}.{key}")));
    }
    let described: BTreeSet<_> = SETTINGS.iter().map(|setting| setting.place.key.to_owned()).collect();
    let options: BTreeSet<_> = SETTINGS.iter().map(|setting| setting.option).collect();
    assert!(stored.is_subset(&described), "{:?}", Vec::from_iter(stored.difference(&described)));
    assert_eq!([described.len(), options.len()], [SETTINGS.len(); 2]);
}

#[test]
fn what_an_option_takes_is_saved_and_read_back_and_what_it_refuses_a_file_refuses() {
    for setting in SETTINGS {
        let (mut changes, key) = (0, setting.place.key);
        assert_eq!(setting.check(setting.default_value()), Ok(()), "{key}");
        for text in trials(setting) {
            if let Ok(value) = setting.parse(&text) {
                let mut document = blank();
                setting.set(&mut document, value);
                assert_eq!(
                    setting.parse(&setting.spell(setting.get(&document)).unwrap()),
                    Ok(value),
                    "{key}"
                );
                assert_eq!(through_a_file(&document).as_ref(), Ok(&document), "{key} = {text}");
                changes += usize::from(document != blank());
            } else if !setting.is_unlimited_in_files {
                let written = match setting.default_value() {
                    Value::Interval(_) | Value::Color(_) | Value::Rectangle(_) => format!("[{text}]"),
                    Value::Exposure(_) => format!("{{ fixed = {text} }}"),
                    Value::WhiteBalance(_) => format!("{{ kelvin = {text} }}"),
                    _ => text,
                };
                let file = Document::parse(&format!("version = 1\nscene = 'a.obj'\n{key} = {written}"));
                let message = file.expect_err(key).to_string();
                assert!(message.contains(key) || message.starts_with("line 3"), "{key}: {message}");
            }
        }
        assert!(changes > 0, "{key} cannot be changed");
    }
}

#[test]
fn version_1_files_keep_their_widest_values() {
    let text = "version = 1\nscene = 'a.obj'\nvoxels = { min_level = 99, memory_budget = 0 }\n\
                cones = { glossy_scale = 100, eye_aperture = 90, distance = 1e-18, seed = 4294967295 }\n\
                picture = { compensation = -64, voxel_level = 99, still_frames = 0 }";
    let Document { voxels, cones, picture, .. } = Document::parse(text).unwrap();
    assert_eq!((voxels.min_level, voxels.memory_budget), (99, Some(0)));
    assert_eq!((cones.glossy_scale, cones.eye_aperture, cones.distance), (100.0, 90.0, Some(1e-18)));
    assert_eq!((picture.compensation, picture.voxel_level, picture.still_frames), (-64.0, Some(99), 0));
}

#[test]
fn a_preset_means_the_same_when_chosen_and_when_read_from_a_file() {
    let quality = named("quality");
    for word in quality.words() {
        let (mut chosen, name) = (blank(), word.get_name());
        chosen.cones = Quality::Reference.into();
        quality.set(&mut chosen, quality.parse(name).unwrap());
        let read = Document::parse(&format!("version = 2\nscene = 'a.obj'\nvoxels.quality = '{name}'"));
        assert_eq!(read.unwrap(), chosen);
    }
}

#[test]
fn a_budget_is_in_mebibytes_unless_it_has_a_unit() {
    let read = |text| named("memory-budget").parse(text);
    let expected = [64 << 20, 3 << 29, 2_000_000, 4096].map(|bytes| Ok(Value::Whole(Some(bytes))));
    assert_eq!(["64", "1.5GiB", "2 MB", "4k"].map(read), expected);
    assert!(["", "0", "-1", "GiB", "1 litre", "1é"].into_iter().all(|text| read(text).is_err()));
}

#[test]
fn a_box_and_an_interval_need_their_ends_in_order() {
    for text in ["1,0,0,0,1,1", "1,1,1,1,1,1", "0,0,0,1,1", "all"] {
        assert!(named("bounds").parse(text).is_err(), "{text}");
    }
    assert!(named("luminance-range").parse("5,5").is_err());
}

#[test]
fn the_manual_has_each_setting_s_row() {
    let row = |setting: &Setting| {
        let words: Vec<_> = setting.words().iter().map(|word| word.get_name().to_owned()).collect();
        let value = match words.len() {
            _ if setting.notation == Notation::Flag => String::new(),
            1..=5 => format!(" {}", words.join("|")),
            _ => format!(" {}", setting.placeholder()),
        };
        let (option, key) = (format!("--{}{value}", setting.option).replace('|', "\\|"), setting.place.key);
        format!("| `{option}` | `{key}` | {} | {} |", setting.default_text(), setting.explanation())
    };
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/cli.md")).unwrap();
    let manual: BTreeSet<_> = manual.lines().collect();
    let missing: Vec<_> = SETTINGS.iter().map(row).filter(|row| !manual.contains(row.as_str())).collect();
    assert!(missing.is_empty(), "docs/cli.md lacks:\n{}", missing.join("\n"));
}
