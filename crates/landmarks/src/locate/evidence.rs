//! How much an image bears a pose out.
//!
//! A count of inliers will not do: a twin door gives hundreds. What gives a twin away is the rest of the picture, where
//! the map expects detail and the image has detail, but they are not the same.

use super::guided::Expected;
use super::sightings::{GRID, Sightings};

/// A region's side, in cells of the grid.
const SIDE: usize = 5;
const REGIONS: usize = GRID[0] / SIDE * (GRID[1] / SIDE);
/// A region tests the pose if it holds this many keypoints, and this many expected landmarks.
const MIN_DETAIL: usize = 4;
/// Failed regions counted in advance, so that passing a few tests is not taken for certainty.
const DOUBT: usize = 2;

/// The number of cells that hold an inlier, times the share of tested regions that hold one.
pub fn weigh(sightings: &Sightings, expected: &[Expected], inlier_cells: impl Iterator<Item = usize>) -> f64 {
    let mut held = [false; GRID[0] * GRID[1]];
    inlier_cells.for_each(|cell| held[cell] = true);
    let inliers = by_region((0..held.len()).filter(|&cell| held[cell]));
    let keypoints = by_region(sightings.all.iter().map(|sighting| sightings.cell_of(sighting.point)));
    let expected = by_region(expected.iter().map(|landmark| landmark.cell.into()));
    let tested = (0..REGIONS).filter(|&region| keypoints[region].min(expected[region]) >= MIN_DETAIL);
    let agreement =
        tested.clone().filter(|&region| inliers[region] > 0).count() as f64 / (tested.count() + DOUBT) as f64;
    inliers.iter().sum::<usize>() as f64 * agreement
}

fn by_region(cells: impl Iterator<Item = usize>) -> [usize; REGIONS] {
    let mut counts = [0; REGIONS];
    cells.for_each(|cell| counts[cell / GRID[0] / SIDE * (GRID[0] / SIDE) + cell % GRID[0] / SIDE] += 1);
    counts
}
