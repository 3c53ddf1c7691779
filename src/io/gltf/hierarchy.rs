//! Which nodes the default scene has, and which parent each one keeps.

use super::document::{Document, Node, item};
use crate::io::{Cause, error::invalid, import::Import};

pub struct Hierarchy {
    pub parents: Vec<Option<usize>>,
    /// Every node, parents first.
    pub order: Vec<usize>,
    /// The nodes of the default scene, depth first.
    pub shown: Vec<usize>,
}

impl Hierarchy {
    /// A node may have only one parent, but an armature that is linked into two scenes has one in each.
    /// The default scene's is the one that counts.
    pub fn new(document: &Document, import: &mut Import) -> Result<Self, Cause> {
        let nodes = &document.nodes;
        let (order, roots) = sorted(nodes)?;
        let shown = descend(nodes, scene_roots(document, import)?.unwrap_or(&roots));
        let (mut parents, mut is_shown) = (vec![None; nodes.len()], vec![false; nodes.len()]);
        for &parent in &shown {
            is_shown[parent] = true;
            for &child in &nodes[parent].children {
                if *parents[child].get_or_insert(parent) != parent {
                    import.warn(format!("node {child} has two parents, and is shown only under the first"));
                }
            }
        }
        for (parent, node) in nodes.iter().enumerate() {
            for &child in node.children.iter().filter(|&&child| !is_shown[child]) {
                parents[child].get_or_insert(parent);
            }
        }
        Ok(Self { parents, order, shown })
    }
}

/// Every node after all of its parents (Kahn 1962), and the nodes that have none.
fn sorted(nodes: &[Node]) -> Result<(Vec<usize>, Vec<usize>), Cause> {
    let mut waiting = vec![0_usize; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, child, "node")?;
        waiting[child] += 1;
    }
    let roots = Vec::from_iter((0..nodes.len()).filter(|&index| waiting[index] == 0));
    let (mut order, mut next) = (roots.clone(), 0);
    while let Some(&parent) = order.get(next) {
        for &child in &nodes[parent].children {
            waiting[child] -= 1;
            order.extend((waiting[child] == 0).then_some(child));
        }
        next += 1;
    }
    match waiting.iter().position(|&parents| parents > 0) {
        Some(index) => Err(invalid!("node {index} is in or below a cycle; nodes must form a tree")),
        None => Ok((order, roots)),
    }
}

/// `roots` and all below them, each once.
fn descend(nodes: &[Node], roots: &[usize]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), vec![false; nodes.len()]);
    let mut pending = Vec::from_iter(roots.iter().rev());
    while let Some(&index) = pending.pop() {
        if !std::mem::replace(&mut seen[index], true) {
            order.push(index);
            pending.extend(nodes[index].children.iter().rev());
        }
    }
    order
}

/// Of the default scene, or else of the first that is not empty.
fn scene_roots<'a>(document: &'a Document, import: &mut Import) -> Result<Option<&'a Vec<usize>>, Cause> {
    let filled = || document.scenes.iter().filter(|scene| !scene.nodes.is_empty());
    let default =
        document.root.scene.map(|index| item(&document.scenes, index.value(), "scene")).transpose()?;
    let Some(scene) = default.or_else(|| filled().next()) else { return Ok(None) };
    if filled().count() > 1 {
        import.warn(format!("only the default scene of {} is shown", filled().count()));
    }
    for &root in &scene.nodes {
        item(&document.nodes, root, "node")?;
    }
    Ok(Some(&scene.nodes))
}
