//! Seeded property tests, and fuzzing of the parsers by damage to good files. `PROPTEST_CASES` sets how many cases.

use crate::bag_writer::{self, Message, levels, localized, mcap, open_files};
use crate::{bag_files, video};
use hereabouts_recordings::RunOptions;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;

static BAGS: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(bag_files::every_kind);
const TEXTS: [&[(&str, &str)]; 3] = [
    &[("frames.csv", "title\nimage;time;x (mm);y;yaw;room\na.jpg;0,5;1;2;0,25;\"hall\"\nb.jpg;1;2;3;0;\n")],
    &[("groundtruth.txt", "# a\n1.0 0 0 1 0 0 0 1\n1.5 1 0 1 0 0 0 1\n"), ("rgb.txt", "1.2 a.png\n")],
    &[("cameras.txt", "1 OPENCV 64 48 50 50 32 24 0.1 0 0 0\n"), ("images.txt", "1 1 0 0 0 1 2 3 1 a.jpg\n1 2 3\n")],
];

type Damage = Vec<(Index, Vec<u8>)>;

/// Extreme numbers find more faults than random bytes do.
fn damage() -> impl Strategy<Value = Damage> {
    let extremes = [&[0xff; 8][..], &[0; 8], &[0xff, 0xff, 0xff, 0x7f], b"1e308", b"-9e18", b"\n", b" "].map(Vec::from);
    prop::collection::vec(
        (
            any::<Index>(),
            prop_oneof![prop::collection::vec(any::<u8>(), 1..4), prop::sample::select(extremes.to_vec())],
        ),
        1..6,
    )
}

fn damaged(bytes: &[u8], damage: &Damage) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for (place, patch) in damage {
        let at = place.index(bytes.len());
        bytes[at..].iter_mut().zip(patch).for_each(|(byte, new)| *byte = *new);
    }
    bytes
}

/// Whatever opens has finite poses, and whatever does not says why.
fn assert_sound(files: &[(&str, &[u8])]) {
    match open_files(files, &RunOptions::default()) {
        Ok((run, _folder)) => {
            let mut poses = run.frames.iter().flat_map(|frame| [frame.map_from_base, frame.odom_from_base]).flatten();
            assert!(
                poses.all(|pose| pose.to_matrix().iter().all(|value| value.is_finite())) && levels(&run).len() <= 20
            );
        }
        Err(message) => assert!(message.split_once(": ").is_some_and(|(_, cause)| cause.len() > 5), "{message}"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_bags_are_read_or_refused(kind: Index, damage in damage()) {
        let (name, bytes) = kind.get(&BAGS);
        assert_sound(&[(name, &damaged(bytes, &damage))]);
    }

    #[test]
    fn damaged_messages_are_dropped_or_read(which: Index, damage in damage()) {
        let mut messages = localized();
        let Message { bytes, .. } = which.get_mut(&mut messages);
        let head = bytes.len().min(160);
        let patched = damaged(&bytes[..head], &damage);
        bytes[..head].copy_from_slice(&patched);
        assert_sound(&[("a.mcap", &mcap(&messages, None))]);
    }

    #[test]
    fn damaged_texts_are_read_or_refused(kind: Index, which: Index, damage in damage()) {
        let mut files = Vec::from_iter(kind.get(&TEXTS).iter().map(|(name, text)| (*name, text.as_bytes().to_vec())));
        let (_, bytes) = which.get_mut(&mut files);
        *bytes = damaged(bytes, &damage);
        assert_sound(&Vec::from_iter(files.iter().map(|(name, bytes)| (*name, &bytes[..]))));
    }

    #[test]
    fn damaged_videos_end(is_jpeg: bool, damage in damage()) {
        let frames = video::streamed(&damaged(&if is_jpeg { video::mjpeg() } else { video::yuv4mpeg() }, &damage));
        prop_assert!(frames.map_or(0, |frames| frames.len()) <= 6);
    }

    #[test]
    fn the_order_of_a_bags_messages_changes_nothing(messages in Just(Vec::from_iter(0..localized().len())).prop_shuffle()) {
        let (all, open) = (localized(), |messages: &[Message]| bag_writer::open(messages, &RunOptions::default()).unwrap().frames);
        prop_assert_eq!(open(&Vec::from_iter(messages.iter().map(|&index| all[index].clone()))), open(&all));
    }
}
