//! Sorts the views that look like a query into places, and gathers the landmarks to match it against.

use super::p3p::OpticalFromLocal;
use crate::model::LandmarkMap;
use hereabouts_vision::Matcher;

/// Views that share this many landmarks with a place's best view belong to that place.
const MIN_SHARED: usize = 30;
/// The views whose landmarks stand for a place.
pub const VIEWS_A_PLACE: usize = 6;
/// The views whose landmarks are looked for from a pose.
pub const VIEWS_AROUND: usize = 20;
/// The metres that a radian between two views' axes counts for.
const TURN_WEIGHT: f32 = 2.5;

/// Views that see the same things, the most alike first.
pub struct Place {
    /// Its best view's likeness to the query.
    pub likeness: f32,
    pub views: Vec<usize>,
}

/// A set of landmarks that is quick to empty.
#[derive(Default)]
pub struct LandmarkSet {
    pub members: Vec<u32>,
    /// Views that are taken not to be in the map.
    pub hidden: std::ops::Range<usize>,
    /// One flag for each of the map's landmarks.
    held: Vec<bool>,
}

impl LandmarkSet {
    /// Becomes the landmarks of these views.
    pub fn gather(&mut self, map: &LandmarkMap, views: impl IntoIterator<Item = usize>) {
        self.held.resize(map.positions.len(), false);
        self.members.drain(..).for_each(|landmark| self.held[landmark as usize] = false);
        for view in views {
            let seen = &map.landmarks_of_view[view];
            // Writing always and advancing sometimes avoids a branch that cannot be predicted.
            let mut count = self.members.len();
            if count + seen.len() <= Matcher::MAX_TARGETS {
                self.members.resize(count + seen.len(), 0);
                for &landmark in seen {
                    self.members[count] = landmark;
                    count += usize::from(!std::mem::replace(&mut self.held[landmark as usize], true));
                }
                self.members.truncate(count);
            }
        }
    }

    /// Becomes the landmarks of some views, and of so many of those taken nearest to `pose`. Returns how far the
    /// nearest is.
    pub fn gather_around(
        &mut self,
        map: &LandmarkMap,
        views: &[usize],
        pose: &OpticalFromLocal,
        nearest: usize,
    ) -> f32 {
        let (centre, forward) = (pose.centre().cast::<f32>(), pose.forward().cast::<f32>());
        let negated_distances = map.views.iter().map(|view| {
            -(view.centre - centre).norm_squared() - TURN_WEIGHT.powi(2) * (view.forward - forward).norm_squared()
        });
        // Another light's landmarks would be expected in vain, and count against the pose.
        let layer = views.first().map(|&best| map.views[best].layer);
        let suits = |view: usize| layer.is_none_or(|layer| [0, layer].contains(&map.views[view].layer));
        let ranked =
            best_views(negated_distances.zip(0..), nearest, |view| !self.hidden.contains(&view) && suits(view));
        let distance = ranked.first().map_or(0.0, |&(negated, _)| (-negated).sqrt());
        self.gather(map, views.iter().copied().chain(ranked.iter().map(|&(_, view)| view)));
        distance
    }
}

/// The `count` highest of the scored views that `admits`, in falling order.
pub fn best_views(
    scored: impl Iterator<Item = (f32, usize)>,
    count: usize,
    admits: impl Fn(usize) -> bool,
) -> Vec<(f32, usize)> {
    let (mut best, mut least) = (Vec::with_capacity(4 * count), f32::MIN);
    let falling = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    // In a large map, nearly every view fails the first test.
    for (score, view) in scored {
        if score > least && admits(view) {
            best.push((score, view));
            if best.len() > 3 * count {
                least = best.select_nth_unstable_by(count, falling).1.0;
                best.truncate(count);
            }
        }
    }
    best.sort_unstable_by(falling);
    best.truncate(count);
    best
}

/// Takes the best of the `ranked` views out of the list, with those that belong to its place.
pub fn take_place(map: &LandmarkMap, ranked: &mut Vec<(f32, usize)>, set: &mut LandmarkSet) -> Option<Place> {
    let &(likeness, best) = ranked.first()?;
    set.gather(map, [best]);
    let shared =
        |view: usize| map.landmarks_of_view[view].iter().filter(|&&landmark| set.held[landmark as usize]).count();
    let mut views = Vec::new();
    ranked.retain(|&(_, view)| {
        let belongs = view == best || shared(view) >= MIN_SHARED;
        if belongs && views.len() < VIEWS_A_PLACE {
            views.push(view);
        }
        !belongs
    });
    Some(Place { likeness, views })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_views_are_those_that_sorting_gives() {
        let scored = Vec::from_iter((0..500).map(|view| ((view * 37 % 101) as f32, view)));
        let mut sorted = Vec::from_iter(scored.iter().copied().filter(|(_, view)| view % 3 > 0));
        sorted.sort_by(|a, b| b.0.total_cmp(&a.0));
        for count in [0, 1, 7, 200] {
            assert_eq!(best_views(scored.iter().copied(), count, |view| view % 3 > 0), sorted[..count]);
        }
    }
}
