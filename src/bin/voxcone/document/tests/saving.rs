//! What a save keeps of the file that it replaces, and what it leaves out.

use std::{fs, path::Path};

use glam::{DVec3, Vec3};
use voxcone::{gi::Quality, render::Exposure, scene::Light};

use crate::document::{Document, LightEdit, settings::SETTINGS};

const BY_HAND: &str = r#"# Küche at dusk
version = 2
scene = 'builtin:cornell'   # for now
sky = [
    1, 2, 3,  # bluish
]
voxels.quality = "high" # slow

# The main light.
[[lights]]  # key
name = "Key #1"
kind = "point"
intensity = 900   # as measured

# The second light.
[[lights]]
name = "Fill"
kind = "point"
# Half the key.
intensity = 450 # dim
radius = 0.1

[picture]
exposure = { ev = 6 } # indoors
# tone_map = "aces"
"#;

/// The text of a file that held `old`, after a `change` is saved. It must read back as what was saved.
#[track_caller]
fn saved(old: &str, change: impl FnOnce(&mut Document)) -> String {
    let folder = tempfile::tempdir().unwrap();
    let [file, copy] = ["a.toml", "b.toml"].map(|name| folder.path().join(name));
    fs::write(&file, old).unwrap();
    let mut document = Document::read(&file).unwrap();
    change(&mut document);
    for path in [&copy, &file] {
        document.write(path, Some(&file)).unwrap();
        assert_eq!(Document::read(path).unwrap(), document);
    }
    assert_eq!(fs::read(copy).unwrap(), fs::read(&file).unwrap());
    fs::read_to_string(file).unwrap()
}

fn set(document: &mut Document, option: &str, text: &str) {
    let setting = SETTINGS.iter().find(|setting| setting.option == option).unwrap();
    setting.set(document, setting.parse(text).unwrap());
}

#[test]
fn only_the_lines_whose_values_have_changed_are_written() {
    for old in [BY_HAND.to_owned(), BY_HAND.replace('\n', "\r\n")] {
        assert_eq!(saved(&old, |_| ()), old);
        let text = saved(&old, |document| {
            (document.lights[0].intensity, document.lights[1].name) = (Some(80.5), "Rim".into());
            document.picture.exposure = Exposure::Auto;
        });
        assert_eq!(text, old.replace("900", "80.5").replace("Fill", "Rim").replace("{ ev = 6 }", "\"auto\""));
    }
}

#[test]
fn a_comment_stays_with_its_light_and_outlives_its_key() {
    let text = saved(BY_HAND, |document| {
        document.lights.remove(0);
        document.lights.push(LightEdit::from(&Light::point(DVec3::Y, 7.0)));
        document.sky = Some(crate::document::SkyChoice::Uniform(Vec3::ONE));
        for (option, value) in [("quality", "low"), ("cones", "2"), ("daylight", "52,13,2026-06-21T12:00Z")] {
            set(document, option, value);
        }
    });
    for comment in BY_HAND.lines().filter_map(|line| Some(&line[line.find("# ")?..])) {
        assert_eq!(text.matches(comment).count(), 1, "{comment} in {text}");
    }
    assert!(text.contains("# The second light.\n[[lights]]\nname = \"Fill\""), "{text}");
    assert!(text.contains("# Half the key.\nintensity = 450 # dim\n"), "{text}");
}

#[test]
fn every_setting_can_be_saved_into_a_stored_file_of_either_version() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let folder = tempfile::tempdir().unwrap();
    let files = ["settings-v1.toml", "settings-v2.toml"].map(|name| fixtures.join(name));
    for [origin, other] in [[&files[0], &files[1]], [&files[1], &files[0]]] {
        let (document, file) = (Document::read(other).unwrap(), folder.path().join("a.toml"));
        let noted = fs::read_to_string(origin).unwrap().replace('\n', " # noted\n");
        fs::write(&file, &noted).unwrap();
        document.write(&file, Some(&file)).unwrap();
        let (text, again) = (fs::read_to_string(&file).unwrap(), Document::read(&file).unwrap());
        assert_eq!(again.text_for(&file).unwrap(), document.text_for(&file).unwrap());
        assert_eq!(text.matches("# noted").count(), noted.matches("# noted").count());
        assert!(text.contains("version = 2 # noted"), "{text}");
    }
}

#[test]
fn a_file_that_has_been_broken_since_it_was_opened_still_keeps_its_comments() {
    let folder = tempfile::tempdir().unwrap();
    let (file, document) = (folder.path().join("a.toml"), Document::of("builtin:town".as_ref()));
    fs::write(&file, "# mine\nversion = 2\n[voxels # half done\n").unwrap();
    document.write(&file, None).unwrap();
    assert!(fs::read_to_string(&file).unwrap().starts_with("# mine\n# half done\nversion = 2"));
    assert_eq!(Document::read(&file).unwrap(), document);
}

#[test]
fn a_stopgap_is_saved_only_once_the_user_has_chosen_it() {
    let read_back =
        |document: &Document| Document::parse(&document.text_for("a.toml".as_ref()).unwrap()).unwrap();
    let mut chosen = Document::of("builtin:town".as_ref());
    let mut used = chosen.clone();
    used.as_stopgap(|Document { voxels, cones, picture, .. }| {
        (voxels.quality, *cones) = (Quality::Low, Quality::Low.into());
        (voxels.resolution, picture.scale) = (128, 0.5);
    });
    assert_eq!(read_back(&used), chosen);
    assert_eq!(read_back(&used.for_another("builtin:town".as_ref())), chosen);
    for (option, value) in [("aperture", "33"), ("scale", "0.5"), ("quality", "low")] {
        [&mut chosen, &mut used].into_iter().for_each(|document| set(document, option, value));
        assert_eq!(read_back(&used), chosen, "{option}");
    }
    assert_eq!((used.voxels.resolution, chosen.voxels.resolution), (128, 256));
}
