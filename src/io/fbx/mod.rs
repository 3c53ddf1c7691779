//! FBX, as text or binary. The ufbx library parses it, and turns it to metres with +Y up.

mod animation;
mod curves;
mod factors;
mod fixtures;
mod maps;
mod material;
mod mesh;
mod nodes;
mod pivot;
mod sampling;
mod subdivision;
mod values;

use ufbx::{AllocatorOpts, CoordinateAxes, InheritModeHandling, LoadOpts, WarningType};

use super::{
    Cause,
    import::{self, Import},
    limits, text,
};
use crate::scene::Animation;

pub fn read(bytes: &[u8], import: &mut Import) -> Result<(), Cause> {
    // The library reads only UTF-8, and takes no carriage return for the end of a comment.
    let plain = (!bytes.starts_with(b"Kaydara"))
        .then(|| text::decode(bytes).trim_matches(text::is_space).replace('\r', "\n") + "\n");
    let bytes = plain.as_ref().map_or(bytes, String::as_bytes);
    let room = limits::decoded_geometry(bytes.len());
    let allocator =
        || AllocatorOpts { memory_limit: room.most.try_into().unwrap_or(usize::MAX), ..Default::default() };
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        target_camera_axes: CoordinateAxes::right_handed_y_up(),
        // So that a node's place is its parent's times its own, as in glTF.
        inherit_mode_handling: InheritModeHandling::HelperNodes,
        // The default would bend a face to the nearest vertex that exists.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        use_blender_pbr_material: true,
        generate_missing_normals: true,
        clean_skin_weights: true,
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(values::fault)?;
    for warning in scene.metadata.warnings.iter().filter(|warning| warning.type_ != WarningType::BadUnicode) {
        import.warn(format!("the FBX is not as it should be: {}", warning.description));
    }
    if scene.nurbs_surfaces.count + scene.nurbs_trim_surfaces.count > 0 {
        import.warn("NURBS surfaces were skipped");
    }
    if scene.line_curves.count + scene.nurbs_curves.count > 0 {
        import.warn(import::LINES);
    }
    if scene.constraints.iter().any(|constraint| constraint.active) {
        import.warn("constraints were skipped; bake them into keys");
    }
    let folder = import.folder.clone();
    for file in &scene.texture_files {
        for name in [&file.raw_relative_filename, &file.raw_absolute_filename] {
            import.mention(&folder, &text::decode(name));
        }
    }
    let budget = limits::Budget::new(room);
    let tree = nodes::read(&scene, &budget, import)?;
    let clips = animation::read(&scene, &tree, &budget, import)?;
    import.model.animation = Animation::new(tree.rig, clips);
    Ok(())
}
