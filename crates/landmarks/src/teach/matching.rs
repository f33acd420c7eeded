//! Matches the keypoints of two views by their looks.

use super::views::View;
use crate::distinct::Distinct;
use hereabouts_scenes::plain_code;
use hereabouts_vision::{Code, Matcher, NO_REVERSAL};

/// Keypoint indices in the first view and in the second.
pub type Match = [u16; 2];

/// Working memory for one thread.
#[derive(Default)]
pub struct PairMatcher {
    matcher: Matcher,
    /// The view whose codes are the matcher's queries. Pairs come sorted, so it often stays.
    loaded: Option<usize>,
    codes: Vec<Code>,
    distinct: Distinct,
}

impl PairMatcher {
    /// Matches whose distance is under `max_ratio` of the nearest rival's, the most distinct first.
    pub fn matches(&mut self, views: &[View], (first, second): (usize, usize), max_ratio: f32) -> Vec<Match> {
        if self.loaded.replace(first) != Some(first) {
            self.encode(&views[first]);
            self.matcher.set_queries(&self.codes);
        }
        self.encode(&views[second]);
        let keypoints = &views[second].keypoints;
        // A corner is often found again on another level of the pyramid.
        let same_place = |a: usize, b: usize| {
            let (a, b) = (keypoints[a], keypoints[b]);
            (0..2).all(|axis| (a.pixel[axis] - b.pixel[axis]).abs() < 2.0 * a.scale.max(b.scale))
        };
        let found =
            self.distinct.pick(self.matcher.nearest(&self.codes, NO_REVERSAL), keypoints.len(), max_ratio, same_place);
        found.iter().map(|found| [found.query, found.target]).collect()
    }

    fn encode(&mut self, view: &View) {
        self.codes.clear();
        self.codes.extend(view.looks.iter().map(plain_code));
    }
}
