//! What is kept of a bag's messages.

use super::walk::{Place, unpacked, within_limit};
use crate::ros::messages::{self, CameraInfo, Header, Odometry, PoseStamped, TfMessage, TransformStamped};
use crate::ros::{Transforms, Wire, frame_name, topics};
use crate::{MAX_FRAMES, Problem};
use hereabouts_core::timeline::{Timeline, seconds};
use hereabouts_core::{FloorPlan, Pose};
use serde::Serialize;
use std::collections::BTreeMap;

/// Enough of an image message for all that comes before its pixels.
const IMAGE_START: usize = 1024;
const MAX_TOPICS: usize = 10_000;

/// One topic of a bag.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Topic {
    /// Its name.
    pub name: String,
    /// Its message type.
    pub kind: String,
    /// How many messages it has.
    pub messages: usize,
    /// When the recorder got the first and the last, in seconds.
    pub received_s: Option<[f64; 2]>,
    /// The least and the greatest header stamp, for the topics that are read.
    pub stamped_s: Option<[f64; 2]>,
    /// Messages a second.
    pub rate_hz: Option<f64>,
    /// The longest wait between two messages.
    pub longest_gap_s: f64,
}

#[derive(Default)]
pub struct Contents {
    pub streams: Vec<Stream>,
    pub transforms: Transforms,
    /// By child and parent, until [`Self::finished`] moves them into the tree.
    links: BTreeMap<String, BTreeMap<String, Samples>>,
    /// For each moving frame, its stamps less the times at which they were received.
    pub leads: BTreeMap<String, Vec<i64>>,
    dropped: usize,
    pub warnings: Vec<String>,
}

pub struct Stream {
    pub name: String,
    kind: String,
    pub wire: Wire,
    pub messages: usize,
    received: Option<[i64; 2]>,
    stamped: Option<[i64; 2]>,
    longest_gap: u64,
    malformed: usize,
    pub kept: Kept,
}

pub enum Kept {
    Nothing,
    Transforms { is_static: bool },
    Pictures(Pictures),
    Calibration(Option<Box<CameraInfo>>),
    Poses(Poses),
    Grid(Option<FloorPlan>),
}

#[derive(Default)]
pub struct Pictures {
    pub compressed: bool,
    pub is_depth: bool,
    pub frame: String,
    /// Each one's stamp, when it was received, and where it lies.
    pub shots: Vec<(i64, i64, Place)>,
}

#[derive(Default)]
pub struct Poses {
    pub frame: String,
    /// Only odometry names the frame whose poses it gives.
    pub child: Option<String>,
    pub samples: Samples,
}

pub type Samples = Vec<(i64, Pose)>;

impl Contents {
    pub fn messages(&self) -> usize {
        self.streams.iter().map(|stream| stream.messages).sum()
    }

    /// The number of a topic's stream. `wire` is `None` for a serialization that cannot be read.
    pub fn stream(&mut self, name: &str, kind: &str, wire: Option<Wire>) -> Result<usize, Problem> {
        if let Some(known) = self.streams.iter().position(|stream| stream.name == name && stream.kind == kind) {
            return Ok(known);
        }
        if self.streams.len() >= MAX_TOPICS {
            return Err(Problem::Limit(format!("it has more than {MAX_TOPICS} topics, which is the limit")));
        }
        let kept = match (kind.replace("/msg/", "/").as_str(), name.rsplit('/').next()) {
            _ if wire.is_none() => Kept::Nothing,
            ("tf2_msgs/TFMessage" | "tf/tfMessage", Some(last @ ("tf" | "tf_static"))) => {
                Kept::Transforms { is_static: last != "tf" }
            }
            ("sensor_msgs/Image", _) => Kept::Pictures(Pictures::default()),
            ("sensor_msgs/CompressedImage", _) => Kept::Pictures(Pictures { compressed: true, ..Pictures::default() }),
            ("sensor_msgs/CameraInfo", _) => Kept::Calibration(None),
            ("nav_msgs/Odometry", _) => Kept::Poses(Poses { child: Some(String::new()), ..Poses::default() }),
            ("geometry_msgs/PoseStamped" | "geometry_msgs/PoseWithCovarianceStamped", _) => {
                Kept::Poses(Poses::default())
            }
            ("nav_msgs/OccupancyGrid", Some("map")) => Kept::Grid(None),
            _ => Kept::Nothing,
        };
        let (name, kind, wire) = (name.into(), kind.into(), wire.unwrap_or(Wire::Cdr));
        self.streams.push(Stream {
            name,
            kind,
            wire,
            messages: 0,
            received: None,
            stamped: None,
            longest_gap: 0,
            malformed: 0,
            kept,
        });
        Ok(self.streams.len() - 1)
    }

    /// How many of a message's first bytes a stream needs.
    pub fn wanted(&self, stream: usize) -> usize {
        match self.streams[stream].kept {
            Kept::Nothing => 0,
            Kept::Pictures(_) => IMAGE_START,
            _ => usize::MAX,
        }
    }

    pub fn add(&mut self, number: usize, received: i64, bytes: &[u8], place: Place) -> Result<(), Problem> {
        let (wanted, stream) = (self.wanted(number), &mut self.streams[number]);
        stream.messages += 1;
        stream.longest_gap =
            stream.longest_gap.max(stream.received.map_or(0, |[_, last]| received.max(last).abs_diff(last)));
        widen(&mut stream.received, received);
        if let Kept::Pictures(Pictures { shots, .. }) = &stream.kept {
            within_limit(place.length)?;
            if shots.len() >= MAX_FRAMES {
                return Err(Problem::too_many_frames());
            }
        }
        if wanted > 0 {
            let kept = unpacked(bytes, wanted)
                .map_err(|cause| cause.to_string())
                .and_then(|bytes| self.keep(number, received, &bytes, place));
            self.streams[number].malformed += usize::from(kept.is_err());
        }
        Ok(())
    }

