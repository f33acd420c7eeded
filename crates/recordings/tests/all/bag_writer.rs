//! Writes small bags: MCAP and SQLite through their own libraries, and ROS 1 by its specification.

use hereabouts_core::{Pose, Run, pose};
use hereabouts_recordings::ros::messages::{self, CameraInfo, Header, TfMessage, Time, TransformStamped};
use hereabouts_recordings::{RunOptions, open_run};
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::{Cursor, Write};

pub const START_S: f64 = 1_800_000_000.0;

#[derive(Clone)]
pub struct Message {
    pub topic: String,
    pub kind: &'static str,
    pub received_s: f64,
    pub bytes: Vec<u8>,
}

pub fn message(topic: &str, kind: &'static str, received_s: f64, body: &impl Serialize) -> Message {
    let bytes = [vec![0, 1, 0, 0], cdr_encoding::to_vec::<_, byteorder::LittleEndian>(body).unwrap()].concat();
    Message { topic: topic.into(), kind, received_s, bytes }
}

pub fn nanoseconds(seconds: f64) -> i64 {
    START_S as i64 * 1_000_000_000 + (seconds * 1e9).round() as i64
}

pub fn header(seconds: f64, frame: &str) -> Header {
    Header { stamp: Time::from_nanoseconds(nanoseconds(seconds)), frame_id: frame.into() }
}

pub fn tf(topic: &str, seconds: f64, parent: &str, child: &str, pose: Pose) -> Message {
    let transform =
        TransformStamped { header: header(seconds, parent), child_frame_id: child.into(), transform: (&pose).into() };
    message(topic, "tf2_msgs/msg/TFMessage", seconds, &TfMessage { transforms: vec![transform] })
}

/// 64x48 pixels of one level.
pub fn picture(topic: &str, seconds: f64, level: u8) -> Message {
    let (header, data) = (header(seconds, "optical"), vec![level; 64 * 48]);
    let image =
        messages::Image { header, height: 48, width: 64, encoding: "mono8".into(), is_bigendian: 0, step: 64, data };
    message(topic, "sensor_msgs/msg/Image", seconds, &image)
}

pub fn info(change: impl FnOnce(&mut CameraInfo)) -> Message {
    let k = [50.0, 0.0, 31.0, 0.0, 50.0, 23.0, 0.0, 0.0, 1.0];
    let mut info =
        CameraInfo { height: 48, width: 64, distortion_model: "plumb_bob".into(), k, ..CameraInfo::default() };
    change(&mut info);
    message("/camera/camera_info", "sensor_msgs/msg/CameraInfo", 0.0, &info)
}

pub fn truth(seconds: f64) -> Pose {
    pose::planar(1.0 + 0.5 * seconds, -2.0, 0.3 * seconds)
}

/// The correction that a localizer would give, as odometry drifts.
pub fn map_from_odom(seconds: f64) -> Pose {
    pose::planar(3.0 + 0.1 * seconds, 1.0, 0.0)
}

pub fn mount() -> Pose {
    pose::from_xyz_rpy([0.1, 0.0, 0.8], [0.0, 0.1, 0.0]) * pose::link_from_optical()
}

/// Ten pictures, whose levels are their numbers, with odometry at 20 Hz and no map.
pub fn robot() -> Vec<Message> {
    let mut messages = vec![tf("/tf_static", 0.0, "base_link", "optical", mount()), info(|_| ())];
    for tick in 0..=80u8 {
        let seconds = f64::from(tick) / 20.0;
        messages.push(tf("/tf", seconds, "odom", "base_link", map_from_odom(seconds).inv_mul(&truth(seconds))));
        messages.extend((tick % 8 == 3).then(|| picture("/camera/image_raw", seconds + 0.01, tick / 8)));
    }
    messages
}

/// [`robot`], with corrections stamped a second ahead as AMCL's are.
pub fn localized() -> Vec<Message> {
    let corrections = (0..=16).map(|tick| f64::from(tick) / 4.0);
    let ahead = corrections.map(|seconds| Message {
        received_s: seconds,
        ..tf("/tf", seconds + 1.0, "map", "odom", map_from_odom(seconds))
    });
    let mut messages = Vec::from_iter(robot().into_iter().chain(ahead));
    messages.sort_by(|a, b| a.received_s.total_cmp(&b.received_s));
    messages
}

