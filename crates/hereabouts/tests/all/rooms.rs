//! The room methods, on a simulated flat and with no poses.

use crate::site::score;
use hereabouts::sim::{DriveOptions, Light, RobotCamera, Scene, World, simulate};
use hereabouts::{
    Bound, Channels, Classifier, Image, Map, RoomScores, Run, Settings, Silent, Size, Split, TeachOptions,
};
use hereabouts::{cross_validate, evaluate_tracking, teach};
use std::sync::{Arc, LazyLock};

fn tour(world: World, seed: u64, rate_hz: f64, width: usize) -> Run {
    let camera = RobotCamera { size: Size { width, height: 240 }, ..RobotCamera::default() }.camera().unwrap();
    let mut run =
        simulate(&Scene::new(world, Light::Day), &camera, &DriveOptions { seed, rate_hz, ..DriveOptions::default() })
            .unwrap()
            .run;
    run.frames.iter_mut().for_each(|frame| (frame.map_from_base, frame.odom_from_base) = (None, None));
    let read = |frame| {
        let mut image = Image::default();
        run.images.read(frame, Channels::Rgb, &mut image).map(|()| image).unwrap()
    };
    Run::new("a tour", run.frames.clone(), Vec::from_iter((0..run.frames.len()).map(read)))
}

static TAUGHT: LazyLock<Run> = LazyLock::new(|| tour(World::flat(2), 0, 1.5, 320));
/// Another route, and images of another shape.
static TESTED: LazyLock<Run> = LazyLock::new(|| tour(World::flat(2), 1, 0.4, 300));
static ELSEWHERE: LazyLock<Run> = LazyLock::new(|| tour(World::building(2, 8).unwrap(), 1, 0.4, 320));

/// Through a file, as users have it.
fn taught(method: Option<&str>, settings: Settings) -> Map {
    let (options, file) = (
        TeachOptions { method: method.map(Into::into), settings, ..TeachOptions::default() },
        tempfile::NamedTempFile::new().unwrap(),
    );
    teach(std::slice::from_ref(&*TAUGHT), &options, &Silent).unwrap().map.save(file.path()).unwrap();
    Map::open(file.path()).unwrap()
}

/// So much accuracy, confidence that is about as high, and so large a share of another site unknown.
#[track_caller]
fn assert_names(map: &Map, accuracy: f64, unknown: f64) {
    let (here, there) = (score(map, &TESTED), score(map, &ELSEWHERE));
    let confidences = Vec::from_iter(here.answers.iter().filter_map(|answer| Some(answer.room.as_ref()?.confidence)));
    let overconfidence = (confidences.iter().sum::<f64>() - here.room_right as f64) / confidences.len() as f64;
    let found = (
        here.rooms.unwrap().accuracy,
        overconfidence,
        there.answers.iter().filter(|answer| answer.room.is_none()).count() as f64 / there.frames as f64,
    );
    println!("{}: {found:.2?}", map.method());
    assert!(
        found.0 >= accuracy && (-0.25..0.1).contains(&found.1) && found.2 >= unknown && here.answered == 0,
        "{found:?}"
    );
}

#[test]
fn vlad_is_the_default_and_tracking_steadies_it() {
    let map = taught(None, Settings::default());
    assert_eq!(map.method(), "vlad");
    assert_names(&map, 0.85, 0.5);
    // Every seventh picture is of another room.
    let order =
        (0..TAUGHT.frames.len()).map(|frame| if frame % 7 == 6 { (frame + 200) % TAUGHT.frames.len() } else { frame });
    let glitchy = Run {
        frames: TAUGHT.frames.clone(),
        images: Arc::clone(&TAUGHT.select(order.collect()).images),
        ..TAUGHT.clone()
    };
    let frames = Vec::from_iter(
        glitchy
            .frames
            .iter()
            .map(|frame| hereabouts::Frame { time: frame.time.map(|time| time / 5.0), ..frame.clone() }),
    );
    let glitchy = Run { frames, ..glitchy };
    assert!(
        evaluate_tracking(&map, &glitchy, Bound::WRONG, &Silent).unwrap().room_right
            > score(&map, &glitchy).room_right + 20
    );
}

#[test]
fn the_papers_handcrafted_methods_name_rooms_with_either_classifier() {
    for (method, classifier, accuracy) in [
        ("bow-sift", Classifier::Knn, 0.7),
        ("bow-sift", Classifier::Svm, 0.7),
        ("houp", Classifier::Knn, 0.5),
        ("houp", Classifier::Svm, 0.5),
    ] {
        assert_names(
            &taught(Some(method), Settings { classifier: Some(classifier), ..Settings::default() }),
            accuracy,
            0.1,
        );
    }
}

#[cfg(not(feature = "surf"))]
#[test]
fn a_method_that_is_not_built_says_how_to_get_it() {
    let options = TeachOptions { method: Some("bow-surf".into()), ..TeachOptions::default() };
    assert!(
        teach(std::slice::from_ref(&*TAUGHT), &options, &Silent).unwrap_err().to_string().contains("--features surf")
    );
}

#[test]
fn splitting_by_frame_flatters_and_says_so() {
    let options = TeachOptions { method: Some("houp".into()), ..TeachOptions::default() };
    let dense = [TAUGHT.select((0..2 * TAUGHT.frames.len()).step_by(3).flat_map(|frame| [frame / 2; 2]).collect())];
    let [by_stretch, by_frame] = [Split::Auto, Split::SixtyTwentyTwenty]
        .map(|split| cross_validate(&dense, &options, split, Bound::WRONG, &Silent).unwrap());
    assert!(
        by_stretch.run.contains("stretches")
            && by_frame.run.contains("leak")
            && by_frame.frames == by_stretch.frames.div_ceil(5)
    );
    assert!(by_frame.rooms.unwrap().accuracy > by_stretch.rooms.unwrap().accuracy + 0.1);
}

/// The expected figures are scikit-learn's; `peers/test_scores.py` compares on a whole run.
#[test]
fn measures_are_the_usual_ones() {
    let pairs = [("a", Some("a")), ("a", Some("a")), ("a", Some("b")), ("a", None), ("b", Some("b")), ("b", Some("c"))];
    let RoomScores { accuracy, mean_diagonal, precision, recall, f1, confusion, .. } =
        RoomScores::of(pairs.into_iter()).unwrap();
    assert_eq!(
        [accuracy, mean_diagonal, precision, recall, f1].map(|share| (share * 1e4).round()),
        [5000.0, 5000.0, 5000.0, 3333.0, 3889.0]
    );
    assert_eq!(confusion, [[2, 1, 0, 1], [0, 1, 1, 0], [0; 4]]);
}
