mod saving;
mod scenes;

use std::{fs, path::Path};

use glam::{DVec3, Vec3};
use voxcone::{
    gi::{Cones, Quality},
    scene::{Light, LightKind, Projection, Scene, Sky, builtin},
};

use super::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/settings-v1.toml");

fn named<'a, T: Part>(pool: &'a voxcone::scene::Pool<T>, name: &str) -> (voxcone::scene::Id<T>, &'a T) {
    pool.iter().find(|(_, part)| part.name() == name).unwrap()
}

#[test]
fn version_1_gives_the_scene_that_it_describes() {
    let opened = Opened::open(Path::new(FIXTURE)).unwrap();
    let (scene, document) = (opened.scene(), &opened.document);
    assert_eq!(opened.model.warnings, [""; 0]);
    let (_, key) = named(&scene.lights, "Key");
    assert_eq!(key.kind, LightKind::Spot { inner: 20_f32.to_radians(), outer: 35_f32.to_radians() });
    assert_eq!((key.intensity, key.enabled, named(&scene.lights, "Fill").1.enabled), (900.0, true, false));
    assert_eq!(named(&scene.materials, "Red").1.base_color.to_array(), [0.1, 0.2, 0.8, 1.0]);
    assert_eq!(named(&scene.objects, "Short block").1.transforms[0].translation.y, 0.55);
    assert_eq!(scene.sky, Sky::Uniform(Vec3::new(20.0, 30.0, 60.0)));
    assert!(scene.bounds().min.z < -6.0, "the sculpture is in its place");
    assert_eq!(document.cones, with!(Cones { aperture: 25.0, bounces: Some(2), ..Quality::High.into() }));
    assert_eq!(document.picture.metering, voxcone::render::Metering::Frame);
    let plan = document.views[0].camera();
    assert!((plan.rotation * Vec3::Y).abs_diff_eq(Vec3::X, 1e-6) && plan.forward().y < -0.999);
    assert_eq!(plan.projection, Projection::Orthographic { height: 2.0 });
}

#[test]
fn a_saved_document_is_relative_keeps_any_name_and_reads_back_the_same() {
    let root = tempfile::tempdir().unwrap();
    ["models/über", "looks"].iter().for_each(|folder| fs::create_dir_all(root.path().join(folder)).unwrap());
    let (scene, file) = (root.path().join("models/über/a b.obj"), root.path().join("looks/night.toml"));
    fs::write(&scene, "").unwrap();
    let mut document = Document::read(Path::new(FIXTURE)).unwrap();
    (document.sculpture, document.scene) = (None, Some(scene));
    document.lights[0].name = "\"\n[voxels]\nresolution = 3 # \\ ''' 灯".into();
    document.write(&file, None).unwrap();

    let text = fs::read_to_string(&file).unwrap();
    assert!(text.starts_with("version = 2\nscene = \"../models/über/a b.obj\"\n"), "{text}");
    assert!(text.contains("roughness = 0.4\n"), "{text}");
    let read = Document::read(&file).unwrap();
    assert!(read.scene.as_ref().unwrap().is_file());
    assert_eq!(Document { scene: document.scene.clone(), ..read }, document);
}

#[test]
fn a_scene_that_is_named_by_its_address_is_found_beside_the_settings() {
    let root = tempfile::tempdir().unwrap();
    let (scene, file) = (root.path().join("a+b c.obj"), root.path().join("look.toml"));
    fs::write(&file, "version = 2\nscene = 'https://example.org/models/a+b%20c.obj?v=2'").unwrap();
    let message = Document::read(&file).unwrap_err().to_string();
    assert!(message.ends_with("download it into the folder of the settings"), "{message}");
    fs::write(&scene, "").unwrap();
    assert_eq!(Document::read(&file).unwrap().scene, Some(scene));
}

#[test]
fn a_file_reads_the_same_when_saved_on_windows() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("models")).unwrap();
    fs::write(root.path().join("models/hall.obj"), "").unwrap();
    let read = |bytes: &[u8]| {
        fs::write(root.path().join("a.toml"), bytes).unwrap();
        Document::read(&root.path().join("a.toml")).unwrap()
    };
    let plain = read("version = 1\nscene = 'models/hall.obj'\n[[lights]]\nname = 'Küche'\n".as_bytes());
    let windows = "\u{feff}version = 1\r\nscene = 'models\\hall.obj'\r\n[[lights]]\r\nname = 'Küche'\r\n";
    assert_eq!(read(windows.as_bytes()), plain);
    assert_eq!(read(&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), plain);
}

