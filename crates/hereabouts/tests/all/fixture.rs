//! Maps of format version 1 must keep opening, and keep giving the answers that are stored beside them. They were
//! taught in the simulated kitchen, and are never to be written again.

use hereabouts::{Map, RunOptions, Silent, locate_run, open_run, pose};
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

/// The other methods' maps, each with its answers to the same query.
const OTHERS: [&str; 4] = ["vlad", "houp", "bow-sift", "hog"];

#[test]
fn the_other_methods_format_1_maps_open_whole_and_give_their_answers() {
    let (run, copy) =
        (open_run(path("query"), &RunOptions::default()).unwrap(), tempfile::NamedTempFile::new().unwrap());
    for method in OTHERS {
        let map = Map::open(path(&format!("{method}.map"))).unwrap();
        map.save(copy.path()).unwrap();
        assert!(
            std::fs::read(copy.path()).unwrap() == std::fs::read(path(&format!("{method}.map"))).unwrap(),
            "{method}"
        );
        let expected = std::fs::read_to_string(path(&format!("{method}.jsonl"))).unwrap();
        for (answer, line) in locate_run(&map, &run, &Silent).unwrap().into_iter().zip(expected.lines()) {
            let row: serde_json::Value = serde_json::from_str(line).unwrap();
            assert_eq!(
                (answer.status(), answer.room.as_ref().map(|room| &room.name[..])),
                (row["status"].as_str().unwrap(), row["room"].as_str())
            );
            let found = [
                answer.outcome.map_or(0.0, |fix| fix.map_from_base.translation.x),
                answer.room.map_or(0.0, |room| room.confidence),
            ];
            let kept = ["x", "room_confidence"].map(|key| row[key].as_f64().unwrap_or(0.0));
            assert!(
                (found[0] - kept[0]).abs() < 0.01 && (found[1] - kept[1]).abs() < 0.02,
                "{method}: {found:?} {line}"
            );
        }
    }
}
