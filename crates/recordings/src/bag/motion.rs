//! Finds where a bag's robot was at any time: by `/tf` or by a pose topic, each combined with dense odometry.

use super::contents::{Contents, Kept, Poses};
use crate::ros::{Transforms, frame_name};
use crate::{Problem, RunOptions};
use hereabouts_core::timeline::{Reach, SECOND, Timeline, seconds};
use hereabouts_core::{Mount, Placement, Pose, PoseKind, Trajectory, pose, stats};
use std::collections::BTreeSet;

/// Topics that hold where a robot is told that it is, or should go.
const NOT_MEASURED: [&str; 6] = ["initialpose", "goal", "target", "setpoint", "waypoint", "plan"];
/// A correction that moves the robot this far at once, in metres and radians, is a jump.
const JUMP: (f64, f64) = (0.3, 0.17);
/// Stamps that lead odometry's by less than this are not post-dated.
const LEAST_LEAD: i64 = SECOND / 25;

pub struct Motion {
    tree: Transforms,
    /// `map` is `None` if nothing leads from the map frame to the base, and `odom` without odometry.
    map: Option<String>,
    odom: Option<String>,
    base: String,
    /// The optical frame, if the tree leads there and the user gave no mount.
    camera: Option<String>,
    pub kind: PoseKind,
    pub notes: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
}

impl Motion {
    pub fn find(contents: &Contents, options: &RunOptions, camera: &str) -> Result<Self, Problem> {
        let topics = Vec::from_iter(contents.streams.iter().filter_map(|stream| match &stream.kept {
            Kept::Poses(poses) if !poses.samples.is_empty() => Some((stream.name.as_str(), poses)),
            _ => None,
        }));
        let (mut tree, mut notes) = (contents.transforms.clone(), Vec::new());
        let frames =
            BTreeSet::from_iter(tree.frames().chain(
                topics.iter().flat_map(|(_, poses)| poses.child.iter().chain([&poses.frame]).map(String::as_str)),
            ));
        let map = named(&frames, options.map_frame.as_deref(), &["map"], "map-frame", |_| true)?;
        let own = |frame: &str| !frames.contains(camera) || tree.connects(frame, camera);
        let base = named(&frames, options.base_frame.as_deref(), &["base_footprint", "base_link"], "base-frame", own)?;
        let odometry = topics.iter().filter(|(_, poses)| {
            poses.child.is_some() && !poses.frame.is_empty() && Some(&poses.frame) != map.as_ref()
        });
        let base = base
            .or_else(|| odometry.clone().find_map(|(_, poses)| poses.child.clone().filter(|child| !child.is_empty())));
        let hand_held = base.is_none() && map.as_ref().is_some_and(|map| tree.connects(map, camera));
        let base = if hand_held { camera.into() } else { base.unwrap_or_else(|| "base_link".into()) };

        // The link that carries the base is the first moving one above it.
        let carried = tree.lineage(&base).find(|frame| tree.timeline(frame).is_some()).map(String::from);
        let mut odom = carried.as_ref().and_then(|frame| tree.lineage(frame).nth(1)).map(String::from);
        let root = |tree: &Transforms| tree.lineage(&base).last().unwrap_or(&base).to_owned();
        if odom.is_none()
            && let Some((topic, poses)) = odometry.max_by_key(|(_, poses)| poses.samples.len())
        {
            hang(&mut tree, poses, &base);
            notes.push(("odometry", format!("{topic}, {} to {base}", poses.frame)));
            odom = Some(poses.frame.clone());
        } else if let Some(odom) = odom.as_ref().filter(|&odom| Some(odom) != map.as_ref()) {
            notes.push(("odometry", format!("/tf, {odom} to {base}")));
        }

        let in_tree = map.as_ref().is_some_and(|map| tree.connects(map, &base));
        let map = match pose_topic(&topics, options, map.as_deref(), in_tree)? {
            Some((topic, poses)) => {
                let combined = if odom.as_ref().is_some_and(|odom| *odom != poses.frame) {
                    ", between them by odometry"
                } else {
                    ""
                };
                notes.push(("poses", format!("{topic}, in {}{combined}", poses.frame)));
                if in_tree && let Some(odom) = &odom {
                    tree.set("(above odometry)", odom, Timeline::from_iter([(0, Pose::identity())]), true);
                }
                let is_own_root = root(&tree) == poses.frame && !in_tree;
                if !is_own_root {
                    hang(
                        &mut tree,
                        &Poses {
                            frame: "(the pose topic's frame)".into(),
                            child: poses.child.clone(),
                            samples: poses.samples.clone(),
                        },
                        &base,
                    );
                }
                Some(root(&tree))
            }
            None => map.filter(|_| in_tree).inspect(|map| {
                let dated = carried
                    .as_ref()
                    .zip(odom.as_ref())
                    .and_then(|(carried, odom)| date_back(&mut tree, contents, odom, carried));
                notes.push(("poses", format!("/tf, {map} to {base}{}", dated.unwrap_or_default())));
            }),
        };
        let camera = Some(camera.to_owned()).filter(|camera| tree.connects(&base, camera) && options.mount.is_none());
        let kind = if hand_held { PoseKind::Camera } else { PoseKind::Base };
        let mut motion = Self { tree, map, odom, base, camera, kind, notes, warnings: Vec::new() };
        motion.report_jumps();
        Ok(motion)
    }

