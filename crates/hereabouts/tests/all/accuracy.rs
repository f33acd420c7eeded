use crate::site::{self, DAY, MAP, assert_locates, camera, query, score};
use hereabouts::sim::{DriveOptions, Gait, Light, RobotCamera, Scene, World, simulate};
use hereabouts::{Calibration, Channels, Frame, Image, Locator, Refusal, Run, Silent, Size, TeachOptions, pose};
use rand::RngExt;

#[test]
fn another_drive_by_day_is_located_with_a_covariance_that_holds_the_truth() {
    let score = assert_locates(&MAP, &query(&DAY, &camera()), 96, 1.0);
    assert!(score.inside_95_ellipse * 100 >= score.compared * 90, "{}", score.inside_95_ellipse);
    let deviations =
        score.answers.iter().flat_map(|answer| &answer.outcome).map(|estimate| estimate.covariance[(0, 0)].sqrt());
    assert!(deviations.filter(|&deviation| deviation < 0.02).count() >= 85);
}

#[test]
fn night_and_moved_furniture_are_located() {
    assert_locates(&MAP, &query(&Scene::new(World::kitchen(1), Light::Night), &camera()), 95, 1.0);
    assert_locates(
        &MAP,
        &query(&Scene::new(World::kitchen(1).with_furniture_moved(), Light::Dusk), &camera()),
        92,
        1.2,
    );
}

#[test]
fn a_walking_robot_with_its_own_larger_camera_is_located() {
    let own =
        RobotCamera { size: Size { width: 1280, height: 720 }, fov_degrees: 80.0, height_m: 0.5, pitch_degrees: 0.0 };
    let options = DriveOptions { gait: Gait::Walking, ..site::test_route() };
    assert_locates(&MAP, &simulate(&DAY, &own.camera().unwrap(), &options).unwrap().run, 90, 1.5);
}

#[test]
fn dark_noisy_images_are_located() {
    let (run, mut random) = (query(&DAY, &camera()), hereabouts_core::seeded(0));
    let mut darken = |image: Image| {
        let pixels = image.pixels().iter().map(|&grey| (f32::from(grey) / 6.0 + random.random_range(-4.0..5.0)) as u8);
        Image::new(image.size(), Channels::Grey, pixels.collect()).unwrap()
    };
    let images: Vec<Image> = site::images(&run).into_iter().map(&mut darken).collect();
    assert_locates(&MAP, &Run { images: std::sync::Arc::new(images), ..run }, 80, 2.5);
}

#[test]
fn a_place_that_was_never_taught_gets_no_pose() {
    // It has bricks, doors and windows of the same make as the kitchen's.
    let route = DriveOptions { frames: Some(300), ..site::test_route() };
    let run = simulate(&Scene::new(World::building(2, 7).unwrap(), Light::Day), &camera(), &route).unwrap().run;
    assert_eq!(score(&MAP, &run).answered, 0);
}

#[test]
fn each_refusal_gives_its_reason() {
    let mut locator = Locator::new(&MAP, Calibration::default());
    let plain = |size: Size| Image::new(size, Channels::Grey, vec![90; size.area()]).unwrap();
    assert_eq!(locator.locate(&plain(site::SIZE)).outcome, Err(Refusal::Featureless));
    assert_eq!(locator.locate(&plain(Size { width: 480, height: 200 })).outcome, Err(Refusal::WrongSize));
    assert_eq!(locator.locate(&Image::default()).outcome, Err(Refusal::WrongSize));
    assert_eq!(locator.locate_encoded(b"not an image").outcome, Err(Refusal::Unreadable));
}

#[test]
fn rooms_come_from_outlines_and_else_from_labels_even_far_from_the_origin() {
    // The kitchen is cut in two, and moved to where a UTM frame would put it.
    let (east, north) = (500_000.0, 6_000_000.0);
    let relabel = |run: Run| {
        let frames = run.frames.iter().map(|frame| Frame {
            room: frame.map_from_base.map(|at| if at.translation.y < 3.5 { "south" } else { "north" }.into()),
            map_from_base: frame.map_from_base.map(|at| pose::planar(east, north, 0.0) * at),
            ..frame.clone()
        });
        Run { frames: frames.collect(), outlines: Vec::new(), ..run }
    };
    let queries = relabel(query(&DAY, &camera()));
    assert!(assert_locates(&site::teach(relabel(site::tour())).unwrap(), &queries, 96, 1.0).room_right >= 90);

    let corners = [[0.0, 0.0], [5.0, 0.0], [5.0, 7.0], [0.0, 7.0]].map(|[x, y]| [x + east, y + north]).into();
    let outlined = Run { outlines: vec![hereabouts::Outline { room: "all".into(), corners }], ..relabel(site::tour()) };
    let answers = score(&site::teach(outlined).unwrap(), &queries).answers;
    assert!(
        answers
            .iter()
            .all(|answer| answer.room.as_ref().is_some_and(|room| room.name == "all" && room.confidence > 0.9))
    );
}

#[test]
fn runs_from_two_cameras_make_one_map_that_serves_both() {
    let other =
        RobotCamera { size: Size { width: 400, height: 225 }, fov_degrees: 90.0, height_m: 1.1, pitch_degrees: 15.0 }
            .camera()
            .unwrap();
    let map = hereabouts::teach(
        &[site::tour(), site::uncalibrated(site::tour_with(&other))],
        &TeachOptions::default(),
        &Silent,
    )
    .unwrap()
    .map;
    assert_locates(&map, &query(&DAY, &camera()), 96, 1.0);
    assert_locates(&map, &site::uncalibrated(query(&DAY, &other)), 95, 1.5);
}
