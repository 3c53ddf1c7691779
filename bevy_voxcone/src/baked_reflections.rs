//! Shows a bake's reflections where Bevy has no reflection probes, as on WebGL 2 and other devices without arrays of
//! textures. Those devices read only a camera's own environment map.

use bevy::{gltf::GltfExtras, prelude::*, shader::Shader};

const MODULE: &str = "embedded://bevy_pbr/light_probe/environment_map.wesl";
/// Bevy 0.20 uses this integer as a boolean, so on those devices it cannot draw a lightmap beside an environment map.
const FLAG: &str = "light_probes.view_environment_map_affects_lightmapped_mesh_diffuse";

pub fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, lend_nearest.after(TransformSystems::Propagate))
        .add_systems(Last, mend_shader);
}

/// On a camera whose environment map is that of this reflection.
#[derive(Component)]
struct Lent(Entity);

type Viewer = (With<Camera3d>, Or<(With<Lent>, Without<EnvironmentMapLight>)>);

/// A camera that has no environment map of its own gets the nearest reflection.
fn lend_nearest(
    mut commands: Commands,
    cameras: Query<(Entity, &GlobalTransform, Option<&Lent>), Viewer>,
    probes: Query<(Entity, &GlobalTransform, &EnvironmentMapLight, &GltfExtras), With<LightProbe>>,
) {
    for (camera, eye, lent) in &cameras {
        let distance = |place: &GlobalTransform| place.translation().distance_squared(eye.translation());
        let baked = probes.iter().filter(|(.., extras)| extras.value.contains("\"reflection\""));
        match baked.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))) {
            Some((nearest, _, light, _)) if lent.is_none_or(|lent| lent.0 != nearest) => {
                commands.entity(camera).insert((light.clone(), Lent(nearest)));
            }
            None if lent.is_some() => _ = commands.entity(camera).remove::<(EnvironmentMapLight, Lent)>(),
            _ => {}
        }
    }
}

fn mend_shader(mut events: MessageReader<AssetEvent<Shader>>, mut shaders: ResMut<Assets<Shader>>) {
    for event in events.read() {
        let (&AssetEvent::Added { id } | &AssetEvent::Modified { id }) = event else { continue };
        if let Some(shader) = shaders.get_mut_untracked(id).filter(|shader| shader.path == MODULE) {
            let mended = shader.source.as_str().replace(&format!("{FLAG};"), &format!("{FLAG} != 0u;"));
            shader.source = Shader::from_wesl(mended, MODULE).source;
        }
    }
}
