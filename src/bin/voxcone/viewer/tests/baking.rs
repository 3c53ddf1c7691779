//! Baking and exporting in the window.

use voxcone::{io, scene::Light};

use super::*;
use crate::viewer::{
    commands::Command,
    files::{chooser::Purpose, tasks::BAKING},
    job::Job,
};

#[test]
fn a_bake_shows_beside_the_live_picture_and_is_saved_only_while_it_is_current() {
    let (folder, mut opened) = (tempfile::tempdir().unwrap(), cornell());
    (opened.document.bake.density, opened.document.bake.paths) = (Some(6.0), Some(32));
    let mut window = Window::open(opened);
    window.click("Bake");
    window.click("Bake the light");
    let pixels =
        |app: &App| Some(app.tasks.bake.as_ref()?.0.pixels(&app.viewport.lens(&app.editor))?.to_vec());
    window.until("the baked picture", |app| pixels(app).is_some());
    assert!(window.shows("6.000 texels a metre") && window.shows("The atlas"));
    window.converge();
    let (baked, live) = (pixels(window.app()).unwrap(), mean(&window.picture()));
    let ratio = baked.iter().sum::<Vec3>() / baked.len() as f32 / live;
    assert!(ratio.abs_diff_eq(Vec3::ONE, 0.25), "{ratio}");

    let textures = |window: &Window| {
        let manager = window.0.ctx.tex_manager();
        let manager = manager.read();
        Vec::from_iter(manager.allocated().filter(|(_, meta)| meta.name == "bake").map(|(&id, _)| id))
    };
    let (old, live) = (textures(&window), &window.app().live);
    let stand_in = Live::with_tracer(live.gpu.clone(), live.tracer.clone()).unwrap();
    let app = std::mem::replace(window.0.state_mut(), App::new(cornell(), stand_in, WINDOW));
    let (app, live) = app.exchange_device(());
    *window.0.state_mut() = app.exchange_device(live).0;
    window.0.run_steps(2);
    let new = textures(&window);
    assert!(new.len() == 2 && new.iter().all(|id| !old.contains(id)), "another device is sent both pictures");

    window.click("Save the bake…");
    window.name_file(&folder.path().join("box"));
    window.until("the files", |app| app.tasks.job.is_none());
    assert!(folder.path().join("box.glb").exists() && folder.path().join("box.lightmap-0.exr").exists());

    window.click("Add one here");
    assert!(window.shows("from before the last change"));
    window.0.state_mut().commands.push(Command::Use(Purpose::SaveBake, folder.path().join("stale.glb")));
    window.0.step();
    assert!(window.shows("bake again") && !folder.path().join("stale.glb").exists());

    let lamp = with!(Light { name: "Reading lamp".into(), ..Light::point(DVec3::Y, 30.0) });
    window.0.state_mut().editor.document_mut().lights.push((&lamp).into());
    window.click("Export unbaked…");
    window.name_file(&folder.path().join("plain"));
    window.until("the file", |app| app.tasks.job.is_none());
    let read = io::load(folder.path().join("plain.glb")).unwrap().scene;
    assert_eq!(
        Vec::from_iter(read.lights.iter().map(|(_, light)| (&*light.name, light.position))),
        [("Reading lamp", DVec3::Y)]
    );

    for _ in 0..8 {
        window.0.state_mut().editor.view_mut().eye.x += 0.01;
        window.0.step();
        assert!(!window.app().tasks.bake.as_ref().unwrap().0.is_tracing(), "the camera is moving");
    }
}

#[test]
fn opening_another_scene_stops_the_bake_of_the_last() {
    let mut window = Window::open(cornell());
    let endless = Job::start(&window.0.ctx, BAKING, |progress| {
        while progress.report(0.5).is_continue() {
            std::thread::sleep(Duration::from_millis(2));
        }
        Err("it was stopped".into())
    });
    window.0.state_mut().tasks.job = Some(endless);
    window.0.state_mut().commands.push(Command::Use(Purpose::Open, "builtin:cornell".into()));
    window.settle();
    assert!(window.app().tasks.job.is_none() && !window.shows("Baking failed"));
}
