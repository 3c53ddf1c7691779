//! What an FBX take does between its keys and beyond them.

use glam::DQuat;

use super::{fbx::*, *};

/// The flags of a key.
const STEP: u32 = 2;
const LINEAR: u32 = 4;
const CUBIC: u32 = 0x408;

/// One curve on the square's node, in a take from 0 s to `end`.
struct Curve<'a> {
    driven: (&'a str, &'a str),
    /// Seconds and values.
    keys: &'a [(f64, f64)],
    flags: u32,
    /// The letter of its extrapolation both ways, and the count.
    beyond: (char, i32),
    end: f64,
    /// Of the node.
    properties: &'a [(&'a str, &'a str)],
}

const SLIDE: Curve = Curve {
    driven: ("Lcl Translation", "d|X"),
    keys: &[(1.0, 0.0), (2.0, 100.0)],
    flags: LINEAR,
    beyond: ('C', -1),
    end: 6.0,
    properties: &[],
};

impl Curve<'_> {
    fn text(&self) -> String {
        let ticks = |seconds: f64| (seconds * SECOND as f64).round();
        let list = |part: &dyn Fn(&(f64, f64)) -> f64| {
            let numbers: Vec<_> = self.keys.iter().map(|key| part(key).to_string()).collect();
            format!("*{} {{ a: {} }}", numbers.len(), numbers.join(","))
        };
        let beyond = format!("{{\nType: {}\nRepetition: {}\n}}", self.beyond.0, self.beyond.1);
        let take = format!(
            "AnimationStack: 90, \"AnimStack::\", \"\" {{\n{}}}\nAnimationLayer: 91, \"AnimLayer::\", \"\" {{\n}}\n\
            AnimationCurveNode: 92, \"AnimCurveNode::\", \"\" {{\n}}\nAnimationCurve: 93, \"AnimCurve::\", \"\" {{\n\
            KeyTime: {}\nKeyValueFloat: {}\nKeyAttrFlags: *1 {{ a: {} }}\nKeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}\n\
            KeyAttrRefCount: *1 {{ a: {} }}\nPre-Extrapolation: {beyond}\nPost-Extrapolation: {beyond}\n}}\n",
            properties(&[("LocalStart", "0"), ("LocalStop", &ticks(self.end).to_string())]),
            list(&|key| ticks(key.0)),
            list(&|key| key.1),
            self.flags,
            self.keys.len(),
        );
        let links = [(91, 90, ""), (92, 91, ""), (92, 2, self.driven.0), (93, 92, self.driven.1)];
        let own = r#"Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,0,50 }"#;
        file(&take, &links).replace(own, &properties(self.properties))
    }

    /// `expected` gives the place of the square's corner at (1, 0, 0), in metres.
    #[track_caller]
    fn assert_follows(&self, expected: impl Fn(f64) -> DVec3) {
        let mut model = open("a.fbx", self.text());
        assert_eq!(f64::from(model.animation.duration(None)), self.end);
        for seconds in (0..97).map(|step| (f64::from(step) + 0.37) / 97.0 * self.end) {
            model.animation.pose(&mut model.scene, None, seconds as f32);
            let (found, expected) = (model.corners()[0][1], expected(seconds));
            assert!(found.distance(expected) < 2e-3, "{found} is not {expected} at {seconds} s");
        }
    }
}

/// For the tests that damage files.
pub fn repeating() -> String {
    Curve { beyond: ('M', -1), flags: CUBIC, properties: &[("RotationPivot", "5,0,0")], ..SLIDE }.text()
}

#[test]
fn curves_go_on_beyond_their_keys_until_the_take_ends() {
    type Metres = fn(f64) -> f64;
    let slid: [(_, Metres); 5] = [
        (('C', -1), |t| (t - 1.0).clamp(0.0, 1.0)),
        (('R', -1), f64::fract),
        (('R', 2), |t| if t < 4.0 { t.fract() } else { 1.0 }),
        (('M', -1), |t| (t % 2.0 - 1.0).abs()),
        (('A', -1), |t| t - 1.0),
    ];
    for (beyond, slid) in slid {
        Curve { beyond, ..SLIDE }.assert_follows(|seconds| DVec3::X * (1.0 + slid(seconds)));
    }
}

#[test]
fn steps_jump_and_cubic_keys_ease() {
    Curve { flags: STEP, ..SLIDE }.assert_follows(|seconds| DVec3::X * (1.0 + f64::from(seconds >= 2.0)));
    Curve { flags: CUBIC, keys: &[(0.0, 0.0), (6.0, 500.0)], ..SLIDE }.assert_follows(|seconds| {
        let share = seconds / 6.0;
        DVec3::X * (1.0 + 5.0 * share * share * (3.0 - 2.0 * share))
    });
}

#[test]
fn a_fast_spin_about_a_far_pivot_keeps_its_arc_and_its_turns() {
    let properties = &[("RotationPivot", "2000,0,0"), ("ScalingPivot", "-300,0,0"), ("Lcl Scaling", "2,2,2")];
    let spin = Curve {
        driven: ("Lcl Rotation", "d|Z"),
        keys: &[(0.0, 0.0), (6.0, 64.0 * 360.0)],
        properties,
        ..SLIDE
    };
    // Doubled about −3 m, the corner is at 5 m.
    spin.assert_follows(|seconds| {
        DVec3::X * 20.0
            + DQuat::from_rotation_z(seconds / 6.0 * 64.0 * std::f64::consts::TAU) * DVec3::X * -15.0
    });
}

#[test]
fn a_curve_that_repeats_past_the_limit_is_refused() {
    assert_refused("a.fbx", Curve { beyond: ('R', -1), end: 1e7, ..SLIDE }.text(), "the limit is 1000000");
}
