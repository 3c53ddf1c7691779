//! The camera, the scene's own cameras and saved views.

use egui::{Button, Ui};
use voxcone::scene::{Camera, Projection};

use crate::{
    document::View,
    viewer::{
        commands::Command,
        editing::Editor,
        viewport::{Viewport, navigation},
        widgets::{form, typing},
    },
};

pub fn show(ui: &mut Ui, editor: &mut Editor, viewport: &mut Viewport, commands: &mut Vec<Command>) {
    form::heading(ui, "Camera");
    lens(ui, editor);
    let speed = form::slider(&mut viewport.flight.speed, navigation::SPEEDS).logarithmic(true);
    let tip = "At 1, flying crosses the scene in ten seconds. The wheel changes it while you fly.";
    form::number(ui, "Flying speed", tip, speed.shown_by(form::brief).suffix("×"));
    ui.horizontal(|ui| {
        if ui.button("Frame all").on_hover_text("Stand back to see the whole scene. Home").clicked() {
            commands.push(Command::FrameAll);
        }
        let frame = ui.add_enabled(editor.selected_bounds().is_some(), Button::new("Frame the selection"));
        if frame.on_hover_text("Go to what is selected, and orbit about it. F").clicked() {
            commands.push(Command::FrameSelection);
        }
    });
    let tip = "The lights' marks, the sun's dial and the arrows on the selection.";
    form::switch(ui, "Show handles", tip, &mut viewport.shows_handles);
    cameras(ui, editor);
    saved_views(ui, editor);
}

fn lens(ui: &mut Ui, editor: &mut Editor) {
    let camera = editor.camera();
    let mut eye = camera.position;
    form::vector(ui, "Eye", "Where the camera stands.", &mut eye, editor.size());
    if eye != camera.position {
        navigation::pan(editor.view_mut(), eye - camera.position);
    }
    let (mut fov, mut is_parallel) = match camera.projection {
        Projection::Perspective { fov } => (fov.to_degrees(), false),
        Projection::Orthographic { .. } => (Camera::DEFAULT_FOV.to_degrees(), true),
    };
    ui.add_enabled_ui(!is_parallel, |ui| {
        let slider = form::slider(&mut fov, 5.0..=130.0).limits(View::FOVS).max_decimals(1).suffix("°");
        if form::number(ui, "Angle of view", "From the picture's top to its bottom.", slider) {
            editor.view_mut().fov = fov;
        }
    });
    if form::switch(ui, "Orthographic", "Parallel rays, as in a plan.", &mut is_parallel) {
        let view = editor.view_mut();
        view.height = is_parallel.then(|| 2.0 * view.distance() as f32 * (view.fov.to_radians() * 0.5).tan());
    }
}

fn cameras(ui: &mut Ui, editor: &mut Editor) {
    if editor.scene().cameras.is_empty() {
        return;
    }
    form::heading(ui, "The scene's cameras");
    let names: Vec<_> = editor.scene().cameras.iter().map(|camera| camera.name.clone()).collect();
    ui.horizontal_wrapped(|ui| {
        for (index, name) in names.into_iter().enumerate() {
            let name = if name.is_empty() { format!("Camera {index}") } else { name };
            let is_followed =
                editor.document().view.is_none() && editor.document().camera.unwrap_or(0) == index;
            let button = ui.add(Button::new(name).selected(is_followed).truncate());
            if button.on_hover_text("Look through it, and follow it if it is animated.").clicked() {
                editor.look_through(None, Some(index));
            }
        }
    });
}

fn saved_views(ui: &mut Ui, editor: &mut Editor) {
    form::heading(ui, "Saved views");
    let mut removed = None;
    for (index, view) in editor.document().views.clone().into_iter().enumerate() {
        ui.horizontal(|ui| {
            let unnamed = View { name: String::new(), ..view.clone() };
            if ui.add(Button::new("Go").selected(editor.document().view.as_ref() == Some(&unnamed))).clicked()
            {
                editor.look_through(Some(unnamed), None);
            }
            let (field, typed) = typing::line(ui, &view.name, ui.available_width() - 76.0);
            field.accessible_name("The view's name");
            if let Some(Err(reason)) = typed.map(|name| rename_view(editor, index, name)) {
                typing::refuse(ui.ctx(), reason);
            }
            if ui.button("Remove").clicked() {
                removed = Some(index);
            }
        });
    }
    if let Some(view) = removed.map(|index| editor.document_mut().views.remove(index)) {
        editor.document_mut().film.path.retain(|stop| *stop != view.name);
    }
    if form::button(ui, "Save this view", "Keep it with the settings; --camera takes its name.", true) {
        editor.save_view();
    }
}

/// The film's path knows a view by its name.
fn rename_view(editor: &mut Editor, index: usize, name: String) -> Result<(), String> {
    if name.is_empty() {
        return Err("A view needs a name.".into());
    } else if editor.document().named_view(editor.scene(), &name).is_some() {
        return Err(format!("\"{name}\": another view or camera has that name."));
    }
    let document = editor.document_mut();
    let old = std::mem::replace(&mut document.views[index].name, name.clone());
    document.film.path.iter_mut().filter(|stop| **stop == old).for_each(|stop| stop.clone_from(&name));
    Ok(())
}
