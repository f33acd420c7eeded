//! A map of format version 1 must keep opening, and keep giving the answers in `query/frames.csv`.

use hereabouts::sim::{Drive, DriveOptions, Light, RobotCamera, Scene, Simulated, World, simulate, write_drive};
use hereabouts::{Map, RunOptions, Silent, Size, locate_run, open_run, pose};
use std::path::{Path, PathBuf};

pub fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1").join(name)
}

#[test]
fn the_format_1_map_opens_whole_and_gives_its_answers() {
    let (map, run) = (Map::open(path("site.map")).unwrap(), open_run(path("query"), &RunOptions::default()).unwrap());
    assert_eq!(
        (map.rooms(), map.floor_plan().unwrap().resolution_m, map.runs()[0].frames),
        (&["kitchen".to_string()][..], 0.05, 30)
    );
    for (answer, expected) in locate_run(&map, &run, &Silent).unwrap().into_iter().zip(&run.frames) {
        let (metres, radians) =
            pose::gap(&pose::flattened(&answer.outcome.unwrap().map_from_base), &expected.map_from_base.unwrap());
        assert!(metres < 0.005 && radians < 0.002, "{metres} {radians}");
        assert_eq!(answer.room.map(|room| room.name), expected.room);
    }
}

#[test]
#[ignore = "writes the fixture; never run it for a format that has been released"]
fn regenerate() {
    let scene = Scene::new(World::kitchen(1), Light::Day);
    let camera = RobotCamera { size: Size { width: 200, height: 150 }, ..RobotCamera::default() }.camera().unwrap();
    let drive = |frames, noise| {
        simulate(
            &scene,
            &camera,
            &DriveOptions { drive: Drive::Test, frames: Some(frames), noise, ..DriveOptions::default() },
        )
        .unwrap()
    };
    let _ = std::fs::remove_dir_all(path(""));
    let Simulated { run, truth } = drive(3, 2.0);
    let bare = hereabouts::Run { floor_plan: None, outlines: Vec::new(), ..crate::site::uncalibrated(run) };
    write_drive(&Simulated { run: bare, truth }, path("query"), &Silent).unwrap();
    let map = crate::site::teach(drive(30, 1.0).run).unwrap();
    map.save(path("site.map")).unwrap();

    let run = open_run(path("query"), &RunOptions::default()).unwrap();
    let answers = locate_run(&map, &run, &Silent).unwrap();
    let write = |out: &mut dyn std::io::Write| {
        hereabouts::write_estimates(out, Default::default(), run.frames.iter().zip(&answers))
    };
    hereabouts::write_atomically(&path("query/frames.csv"), write).unwrap();
}
