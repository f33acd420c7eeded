//! Containers, compression, splits, and files that were cut off.

use crate::bag_writer::*;
use hereabouts_recordings::{Bag, RunOptions};
use mcap::Compression::{Lz4, Zstd};

const ALL: [u8; 10] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

pub fn every_kind() -> Vec<(&'static str, Vec<u8>)> {
    let (messages, packed) = (localized(), |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap());
    let each_packed =
        Vec::from_iter(messages.iter().map(|message| Message { bytes: packed(&message.bytes), ..message.clone() }));
    vec![
        ("a.mcap", mcap(&messages, None)),
        ("a.mcap", mcap(&messages, Some(Zstd))),
        ("a.mcap", mcap(&messages, Some(Lz4))),
        ("a.mcap", mcap(&each_packed, None)),
        ("a.mcap.zstd", packed(&mcap(&messages, None))),
        ("a.db3", sqlite(&messages)),
        ("a.db3", sqlite(&each_packed)),
        ("a.db3.zstd", packed(&sqlite(&messages))),
        ("a.bag", ros1("none")),
        ("a.bag", ros1("bz2")),
        ("a.bag.active", ros1("lz4")),
    ]
}

#[test]
fn every_container_gives_the_same_frames_without_any_metadata() {
    let expected = open(&localized(), &RunOptions::default()).unwrap().frames;
    for (name, bytes) in every_kind() {
        let (run, folder) = open_files(&[(name, &bytes)], &RunOptions::default()).unwrap();
        assert_eq!((levels(&run), &run.warnings), (ALL.into(), &Vec::new()), "{name}");
        assert!(name.contains(".bag") || run.frames == expected, "{name}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1, "{name} left files beside it");
    }
}

#[test]
fn splits_are_joined_in_number_order_with_static_transforms_from_the_first() {
    let (messages, whole) = (localized(), open(&localized(), &RunOptions::default()).unwrap());
    let parts = Vec::from_iter(
        messages.chunks(10).enumerate().map(|(part, messages)| (format!("bag_{part}.mcap"), mcap(messages, None))),
    );
    let files =
        Vec::from_iter(parts.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).chain([("bag_99.mcap", &[][..])]));
    let (run, folder) = open_files(&files, &RunOptions::default()).unwrap();
    assert_eq!((levels(&run), &run.frames, run.calibration), (ALL.into(), &whole.frames, whole.calibration));
    assert!(run.warnings.len() == 1 && run.warnings[0].contains("bag_99.mcap"));
    let topics = Bag::open(folder.path()).unwrap().topics();
    assert_eq!(Vec::from_iter(topics.iter().map(|topic| topic.messages)), [1, 10, 98, 1]);
    assert!((topics[1].rate_hz.unwrap() - 2.5).abs() < 1e-3 && (topics[1].longest_gap_s - 0.4).abs() < 1e-6);
}

#[test]
fn a_bag_cut_off_anywhere_gives_what_is_whole_or_says_why_not() {
    for (name, bytes) in every_kind() {
        let mut most = 0;
        for end in (0..bytes.len() - 60).step_by(bytes.len() / 150 + 1) {
            match open_files(&[(name, &bytes[..end])], &RunOptions::default()) {
                Ok((run, _folder)) => {
                    let found = levels(&run);
                    assert!(ALL.starts_with(&found), "{name} at {end}: {found:?}");
                    assert!(
                        found.len() == 10 || run.warnings.iter().any(|warning| warning.contains("whole messages")),
                        "{name} at {end}"
                    );
                    most = most.max(found.len());
                }
                Err(message) => assert!(most == 0 && message.contains(": "), "{name} at {end}: {message}"),
            }
        }
        // One block holds all of so small a file when it is compressed whole.
        assert!(most >= 9 || name.ends_with(".zstd"), "{name}: {most}");
    }
}

#[test]
fn a_chunk_that_claims_too_much_is_refused_before_it_is_unpacked() {
    let mut bytes = mcap(&localized(), Some(Zstd));
    let name = bytes.windows(8).position(|window| window == b"\x04\0\0\0zstd").unwrap();
    bytes[name - 12..name - 4].copy_from_slice(&(1u64 << 40).to_le_bytes());
    assert!(open_files(&[("a.mcap", &bytes)], &RunOptions::default()).err().unwrap().contains("but the limit is"));
}
