//! What every reader fills in, and the checks that every format shares.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use glam::{Vec2, Vec3, Vec4};

use super::{
    Cause, Model,
    error::{invalid, one_line},
    files, limits,
    textures::Textures,
};
use crate::scene::{Mesh, UvSet};

/// A model being read.
pub struct Import {
    pub model: Model,
    pub textures: Textures,
    /// Where the files that it names are looked for.
    pub folder: PathBuf,
    warned: HashSet<String>,
}

/// A mesh as a file has it. An attribute that it lacks is empty.
#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Vec<Vec3>,
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Vec4>,
}

impl Import {
    const MOST_WARNINGS: usize = 200;

    pub fn new(path: &Path) -> Self {
        Self {
            model: Model { files: vec![path.to_owned()], ..Model::default() },
            textures: Textures::default(),
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            warned: HashSet::new(),
        }
    }

    /// Records a warning, once however often it is given.
    pub fn warn(&mut self, warning: impl AsRef<str>) {
        let warning = one_line(warning.as_ref());
        if self.warned.insert(warning.clone()) && self.warned.len() <= Self::MOST_WARNINGS {
            self.model.warnings.push(warning);
        }
    }

    /// Finds a file that the model names, and lists it among the model's files.
    pub fn locate(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let path = files::locate(folder, name)?;
        if !self.model.files.contains(&path) {
            self.model.files.push(path.clone());
        }
        Some(path)
    }

    pub fn count_triangles(&mut self, triangles: usize, copies: usize) -> Result<(), Cause> {
        let added = (triangles as u64).saturating_mul(copies as u64);
        self.model.triangles = self.model.triangles.saturating_add(added);
        limits::TRIANGLES.check(self.model.triangles)
    }

    /// Checks `geometry`. A bad position or index is an error; other bad numbers are mended.
    pub fn mesh(&mut self, geometry: Geometry) -> Result<Mesh, Cause> {
        let Geometry { positions, triangles, normals, uvs, mut colors } = geometry;
        let mut mesh = Mesh::new(positions, triangles)?;
        if !normals.is_empty() {
            mesh = mesh.with_normals(normals)?;
        }
        for (set, mut uvs) in [UvSet::First, UvSet::Second].into_iter().zip(uvs) {
            if uvs.iter().any(|uv| !uv.is_finite()) {
                self.warn("texture coordinates that are not finite numbers were set to 0");
                uvs.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
            }
            if !uvs.is_empty() {
                mesh = mesh.with_uvs(set, uvs)?;
            }
        }
        if colors.iter().any(|color| !color.is_finite()) {
            self.warn("vertex colours that are not finite numbers were set to white");
        }
        for color in &mut colors {
            *color = if color.is_finite() { color.clamp(Vec4::ZERO, Vec4::ONE) } else { Vec4::ONE };
        }
        Ok(if colors.is_empty() { mesh } else { mesh.with_colors(colors)? })
    }

    pub fn finish(mut self) -> Result<Model, Cause> {
        self.check_surfaces()?;
        for warning in std::mem::take(&mut self.textures).decode_into(&mut self.model.scene) {
            self.warn(warning);
        }
        if let Some(more @ 1..) = self.warned.len().checked_sub(Self::MOST_WARNINGS) {
            self.model.warnings.push(format!("and {more} more warnings"));
        }
        Ok(self.model)
    }

    fn check_surfaces(&self) -> Result<(), Cause> {
        let scene = &self.model.scene;
        if scene.triangle_count() == 0 {
            let reason = self.model.warnings.iter().find(|warning| *warning == POINTS || *warning == LINES);
            let reason = reason.map(|warning| format!(" ({warning})")).unwrap_or_default();
            return Err(invalid!("the file has no surface to show{reason}"));
        }
        let bounds = scene.bounds();
        let reach = bounds.min.abs().max(bounds.max.abs()).max_element();
        let finite = scene.objects.iter().flat_map(|(_, object)| &object.transforms).all(|t| t.is_finite());
        if !finite {
            return Err(invalid!("a transform holds a value that is not a finite number"));
        }
        if reach > limits::COORDINATE {
            let limit = limits::COORDINATE;
            return Err(Cause::TooLarge(format!("a coordinate is {reach:.1e}; the limit is {limit:e}")));
        }
        Ok(())
    }
}

pub const POINTS: &str = "points were skipped: only surfaces are drawn";
pub const LINES: &str = "lines were skipped: only surfaces are drawn";
