//! Many lines in the scene, which its surfaces hide.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct End {
    position: Vec3,
    color: [u8; 4],
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Segment([End; 2]);

impl Segment {
    pub fn new(ends: [Vec3; 2], color: egui::Color32) -> Self {
        Self(ends.map(|position| End { position, color: color.to_array() }))
    }
}

#[derive(Debug)]
pub struct Lines {
    /// Segments are measured from here, so that they stay precise far from the world's origin.
    pub origin: DVec3,
    /// How far behind a surface they still show.
    pub slack: f32,
    pub segments: Vec<Segment>,
}
