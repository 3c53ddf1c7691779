use glam::UVec2;
use wgpu::TextureFormat;

use super::{aliasing::Aliasing, pool::Pool, *};
use crate::gpu::Padding;
use crate::{
    gpu::{Library, testing::gpu},
    math::Random,
};

fn shape(side: u32) -> ImageShape {
    ImageShape::new(UVec2::splat(side), TextureFormat::R32Uint)
}

fn pass(graph: &mut Graph, reads: &[Image], writes: Image) {
    let kernel = Shader::new("none", Library::default).kernel("main");
    let bindings = graph.dispatch("pass", kernel, Groups::threads(1)).write("out", writes);
    reads.iter().for_each(|&image| _ = bindings.read("in", image));
}

#[test]
fn a_chain_of_any_length_needs_two_textures_and_small_images_fit_in_them() {
    let mut graph = Graph::default();
    let mut last = Vec::new();
    for side in [16, 8, 16, 16, 4, 16, 16] {
        let next = graph.image(shape(side));
        pass(&mut graph, &last, next);
        last = vec![next];
    }
    assert_eq!((graph.bytes(), graph.dispatches()), (2 * shape(16).bytes(Padding::Excluded), 7));
}

#[test]
fn images_that_are_needed_together_never_share() {
    let mut random = Random::new(7);
    for _ in 0..200 {
        let mut graph = Graph::default();
        let mut images = vec![graph.previous("old", shape(8))];
        let mut passes = Vec::new();
        for step in 0..12 {
            let reads = [(); 2].map(|()| images[random.bits() as usize % images.len()]);
            let new = match step {
                6 => graph.output("shown", shape(8)),
                _ => graph.image(shape(4 << (random.bits() % 2))),
            };
            pass(&mut graph, &reads, new);
            images.push(new);
            passes.push((reads, new));
        }
        let kept = graph.keep("new", images[3]);
        // Plays the passes, noting what each texture holds.
        let aliasing = Aliasing::of(&graph);
        let texture = |image: Image| aliasing.of_image[image.0].unwrap();
        let mut holds = vec![None; aliasing.textures.len()];
        holds[texture(images[0])] = Some(images[0]);
        for (reads, written) in passes {
            holds[texture(written)] = Some(written);
            assert!(reads.iter().all(|&image| holds[texture(image)] == Some(image)));
        }
        assert!([kept, images[7]].iter().all(|&image| holds[texture(image)] == Some(image)));
    }
}

#[test]
fn a_history_comes_back_in_the_next_graph_and_the_pool_stops_growing() {
    let (mut pool, mut latest) = (Pool::default(), None);
    for frame in 0..6 {
        let mut graph = Graph::default();
        let ([previous, next], scratch) = (graph.history("light", shape(8)), graph.image(shape(8)));
        pass(&mut graph, &[previous], next);
        pass(&mut graph, &[next], scratch);
        let textures = pool.textures(&gpu().device, &graph, |_| unreachable!());
        assert!(frame == 0 || textures[previous.0] == latest);
        assert_eq!(pool.bytes(Padding::Excluded), 2 * shape(8).bytes(Padding::Excluded));
        latest = textures[next.0].clone();
    }
}