#[test]
fn a_fault_is_named() {
    for (text, named) in [
        ("skye = [1, 1, 1]", "line 3: unknown field `skye`"),
        ("[cones]\napperture = 3", "line 4: unknown field `apperture`"),
        ("[[lights]]\ncolour = [1, 1, 1]", "`colour`"),
        ("[voxels]\ncoverage = { box = { min = [0, 0, 0], max = [1, 1, 1], mid = 0 } }", "`mid`"),
        ("[[lights]]\nkind = 'area'", "`area`"),
        ("[[lights]]\nintensity = nan", "`lights.intensity`"),
        ("[[lights]]\nposition = [1, 2]", "line 4"),
        ("[[lights]]\nangles = [40, 20]", "`lights.angles`"),
        ("[[materials]]\nroughness = 7", "`materials.roughness`"),
        ("[voxels]\nresolution = 100", "`voxels.resolution`"),
        ("[cones]\ncount = 0", "`cones.count`"),
        ("[view]\neye = [1, 1, 1]\ntarget = [1, 1, 1]", "`view.eye`"),
        ("sky = [-1, 0, 0]", "`sky`"),
        ("sky = 3", "`sky`"),
        ("[[models]]\nscale = 2", "`file`"),
        ("[placement]\nscale = 0", "`placement.scale`"),
        ("[[area_lights]]\nsize = [1, 0]", "`area_lights.size`"),
        ("[[lights]]\nkelvin = 5", "`lights.kelvin`"),
        ("[daylight.site]\nlatitude = 91\nlongitude = 0\ntime = 2026-01-01T12:00Z", "latitude"),
        ("[daylight.site]\nlatitude = 0\nlongitude = 0\ntime = '2026-01-01T12:00'", "offset from UTC"),
        ("time = 1e300", "`time`"),
        ("[cones", "line 3"),
        ("time =\u{a0}1", r"\u{a0}"),
    ] {
        let message =
            Document::parse(&format!("version = 1\nscene = 'a.obj'\n{text}")).unwrap_err().to_string();
        assert!(message.contains(named), "{text}: {message}");
    }
    for (text, named) in
        [("version = 3\nnew = 1", "`version` is 3"), ("a = 1", "`version = 2`"), ("version = 1", "`scene`")]
    {
        assert!(Document::parse(text).unwrap_err().to_string().contains(named), "{text}");
    }
}

#[test]
fn a_damaged_file_never_panics() {
    let text = fs::read_to_string(FIXTURE).unwrap();
    let (own, mut refused) = (builtin::cornell_box(), 0);
    for step in 0..500 {
        let mut damaged = text.clone();
        // A prime stride reaches every part of the text, with every mark.
        let (place, mark) = (step * 7919 % text.len(), step % 8);
        damaged.replace_range(place..=place, ["-", "0", "e9", "\n", "[", "\"", "", "é"][mark]);
        match Document::parse(&damaged) {
            Ok(document) => assert!(document.apply_to(&own).bounds().size().is_finite()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 250, "{refused}");
}

#[test]
fn edits_find_their_parts_by_name_after_the_scene_has_changed() {
    let scene_of = |names: &[&str]| {
        let mut scene = Scene::default();
        for (name, x) in names.iter().zip(0..) {
            scene
                .lights
                .add(with!(Light { name: (*name).into(), ..Light::point(DVec3::X * f64::from(x), 1.0) }));
        }
        scene
    };
    let (old, mut document) = (scene_of(&["Desk", "Hall", "Porch"]), Document::default());
    let (hall, before) = named(&old.lights, "Hall");
    document.change_light(&old, hall, before, &with!(Light { intensity: 7.0, ..before.clone() }));
    document.remove_light(&old, named(&old.lights, "Porch").0);
    document.lights.push((&with!(Light { name: "New".into(), ..Light::sun(Vec3::Y, 3.0) })).into());
    let levels =
        |scene: Scene| scene.lights.iter().map(|(_, l)| (l.name.clone(), l.intensity)).collect::<Vec<_>>();
    assert_eq!(
        levels(document.apply_to(&old)),
        [("Desk".into(), 1.0), ("Hall".into(), 7.0), ("New".into(), 3.0)]
    );

    let new = scene_of(&["Hall", "Desk"]);
    assert_eq!(
        levels(document.apply_to(&new)),
        [("Hall".into(), 7.0), ("Desk".into(), 1.0), ("New".into(), 3.0)]
    );
    assert_eq!(named(&document.apply_to(&new).lights, "Hall").1.position.x, 0.0, "it moves with the file");
    assert_eq!(document.unmatched(&new), ["the scene has no light 'Porch' (index 2) to change"]);
    document.lights[0].name.push('\u{a0}');
    assert!(document.unmatched(&new)[0].contains(r"'Hall\u{a0}'"));
}

#[test]
fn a_scene_that_was_darkened_on_purpose_gets_no_daylight() {
    let mut opened = Opened::open(Path::new("builtin:cornell")).unwrap();
    let (lamp, _) = named(&opened.model.scene.materials, "Lamp");
    opened.document.edit_material(&opened.model.scene, lamp).emission = Some(Vec3::ZERO);
    opened.light_if_dark();
    assert!(opened.scene().lights.is_empty() && opened.document.sky.is_none());
}

#[test]
fn finding_parts_agrees_with_a_search_and_reads_each_name_a_fixed_number_of_times() {
    use std::{cell::Cell, rc::Rc};

    #[derive(Clone)]
    struct Counted(String, Rc<Cell<usize>>);

    impl Part for Counted {
        const KIND: &str = "Part";

        fn name(&self) -> &str {
            self.1.set(self.1.get() + 1);
            &self.0
        }
    }

    let name =
        |number: usize| if number.is_multiple_of(7) { String::new() } else { format!("n{}", number % 40) };
    let (mut pool, reads) = (voxcone::scene::Pool::default(), Rc::<Cell<usize>>::default());
    let ids: Vec<_> = (0..100).map(|number| pool.add(Counted(name(number), reads.clone()))).collect();
    pool.remove(ids[3]);
    let finder = parts::Finder::new(&pool);
    for wanted in (0..50).map(name).chain(["gone".into()]) {
        for index in (0..110).map(Some).chain([None]) {
            let mut namesakes = pool.iter().filter(|(_, part)| wanted.is_empty() || part.0 == wanted);
            let first = pool.iter().find(|(_, part)| !wanted.is_empty() && part.0 == wanted);
            let searched = namesakes.find(|(id, _)| Some(id.index()) == index).or(first);
            assert!(finder.find(&wanted, index) == searched.map(|(id, _)| id), "{wanted} {index:?}");
        }
    }
    assert!(reads.get() <= 2 * pool.len());
}
