//! The tree of frames that `/tf` and `/tf_static` describe.

use hereabouts_core::Pose;
use hereabouts_core::timeline::{Reach, Timeline};
use std::collections::BTreeMap;

/// Deeper than any robot, so a longer way up is a loop.
const MAX_DEPTH: usize = 64;
/// Joints that stand still are often published slowly, or only when they change.
const JOINT: Reach = Reach { gap: i64::MAX, hold: Reach::CORRECTION.hold };

/// Each frame's parent, and its pose in that over time.
#[derive(Clone, Debug, Default)]
pub struct Transforms(BTreeMap<String, Link>);

#[derive(Clone, Debug)]
struct Link {
    parent: String,
    parent_from_child: Timeline,
    is_static: bool,
}

/// A frame's name without the slash that ROS 1 allowed before it.
pub fn frame_name(given: &str) -> &str {
    given.trim_start_matches('/')
}

impl Transforms {
    /// Adds one pose. A frame that gets a new parent forgets the old.
    pub fn insert(&mut self, parent: &str, child: &str, time: i64, parent_from_child: Pose, is_static: bool) {
        match self
            .0
            .get_mut(frame_name(child))
            .filter(|link| !is_static && !link.is_static && link.parent == frame_name(parent))
        {
            Some(link) => link.parent_from_child.insert(time, parent_from_child),
            None => self.set(parent, child, Timeline::from_iter([(time, parent_from_child)]), is_static),
        }
    }

    /// Replaces all that is known of a frame.
    pub fn set(&mut self, parent: &str, child: &str, parent_from_child: Timeline, is_static: bool) {
        self.0
            .insert(frame_name(child).into(), Link { parent: frame_name(parent).into(), parent_from_child, is_static });
    }

    /// Every frame's name, some more than once.
    pub fn frames(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|(child, link)| [link.parent.as_str(), child])
    }

    /// A frame, its parent, and so on up.
    pub fn lineage<'a>(&'a self, frame: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        std::iter::successors(Some(frame), |&frame| Some(self.0.get(frame)?.parent.as_str())).take(MAX_DEPTH)
    }

    /// Whether two frames are in one tree.
    pub fn connects(&self, a: &str, b: &str) -> bool {
        self.way(a, b).is_some()
    }

    /// The poses of a frame in its parent, unless it is fixed there.
    pub fn timeline(&self, child: &str) -> Option<&Timeline> {
        self.0.get(child).filter(|link| !link.is_static).map(|link| &link.parent_from_child)
    }

    /// The times that all the moving links between two frames span. `None` if none moves.
    pub fn range(&self, target: &str, source: &str) -> Option<[i64; 2]> {
        let ranges = self.way(target, source)?.into_iter().flatten().filter_map(|frame| self.timeline(frame)?.range());
        ranges.reduce(|a, b| [a[0].max(b[0]), a[1].min(b[1])])
    }

    /// The pose of `source` in `target` at a time. `reach` is for each moving link, by its child's name.
    pub fn lookup(&self, target: &str, source: &str, time: i64, reach: impl Fn(&str) -> Reach) -> Option<Pose> {
        let root_from = |frames: Vec<&str>| {
            frames.into_iter().try_fold(Pose::identity(), |below, frame| {
                let Link { parent_from_child: line, is_static, .. } = self.0.get(frame)?;
                Some(if *is_static { line.samples().last()?.1 } else { line.at(time, reach(frame))? } * below)
            })
        };
        let [up_from_target, up_from_source] = self.way(target, source)?;
        Some(root_from(up_from_target)?.inv_mul(&root_from(up_from_source)?))
    }

    /// As [`Self::lookup`], for two frames of one robot.
    pub fn on_robot(&self, target: &str, source: &str, time: i64) -> Option<Pose> {
        self.lookup(target, source, time, |_| JOINT)
    }

    /// Drops what a frame's link said before a time.
    pub fn forget_before(&mut self, child: &str, time: i64) {
        self.0.get_mut(frame_name(child)).into_iter().for_each(|link| link.parent_from_child.forget_before(time));
    }

    /// Drops all moving links.
    pub fn forget_motion(&mut self) {
        self.0.retain(|_, link| link.is_static);
    }

    /// The frames from each of the two up to, but without, their common ancestor.
    fn way<'a>(&'a self, a: &'a str, b: &'a str) -> Option<[Vec<&'a str>; 2]> {
        let common = self.lineage(a).find(|frame| self.lineage(b).any(|other| other == *frame))?;
        Some([a, b].map(|frame| self.lineage(frame).take_while(|&frame| frame != common).collect()))
    }
}
