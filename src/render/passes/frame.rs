//! A camera's frame, from its triangles to its display.

use super::setup::{Planner, Setup};
use crate::{
    gpu::graph::Graph,
    raster::{Candidates, Culling},
    render::{Layer, history::Reuse},
};

pub fn plan_frame(setup: &Setup) -> Graph {
    let mut graph = Graph::default();
    let (mut plan, layer) = (Planner::new(&mut graph, setup), setup.variant.layer);

    let visible = plan.rasterize();
    let surfaces = plan.evaluate_materials(&visible);
    let samples = if layer.is_shaded() {
        let (squares, light) = plan.gather_light(&surfaces);
        let (solid, screen_light) = plan.shade(&surfaces, light);
        plan.lay_see_through_over(solid, &visible, squares.guide, screen_light)
    } else if layer == Layer::Illuminance {
        let (_, light) = plan.gather_light(&surfaces);
        plan.measure_illuminance(&surfaces, light)
    } else {
        plan.inspect(&surfaces)
    };
    plan.meter(samples, surfaces.depth, setup.variant.meters_white.then_some(surfaces.packed));
    let mean = plan.accumulate(samples, &surfaces);
    plan.display(Some(mean), [samples, surfaces.depth]);
    graph
}

/// Shows the finished picture in another way.
pub fn plan_display(setup: &Setup) -> Graph {
    let mut graph = Graph::default();
    let mut plan = Planner::new(&mut graph, setup);
    let [samples, depth] = plan.last_samples();
    plan.meter(samples, depth, None);
    plan.display(None, [samples, depth]);
    graph
}

/// Has `graph` compile what any later frame of the same variant could need, wherever its camera looks and at
/// whatever scale. `everything` is the whole scene.
pub fn rehearse(graph: &mut Graph, setup: &Setup, everything: Candidates) {
    let mut setup = Setup { candidates: everything, ..setup.clone() };
    for reuse in Reuse::ALL {
        for output_size in [setup.frame.size, 2 * setup.frame.size] {
            (setup.reuse, setup.frame.output_size) = (reuse, output_size);
            graph.expect_all(&plan_frame(&setup));
        }
    }
    graph.expect_all(&plan_display(&setup));
    Culling::expect(graph);
}
