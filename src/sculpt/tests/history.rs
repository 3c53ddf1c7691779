use super::*;

#[test]
fn undo_and_redo_are_exact_and_leave_no_trace() {
    for seed in 0..3 {
        let (mut sculpture, mut random) = (random_sculpture(seed, 0.15), Random::new(seed + 20));
        let (mut states, mut strokes) = (vec![state(&sculpture)], Vec::new());
        assert!(!sculpture.can_undo() && !sculpture.undo());
        for _ in 0..4 {
            strokes.push(random_stroke(&sculpture, &mut random));
            sculpture.apply(strokes.last().unwrap()).unwrap();
            states.push(state(&sculpture));
        }
        for expected in states.iter().rev().skip(1) {
            assert!(sculpture.undo() && state(&sculpture) == *expected);
        }
        assert!(sculpture.redo() && state(&sculpture) == states[1]);
        for (stroke, expected) in strokes.iter().zip(&states[1..]).skip(1) {
            sculpture.apply(stroke).unwrap();
            assert!(state(&sculpture) == *expected && !sculpture.can_redo());
        }
    }
}

#[test]
fn a_stroke_can_be_undone_while_it_is_drawn() {
    let mut sculpture = ball(DETAIL, 0.2);
    let before = state(&sculpture);
    sculpture.begin_stroke(Brush::Sweep, 0.5, Vec3::Y).unwrap();
    sculpture.continue_stroke(Vec3::Y * 1.3, 1.0).unwrap();
    assert!(sculpture.can_undo() && sculpture.undo() && state(&sculpture) == before);
    assert_eq!(sculpture.continue_stroke(Vec3::Y, 1.0), Err(SculptError::NoStroke));
}

#[test]
fn a_stroke_through_the_air_is_not_an_edit() {
    let mut sculpture = ball(DETAIL, 0.2);
    sculpture.apply(&sweep(0.5, [Vec3::Y * 3.0, Vec3::ONE * 3.0])).unwrap();
    assert!(!sculpture.can_undo());
}

#[test]
fn a_refused_stroke_changes_nothing() {
    let mut sculpture = ball(0.3, 0.3);
    let twin = sculpture.clone();
    for (stroke, message) in [
        (inflate(50.0, -3.0, Vec3::ZERO), "leave nothing"),
        (inflate(1000.0, 500.0, Vec3::ZERO), "the limit is 2000000"),
        (inflate(0.0, 0.1, Vec3::Y), "`radius` is 0"),
        (inflate(0.5, f32::NAN, Vec3::Y), "`amount` is NaN"),
        (sweep(0.5, [Vec3::Y, Vec3::INFINITY]), "`path` is inf"),
        (sweep(0.5, [Vec3::Y, Vec3::Y * 1e6]), "too long"),
        (sweep(0.5, []), "no points"),
        (Stroke::new(Brush::Smooth, 0.5, 2.0, [Vec3::Y]), "from 0 to 1"),
        (Stroke::new(Brush::Twist { axis: Some(Vec3::ZERO) }, 0.5, 1.0, [Vec3::Y]), "`axis`"),
    ] {
        let error = sculpture.apply(&stroke).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert!(state(&sculpture) == state(&twin) && !sculpture.can_undo());
    }
    let [after, twin] = [sculpture, twin].map(|mut sculpture| {
        sculpture.apply(&inflate(0.8, 0.3, Vec3::Y)).unwrap();
        state(&sculpture)
    });
    assert!(after == twin);
}

#[test]
fn settings_past_a_limit_are_refused() {
    let sphere = Start::Sphere { radius: 1.0 };
    for (start, detail, size, message) in [
        (sphere, 1e-4, 0.1, "`detail` is too fine"),
        (sphere, 0.1, 1e-4, "`size` is too small"),
        (sphere, 5.0, 0.1, "too coarse"),
        (sphere, -1.0, 0.1, "`detail` is -1"),
        (Start::Box { size: Vec3::new(1.0, f32::NAN, 1.0) }, 0.1, 0.1, "`size` is NaN"),
        (Start::Torus { radius: 1.0, tube: 1.5 }, 0.1, 0.1, "`tube` is 1.5"),
    ] {
        let error = Sculpture::new(start, Settings::new(detail, size)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_scale_of_the_units_does_not_matter() {
    let [small, large] = [1.0 / 65536.0, 65536.0].map(|unit| {
        let settings = Settings::new(0.2 * unit, 0.2 * unit);
        let mut sculpture = Sculpture::new(Start::Sphere { radius: unit }, settings).unwrap();
        sculpture.apply(&sweep(0.7 * unit, [Vec3::Y * unit, Vec3::ONE * unit])).unwrap();
        (state(&sculpture).1, sculpture.element_count())
    });
    assert!(small == large);
}
