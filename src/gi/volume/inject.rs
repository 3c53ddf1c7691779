//! Gives the leaves their direct light.

use bytemuck::{Pod, Zeroable};

use super::storage::Storage;
use crate::{
    gi::{
        dispatch::Dispatcher,
        lights::MAX_LIGHTS,
        schedule::{self, BLOCK_SURFELS, Sum},
    },
    gpu::{Groups, LazyKernel, Named},
};

/// See `shaders/gi/inject.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Injection {
    pub light_count: u32,
    pub adds_resting: u32,
    pub unused: [u32; 2],
    pub chosen: [u32; MAX_LIGHTS],
}

pub fn encode(
    kernel: &LazyKernel,
    dispatcher: &mut Dispatcher,
    storage: &Storage,
    planned: &schedule::Injection,
) {
    let (lit, base) = match (planned.sum, &storage.resting) {
        (Sum::Resting, Some(resting)) => (resting, None),
        (_, resting) => (&storage.direct, resting.as_ref()),
    };
    let (light_count, adds_resting) = (planned.lights.len() as u32, base.is_some().into());
    let mut injection = Injection { light_count, adds_resting, ..Injection::zeroed() };
    injection.chosen[..planned.lights.len()].copy_from_slice(&planned.lights);
    let (injection, work) =
        (dispatcher.bindings.uniform(&injection), &storage.block_lists[planned.sum as usize]);
    dispatcher.write_worklist(work, &planned.blocks);
    // Where nothing is added, any array that is not being written can stand there.
    let resting = base.unwrap_or(&storage.emitters);
    let own: [Named; 4] = [("injection", &injection), ("work", work), ("resting", resting), ("lit", lit)];
    dispatcher.run("inject", kernel, &own, Groups::Threads(planned.blocks.len() as u32 * BLOCK_SURFELS));
}
