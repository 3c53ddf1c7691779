//! Has Bevy's own shaders call ours. Bevy has no hook for a plugin's indirect light, so calls are
//! added to its modules as they load. Every material that uses them is then lit, forward or
//! deferred, before fog and tone mapping. A camera without `Voxcone` keeps Bevy's light.

use bevy::{prelude::*, shader::Shader};

struct Hook {
    /// Bevy's module.
    path: &'static str,
    /// Text that occurs once in it, and what takes its place.
    anchor: &'static str,
    replacement: &'static str,
    /// The one of [`MODULES`] that it calls.
    module: &'static str,
}

/// Our modules: each one's name in the package `bevy_voxcone`, and its source.
const MODULES: [(&str, &str); 5] = [
    ("lighting", concat!(include_str!("shaders/lighting.wesl"), include_str!("shaders/texel.wgsl"))),
    ("prepass", concat!(include_str!("shaders/prepass.wesl"), include_str!("shaders/roughness.wgsl"))),
    ("normals", include_str!("shaders/normals.wesl")),
    ("occlusion", include_str!("shaders/occlusion.wesl")),
    ("deferred", concat!(include_str!("shaders/deferred.wesl"), include_str!("shaders/flags.wgsl"))),
];

const fn occlusion_hook(path: &'static str) -> Hook {
    Hook {
        path,
        anchor: "textureLoad(screen_space_ambient_occlusion_texture, ssao_tex_pos, 0i).r",
        replacement: "voxcone_occlusion::unless_traced(
            in.position, textureLoad(screen_space_ambient_occlusion_texture, ssao_tex_pos, 0i).r)",
        module: "occlusion",
    }
}

const HOOKS: [Hook; 6] = [
    Hook {
        path: "embedded://bevy_pbr/render/pbr_functions.wesl",
        anchor: "direct_light + indirect_light)",
        replacement: "direct_light + voxcone_lighting::indirect_light(in, diffuse_color, indirect_light))",
        module: "lighting",
    },
    Hook {
        path: "embedded://bevy_pbr/render/pbr_prepass.wesl",
        anchor: "vec4(normal * 0.5 + vec3(0.5), 1.0);",
        replacement: "vec4f(normal * 0.5 + 0.5, 1.0);
            @if(MOTION_VECTOR_PREPASS && !MESHLET_MESH_MATERIAL_PASS)
            { out.normal = voxcone_prepass::normal_with_roughness(normal, in); }",
        module: "prepass",
    },
    Hook {
        path: "embedded://bevy_pbr/render/pbr_fragment.wesl",
        anchor: "prepass_utils::prepass_normal(",
        replacement: "voxcone_normals::shading_normal(pbr_input.world_normal, ",
        module: "normals",
    },
    occlusion_hook("embedded://bevy_pbr/render/pbr_fragment.wesl"),
    occlusion_hook("embedded://bevy_pbr/deferred/deferred_lighting.wesl"),
    Hook {
        path: "embedded://bevy_pbr/deferred/functions.wesl",
        anchor: "(octahedral_normal, flags)",
        replacement: "(octahedral_normal, voxcone_deferred::with_lightmap_flag(flags))",
        module: "deferred",
    },
];

impl Hook {
    fn import(&self) -> String {
        format!("import bevy_voxcone::{0} as voxcone_{0};\n", self.module)
    }

    fn apply(&self, source: &str) -> Option<String> {
        (source.matches(self.anchor).count() == 1)
            .then(|| self.import() + &source.replace(self.anchor, self.replacement))
    }
}

#[derive(Resource)]
struct Modules(
    #[expect(dead_code, reason = "the handles keep the modules loaded")] [Handle<Shader>; MODULES.len()],
);

pub fn plugin(app: &mut App) {
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    let modules = MODULES.map(|(name, source)| {
        shaders.add(Shader::from_wesl(source, format!("embedded://bevy_voxcone/{name}.wesl")))
    });
    // After the frame's asset events and before extraction, so that nothing is compiled twice.
    app.insert_resource(Modules(modules)).add_systems(Last, hook_in);
}

fn hook_in(mut events: MessageReader<AssetEvent<Shader>>, mut shaders: ResMut<Assets<Shader>>) {
    for event in events.read() {
        let (&AssetEvent::Added { id } | &AssetEvent::Modified { id }) = event else { continue };
        let Some(shader) = shaders.get_mut_untracked(id) else { continue };
        for hook in &HOOKS {
            if hook.path != shader.path || shader.source.as_str().contains(&hook.import()) {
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
}
