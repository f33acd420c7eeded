//! Maps that are extended, judged, and used to check other cameras.

use crate::site::{self, DAY, MAP, camera, query, score};
use hereabouts::sim::{DriveOptions, Light, RobotCamera, Scene, World, simulate};
use hereabouts::{
    Error, Lens, Map, Mount, Silent, TeachOptions, calibrate, check_camera, extend, locate_run, pose, summarise_map,
};

fn landmarks(map: &Map) -> usize {
    summarise_map(map).counts["landmarks"]
}

#[test]
fn a_run_without_poses_teaches_new_furniture_once_and_moves_nothing() {
    let changed = Scene::new(World::kitchen(1).with_furniture_moved(), Light::Night);
    let tour =
        simulate(&changed, &camera(), &DriveOptions { seed: 5, ..DriveOptions::default() }).unwrap().run.unlabelled();
    let tour = [hereabouts::Run { images: std::sync::Arc::new(site::images(&tour)), ..tour }];
    let once = extend(&MAP, &tour, 0, &Silent).unwrap().map;
    let (night, day) = (query(&changed, &camera()), query(&DAY, &camera()));
    let inliers = |map: &Map| {
        score(map, &night).answers.iter().flat_map(|answer| &answer.outcome).map(|fix| fix.inliers).sum::<usize>()
    };
    assert!(
        10 * inliers(&once) > 11 * inliers(&MAP) && score(&once, &night).wrong == 0,
        "{} {}",
        inliers(&once),
        inliers(&MAP)
    );
    assert!(score(&once, &day).within[1].frames >= score(&MAP, &day).within[1].frames);

    let file = tempfile::NamedTempFile::new().unwrap();
    once.save(file.path()).unwrap();
    let reopened = Map::open(file.path()).unwrap();
    assert_eq!(score(&reopened, &night), score(&once, &night));
    assert!(100 * landmarks(&extend(&reopened, &tour, 0, &Silent).unwrap().map) < 103 * landmarks(&once));
}

#[test]
fn a_run_from_elsewhere_is_refused() {
    let elsewhere = query(&Scene::new(World::building(2, 3).unwrap(), Light::Day), &camera());
    assert!(matches!(extend(&MAP, &[elsewhere], 0, &Silent), Err(Error::NotPlaced { frames: 100, .. })));
}

#[test]
fn a_wrong_focal_length_or_pan_is_noticed_and_a_right_camera_is_not() {
    let faults = |change: fn(&mut hereabouts::Calibration)| {
        let mut run = query(&DAY, &camera());
        change(&mut run.calibration);
        check_camera(&MAP, &run, &locate_run(&MAP, &run, &Silent).unwrap()).concat()
    };
    assert_eq!(faults(|_| ()), "");
    assert!(
        faults(|given| given.lens = Some(Lens::pinhole(site::SIZE, 1.05 * camera().lens.focal_px[0])))
            .contains("too long")
    );
    let panned = faults(|given| {
        given.mount = Some(Mount::from_xyz_rpy([0.1, 0.0, 0.8], [0.0, 5f64.to_radians(), 15f64.to_radians()]))
    });
    assert!(panned.contains("panned -14.") || panned.contains("panned -15."), "{panned}");
}

#[test]
fn a_second_robot_is_calibrated_from_the_map_and_its_odometry() {
    let mut other = RobotCamera { size: site::SIZE, fov_degrees: 85.0, ..RobotCamera::default() }.camera().unwrap();
    other.mount = Mount::from_xyz_rpy([0.2, -0.1, 0.55], [0.03, 0.2, 0.6]);
    let found = calibrate(&MAP, &site::uncalibrated(query(&DAY, &other)).unlabelled(), &Silent).unwrap();
    let (metres, radians) = pose::gap(&found.mount.base_from_optical, &other.mount.base_from_optical);
    assert!(
        (found.lens.focal_px[0] / other.lens.focal_px[0] - 1.0).abs() < 0.005 && metres < 0.04 && radians < 0.015,
        "{found:?}"
    );
}

#[test]
fn teaching_says_what_a_drive_left_out_and_where_to_go() {
    let quality = |run| hereabouts::teach(&[run], &TeachOptions::default(), &Silent).unwrap().quality.unwrap();
    let tour = site::tour();
    let south = tour.select(
        (0..tour.frames.len()).filter(|&frame| tour.frames[frame].map_from_base.unwrap().translation.y < 3.0).collect(),
    );
    let (whole, half) = (quality(tour), quality(south));
    assert!(
        10 * whole.agreeing > 7 * whole.held_out && whole.agreeing < whole.held_out && whole.median_m.unwrap() < 0.05,
        "{whole:?}"
    );
    assert!(
        whole.coverage().unwrap() > 0.8 && half.coverage().unwrap() < 0.7 && half.drive_again[0][1] > 4.0,
        "{half:?}"
    );
}
