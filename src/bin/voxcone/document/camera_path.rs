//! A smooth flight through views, at an even speed.

use std::{
    f64::consts::{PI, TAU},
    ops::{Add, Mul, Sub},
};

use glam::{DQuat, DVec3, DVec4, EulerRot};
use voxcone::scene::{Camera, Projection};

/// Straight pieces that stand in for each curve while it is measured.
const PIECES: usize = 256;
/// However short a leg is, each radian that it turns by takes as long as this share of the whole way.
const TURN_SHARE: f64 = 1.0 / (4.0 * PI);

/// The cubic through `values` at `knots`, a share of the way along one leg. Its slope at each is that
/// of the parabola through it and its neighbours, so uneven knots leave no kink.
fn spline<T>(values: &[T], knots: &[f64], leg: usize, share: f64) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    let span = |leg: usize| (knots[leg + 1] - knots[leg]).max(f64::MIN_POSITIVE);
    let slope = |leg: usize| (values[leg + 1] - values[leg]) * span(leg).recip();
    let tangent = |at: usize| {
        let (before, after) = (at.saturating_sub(1), at.min(values.len() - 2));
        let weight = span(after) / (span(before) + span(after));
        (slope(before) * weight + slope(after) * (1.0 - weight)) * span(leg)
    };
    let (step, rest) = (values[leg + 1] - values[leg], 1.0 - share);
    values[leg]
        + step * share
        + ((tangent(leg) - step) * rest - (tangent(leg + 1) - step) * share) * (share * rest)
}

fn running_sum(lengths: impl Iterator<Item = f64>) -> Vec<f64> {
    let sums = lengths.scan(0.0, |sum, length| {
        *sum += length;
        Some(*sum)
    });
    [0.0].into_iter().chain(sums).collect()
}

/// The interval of ascending `marks` that holds `at`, and how far along it that lies.
fn locate(marks: &[f64], at: f64) -> (usize, f64) {
    let place = marks.partition_point(|&mark| mark <= at).clamp(1, marks.len() - 1) - 1;
    let length = marks[place + 1] - marks[place];
    (place, if length > 0.0 { ((at - marks[place]) / length).clamp(0.0, 1.0) } else { 0.0 })
}

pub struct CameraPath {
    first: Camera,
    eyes: Vec<DVec3>,
    /// Heading, pitch, roll, and the angle of view or the height of it. Angles turn the shorter way.
    looks: Vec<DVec4>,
    chords: Vec<f64>,
    /// For each leg, the way that the eye has come at the end of each piece.
    arcs: Vec<Vec<f64>>,
    /// When each view is reached, as a length.
    times: Vec<f64>,
    /// For each view that was given, its place in these lists. One that repeats the last has none of its own.
    places: Vec<usize>,
}

impl CameraPath {
    /// It has the first view's kind of projection. There is none without a view.
    pub fn through(views: &[Camera]) -> Option<Self> {
        let first = views.first()?.clone();
        let mut looks = Vec::<DVec4>::new();
        let (mut eyes, mut places) = (Vec::new(), Vec::new());
        for view in views {
            let lens = match (first.projection, view.projection) {
                (Projection::Perspective { .. }, Projection::Perspective { fov }) => fov,
                (Projection::Orthographic { .. }, Projection::Orthographic { height }) => height,
                (Projection::Perspective { fov: own } | Projection::Orthographic { height: own }, _) => own,
            };
            let angles = DVec3::from(view.rotation.as_dquat().normalize().to_euler(EulerRot::YXZ));
            let last = looks.last().map_or(angles, |last| last.truncate());
            let look = (angles - ((angles - last) / TAU).round() * TAU).extend(lens.into());
            if (eyes.last(), looks.last()) != (Some(&view.position), Some(&look)) {
                eyes.push(view.position);
                looks.push(look);
            }
            places.push(eyes.len() - 1);
        }
        let turns =
            || looks.windows(2).map(|pair| (pair[1] - pair[0]).with_w((pair[1].w / pair[0].w).ln()).length());
        let chords = running_sum(eyes.windows(2).map(|pair| pair[0].distance(pair[1])));
        let arc = |leg: usize| {
            let point = |piece: usize| spline(&eyes, &chords, leg, piece as f64 / PIECES as f64);
            running_sum((0..PIECES).map(|piece| point(piece).distance(point(piece + 1))))
        };
        let arcs: Vec<_> = (0..eyes.len() - 1).map(arc).collect();
        let radian = Some(TURN_SHARE * chords[eyes.len() - 1]).filter(|&length| length > 0.0).unwrap_or(1.0);
        let times = running_sum(arcs.iter().zip(turns()).map(|(arc, turn)| arc[PIECES].max(turn * radian)));
        Some(Self { first, eyes, looks, chords, arcs, times, places })
    }

