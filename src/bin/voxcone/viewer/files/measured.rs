//! A study's results in the window, and what they were found for.

use std::path::PathBuf;

use voxcone::study::{Figure, Map, Report};

use crate::{
    document::{Document, Period},
    viewer::editing::Editor,
};

/// The state of the editor when a study or a bake began.
pub struct Basis {
    document: Document,
    /// The editor's, of its scene and of the files that that was read from.
    revision: u64,
    model_revision: u64,
    period: Period,
}

impl Basis {
    pub fn of(editor: &Editor, period: Period) -> Self {
        Self {
            document: editor.document().clone(),
            revision: editor.revision(),
            model_revision: editor.model_revision(),
            period,
        }
    }

    pub fn bakes_alike(&self, editor: &Editor) -> bool {
        self.document.bake_settings() == editor.document().bake_settings() && self.shows_alike(editor)
    }

    fn holds(&self, editor: &Editor) -> bool {
        self.document.measures_alike(editor.document()) && self.shows_alike(editor)
    }

    /// A year does not depend on the moment that the picture shows.
    fn shows_alike(&self, editor: &Editor) -> bool {
        let shows_alike = || {
            let mut now = editor.document().clone();
            if self.period == Period::Year {
                (now.daylight.site, now.daylight.weather) =
                    (self.document.daylight.site, self.document.daylight.weather);
            }
            self.model_revision == editor.model_revision() && now.shows_alike(&self.document)
        };
        self.revision == editor.revision() || shows_alike()
    }
}

pub struct Measured {
    pub report: Report,
    /// The report's, which take too long to find in each frame.
    pub summaries: Vec<(Option<String>, Vec<Figure>)>,
    pub maps: Vec<Map>,
    /// The place in `maps` of the one that colours the sensors.
    pub shown: usize,
    /// The file of the sensors.
    pub points: Option<PathBuf>,
    basis: Basis,
}

impl Measured {
    pub fn new(report: Report, points: Option<PathBuf>, basis: Basis) -> Self {
        Self { summaries: report.summaries(), maps: report.maps(), shown: 0, report, points, basis }
    }

    /// Whether nothing that it depends on has changed.
    pub fn is_current(&self, editor: &Editor) -> bool {
        self.basis.holds(editor)
    }
}
