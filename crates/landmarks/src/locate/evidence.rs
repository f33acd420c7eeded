//! How much an image bears a pose out.
//!
//! A count of inliers will not do: a twin door or a brick wall gives hundreds. What gives a twin away is the rest of the
//! picture, where the map expects detail and the image has detail, but they are not the same. What gives a repeating
//! pattern away is that its keypoints look more like other landmarks than like the ones that they landed on.

use super::guided::Expected;
use super::sightings::{GRID, Sightings};

const CELLS: usize = GRID[0] * GRID[1];
/// A region's side, in cells of the grid.
const SIDE: usize = 5;
const REGIONS: usize = CELLS / (SIDE * SIDE);
/// A region tests the pose if it holds this many keypoints, and this many expected landmarks.
const MIN_DETAIL: f32 = 4.0;
/// Failed regions counted in advance, so that passing a few tests is not taken for certainty.
const DOUBT: usize = 2;
/// An inlier's vote falls from 1 to 0 as its shortfall grows to this.
const MAX_SHORTFALL: f32 = 0.2;

pub struct Inlier {
    pub cell: usize,
    pub similarity: f32,
    /// How much less alike its landmark is than the most alike one of the place.
    pub shortfall: f32,
}

#[derive(Clone, Copy)]
pub struct Evidence {
    /// The cells that hold an inlier, times the share of tested regions that hold one. It compares rival poses.
    pub support: f32,
    /// The same with each inlier counted by its vote, and discounted again by that share and by the mean vote.
    pub conviction: f32,
    /// The share of inliers that landed on their first choice, times the share of tested regions with a vote.
    pub purity: f32,
    /// The inliers, as a share of the landmarks that should be in view.
    pub found_share: f32,
    pub mean_similarity: f32,
}

pub fn weigh(sightings: &Sightings, expected: &[Expected], inliers: impl ExactSizeIterator<Item = Inlier>) -> Evidence {
    let (mut held, mut votes, count, mut mean_vote) = ([0.0; CELLS], [0.0f32; CELLS], inliers.len() as f32, 0.0);
    let (mut first_choices, mut mean_similarity, in_view) = (0.0, 0.0, expected.len().max(1) as f32);
    for Inlier { cell, shortfall, similarity } in inliers {
        let vote = (1.0 - shortfall / MAX_SHORTFALL).clamp(0.0, 1.0);
        (held[cell], votes[cell]) = (1.0, votes[cell].max(vote));
        mean_vote += vote / count;
        mean_similarity += similarity / count;
        first_choices += f32::from(shortfall < 1e-3) / count;
    }
    let keypoints = by_region(sightings.all.iter().map(|sighting| (sightings.cell_of(sighting.point), 1.0)));
    let expected = by_region(expected.iter().map(|landmark| (landmark.cell.into(), 1.0)));
    let tested = (0..REGIONS).filter(|&region| keypoints[region].min(expected[region]) >= MIN_DETAIL);
    let [(cells, agreement), (votes, voted_agreement)] = [held, votes].map(|cells| {
        let regions = by_region(cells.into_iter().enumerate());
        let passed: f32 = tested.clone().map(|region| regions[region].min(1.0)).sum();
        (regions.iter().sum::<f32>(), passed / (tested.clone().count() + DOUBT) as f32)
    });
    Evidence {
        support: cells * agreement,
        conviction: votes * voted_agreement * voted_agreement * mean_vote,
        purity: first_choices * voted_agreement,
        found_share: count / in_view,
        mean_similarity,
    }
}

fn by_region(cells: impl Iterator<Item = (usize, f32)>) -> [f32; REGIONS] {
    let mut sums = [0.0; REGIONS];
    cells.for_each(|(cell, value)| sums[cell / GRID[0] / SIDE * (GRID[0] / SIDE) + cell % GRID[0] / SIDE] += value);
    sums
}
