//! What an opened document gives to other programs.

use voxcone::{bake::BakeSettings, io::Export, scene::Performance};

use super::{contents::Document, opened::Opened, view::View};

impl Document {
    pub fn bake_settings(&self) -> BakeSettings {
        with!(BakeSettings {
            maps: self.bake,
            reflections: self.reflections.clone(),
            voxels: self.voxels.clone(),
            cones: self.cones.clone(),
            ..BakeSettings::default()
        })
    }
}

impl Opened {
    /// With every edit, in its rest pose, and with a camera for each view.
    pub fn export(&self) -> Export {
        let mut rest = self.duplicate();
        rest.document.time = None;
        rest.update();
        let mut scene = rest.scene();
        scene.cameras.extend(self.document.view.iter().chain(&self.document.views).map(View::camera));
        let mut performances = vec![Performance::of(rest.model.animation.clone())];
        performances.extend(rest.assembly.performances());
        performances
            .iter_mut()
            .zip(self.document.placements())
            .for_each(|(performance, place)| performance.place = place.transform());
        let mut shown = self.document.placements().map(|place| !place.hidden);
        // A hidden model keeps its cameras, but its animation is left out.
        performances.retain(|_| shown.next().unwrap_or(true));
        Export { scene, performances }
    }
}
