//! Settings that the window lowers for an adapter that renders in software.
//!
//! They suit one machine and nobody chose them, so they are not saved.

use super::{Document, contents::Stopgap, settings::SETTINGS};

impl Document {
    /// Makes a `change` of settings that holds until the user sets them, and that files do not get.
    pub fn as_stopgap(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.clone();
        change(self);
        for setting in SETTINGS {
            let (chosen, used) = (setting.get(&before), setting.get(self));
            if chosen != used {
                self.stopgaps.push(Stopgap { key: setting.place.key, chosen, used });
            }
        }
    }

    /// Lowers the settings that `other` has had to lower, where it would have had the same values.
    pub fn take_stopgaps(&mut self, other: &Self) {
        for stopgap in &other.stopgaps {
            let setting = SETTINGS.iter().find(|setting| setting.place.key == stopgap.key);
            if let Some(setting) = setting.filter(|setting| setting.get(self) == stopgap.chosen) {
                setting.set_alone(self, stopgap.used);
                self.stopgaps.push(*stopgap);
            }
        }
    }

    pub(super) fn without_stopgaps(&self) -> Self {
        let mut document = self.clone();
        for Stopgap { key, chosen, used } in std::mem::take(&mut document.stopgaps).into_iter().rev() {
            let setting = SETTINGS.iter().find(|setting| setting.place.key == key);
            if let Some(setting) = setting.filter(|setting| setting.get(&document) == used) {
                setting.set_alone(&mut document, chosen);
            }
        }
        document
    }
}
