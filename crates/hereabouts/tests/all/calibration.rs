use crate::site::{self, DAY, SIZE, assert_locates, query, uncalibrated};
use hereabouts::{Calibration, Camera, Frame, Lens, LensModel, Map, Mount, PoseKind, Run, pose};

fn lens(model: LensModel, focal_px: f64, terms: &[f64]) -> Lens {
    Lens::new(SIZE, [focal_px; 2], [243.0, 177.0], model, terms).unwrap()
}

#[track_caller]
fn assert_found(map: &Map, truth: &Camera) {
    let found = map.runs()[0].camera.unwrap();
    let (metres, radians) = pose::gap(&found.mount.base_from_optical, &truth.mount.base_from_optical);
    let focal_error = found.lens.focal_px[0] / truth.lens.focal_px[0] - 1.0;
    assert!(
        found.lens.model == truth.lens.model && focal_error.abs() < 0.005 && metres < 0.02 && radians < 0.01,
        "{found:?}"
    );
}

#[test]
fn a_lens_and_an_odd_mount_are_found_from_nothing() {
    let cameras = [
        Camera {
            lens: lens(LensModel::PlumbBob, 380.0, &[-0.18, 0.04]),
            mount: Mount::from_xyz_rpy([-0.15, 0.08, 0.6], [0.03, 0.2, 2.9]),
        },
        Camera {
            lens: lens(LensModel::Equidistant, 240.0, &[-0.02]),
            mount: Mount::from_xyz_rpy([0.0, 0.12, 1.0], [3.1, 0.1, 1.4]),
        },
    ];
    for camera in cameras {
        let map = site::teach(uncalibrated(site::tour_with(&camera))).unwrap();
        assert_found(&map, &camera);
        assert_locates(&map, &uncalibrated(query(&DAY, &camera)), 92, 1.5);
    }
}

#[test]
fn a_calibration_that_is_a_little_off_is_refined_and_its_queries_use_the_result() {
    let truth =
        Camera { lens: lens(LensModel::RationalPolynomial, 340.0, &[0.2, 0.0, 0.0, 0.0, 0.0, 0.35]), ..site::camera() };
    let given = Calibration {
        lens: Some(Lens { focal_px: [353.0; 2], ..truth.lens }),
        mount: Some(Mount::from_xyz_rpy([0.13, 0.02, 0.8], [0.02, 0.04, 0.07])),
    };
    let map = site::teach(Run { calibration: given, ..site::tour_with(&truth) }).unwrap();
    assert_found(&map, &truth);
    assert_locates(&map, &Run { calibration: given, ..query(&DAY, &truth) }, 97, 1.2);
}

#[test]
fn a_hand_held_camera_is_answered_in_its_own_tilted_frame() {
    let hand_held = |run: Run| {
        let (tilt, mount) =
            (pose::from_xyz_rpy([1.0, 2.0, 3.0], [1.9, 0.3, -0.7]), site::camera().mount.base_from_optical);
        let frames = run
            .frames
            .iter()
            .map(|frame| Frame { map_from_base: frame.map_from_base.map(|base| tilt * base * mount), ..frame.clone() });
        Run { frames: frames.collect(), pose_kind: PoseKind::Camera, ..uncalibrated(run) }
    };
    let map = site::teach(hand_held(site::tour())).unwrap();
    assert_locates(&map, &hand_held(query(&DAY, &site::camera())), 95, 1.2);
}
