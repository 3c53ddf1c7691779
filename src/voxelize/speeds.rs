//! How fast the cameras move.

use glam::DVec3;

#[derive(Clone, Copy, Debug)]
struct Track {
    position: DVec3,
    /// Over the last update, and over the one before.
    speeds: [f64; 2],
}

#[derive(Clone, Debug, Default)]
pub struct Speeds(Vec<Track>);

impl Speeds {
    /// The cameras are at these `positions`, this many `seconds` after the last ones.
    pub fn advance(&mut self, positions: impl Iterator<Item = DVec3>, seconds: f64) {
        let tracks = positions.enumerate().map(|(number, position)| {
            let speeds =
                self.0.get(number).map(|old| [old.position.distance(position) / seconds, old.speeds[0]]);
            Track { position, speeds: speeds.unwrap_or_default() }
        });
        self.0 = tracks.collect();
    }

    /// The lesser of each camera's last two speeds, so that a single jump does not count as motion.
    pub fn each(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|Track { speeds: [last, before], .. }| last.min(*before))
    }

    /// In lattice space.
    pub fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.0.iter().map(|track| track.position)
    }

    pub fn are_zero(&self) -> bool {
        self.each().all(|speed| speed == 0.0)
    }
}