    /// The shares of the way at which it reaches its views.
    pub fn stops(&self) -> impl Iterator<Item = f64> {
        self.places
            .iter()
            .map(|&place| self.times[place] / self.times[self.times.len() - 1].max(f64::MIN_POSITIVE))
    }

    /// The camera at a share of the way, from 0 to 1.
    pub fn at(&self, share: f64) -> Camera {
        if self.eyes.len() < 2 {
            return self.first.clone();
        }
        let (leg, along) = locate(&self.times, share * self.times[self.arcs.len()]);
        let (piece, within) = locate(&self.arcs[leg], along * self.arcs[leg][PIECES]);
        let look = spline(&self.looks, &self.times, leg, along);
        let [a, b] = [leg, leg + 1].map(|end| self.looks[end].w);
        let lens = look.w.clamp(a.min(b), a.max(b)) as f32;
        with!(Camera {
            position: spline(&self.eyes, &self.chords, leg, (piece as f64 + within) / PIECES as f64),
            rotation: DQuat::from_euler(EulerRot::YXZ, look.x, look.y, look.z).as_quat(),
            projection: match self.first.projection {
                Projection::Perspective { .. } => Projection::Perspective { fov: lens },
                Projection::Orthographic { .. } => Projection::Orthographic { height: lens },
            },
            ..self.first.clone()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(eye: [f64; 3], target: [f64; 3]) -> Camera {
        Camera::look_at(eye.into(), target.into(), 1.0)
    }

    #[test]
    fn it_meets_each_view_and_keeps_its_speed_its_course_and_the_horizon() {
        let views = [
            view([0., 1., 9.], [0.; 3]),
            view([4., 1., 8.], [0.; 3]),
            view([9., 5., -3.], [0.; 3]),
            view([-2., 2., -9.], [0.; 3]),
        ];
        let path = CameraPath::through(&views).unwrap();
        for (stop, view) in path.stops().zip(&views) {
            let met = path.at(stop);
            assert!(
                met.position.distance(view.position) < 1e-9
                    && met.forward().abs_diff_eq(view.forward(), 1e-5)
            );
        }
        let flight: Vec<_> = (0..=300).map(|frame| path.at(f64::from(frame) / 300.0)).collect();
        let steps: Vec<_> = flight.windows(2).map(|pair| pair[1].position - pair[0].position).collect();
        assert!(steps.iter().all(|step| (step.length() / steps[0].length() - 1.0).abs() < 0.005));
        assert!(steps.windows(2).all(|pair| pair[0].angle_between(pair[1]) < 0.1));
        assert!(flight.windows(2).all(|pair| pair[0].forward().dot(pair[1].forward()) > 0.9997));
        assert!(flight.iter().all(|camera| (camera.rotation * glam::Vec3::X).y.abs() < 1e-5));
    }

    #[test]
    fn it_pans_on_the_spot_and_stands_still_in_one_view() {
        let (ahead, left) = (view([0.; 3], [0., 0., -1.]), view([0.; 3], [-1., 0., 0.]));
        let halfway = CameraPath::through(&[ahead.clone(), ahead.clone(), left.clone()]).unwrap().at(0.5);
        assert!(
            halfway.position == DVec3::ZERO
                && halfway.forward().abs_diff_eq(glam::Vec3::new(-1.0, 0.0, -1.0).normalize(), 1e-5)
        );
        assert_eq!(CameraPath::through(&[ahead.clone(), ahead.clone()]).unwrap().at(0.7), ahead);
        let onward = CameraPath::through(&[ahead, left, view([-5., 0., 0.], [-9., 0., 0.])]).unwrap();
        assert!(
            (0..=50).map(|step| onward.at(f64::from(step) / 50.0).position.x).is_sorted_by(|a, b| a >= b)
        );
    }
}
