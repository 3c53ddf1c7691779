// Runs where Bevy's main pass takes its normal from the prepass. Bevy does so for transparent surfaces
// too, which are not in it, so the prepass that `Voxcone` turns on would bend their direct light.

import bevy_pbr::prepass::utils::prepass_normal;
import bevy_voxcone::lighting::is_in_prepass;

fn shading_normal(own: vec3f, frag_coord: vec4f, sample: u32) -> vec3f {
    return select(normalize(own), prepass_normal(frag_coord, sample), is_in_prepass(frag_coord));
}
