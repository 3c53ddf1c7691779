//! Sculpting heaps of pebbles, leaves, berries or any small mesh.
//!
//! Brushes deform a closed mesh, the canvas, and a few layers of elements ride on it. A
//! [`SculptureView`] shows them in a [`Scene`](crate::scene::Scene), and changes only what moved.
//!
//! ```
//! use voxcone::glam::{DAffine3, Vec3};
//! use voxcone::scene::Scene;
//! use voxcone::sculpt::{Brush, Sculpture, SculptureView, Settings, Start, Stroke};
//!
//! let mut sculpture = Sculpture::new(Start::Sphere { radius: 1.0 }, Settings::new(0.2, 0.2))?;
//! sculpture.apply(&Stroke::new(Brush::Sweep, 0.7, 1.0, [Vec3::Y, Vec3::Y * 1.5]))?;
//!
//! let mut scene = Scene::default();
//! let mut view = SculptureView::new(DAffine3::IDENTITY);
//! view.update(&sculpture, &mut scene);
//! assert!(scene.bounds().max.y > 1.5);
//! # Ok::<(), voxcone::sculpt::SculptError>(())
//! ```

mod brush;
mod canvas;
mod diameter;
mod element;
mod error;
mod grid;
mod heap;
mod model;
mod palette;
mod remesh;
mod sculpture;
mod settings;
mod slots;
mod start;
#[cfg(feature = "io")]
pub(crate) mod stored;
#[cfg(test)]
mod tests;
mod topology;
mod triangle;
mod view;

pub use brush::{Brush, Stroke};
pub use error::SculptError;
pub use model::ElementModel;
#[cfg(feature = "io")]
pub(crate) use palette::Palette;
pub use sculpture::{Hit, Sculpture};
pub use settings::{Look, Settings, Shape};
pub use start::Start;
pub use view::SculptureView;
