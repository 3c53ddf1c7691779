//! The timeline, the overlays and the sculpt tool.

use voxcone::gpu;

use super::*;
use crate::{
    document::SkyChoice,
    fixtures,
    viewer::shell::compositor::{Compositor, Controls},
};

#[test]
fn the_timeline_plays_pauses_scrubs_and_picks_the_clip() {
    let model = fixtures::sail(&[("Rise", Vec3::Y), ("Slide", Vec3::NEG_X)], |file| {
        // A white one would vanish under an even sky.
        file["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] =
            serde_json::json!([0.1, 0.1, 0.1, 1]);
    });
    let mut opened = Opened::new(quick("sail.gltf".as_ref()), model);
    opened.document.sky = Some(SkyChoice::Uniform(Vec3::splat(300.0)));
    let (sail, _) = opened.model.scene.objects.iter().next().unwrap();
    let mut window = Window::open(opened);
    let place = |app: &App| app.editor.scene().objects.get(sail).unwrap().transforms[0].translation;
    let (rest, still) = (place(window.app()), window.picture());

    window.slide("Time", 1.0);
    assert!((place(window.app()) - rest).abs_diff_eq(DVec3::Y * 0.5, 1e-6));
    assert!(difference(&still, &window.picture()) > 0.5);
    window.choose("Clip", "Slide");
    window.press(Modifiers::NONE, Key::Space);
    window.until("the sail to slide", |app| place(app).x < rest.x - 0.2);
    window.click("Pause");
    let paused = place(window.app());
    window.0.run_steps(3);
    assert_eq!((place(window.app()), paused.y), (paused, rest.y));
    window.click("Rest pose");
    assert_eq!(place(window.app()), rest);
    assert!(!window.app().editor.has_unsaved_changes());
}

/// The window without its controls.
fn composite(window: &mut Window) -> Vec<[u8; 4]> {
    let (gpu, format) = (window.app().live.gpu.clone(), wgpu::TextureFormat::Rgba8Unorm);
    let target = gpu
        .device
        .create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: WINDOW.x as u32,
                height: WINDOW.y as u32,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        })
        .create_view(&Default::default());
    let controls = Controls { primitives: Vec::new(), textures: Default::default(), pixels_per_point: 1.0 };
    window.settle();
    Compositor::new(&gpu, format).draw(Some(&target), window.0.state_mut(), controls);
    pollster::block_on(gpu::readback::texture(&gpu, &target)).unwrap()
}

#[test]
fn nodes_are_drawn_as_boxes_and_wider_cones_read_higher_levels() {
    let mut window = Window::open(cornell());
    window.click("Inspect");
    // It has no noise, so only the boxes make a difference.
    window.click("Albedo");
    let plain = composite(&mut window);
    let mut marked_pixels = |change: fn(&mut Window)| {
        change(&mut window);
        composite(&mut window).iter().zip(&plain).filter(|(a, b)| a != b).count()
    };
    let coarse = marked_pixels(|window| {
        window.click("Octree nodes");
        window.slide("Node level", 3.0);
    });
    let fine = marked_pixels(|window| window.slide("Node level", 1.0));
    assert!(coarse > 500 && fine > 2 * coarse, "{coarse} and {fine} pixels");

    window.click_at(DVec3::new(0.3, 1.4, -1.0));
    let [narrow, wide] = [1.0, 60.0].map(|aperture| {
        window.slide("Aperture", aperture);
        let ends = window.app().viewport.pixel_cones.cones.iter().filter_map(|cone| cone.course.end());
        ends.map(|end| end.cube.level).max().unwrap()
    });
    assert!(narrow < wide, "levels {narrow} and {wide}");
    window.slide("Aperture", 1.0);
    assert!(
        window.0.query_by_label_contains("went down to a leaf").is_some()
            ^ window.0.query_by_label_contains("reached the sky").is_some()
    );
}

#[test]
fn a_heap_is_sculpted_undone_made_to_glow_saved_and_opened_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(cornell());
    let empty = window.picture();
    window.click("Sculpt");
    window.slide("Elements across", 6.0);
    window.click("Set its size");
    window.slide("Half width", 0.3);
    window.click("Create");
    assert!(difference(&empty, &window.picture()) > 0.1);

    let canvas = |window: &Window| window.app().editor.opened.sculpture.as_ref().unwrap().canvas_mesh();
    let (start, camera) = (canvas(&window), window.app().editor.camera());
    let center = window.place_of(window.document().sculpture.as_ref().unwrap().position);
    window.slide("Radius", 2.0);
    window.drag(PointerButton::Primary, center, egui::vec2(0.0, -180.0));
    let pulled = canvas(&window);
    assert!(pulled.bounds().max.y > start.bounds().max.y + 0.15 && window.app().editor.camera() == camera);
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(canvas(&window), start);
    window.click("Redo stroke");
    assert_eq!(canvas(&window), pulled);

    let shape = |window: &Window| {
        window.app().editor.opened.sculpture.as_ref().unwrap().settings().look.shape.clone()
    };
    window.click("Bricks");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((shape(&window), canvas(&window)), (voxcone::sculpt::Shape::Pebble, pulled.clone()));
    window.click("Colour them");

    let plain = composite(&mut window);
    window.click("Show the canvas");
    assert_ne!(composite(&mut window), plain);
    window.choose("Shown layer", "Indirect");
    let unlit = mean(&window.picture()).y;
    window.slide("Glow", 20_000.0);
    assert!(mean(&window.picture()).y > 2.0 * unlit);

    window.press(Modifiers::COMMAND, Key::S);
    window.name_file(&folder.path().join("heap"));
    assert!(!window.app().editor.has_unsaved_changes());
    let saved = Opened::open(&folder.path().join("heap.toml")).unwrap();
    assert!(saved.sculpture.as_ref().unwrap().settings().look.color.is_some());
    assert_eq!(saved.sculpture.unwrap().canvas_mesh().bounds(), pulled.bounds());

    window.press(Modifiers::COMMAND, Key::O);
    window.name_file(&folder.path().join("heap.sculpture.glb"));
    window.settle();
    assert!(window.app().editor.opened.sculpture.is_none());
    window.click("Go on sculpting the open file");
    window.settle();
    assert_eq!((canvas(&window).bounds(), &window.document().scene), (pulled.bounds(), &None));
}
