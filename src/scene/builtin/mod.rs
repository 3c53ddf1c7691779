//! Scenes made in code, in metres and real units of light.

mod atrium;
mod cornell;
pub mod shapes;
mod studio;
#[cfg(test)]
mod tests;
pub(crate) mod town;
mod wobble;

use glam::DAffine3;

use super::{Id, Material, Mesh, Object, Scene};

pub use atrium::atrium;
#[cfg(feature = "io")]
pub use atrium::motion::animated_atrium;
pub use cornell::cornell_box;
pub use studio::studio;
pub use town::{town, town_at_night};
pub use wobble::wobble;

/// Adds a named object with a copy at each of `places`.
fn add_named(
    scene: &mut Scene,
    name: &str,
    mesh: Mesh,
    material: Id<Material>,
    places: impl IntoIterator<Item = DAffine3>,
) -> Id<Object> {
    let mesh = scene.meshes.add(mesh);
    scene.objects.add(Object {
        name: name.into(),
        mesh,
        material,
        transforms: places.into_iter().collect(),
        facing: Vec::new(),
    })
}
