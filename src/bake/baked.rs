//! A finished bake, and its files.

use std::{
    collections::HashMap,
    f32::consts::PI,
    io,
    path::{Path, PathBuf},
};

use glam::{DVec3, UVec3, Vec2, Vec3};
use half::f16;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{
    finish::Lightmap,
    ktx2::{self, Format, Shape},
    layout::Rect,
    probes::Grid,
    reflections::{self, Reflection},
};
use crate::{
    io::{
        SaveError, encode_exr,
        export::{Additions, Export},
        save_together,
    },
    scene::{Bounds, Id, Mesh, Object},
};

/// The version of the files' layout. It is raised when a loader of the last one would misread them.
const VERSION: u32 = 1;
/// The brightest KTX2 texel lies just under this. Half floats reach four times as far, which a harmonic needs.
const BRIGHTEST: f32 = 8192.0;
const UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// A scene with its light.
#[derive(Clone, Debug)]
pub struct Baked {
    /// Its still objects are those of the layout.
    pub(crate) export: Export,
    pub(super) uvs: HashMap<Id<Mesh>, Vec<Vec2>>,
    /// Each object that has a lightmap, with the rectangle of each of its copies.
    pub(super) rects: HashMap<Id<Object>, Vec<Rect>>,
    /// The object that each of those was made of.
    pub(super) origins: HashMap<Id<Object>, Id<Object>>,
    pub(super) maps: Vec<Lightmap>,
    pub(super) grid: Grid,
    pub(super) reflections: Vec<Reflection>,
    pub(super) has_direct: bool,
    pub(super) density: f64,
    pub(super) warnings: Vec<String>,
}

/// The files beside a GLB.
struct Companions<'a> {
    glb: &'a Path,
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Companions<'_> {
    /// Adds a file, and gives its URI relative to the GLB.
    fn add(&mut self, suffix: &str, bytes: Vec<u8>) -> String {
        let name = format!("{}.{suffix}", self.glb.file_stem().unwrap_or_default().display());
        self.files.push((self.glb.with_file_name(&name), bytes));
        utf8_percent_encode(&name, UNRESERVED).to_string()
    }
}

impl Baked {
    /// The lightmaps, in the order of their files' numbers.
    pub fn lightmaps(&self) -> &[Lightmap] {
        &self.maps
    }

    /// The texels along a unit of length.
    pub fn density(&self) -> f64 {
        self.density
    }

    /// The probes along each axis.
    pub fn probe_counts(&self) -> UVec3 {
        self.grid.count
    }

