//! The autoencoder paper's methods, small enough to train in seconds.

use crate::site::{self, DAY, score};
use hereabouts::sim::{Drive, DriveOptions, Light, RobotCamera, Scene, World, simulate};
use hereabouts::{
    CheckpointFolder, Corruption, Device, Map, Progress, Recipe, Run, Settings, Silent, Size, TeachOptions, teach,
};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

fn drive(scene: &Arc<Scene>, options: DriveOptions) -> Run {
    let camera = RobotCamera { size: Size { width: 84, height: 63 }, ..RobotCamera::default() }.camera().unwrap();
    simulate(scene, &camera, &options).unwrap().run
}

static SURVEY: LazyLock<Run> =
    LazyLock::new(|| drive(&DAY, DriveOptions { drive: Drive::Survey, frames: Some(4000), ..DriveOptions::default() }));

fn options(method: &str, settings: Settings) -> TeachOptions {
    TeachOptions { method: Some(method.into()), settings, ..TeachOptions::default() }
}

fn small(epochs: usize) -> Settings {
    Settings { units: Some(64), pretrain_epochs: Some(2), epochs: Some(epochs), ..Settings::default() }
}

fn bytes_of(map: &Map) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    map.save(file.path()).map(|()| std::fs::read(file.path()).unwrap()).unwrap()
}

/// The views that face one way, which a small network can learn.
fn northward(scene: &Arc<Scene>, seed: u64, frames: usize) -> Run {
    let run = drive(scene, DriveOptions { seed, frames: Some(frames), ..site::test_route() });
    let faces_north = |&frame: &usize| hereabouts::pose::rpy(&run.frames[frame].map_from_base.unwrap())[2].sin() > 0.8;
    run.select((0..frames).filter(faces_north).collect())
}

#[test]
fn an_autoencoder_map_answers_by_day_and_refuses_at_night_and_elsewhere() {
    let runs = [northward(&DAY, 3, 15_000), northward(&DAY, 4, 2000).unlabelled()];
    let map = teach(&runs, &options("da-hsv", small(50)), &Silent).unwrap().map;
    let day = score(&map, &northward(&DAY, 0, 3000));
    let errors = day.error_m.as_ref().unwrap();
    assert!(5 * day.answered > day.frames && errors.median < 0.4 && errors.worst < 2.0, "{} {errors:?}", day.answered);
    assert!(10 * day.inside_95_ellipse >= 8 * day.answered);
    for scene in [Scene::new(World::kitchen(1), Light::Night), Scene::new(World::flat(4), Light::Day)] {
        let other = score(&map, &northward(&scene, 0, 600));
        assert!(20 * other.wrong <= other.frames, "{:?}", (other.frames, other.wrong));
    }
}

#[test]
fn a_network_that_cannot_be_trusted_says_so() {
    let taught = teach(&[SURVEY.select((0..600).collect())], &options("da-hsv", small(1)), &Silent).unwrap();
    assert!(taught.left_out[0].warnings[0].contains("will refuse most images"));
}

#[test]
fn every_method_and_option_gives_a_map_that_opens_again() {
    let paper = Settings { recipe: Some(Recipe::Paper), ..small(2) };
    let direct = Settings { epochs: Some(2), ..Settings::default() };
    for (method, settings, features) in [
        ("hsv", direct.clone(), 2352),
        ("hog", Settings { recipe: Some(Recipe::Paper), ..direct }, 680),
        ("da-gray", Settings { layers: Some(3), corruption: Some(Corruption::SaltAndPepper), ..paper.clone() }, 784),
        ("da-hsv-sift", Settings { end_to_end: Some(true), ..paper }, 2864),
        (
            "da-hsv-sift",
            Settings { keypoint_positions: Some(true), corruption: Some(Corruption::Gaussian), ..small(2) },
            2872,
        ),
    ] {
        let (map, file) = (
            teach(&[SURVEY.select((0..300).collect())], &options(method, settings), &Silent).unwrap().map,
            tempfile::NamedTempFile::new().unwrap(),
        );
        map.save(file.path()).unwrap();
        let reopened = Map::open(file.path()).unwrap();
        assert!(
            hereabouts::summarise_map(&reopened).counts["features"] == features
                && bytes_of(&reopened) == bytes_of(&map),
            "{method}"
        );
    }
}

#[derive(Default)]
struct Epochs(AtomicUsize);

impl Progress for Epochs {
    fn begin(&self, stage: &str, steps: usize) {
        self.0.fetch_add(if stage.starts_with("Training") { steps } else { 0 }, Ordering::Relaxed);
    }
    fn step(&self) {}
}

#[test]
fn training_carries_on_from_its_checkpoints_to_the_same_map_on_any_threads() {
    let (runs, folder) = ([SURVEY.select((0..300).collect())], tempfile::tempdir().unwrap());
    let taught = |epochs: usize, keeps: bool, threads: usize| {
        let (checkpoints, counted) = (keeps.then(|| CheckpointFolder(folder.path().into())), Epochs::default());
        let options = TeachOptions {
            checkpoints,
            ..options("da-hsv", Settings { recipe: Some(Recipe::Paper), ..small(epochs) })
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        (bytes_of(&pool.install(|| teach(&runs, &options, &counted)).unwrap().map), counted.0.into_inner())
    };
    let [whole, _, resumed, again] =
        [taught(300, false, 1), taught(100, true, 2), taught(300, true, 3), taught(300, true, 1)];
    assert!(resumed.0 == whole.0 && again.0 == whole.0);
    assert_eq!([whole.1, resumed.1, again.1], [302, 200, 0]);
}

#[test]
fn what_cannot_train_says_why() {
    let refusal = |method, settings, frames| {
        teach(&[SURVEY.select((0..frames).collect())], &options(method, settings), &Silent).unwrap_err().to_string()
    };
    assert!(
        refusal("da-hsv", Settings { learning_rate: Some(500.0), recipe: Some(Recipe::Paper), ..small(100) }, 300)
            .contains("diverged in epoch")
    );
    assert!(refusal("da-hsv", Settings { layers: Some(4), ..small(1) }, 300).contains("from 1 to 3"));
    assert!(refusal("hog", small(1), 300).contains("`units` does not apply to the hog method"));
    assert!(refusal("da-hsv", Settings { device: Some(Device::Vulkan), ..small(1) }, 300).contains("cuda"));
    assert!(refusal("da-hsv", small(1), 15).contains("drive further"));
}