    /// The times that have poses, if any do.
    pub fn range(&self) -> Option<[i64; 2]> {
        self.tree.range(self.map.as_ref()?, &self.base)
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    /// Odometry's frame, if there is odometry but no map pose.
    pub fn odometry_alone(&self) -> Option<&str> {
        self.odom.as_deref().filter(|_| self.map.is_none())
    }

    fn in_frame(&self, frame: &Option<String>, time: i64) -> Option<Pose> {
        let is_correction =
            |child: &str| self.odom.as_ref().is_some_and(|odom| self.tree.lineage(odom).any(|above| above == child));
        let found = self.tree.lookup(frame.as_ref()?, &self.base, time, |child| {
            if is_correction(child) { Reach::CORRECTION } else { Reach::MOTION }
        })?;
        Some(if self.kind == PoseKind::Base { pose::flattened(&found) } else { found })
    }

    fn report_jumps(&mut self) {
        let corrections =
            self.odom.as_ref().and_then(|odom| self.tree.timeline(odom)).map_or(&[][..], Timeline::samples);
        let jumps = Vec::from_iter(corrections.windows(2).filter_map(|pair| {
            let odom_from_base = self.in_frame(&self.odom, pair[1].0)?;
            let (metres, radians) = pose::gap(&(pair[0].1 * odom_from_base), &(pair[1].1 * odom_from_base));
            (metres > JUMP.0 || radians > JUMP.1).then_some((metres, radians, pair[1].0))
        }));
        if let Some((metres, radians, time)) = jumps.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
            self.warnings.push(format!(
                "the map pose jumps {} times, at most by {metres:.2} m and {:.0} degrees at {:.3} s; poses from before a \
                 loop closure are off, so record again while localizing in the finished map",
                jumps.len(),
                radians.to_degrees(),
                seconds(*time)
            ));
        }
    }
}

impl Trajectory for Motion {
    fn at(&self, time: i64) -> Placement {
        let mount = self
            .camera
            .as_ref()
            .filter(|_| self.kind == PoseKind::Base)
            .and_then(|camera| self.tree.on_robot(&self.base, camera, time));
        Placement {
            map_from_base: self.in_frame(&self.map, time),
            odom_from_base: self.in_frame(&self.odom, time).filter(|_| self.kind == PoseKind::Base),
            mount: mount.map(|base_from_optical| Mount { base_from_optical }),
        }
    }
}

