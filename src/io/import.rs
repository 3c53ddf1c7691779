//! What every reader fills in, and the checks that every format shares.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use super::{
    Cause, Model,
    error::{invalid, one_line},
    fence::Content,
    files::{self, Finder},
    limits::{self, Budget},
    model::Mention,
    sides,
    texels::Recipe,
    textures::{Damaged, ImageId, Sources, Textures},
};
use crate::{
    math::color,
    scene::{Bounds, Id, Material, Mesh, Object, Texture, UvSet},
};

/// A model being read.
pub struct Import {
    pub model: Model,
    pub textures: Textures,
    /// Where the files that it names are looked for.
    pub folder: PathBuf,
    /// Copies of objects.
    pub instances: Budget,
    pub finder: Finder,
    listed: HashSet<PathBuf>,
    images: HashMap<PathBuf, Option<ImageId>>,
    warned: HashSet<String>,
}

/// A mesh as a file has it. An attribute that it lacks is empty.
#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec4>,
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Vec4>,
}

impl Geometry {
    /// Adds `other`. Where only one of the two has an attribute, the rest get one that does nothing.
    pub fn append(&mut self, other: Self) {
        fn join<T: Copy>(ours: &mut Vec<T>, theirs: Vec<T>, [before, after]: [usize; 2], neutral: T) {
            if !ours.is_empty() || !theirs.is_empty() {
                ours.resize(before, neutral);
                ours.extend(theirs);
                ours.resize(after, neutral);
            }
        }
        let lengths = [self.positions.len(), self.positions.len() + other.positions.len()];
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|i| i + lengths[0] as u32)));
        self.positions.extend(other.positions);
        join(&mut self.normals, other.normals, lengths, Vec3::ZERO);
        join(&mut self.tangents, other.tangents, lengths, Vec4::ZERO);
        join(&mut self.colors, other.colors, lengths, Vec4::ONE);
        for (ours, theirs) in self.uvs.iter_mut().zip(other.uvs) {
            join(ours, theirs, lengths, Vec2::ZERO);
        }
    }
}

impl Import {
    const MOST_WARNINGS: usize = 200;

    /// The model that `read` makes of the file at `path`.
    ///
    /// A reader chooses factors and fallbacks by which images it has, and bad pixels show only at the end. So
    /// the file is then read again, with those images as good as missing.
    pub fn run(
        path: &Path,
        finder: Finder,
        read: fn(&[u8], &mut Self) -> Result<(), Cause>,
    ) -> Result<Model, Cause> {
        let mut import = Self::new(path, finder, Damaged::new());
        loop {
            read(&files::read_from(&*import.finder.resolver, path)?, &mut import)?;
            import.check_surfaces()?;
            let textures = std::mem::replace(&mut import.textures, Textures::new(Damaged::new()));
            match textures.decode_into(&mut import.model.scene) {
                Ok(()) => return import.finish(),
                Err(damaged) => import = Self::new(path, import.finder, damaged),
            }
        }
    }

    fn new(path: &Path, finder: Finder, damaged: Damaged) -> Self {
        Self {
            model: Model { files: vec![path.to_owned()], ..Model::default() },
            textures: Textures::new(damaged),
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            instances: Budget::new(limits::INSTANCES),
            finder,
            listed: HashSet::from([path.to_owned()]),
            images: HashMap::new(),
            warned: HashSet::new(),
        }
    }

