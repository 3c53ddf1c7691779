//! Has Bevy's own shaders call ours. Bevy has no hook for a plugin's indirect light, so one call is
//! added to each of three modules as they load. Every material that uses them is then lit, forward or
//! deferred, before fog and tone mapping. A camera without `Voxcone` keeps Bevy's light.

use bevy::{prelude::*, shader::Shader};

struct Hook {
    /// Bevy's module.
    path: &'static str,
    /// Text that occurs once in it, and what takes its place.
    anchor: &'static str,
    replacement: &'static str,
    /// Our module's name in the package `bevy_voxcone`, and its source.
    module: &'static str,
    source: &'static str,
}

const HOOKS: [Hook; 3] = [
    Hook {
        path: "embedded://bevy_pbr/render/pbr_functions.wesl",
        anchor: "direct_light + indirect_light)",
        replacement: "direct_light + voxcone::indirect_light(in, diffuse_color, indirect_light))",
        module: "lighting",
        source: concat!(include_str!("shaders/lighting.wesl"), include_str!("shaders/texel.wgsl")),
    },
    Hook {
        path: "embedded://bevy_pbr/render/pbr_prepass.wesl",
        anchor: "vec4(normal * 0.5 + vec3(0.5), 1.0);",
        replacement: "vec4f(normal * 0.5 + 0.5, 1.0);
            @if(MOTION_VECTOR_PREPASS && !MESHLET_MESH_MATERIAL_PASS)
            { out.normal = voxcone::normal_with_roughness(normal, in); }",
        module: "prepass",
        source: concat!(include_str!("shaders/prepass.wesl"), include_str!("shaders/roughness.wgsl")),
    },
    Hook {
        path: "embedded://bevy_pbr/render/pbr_fragment.wesl",
        anchor: "prepass_utils::prepass_normal(",
        replacement: "voxcone::shading_normal(pbr_input.world_normal, ",
        module: "normals",
        source: include_str!("shaders/normals.wesl"),
    },
];

impl Hook {
    fn import(&self) -> String {
        format!("import bevy_voxcone::{} as voxcone;\n", self.module)
    }

    fn apply(&self, source: &str) -> Option<String> {
        (source.matches(self.anchor).count() == 1)
            .then(|| self.import() + &source.replace(self.anchor, self.replacement))
    }
}

#[derive(Resource)]
struct Modules(
    #[expect(dead_code, reason = "the handles keep the modules loaded")] [Handle<Shader>; HOOKS.len()],
);

pub fn plugin(app: &mut App) {
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    let modules = HOOKS.map(|hook| {
        shaders.add(Shader::from_wesl(hook.source, format!("embedded://bevy_voxcone/{}.wesl", hook.module)))
    });
    // After the frame's asset events and before extraction, so that nothing is compiled twice.
    app.insert_resource(Modules(modules)).add_systems(Last, hook_in);
}

fn hook_in(mut events: MessageReader<AssetEvent<Shader>>, mut shaders: ResMut<Assets<Shader>>) {
    for event in events.read() {
        let (&AssetEvent::Added { id } | &AssetEvent::Modified { id }) = event else { continue };
        let Some(shader) = shaders.get_mut_untracked(id) else { continue };
        let Some(hook) = HOOKS.iter().find(|hook| hook.path == shader.path) else { continue };
        if shader.source.as_str().starts_with(&hook.import()) {
            continue;
        }
        match hook.apply(shader.source.as_str()) {
            Some(source) => {
                let Shader { source, imports, .. } = Shader::from_wesl(source, hook.path);
                (shader.source, shader.imports) = (source, imports);
            }
            None => error!("bounced light cannot be shown: {} is not the shader of Bevy 0.20", hook.path),
        }
    }
}