pub fn mcap(messages: &[Message], compression: Option<mcap::Compression>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut writer =
        mcap::WriteOptions::new().compression(compression).chunk_size(Some(8000)).create(&mut bytes).unwrap();
    for Message { topic, kind, received_s, bytes } in messages {
        let schema = writer.add_schema(kind, "ros2msg", b"").unwrap();
        let (channel_id, log_time) =
            (writer.add_channel(schema, topic, "cdr", &BTreeMap::new()).unwrap(), nanoseconds(*received_s) as u64);
        writer
            .write_to_known_channel(
                &mcap::records::MessageHeader { channel_id, sequence: 0, log_time, publish_time: log_time },
                bytes,
            )
            .unwrap();
    }
    writer.finish().unwrap();
    drop(writer);
    bytes.into_inner()
}

pub fn sqlite(messages: &[Message]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let database = rusqlite::Connection::open(folder.path().join("bag")).unwrap();
    let tables =
        "BEGIN; CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT UNIQUE, type TEXT, serialization_format TEXT);
                  CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);";
    database.execute_batch(tables).unwrap();
    for Message { topic, kind, received_s, bytes } in messages {
        database.execute("INSERT OR IGNORE INTO topics VALUES (NULL, ?, ?, 'cdr')", (topic, kind)).unwrap();
        let insert = "INSERT INTO messages SELECT NULL, id, ?, ? FROM topics WHERE name = ?";
        database.execute(insert, (nanoseconds(*received_s), bytes, topic)).unwrap();
    }
    database.execute_batch("COMMIT").unwrap();
    std::fs::read(folder.path().join("bag")).unwrap()
}

/// Ten pictures as [`robot`] has them, each in its own chunk.
pub fn ros1(compression: &str) -> Vec<u8> {
    let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let fields = |fields: &[(&str, &[u8])]| {
        Vec::from_iter(fields.iter().flat_map(|(name, value)| counted(&[name.as_bytes(), b"=", value].concat())))
    };
    let record = |header: &[(&str, &[u8])], body: &[u8]| [counted(&fields(header)), counted(body)].concat();
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let connection = record(
        &[("op", &[7]), ("conn", &[0; 4]), ("topic", b"/camera/image_raw")],
        &fields(&[("type", b"sensor_msgs/Image")]),
    );
    let chunks = Vec::from_iter((0..10u32).flat_map(|frame| {
        let image = [
            words(&[frame, 100 + frame, 0]),
            counted(b"optical"),
            words(&[48, 64]),
            counted(b"mono8"),
            vec![0],
            words(&[64]),
            counted(&[frame as u8; 64 * 48]),
        ];
        let records = [
            connection.clone(),
            record(&[("op", &[2]), ("conn", &[0; 4]), ("time", &words(&[100 + frame, 0]))], &image.concat()),
        ]
        .concat();
        let mut packed = Vec::new();
        match compression {
            "bz2" => bzip2::write::BzEncoder::new(&mut packed, Default::default()).write_all(&records).unwrap(),
            "lz4" => {
                let mut encoder = lz4::EncoderBuilder::new().build(&mut packed).unwrap();
                encoder.write_all(&records).and(encoder.finish().1).unwrap();
            }
            _ => packed.clone_from(&records),
        }
        record(
            &[("op", &[5]), ("compression", compression.as_bytes()), ("size", &words(&[records.len() as u32]))],
            &packed,
        )
    }));
    let start = |index: usize| {
        [&b"#ROSBAG V2.0\n"[..], &record(&[("op", &[3]), ("index_pos", &(index as u64).to_le_bytes())], b"")].concat()
    };
    [start(start(0).len() + chunks.len()), chunks, connection].concat()
}

/// Opens a folder of these files, and keeps it for as long as the run is needed.
pub fn open_files(files: &[(&str, &[u8])], options: &RunOptions) -> Result<(Run, tempfile::TempDir), String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::create_dir_all(folder.path().join(name).with_file_name("")).unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    Ok((open_run(folder.path(), options).map_err(|error| error.to_string())?, folder))
}

pub fn open(messages: &[Message], options: &RunOptions) -> Result<Run, String> {
    open_files(&[("a.mcap", &mcap(messages, None))], options).map(|(run, _)| run)
}

/// The first level of each image that can be read.
pub fn levels(run: &Run) -> Vec<u8> {
    let mut image = hereabouts_core::Image::default();
    (0..run.frames.len())
        .filter_map(|frame| run.images.read(frame, Default::default(), &mut image).ok().map(|()| image.pixels()[0]))
        .collect()
}