    fn keep(&mut self, number: usize, received: i64, bytes: &[u8], place: Place) -> Result<(), String> {
        let Stream { wire, kept, stamped, name, .. } = &mut self.streams[number];
        let mut stamp = |header: &Header| {
            widen(stamped, header.stamp.nanoseconds());
            header.stamp.nanoseconds()
        };
        match kept {
            Kept::Nothing => {}
            Kept::Transforms { is_static } => {
                for TransformStamped { header, child_frame_id, transform } in
                    wire.decode::<TfMessage>(bytes)?.transforms
                {
                    let (parent, child) = (frame_name(&header.frame_id), frame_name(&child_frame_id));
                    match transform.checked() {
                        None => self.dropped += 1,
                        Some(pose) if *is_static => self.transforms.insert(parent, child, 0, pose, true),
                        Some(pose) => {
                            entry(entry(&mut self.links, child), parent).push((stamp(&header), pose));
                            entry(&mut self.leads, child).push(header.stamp.nanoseconds().saturating_sub(received));
                        }
                    }
                }
            }
            Kept::Pictures(pictures) => {
                let (is_depth, header) = match pictures.compressed {
                    true => wire
                        .decode::<messages::CompressedImage<()>>(bytes)
                        .map(|image| (image.is_depth(), image.header))?,
                    false => wire.decode::<messages::Image<()>>(bytes).map(|image| (image.is_depth(), image.header))?,
                };
                pictures.shots.push((stamp(&header), received, place));
                (pictures.is_depth, pictures.frame) =
                    (is_depth || topics::is_depth(name), frame_name(&header.frame_id).into());
            }
            Kept::Calibration(first) => {
                let info: CameraInfo = wire.decode(bytes)?;
                stamp(&info.header);
                // A driver may send zeros until it has loaded its calibration.
                first.take_if(|first| first.k[0] == 0.0);
                first.get_or_insert_with(|| info.into());
            }
            Kept::Poses(poses) => {
                let PoseStamped { header, pose } = match &mut poses.child {
                    Some(child) => wire.decode(bytes).map(|odometry: Odometry| {
                        frame_name(&odometry.child_frame_id).clone_into(child);
                        PoseStamped { header: odometry.header, pose: odometry.transform }
                    })?,
                    None => wire.decode(bytes)?,
                };
                frame_name(&header.frame_id).clone_into(&mut poses.frame);
                match pose.checked() {
                    Some(pose) => poses.samples.push((stamp(&header), pose)),
                    None => self.dropped += 1,
                }
            }
            Kept::Grid(last) => {
                *last = Some(
                    wire.decode::<messages::OccupancyGrid<&[u8]>>(bytes)?
                        .floor_plan()
                        .ok_or("it does not fit its size")?,
                )
            }
        }
        Ok(())
    }

    pub fn finished(mut self) -> Self {
        for (child, parents) in std::mem::take(&mut self.links) {
            if parents.len() > 1 {
                let names = Vec::from_iter(parents.keys().map(String::as_str)).join(" and ");
                self.warnings.push(format!("the frame {child} has several parents ({names}); the commonest is used"));
            }
            if let Some((parent, samples)) = parents.into_iter().max_by_key(|(_, samples)| samples.len()) {
                // ROS 1 repeats fixed transforms on /tf, and such a publisher may stop early.
                let is_fixed = samples.iter().all(|sample| sample.1 == samples[0].1);
                self.transforms.set(&parent, &child, Timeline::from_iter(samples), is_fixed);
            }
        }
        if self.dropped > 0 {
            self.warnings
                .push(format!("{} transforms or poses hold NaN or no rotation, and are dropped", self.dropped));
        }
        let malformed = self.streams.iter().filter(|stream| stream.malformed > 0);
        self.warnings.extend(
            malformed.map(|stream| {
                format!("{} messages on {} are malformed, and are dropped", stream.malformed, stream.name)
            }),
        );
        self
    }
}

impl Stream {
    pub fn summary(&self) -> Topic {
        let [received_s, stamped_s] = [self.received, self.stamped].map(|range| range.map(|range| range.map(seconds)));
        Topic {
            name: self.name.clone(),
            kind: self.kind.clone(),
            messages: self.messages,
            rate_hz: received_s
                .filter(|[first, last]| last > first)
                .map(|[first, last]| (self.messages - 1) as f64 / (last - first)),
            longest_gap_s: self.longest_gap as f64 / 1e9,
            received_s,
            stamped_s,
        }
    }
}

fn widen(range: &mut Option<[i64; 2]>, time: i64) {
    *range = Some(range.map_or([time; 2], |[first, last]| [first.min(time), last.max(time)]));
}

/// As `entry(..).or_default()`, but it makes no key for an entry that is there.
fn entry<'a, Value: Default>(map: &'a mut BTreeMap<String, Value>, key: &str) -> &'a mut Value {
    if !map.contains_key(key) {
        map.insert(key.into(), Value::default());
    }
    map.get_mut(key).unwrap_or_else(|| unreachable!("the key was just inserted"))
}