    /// One line for each object that could not have a lightmap.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Writes the scene to a GLB file, and its light to files beside it whose names begin as the GLB's does.
    /// No file is replaced until all have been written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let path = path.as_ref();
        save_together(&self.files(path).map_err(|cause| SaveError { path: path.to_owned(), cause })?)
    }

    /// The files that are there already, and that a bake saved to `path` may replace.
    pub fn replaces(path: &Path) -> Vec<PathBuf> {
        let stem = path.file_stem().unwrap_or_default().display();
        let starts = ["lightmap-", "probe-", "reflection-"].map(|kind| format!("{stem}.{kind}"));
        let names = crate::io::files::list(path.parent().unwrap_or(Path::new("")));
        let ours = names
            .into_iter()
            .filter(|name| starts.iter().any(|start| name.to_string_lossy().starts_with(start)));
        ours.map(|name| path.with_file_name(name)).chain([path.to_owned()]).collect()
    }

    /// Its figures, each with a name.
    pub fn summary(&self) -> [(&'static str, String); 4] {
        let ([x, y, z], count) = (self.grid.count.to_array(), self.maps.len());
        [
            (
                "Lightmaps",
                self.maps
                    .first()
                    .map_or("none".into(), |map| format!("{count} of {} × {}", map.size.x, map.size.y)),
            ),
            ("Density", format!("{:.3} texels a metre", self.density)),
            ("Probes", format!("{x} × {y} × {z}")),
            ("Reflections", self.reflections.len().to_string()),
        ]
    }

    /// Whether the lightmaps hold the first light of lamps and suns.
    pub(crate) fn has_direct(&self) -> bool {
        self.has_direct
    }

    /// What an engine reads at a point of a triangle, given by its barycentric weights, if that has a lightmap.
    pub(crate) fn mapped_lux(
        &self,
        object: Id<Object>,
        copy: usize,
        triangle: usize,
        weights: Vec3,
    ) -> Option<Vec3> {
        let (rect, drawable) = (self.rects.get(&object)?.get(copy)?, self.export.scene.drawable(object)?);
        let [a, b, c] = drawable.mesh.triangles()[triangle]
            .map(|vertex| self.uvs[&drawable.object.mesh][vertex as usize]);
        Some(
            self.maps[rect.map]
                .sample((a * weights.x + b * weights.y + c * weights.z) * rect.scale + rect.offset),
        )
    }

    /// What an engine reads from the probes.
    pub(crate) fn probed_lux(&self, point: DVec3, normal: Vec3) -> Vec3 {
        self.grid.lux(point, normal)
    }

    /// What a KTX2 texel is multiplied by to give cd/m²: the reflection's, or that of a white surface in this light.
    fn intensity(&self) -> f32 {
        let maps = self
            .maps
            .iter()
            .flat_map(|map| &map.lux)
            .chain(self.reflections.iter().flat_map(|cube| &cube.levels[0]));
        let peak = maps
            .chain(self.grid.probes.iter().flatten().flatten())
            .map(|lux| lux.max_element())
            .fold(0.0, f32::max);
        Some((peak / (PI * BRIGHTEST)).log2().ceil().exp2())
            .filter(|intensity| intensity.is_normal())
            .unwrap_or(1.0)
    }

    /// The cube around the cells that are nearer to one reflection than to any other.
    fn domain(&self, reflection: usize) -> Bounds {
        let distance =
            |number: usize, point: DVec3| self.reflections[number].position.distance_squared(point);
        let cells = (0..self.grid.probes.len()).map(|index| self.grid.middle(index));
        let own = cells.filter(|&cell| {
            (0..self.reflections.len()).all(|other| distance(reflection, cell) <= distance(other, cell))
        });
        let bounds = Bounds::around(own.chain([self.reflections[reflection].position]));
        Bounds::at(bounds.center()).padded((bounds.size() / 2.0 + self.grid.spacing()).max_element())
    }

    /// The GLB comes last.
    fn files(&self, path: &Path) -> io::Result<Vec<(PathBuf, Vec<u8>)>> {
        let (mut beside, intensity) = (Companions { glb: path, files: Vec::new() }, self.intensity());
        let packed = |shape, size, levels: &[&Vec<Vec3>]| {
            let pack = |lux: &&Vec<Vec3>| {
                lux.par_iter().map(|lux| ktx2::pack(lux / (PI * intensity))).collect::<Vec<_>>()
            };
            let levels = Vec::from_iter(levels.iter().map(pack));
            ktx2::encode(
                Format::Rgb9e5,
                shape,
                size,
                &Vec::from_iter(levels.iter().map(|level| bytemuck::cast_slice(level))),
            )
        };
        let exact: Vec<_> =
            self.maps.par_iter().map(|map| encode_exr(map.size, &map.lux)).collect::<Result<_, _>>()?;
        let uris = Vec::from_iter(self.maps.iter().zip(exact).enumerate().map(|(number, (map, exact))| {
            let compact = packed(Shape::Flat, map.size.extend(1), &[&map.lux]);
            [("exr", exact), ("ktx2", compact)]
                .map(|(kind, bytes)| beside.add(&format!("lightmap-{number}.{kind}"), bytes))
        }));
        let entry = |&Rect { map, scale, offset }: &Rect| json!({"lightmap": {"uri": uris[map][0], "ktx2": uris[map][1], "scale": scale, "offset": offset}});
        let box_node = |name: &str, bounds: Bounds, extras: Value| json!({"name": name, "translation": bounds.center(), "scale": bounds.size(), "extras": extras});

        let ((bounds, count), (size, cubes)) = (self.grid.padded(), self.grid.cubes());
        let cubes = beside.add("probe-cubes.ktx2", packed(Shape::Volume, size, &[&cubes]));
        let (size, harmonics) = self.grid.harmonics();
        let halves =
            Vec::from_iter(harmonics.as_flattened().iter().map(|number| f16::from_f32(number / intensity)));
        let harmonics =
            ktx2::encode(Format::Rgba16Float, Shape::Volume, size, &[bytemuck::cast_slice(&halves)]);
        let harmonics = beside.add("probe-harmonics.ktx2", harmonics);
        let mut nodes = vec![box_node(
            "Probes",
            bounds,
            json!({"probes": {"count": count, "cubes": cubes, "harmonics": harmonics}}),
        )];
        for (number, Reflection { position, levels }) in self.reflections.iter().enumerate() {
            let cube = packed(Shape::Cube, UVec3::splat(reflections::SIDE as u32), &Vec::from_iter(levels));
            let extras = json!({"reflection": {"ktx2": beside.add(&format!("reflection-{number}.ktx2"), cube), "point": position}});
            nodes.push(box_node(&format!("Reflection {number}"), self.domain(number), extras));
        }
        let sky = self.export.scene.sky.typical_radiance();
        let glb = self.export.glb(&Additions {
            lightmap_uvs: self.uvs.iter().map(|(&mesh, uvs)| (mesh, &uvs[..])).collect(),
            copies: self.rects.iter().map(|(&object, rects)| (object, rects.iter().map(entry).collect())).collect(),
            origins: self.origins.clone(),
            nodes,
            extras: Some(json!({"baked": {"version": VERSION, "direct": self.has_direct, "intensity": intensity, "sky": sky}})),
        })?;
        beside.files.push((path.to_owned(), glb));
        Ok(beside.files)
    }
}