/// The frame that is asked for, or the only one that has the first of the usual names that any has, in any namespace.
fn named(
    frames: &BTreeSet<&str>,
    asked: Option<&str>,
    usual: &[&str],
    option: &'static str,
    fits: impl Fn(&str) -> bool,
) -> Result<Option<String>, Problem> {
    if let Some(asked) = asked.map(frame_name) {
        let all = || Vec::from_iter(frames.iter().copied()).join(", ");
        return frames
            .contains(asked)
            .then(|| Some(asked.into()))
            .ok_or_else(|| Problem::Syntax(format!("it has no frame {asked}; its frames are {}", all())));
    }
    let with_name = |name: &&str| {
        Vec::from_iter(frames.iter().copied().filter(|frame| frame.rsplit('/').next() == Some(name) && fits(frame)))
    };
    match usual.iter().map(with_name).find(|found| !found.is_empty()).as_deref() {
        Some(several @ [_, _, ..]) => {
            Err(Problem::Choice { what: "frames that could be meant", candidates: several.join(", "), option })
        }
        found => Ok(found.map(|found| found[0].into())),
    }
}

/// The topic that is asked for, or else the only one in the map frame unless `/tf` has the poses.
fn pose_topic<'a>(
    topics: &[(&'a str, &'a Poses)],
    options: &RunOptions,
    map: Option<&str>,
    in_tree: bool,
) -> Result<Option<(&'a str, &'a Poses)>, Problem> {
    let names = |topics: &[(&str, &Poses)]| Vec::from_iter(topics.iter().map(|topic| topic.0)).join(", ");
    if let Some(asked) = &options.pose_topic {
        let found = topics.iter().find(|(name, _)| frame_name(name) == frame_name(asked));
        return found.map(|&found| Some(found)).ok_or_else(|| {
            Problem::Syntax(format!("it has no poses on {asked}; its pose topics are {}", names(topics)))
        });
    }
    let measured = |(name, poses): &&(&str, &Poses)| {
        !in_tree && Some(poses.frame.as_str()) == map && !NOT_MEASURED.iter().any(|word| name.contains(word))
    };
    match &Vec::from_iter(topics.iter().filter(measured).copied())[..] {
        several @ [_, _, ..] => {
            Err(Problem::Choice { what: "topics with map poses", candidates: names(several), option: "pose-topic" })
        }
        found => Ok(found.first().copied()),
    }
}

/// Hangs the base's tree under the poses' frame, so that the two agree at each pose. Whatever moves within the tree
/// then fills the time between them.
fn hang(tree: &mut Transforms, poses: &Poses, base: &str) {
    let child = poses.child.as_deref().filter(|child| tree.connects(child, base)).unwrap_or(base);
    let root = tree.lineage(base).last().unwrap_or(base).to_owned();
    let frame_from_root = |&(time, frame_from_child): &(i64, Pose)| {
        Some((time, frame_from_child * tree.lookup(child, &root, time, |_| Reach::MOTION)?))
    };
    let line = poses.samples.iter().filter_map(frame_from_root).collect();
    tree.set(&poses.frame, &root, line, false);
}

/// AMCL and slam_toolbox stamp their correction ahead, so that it is valid for a while. This takes that lead away,
/// measured against odometry's own stamps so that the recorder's clock plays no part.
fn date_back(tree: &mut Transforms, contents: &Contents, odom: &str, carried: &str) -> Option<String> {
    let usual_lead = |frame: &str| stats::median(contents.leads.get(frame)?.iter().map(|&lead| lead as f64));
    let lead = Some((usual_lead(odom)? - usual_lead(carried)?) as i64)
        .filter(|lead| (LEAST_LEAD..10 * SECOND).contains(lead))?;
    let (parent, line) = (tree.lineage(odom).nth(1)?.to_owned(), tree.timeline(odom)?);
    let line = line.samples().iter().map(|&(time, pose)| (time - lead, pose)).collect();
    tree.set(&parent, odom, line, false);
    Some(format!(", with {parent} to {odom} dated back by {:.2} s", seconds(lead)))
}
