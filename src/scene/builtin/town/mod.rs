//! Blocks of houses between streets. A crossing lies at the origin, and the road is y = 0.

mod furniture;
mod hour;
mod house;
mod kit;
mod plan;
mod street;

use glam::{DAffine3, DVec3, Vec3};

use crate::scene::{Camera, Light, Scene, Sky};
pub(crate) use hour::Hour;
use kit::Kit;
use plan::Lot;

const HOUSES: usize = 320;

/// A sunlit town, 450 m across, of 320 furnished houses with open doors and windows. Its cameras
/// are `Street`, `Air` and `Room`.
pub fn town() -> Scene {
    town_of(HOUSES, Hour::Day)
}

/// The [`town`] by the light of hundreds of lamps, in its streets and its rooms.
pub fn town_at_night() -> Scene {
    town_of(HOUSES, Hour::Night)
}

/// A town of any size. More houses are added around the edge: those that were there, the meshes
/// and the cameras stay as they are.
pub(crate) fn town_of(houses: usize, hour: Hour) -> Scene {
    let lots = plan::lots(houses);
    let mut kit = Kit::default();
    street::add(&mut kit, &lots, hour);
    lots.iter().for_each(|lot| house::add(&mut kit, lot, hour));

    let mut scene = kit.finish();
    scene.sky = Sky::Uniform(match hour {
        Hour::Day => Vec3::new(3400.0, 5600.0, 10_000.0),
        Hour::Night => Vec3::new(0.015, 0.025, 0.06),
    });
    if hour == Hour::Day {
        let sun = Light::sun(Vec3::new(0.55, 0.62, 0.56), 80_000.0);
        scene.lights.add(Light { name: "Sun".into(), color: Vec3::new(1.0, 0.95, 0.86), ..sun });
    }

    let views = [
        ("Street", DAffine3::IDENTITY, [9.0, 1.7, 1.0], [50.0, 3.5, -9.0], 60.0),
        ("Air", DAffine3::IDENTITY, [-95.0, 70.0, 120.0], [10.0, 0.0, 0.0], 50.0),
        ("Room", house::place(&Lot::FIRST), [-0.5, 1.6, -3.3], [-3.0, 1.1, 2.4], 65.0),
    ];
    scene.cameras.extend(views.map(|(name, frame, eye, target, degrees)| {
        let [eye, target] = [eye, target].map(|point| frame.transform_point3(DVec3::from(point)));
        Camera { name: name.into(), ..Camera::look_at(eye, target, f32::to_radians(degrees)) }
    }));
    scene
}
