//! Joins matches into tracks: the keypoints, one to a view at most, that see the same corner.

use super::bundle::Seen;
use super::verify::Link;
use super::views::View;
use crate::lists::Lists;
use rayon::prelude::*;

/// Two rays always nearly meet; it takes a third to check them.
pub const MIN_TRACK: usize = 3;

/// Strong links go first, so that a weak one loses any conflict.
pub fn join(views: &[View], links: &[Link]) -> Lists<Seen> {
    let mut sets =
        Sets { track_of: views.iter().map(|view| vec![NONE; view.keypoints.len()]).collect(), tracks: Vec::new() };
    let mut links: Vec<&Link> = links.iter().collect();
    links.sort_by_key(|link| std::cmp::Reverse(link.matches.len()));
    for &Link { views: (first, second), ref matches } in links {
        for &[a, b] in matches {
            sets.unite(Seen::new(first, a.into()), Seen::new(second, b.into()));
        }
    }
    sets.tracks.retain(|track| track.len() >= MIN_TRACK);
    // Neighbouring tracks then touch neighbouring views, which spares the caches.
    sets.tracks.par_sort_by_cached_key(|track| track[0].view());
    sets.tracks.into_iter().collect()
}

/// Room for this many spares most tracks from growing.
const USUAL_TRACK: usize = 14;
const NONE: u32 = u32::MAX;

struct Sets {
    track_of: Vec<Vec<u32>>,
    /// Each in view order. One that was merged into another is left empty.
    tracks: Vec<Vec<Seen>>,
}

impl Sets {
    fn unite(&mut self, a: Seen, b: Seen) {
        match [a, b].map(|seen| self.track_of[seen.view()][seen.keypoint()]) {
            [NONE, NONE] => {
                self.tracks.push(Vec::with_capacity(USUAL_TRACK));
                self.absorb(self.tracks.len() as u32 - 1, &[a, b]);
            }
            [track, NONE] => _ = self.absorb(track, &[b]),
            [NONE, track] => _ = self.absorb(track, &[a]),
            [one, other] if one != other => {
                let longer = self.tracks[one as usize].len() > self.tracks[other as usize].len();
                let (kept, merged) = if longer { (one, other) } else { (other, one) };
                let members = std::mem::take(&mut self.tracks[merged as usize]);
                if !self.absorb(kept, &members) {
                    self.tracks[merged as usize] = members;
                }
            }
            _ => {}
        }
    }

    /// Adds `members` to a track, unless it already has a keypoint in one of their views.
    fn absorb(&mut self, index: u32, members: &[Seen]) -> bool {
        let track = &mut self.tracks[index as usize];
        if members.iter().any(|seen| track.binary_search_by_key(&seen.view(), |held| held.view()).is_ok()) {
            return false;
        }
        for &seen in members {
            track.insert(track.partition_point(|held| held.view() < seen.view()), seen);
            self.track_of[seen.view()][seen.keypoint()] = index;
        }
        true
    }
}
