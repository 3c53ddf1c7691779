//! MagicaVoxel scenes, as the surfaces of their voxels. A voxel is one unit wide.

mod chunks;
mod faces;
mod graph;
mod palette;

use std::collections::{BTreeMap, HashMap};

use glam::{DAffine3, DMat3, DVec3, UVec3};

use super::{
    Cause,
    error::invalid,
    import::{Geometry, Import},
};
use chunks::File;
use faces::{Mesher, Rectangle};
use palette::Entry;

/// The file's Z is up, and its −Y faces the viewer.
const TO_Y_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);

pub fn read(bytes: &[u8], import: &mut Import) -> Result<(), Cause> {
    let file = File::parse(bytes)?;
    let palette = palette::read(&file);
    let is_clear =
        |color: u8| palette[usize::from(color)].material.as_ref().is_some_and(|m| m.is_see_through());
    let (mut mesher, mut materials, mut voxels) = (Mesher::new(), HashMap::new(), 0);
    for (index, copies) in graph::visible(&file, import)? {
        let model = file.data.models.get(index).ok_or_else(|| invalid!("model {index} does not exist"))?;
        voxels += model.voxels.len() as u64 * copies.transforms.len() as u64;
        let center = (UVec3::new(model.size.x, model.size.y, model.size.z) / 2).as_dvec3();
        let place = |&copy| DAffine3::from_mat3(TO_Y_UP) * copy * DAffine3::from_translation(-center);
        let transforms: Vec<_> = copies.transforms.iter().map(place).collect();
        let rectangles = mesher.rectangles(&model.voxels, is_clear);
        import.count_triangles(2 * rectangles.len(), transforms.len())?;
        let name = copies.name.unwrap_or_else(|| format!("model {index}"));
        for (color, geometry) in by_material(rectangles, &palette) {
            let entry = color.map(|color| &palette[usize::from(color)]);
            if entry.is_some_and(|entry| entry.is_cloud) {
                import.warn("cloud materials are approximated by half-clear surfaces");
            }
            let material = *materials.entry(color).or_insert_with(|| {
                let own = entry.and_then(|entry| entry.material.clone());
                import.model.scene.materials.add(own.unwrap_or_else(palette::diffuse))
            });
            import.add_object(&name, geometry, material, transforms.clone())?;
        }
    }
    import.model.source_voxels = Some(voxels);
    Ok(())
}

/// One mesh for each colour that has a material of its own, and one for all the rest.
fn by_material(rectangles: Vec<Rectangle>, palette: &[Entry]) -> BTreeMap<Option<u8>, Geometry> {
    let mut meshes: BTreeMap<Option<u8>, Geometry> = BTreeMap::new();
    for Rectangle { corners, color } in rectangles {
        let entry = &palette[usize::from(color)];
        let mesh = meshes.entry(entry.material.is_some().then_some(color)).or_default();
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(corners);
        mesh.colors.extend([entry.color; 4]);
        mesh.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    meshes
}
