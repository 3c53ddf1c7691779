//! Cameras of every set-up.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::{Hdr, ScalingMode, Viewport},
    core_pipeline::prepass::DeferredPrepass,
    material::OpaqueRendererMethod,
    prelude::*,
    render::render_resource::Extent3d,
};
use bevy_voxcone::{Voxcone, VoxconeSettings, VoxconeStatus};

use crate::{
    log,
    stage::{Stage, matte, on_stage},
    yard::{ALBEDO, SIZE, SKY, Yard, assert_share, looking_down, overhead, roof, shaded},
};

fn roofed_yard(stage: &mut Stage) -> Yard {
    stage.object(roof(), matte(Vec3::ZERO), overhead());
    Yard::new(stage)
}

#[test]
fn cameras_share_a_target_that_is_resized() {
    on_stage(|stage| {
        let yard = roofed_yard(stage);
        yard.expect(stage, "small", shaded());
        let size = Extent3d { width: 96, height: 40, depth_or_array_layers: 1 };
        stage.assets().get_mut(&yard.target).unwrap().resize(size);
        yard.expect(stage, "resized", shaded());

        let [open, untraced] = [7.0, 0.0].map(|x| stage.camera(&yard.target, 20.0, looking_down(x)));
        stage.entity(untraced).remove::<Voxcone>();
        let corners = [UVec2::new(0, 0), UVec2::new(32, 8), UVec2::new(64, 4)];
        for (order, (camera, physical_position)) in
            [yard.camera, open, untraced].into_iter().zip(corners).enumerate()
        {
            let viewport = Some(Viewport { physical_position, physical_size: SIZE, ..default() });
            stage.entity(camera).insert(Camera { viewport, order: order as isize, ..default() });
        }
        let picture = stage.settled(&yard.target);
        let [left, middle, right] = corners.map(|corner| picture.mean(corner, SIZE));
        assert_share("under the roof", left, shaded());
        assert_share("in the open", middle, Vec3::ONE);

        stage.entity(open).remove::<Voxcone>();
        stage.entity(yard.camera).despawn();
        stage.wait_for(|status| *status == VoxconeStatus::Idle);
        let own = stage.picture(&yard.target).mean(corners[1], SIZE);
        println!("Bevy's own ambient light: {:.3}", own / (ALBEDO * SKY));
        assert!(
            own.abs_diff_eq(right, 1.0) && own.x > 0.0,
            "Bevy's ambient light is {own}, and beside ours {right}"
        );
    });
}

#[test]
fn every_kind_of_camera_gets_the_same_light() {
    on_stage(|stage| {
        let yard = roofed_yard(stage);
        stage.entity(yard.camera).remove::<Hdr>();
        yard.expect(stage, "without HDR", shaded());
        stage.entity(yard.camera).insert((Hdr, TemporalAntiAliasing::default()));
        stage.entity(yard.camera).insert(looking_down(0.0).with_scale(Vec3::splat(2.0)));
        yard.expect(stage, "jittered and scaled", shaded());

        let scaling_mode = ScalingMode::FixedVertical { viewport_height: 0.3 };
        let parallel =
            Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() });
        stage.entity(yard.camera).despawn();
        let camera = stage.camera(&yard.target, 20.0, looking_down(0.0));
        stage.entity(camera).insert((parallel, DeferredPrepass));
        let deferred = StandardMaterial {
            opaque_render_method: OpaqueRendererMethod::Deferred,
            ..matte(Vec3::splat(ALBEDO))
        };
        let deferred = MeshMaterial3d(stage.add(deferred));
        stage.entity(yard.floor).insert(deferred);
        yard.expect(stage, "deferred and orthographic", shaded());
    });
}

#[test]
fn an_unsupported_set_up_logs_one_line() {
    #[track_caller]
    fn assert_one_line(stage: &mut Stage, words: &str) {
        stage.frames(5);
        let lines = log::take();
        assert!(matches!(&lines[..], [line] if line.contains(words)), "{lines:?}");
    }
    on_stage(|stage| {
        let yard = roofed_yard(stage);
        stage.entity(yard.camera).insert(Msaa::Sample4);
        assert_one_line(stage, "MSAA is turned off");
        yard.expect(stage, "after MSAA", shaded());

        stage.spawn((Voxcone, Name::new("lamp post")));
        assert_one_line(stage, "lamp post, which has no Camera3d");
        let broken = roof().with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::NAN; 4]);
        stage.object(broken, default(), overhead());
        assert_one_line(stage, "not a finite number");

        let near_clip_plane = Vec3::new(0.1, 0.0, -1.0).normalize().extend(-0.1);
        let (target, slanted) = (stage.target(SIZE), PerspectiveProjection { near_clip_plane, ..default() });
        let mirror = stage.camera(&target, 20.0, looking_down(0.0));
        stage.entity(mirror).insert(Projection::from(slanted));
        assert_one_line(stage, "near plane is slanted");

        stage.world_mut().resource_mut::<VoxconeSettings>().voxels.resolution = 100;
        stage.wait_for(|status| matches!(status, VoxconeStatus::Failed(_)));
        assert_one_line(stage, "must be a power of two");
        assert_share("the last light", stage.picture(&yard.target).whole(), shaded());
    });
}