    /// The file's name without its folder or extension.
    pub fn name(&self) -> String {
        self.model.files[0].file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Records a warning, once however often it is given.
    pub fn warn(&mut self, warning: impl AsRef<str>) {
        let warning = one_line(warning.as_ref());
        if self.warned.insert(warning.clone()) && self.warned.len() <= Self::MOST_WARNINGS {
            self.model.warnings.push(warning);
        }
    }

    /// Finds a file that the model names, and lists it among the model's files.
    pub fn locate(&mut self, folder: &Path, name: &str, content: Content) -> Option<PathBuf> {
        let mut path = self.finder.locate(folder, name)?;
        if let Some((copy, refusal)) = self.finder.stand_in(folder, name, &path, content) {
            self.warn(format!("{} stands in for \"{name}\": {refusal}", copy.display()));
            self.mention(folder, name);
            path = copy;
        }
        if self.listed.insert(path.clone()) {
            self.model.files.push(path.clone());
        }
        Some(path)
    }

    /// Notes an image that the model names, so that no output replaces it even if it is never read.
    pub fn mention(&mut self, folder: &Path, name: &str) {
        self.model.mentions.push(Mention { folder: folder.to_owned(), name: name.to_owned() });
    }

    /// An image that cannot be read is a warning, unless it is past a limit.
    pub fn image(&mut self, name: &str, bytes: Result<Vec<u8>, Cause>) -> Result<Option<ImageId>, Cause> {
        match bytes.and_then(|bytes| self.textures.open(name, bytes)) {
            Ok(image) => Ok(Some(image)),
            Err(cause @ Cause::TooLarge(_)) => Err(cause.within(format_args!("texture \"{name}\""))),
            Err(cause) => {
                self.warn(format!("texture \"{name}\" was skipped: {cause}"));
                Ok(None)
            }
        }
    }

    /// The image that a file in `folder` calls `name`.
    pub fn image_file(&mut self, folder: &Path, name: &str) -> Result<Option<ImageId>, Cause> {
        let Some(path) = self.locate(folder, name, Content::Image) else {
            return self.image(name, Err(invalid!("the file was not found")));
        };
        if let Some(&image) = self.images.get(&path) {
            return Ok(image);
        }
        let image = self.image(name, self.finder.read_image(&path))?;
        self.images.insert(path, image);
        Ok(image)
    }

    /// The texture that `recipe` will make, or `None` with no image to make it from.
    pub fn texture(&mut self, recipe: Recipe, sources: Sources) -> Result<Option<Id<Texture>>, Cause> {
        self.textures.request(recipe, sources, &mut self.model.scene)
    }

    pub fn count_triangles(&mut self, triangles: usize, copies: usize) -> Result<(), Cause> {
        let added = (triangles as u64).saturating_mul(copies as u64);
        self.model.triangles = self.model.triangles.saturating_add(added);
        limits::TRIANGLES.check(self.model.triangles)
    }

    /// Checks `geometry`. A bad index is an error. A bad position costs the triangles that use it, and
    /// other bad numbers are mended.
    pub fn mesh(&mut self, geometry: Geometry) -> Result<Mesh, Cause> {
        let Geometry { mut positions, mut triangles, normals, tangents, uvs, mut colors } = geometry;
        if positions.iter().any(|position| !position.is_finite()) {
            let is_bad = |&index: &u32| positions.get(index as usize).is_some_and(|p| !p.is_finite());
            if triangles.extract_if(.., |triangle| triangle.iter().any(is_bad)).count() > 0 {
                self.warn(NOT_FINITE);
            }
            positions.iter_mut().filter(|p| !p.is_finite()).for_each(|p| *p = Vec3::ZERO);
        }
        let mut mesh = Mesh::new(positions, triangles)?;
        if !normals.is_empty() {
            mesh = mesh.with_normals(normals)?;
        }
        if !tangents.is_empty() {
            mesh = mesh.with_tangents(tangents)?;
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

    pub fn add_object(
        &mut self,
        name: &str,
        geometry: Geometry,
        material: Id<Material>,
        transforms: Vec<DAffine3>,
    ) -> Result<(), Cause> {
        self.instances.spend(transforms.len(), 1)?;
        let mesh = self.mesh(geometry)?;
        if mesh.triangles().is_empty() {
            return Ok(());
        }
        let mesh = self.model.scene.meshes.add(mesh);
        self.model.scene.objects.add(Object {
            name: name.to_owned(),
            mesh,
            material,
            transforms,
            facing: Vec::new(),
        });
        Ok(())
    }

    fn finish(mut self) -> Result<Model, Cause> {
        sides::separate(&mut self.model)?;
        if let Some(more @ 1..) = self.warned.len().checked_sub(Self::MOST_WARNINGS) {
            self.model.warnings.push(format!("and {more} more warnings"));
        }
        Ok(self.model)
    }

    fn check_surfaces(&self) -> Result<(), Cause> {
        let scene = &self.model.scene;
        // An object with no copies may yet be shown by a clip.
        if scene.drawables().all(|drawable| drawable.mesh.triangles().is_empty()) {
            let reasons = [POINTS, LINES, NOT_FINITE, HIDDEN];
            let reason = self.model.warnings.iter().find(|warning| reasons.contains(&warning.as_str()));
            let reason = reason.map(|warning| format!(" ({warning})")).unwrap_or_default();
            return Err(invalid!("the file has no surface to show{reason}"));
        }
        let bounds = scene.bounds();
        let reach =
            if bounds.is_empty() { 0.0 } else { bounds.min.abs().max(bounds.max.abs()).max_element() };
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
pub const NOT_FINITE: &str = "triangles were skipped where a corner is not a finite number";
pub const HIDDEN: &str = "hidden objects were skipped";

/// For a surface that has no material: light grey, or white under colours of its own.
pub fn plain_material(is_colored: bool) -> Material {
    Material { name: "default".into(), ..Material::matte(Vec3::splat(if is_colored { 1.0 } else { 0.8 })) }
}

/// An opaque linear colour.
pub fn from_srgb(color: Vec3) -> Vec4 {
    color.map(color::srgb_to_linear).extend(1.0)
}

/// Makes sRGB colours linear and opaque. Some writers' floats run to 255 rather than 1.
pub fn decode_vertex_colors(colors: &mut [Vec4]) {
    let white = if colors.iter().any(|color| color.is_finite() && color.truncate().max_element() > 2.0) {
        255.0
    } else {
        1.0
    };
    colors.iter_mut().for_each(|color| *color = from_srgb(color.truncate() / white));
}

/// A dielectric's roughness from Phong's exponent n, which matches a microfacet slope of
/// √(2 / (n + 2)) (Walter et al. 2007).
pub fn roughness_of_exponent(exponent: f32) -> f32 {
    (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25)
}

/// The point to measure `positions` from. Surveyed models lie so far from the origin that their
/// detail would be rounded away.
pub fn local_origin(positions: impl Iterator<Item = DVec3>) -> DVec3 {
    /// From here outward, `f32` is coarser than a ten-thousandth of a unit.
    const FAR: f64 = 1024.0;
    let bounds = Bounds::around(positions.filter(|position| position.as_vec3().is_finite()));
    let is_far = !bounds.is_empty() && bounds.center().length() > FAR + bounds.size().length();
    if is_far { bounds.center().round() } else { DVec3::ZERO }
}

pub fn measured_from(origin: DVec3, positions: &[DVec3]) -> Vec<Vec3> {
    positions.iter().map(|&position| (position - origin).as_vec3()).collect()
}
