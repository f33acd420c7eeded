//! Thins a run whose frames come far faster than the view changes.

use hereabouts_core::{Channels, Frame, Image, Progress, Run, pose};
use hereabouts_vision::sharpness;
use rayon::prelude::*;
use std::ops::Range;

/// A group ends once the camera is this far from its first frame, in metres or radians; without poses, in seconds.
const GROUP_MOTION: (f64, f64) = (0.12, 0.17);
const GROUP_S: f64 = 0.3;
/// A group this small is kept whole: in a run that is mostly larger groups, and in a slower one, which then loses
/// frames only where the robot stands.
const SMALL_GROUP: [usize; 2] = [2, 12];
/// The frames of a group that are tried for sharpness, as shares of the way through it. The ends are left alone, so
/// that keyframes stay evenly spaced.
const TRIED: [f64; 3] = [0.5, 0.25, 0.75];

/// The sharpest frame of each group of nearly equal ones, in order.
pub fn choose(run: &Run, progress: &dyn Progress) -> Vec<usize> {
    let groups = groups(&run.frames);
    let small = SMALL_GROUP[usize::from(run.frames.len() < 4 * groups.len())];
    if groups.iter().any(|group| group.len() > small) {
        progress.begin("Choosing keyframes", groups.len());
    }
    let kept = groups.into_par_iter().map_init(Image::default, |image, group| {
        progress.step();
        if group.len() <= small {
            return group;
        }
        let tried = TRIED.map(|share| group.start + (share * group.len() as f64) as usize);
        let scored = tried
            .map(|frame| (run.images.read(frame, Channels::Grey, image).map_or(-1.0, |()| sharpness(image)), frame));
        let (_, best) = scored.into_iter().fold(scored[0], |best, other| if other.0 > best.0 { other } else { best });
        best..best + 1
    });
    kept.flatten_iter().collect()
}

fn groups(frames: &[Frame]) -> Vec<Range<usize>> {
    let camera = |frame: &Frame| {
        frame.map_from_base.map(|base| frame.mount.map_or(base, |mount| base * mount.base_from_optical))
    };
    let alike = |first: &Frame, frame: &Frame| match (camera(first), camera(frame)) {
        _ if first.room != frame.room => false,
        (Some(first), Some(here)) => {
            matches!(pose::gap(&first, &here), (metres, radians) if metres < GROUP_MOTION.0 && radians < GROUP_MOTION.1)
        }
        (None, None) => first.time.zip(frame.time).is_some_and(|(start, now)| now > start && now - start < GROUP_S),
        _ => false,
    };
    let mut groups: Vec<Range<usize>> = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        match groups.last_mut().filter(|group| alike(&frames[group.start], frame)) {
            Some(group) => group.end += 1,
            None => groups.push(index..index + 1),
        }
    }
    groups
}
