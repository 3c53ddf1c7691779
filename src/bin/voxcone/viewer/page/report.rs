//! What the viewer tells the page. `web/page.js` reads it.

use egui::{CursorIcon, Order, OutputCommand, PlatformOutput};
use serde::Serialize;

use crate::{
    platform::host,
    viewer::{app::App, widgets::notices::Card},
};

/// The `data-state` of the page's body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Loading,
    Drawing,
    Settled,
    Failed,
}

impl State {
    pub fn of(app: &App) -> Self {
        let is_at_work = app.live.is_busy() || app.tasks.job.is_some() || app.tasks.screenshot.is_some();
        match app.live.volume() {
            _ if app.loader.job().is_some() => Self::Loading,
            _ if app.live.failure.is_some() => Self::Failed,
            None => Self::Failed,
            Some(_) if is_at_work => Self::Drawing,
            Some(_) => Self::Settled,
        }
    }
}

/// Left, top, right and bottom, in CSS pixels.
type Edges = [f32; 4];

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Report<'a> {
    Frame {
        state: State,
        title: String,
        notices: &'a [Card],
        /// Notices keep within the picture, and give way to the menus and dialogs that lie over it.
        picture: Edges,
        overlays: Vec<Edges>,
        has_unsaved_changes: bool,
        /// Its name in CSS.
        cursor: &'static str,
        is_typing: bool,
        copied: Option<&'a str>,
    },
    /// There is no picture. With `can_open`, other files may give one.
    Failed { message: String, can_open: bool },
}

impl<'a> Report<'a> {
    pub fn frame(app: &'a App, context: &egui::Context, state: State, output: &'a PlatformOutput) -> Self {
        let copied = output.commands.iter().find_map(|command| match command {
            OutputCommand::CopyText(text) => Some(text.as_str()),
            _ => None,
        });
        let edges = |rect: egui::Rect| [rect.min.x, rect.min.y, rect.max.x, rect.max.y];
        let overlays = context.memory(|memory| {
            let layers = memory.areas().visible_layer_ids().into_iter();
            let raised = layers.filter(|layer| matches!(layer.order, Order::Middle | Order::Foreground));
            raised.filter_map(|layer| memory.area_rect(layer.id)).map(edges).collect()
        });
        Self::Frame {
            picture: edges(app.viewport.rect),
            overlays,
            state,
            title: app.title(),
            notices: &app.notices.cards,
            has_unsaved_changes: app.editor.has_unsaved_changes(),
            cursor: css_cursor(output.cursor_icon),
            is_typing: output.ime.is_some(),
            copied,
        }
    }

    pub fn send(&self) {
        serde_json::to_string(self).iter().for_each(|message| host::post(message));
    }
}

fn css_cursor(icon: CursorIcon) -> &'static str {
    use CursorIcon::*;
    match icon {
        None => "none",
        PointingHand => "pointer",
        Text => "text",
        Crosshair => "crosshair",
        Move | AllScroll => "move",
        Grab => "grab",
        Grabbing => "grabbing",
        ResizeHorizontal | ResizeColumn | ResizeEast | ResizeWest => "ew-resize",
        ResizeVertical | ResizeRow | ResizeNorth | ResizeSouth => "ns-resize",
        _ => "default",
    }
}
