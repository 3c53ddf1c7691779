//! A bake as an engine would show it, beside the live picture.

use std::sync::Arc;

use egui::{
    Align2, Color32, ColorImage, Context, FontId, Pos2, Rect, TextureHandle, TextureOptions, Ui, pos2, vec2,
};
use glam::Vec3;
use rayon::prelude::*;
use voxcone::{
    bake::{self, Baked, Lightmap},
    color,
    render::ToneMap,
    scene::Camera,
};

use crate::{
    platform,
    viewer::{editing::Lens, job::Job},
};

/// The most pixels that are traced for one view. A page has one thread, and stands still meanwhile.
const MOST_PIXELS: f32 = if platform::IS_BROWSER { 6e4 } else { 5e5 };
/// The most pixels along the picture of a lightmap.
const ATLAS_SIDE: u32 = 1024;
/// A view is traced once it has stayed the same for this many seconds.
const REST: f64 = 0.2;

fn coded(exposed: Vec3, tone_map: ToneMap) -> Color32 {
    let [r, g, b] = tone_map.apply(exposed).to_array().map(color::encode_srgb);
    Color32::from_rgb(r, g, b)
}

/// The luminance of each pixel, row by row.
struct Traced {
    view: (Camera, Rect),
    size: [usize; 2],
    pixels: Vec<Vec3>,
}

impl Traced {
    fn new(baked: &Baked, lens: &Lens, goes_on: impl Fn() -> bool + Sync) -> Self {
        let preview = &bake::Preview::new(baked);
        let pitch = (lens.rect.area() / MOST_PIXELS).sqrt().max(1.0);
        let size = [lens.rect.width(), lens.rect.height()].map(|side| ((side / pitch) as usize).max(1));
        let rows = (0..size[1]).into_par_iter().filter(|_| goes_on()).flat_map_iter(|y| {
            (0..size[0]).map(move |x| {
                let place = vec2((x as f32 + 0.5) / size[0] as f32, (y as f32 + 0.5) / size[1] as f32);
                preview.radiance(lens.ray(lens.rect.lerp_inside(place)), (y * size[0] + x) as u64)
            })
        });
        Self { view: (lens.camera.clone(), lens.rect), size, pixels: rows.collect() }
    }
}

/// A texture, and what it was made for.
struct Cached<Key>(Option<(Key, TextureHandle)>);

impl<Key: PartialEq> Cached<Key> {
    fn get(&mut self, context: &Context, key: Key, image: impl FnOnce() -> ColorImage) -> &TextureHandle {
        self.0.take_if(|(known, _)| *known != key);
        &self.0.get_or_insert_with(|| (key, context.load_texture("bake", image(), TextureOptions::LINEAR))).1
    }
}

pub struct BakePreview {
    pub baked: Arc<Baked>,
    /// Left of this share of the width, the picture is the live one.
    pub split: f32,
    /// The number of the lightmap that the panel shows.
    pub map: usize,
    traced: Option<Traced>,
    /// The view that is to be traced next, and since when it has been shown.
    wanted: Option<((Camera, Rect), f64)>,
    job: Option<Job<Traced>>,
    picture: Cached<(f32, ToneMap)>,
    atlas: Cached<usize>,
}

impl BakePreview {
    pub fn new(baked: Baked) -> Self {
        Self {
            baked: baked.into(),
            split: 0.5,
            map: 0,
            traced: None,
            wanted: None,
            job: None,
            picture: Cached(None),
            atlas: Cached(None),
        }
    }

    /// egui keeps no copy of their pixels, so they have to be made again for another device.
    pub fn forget_textures(&mut self) {
        (self.picture, self.atlas) = (Cached(None), Cached(None));
    }

    /// What the baked side shows, once it has caught up with the camera.
    pub fn pixels(&self, lens: &Lens) -> Option<&[Vec3]> {
        let traced = self.traced.as_ref().filter(|traced| traced.view == (lens.camera.clone(), lens.rect))?;
        Some(&traced.pixels)
    }

    #[cfg(test)]
    pub fn is_tracing(&self) -> bool {
        self.job.is_some()
    }

    /// Starts tracing the view once it rests, and stops tracing one that has been left.
    fn trace_at_rest(&mut self, ui: &Ui, lens: &Lens) {
        let (view, now) = ((lens.camera.clone(), lens.rect), ui.input(|input| input.time));
        if self.wanted.take_if(|(known, _)| *known != view).is_some() {
            self.job = None;
        }
        let wait = self.wanted.get_or_insert((view, now)).1 + REST - now;
        if wait > 0.0 {
            ui.ctx().request_repaint_after_secs(wait as f32);
        } else if self.job.is_none() && !ui.input(|input| input.pointer.any_down()) {
            let (baked, lens) = (self.baked.clone(), lens.clone());
            self.job = Some(Job::start(ui.ctx(), "Drawing the bake", move |progress| {
                let is_wanted = || platform::IS_BROWSER || progress.report(0.0).is_continue();
                Ok(Traced::new(&baked, &lens, is_wanted))
            }));
        }
    }

    pub fn draw(&mut self, ui: &Ui, lens: &Lens, exposure: f32, tone_map: ToneMap) {
        if let Some(Ok(traced)) = Job::finish(&mut self.job) {
            (self.traced, self.picture) = (Some(traced), Cached(None));
        }
        let Some(traced) = self.traced.as_ref().filter(|_| self.pixels(lens).is_some()) else {
            return self.trace_at_rest(ui, lens);
        };
        let image = || {
            ColorImage::new(
                traced.size,
                traced.pixels.par_iter().map(|seen| coded(seen * exposure, tone_map)).collect(),
            )
        };
        let texture = self.picture.get(ui.ctx(), (exposure, tone_map), image).id();
        let (painter, top) = (ui.painter_at(lens.rect), lens.rect.lerp_inside(vec2(self.split, 0.0)));
        let shown = Rect::from_min_max(pos2(self.split, 0.0), Pos2::new(1.0, 1.0));
        painter.image(texture, Rect::from_min_max(top, lens.rect.max), shown, Color32::WHITE);
        painter.vline(top.x, lens.rect.y_range(), (1.0, Color32::WHITE));
        for (name, anchor, step) in [("Live", Align2::RIGHT_TOP, -6.0), ("Baked", Align2::LEFT_TOP, 6.0)] {
            for (shade, color) in [(1.0, Color32::BLACK), (0.0, Color32::WHITE)] {
                painter.text(
                    top + vec2(step + shade, 6.0 + shade),
                    anchor,
                    name,
                    FontId::proportional(13.0),
                    color,
                );
            }
        }
    }

    /// The chosen lightmap, exposed for its own light.
    pub fn atlas(&mut self, context: &Context) -> Option<&TextureHandle> {
        let Lightmap { size, lux, .. } = self.baked.lightmaps().get(self.map)?;
        Some(self.atlas.get(context, self.map, || {
            let step = size.max_element().div_ceil(ATLAS_SIDE) as usize;
            let rows = lux.chunks(size.x as usize).step_by(step);
            let pixels = Vec::from_iter(rows.flat_map(|row| row.iter().step_by(step).copied()));
            let roots = pixels.iter().map(|&lux| color::luminance(lux).powf(0.25)).filter(|&root| root > 0.0);
            let exposure = 0.3 * (roots.clone().count() as f32 / roots.sum::<f32>()).powi(4);
            let size = size.to_array().map(|side| (side as usize).div_ceil(step));
            ColorImage::new(
                size,
                pixels.into_iter().map(|lux| coded(lux * exposure, ToneMap::Reinhard)).collect(),
            )
        }))
    }
}
