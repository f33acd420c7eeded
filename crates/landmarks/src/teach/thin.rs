//! Chooses few landmarks that still serve every view.

use super::bundle::{Bundle, Seen, Structure};
use rayon::prelude::*;

/// A view's image is cut into this many cells each way, each with its share of the quota.
const GRID: usize = 3;
/// A landmark is kept if more than this share of the cells that see it are still short.
const WANTED_SHARE: f64 = 0.3;

/// The longest tracks first, until each part of each view sees its share of `quota` landmarks. In their old order.
///
/// If that makes fewer than `least`, the longest of the rest make up the number.
pub fn thin(bundle: &Bundle, structure: &Structure, quota: usize, least: usize) -> Structure {
    let cell_of = |seen: &Seen| {
        let (size, pixel) =
            (bundle.rig(seen.view()).camera.lens.size, bundle.views[seen.view()].keypoints[seen.keypoint()].pixel);
        let [x, y] = [(pixel[0], size.width), (pixel[1], size.height)]
            .map(|(at, side)| (at as usize * GRID / side).min(GRID - 1));
        (seen.view() * GRID + y) * GRID + x
    };
    let mut order: Vec<usize> = (0..structure.positions.len()).collect();
    order.par_sort_by_cached_key(|&landmark| std::cmp::Reverse(structure.tracks[landmark].len()));
    let cells = structure.tracks.map(|seen| cell_of(seen) as u32);
    let mut cover = vec![0; bundle.views.len() * GRID * GRID];
    let (mut kept, spare): (Vec<usize>, Vec<usize>) = order.into_iter().partition(|&landmark| {
        let cells = &cells[landmark];
        let short = cells.iter().filter(|&&cell| cover[cell as usize] < quota / (GRID * GRID)).count();
        let wanted = short as f64 > WANTED_SHARE * cells.len() as f64;
        cells.iter().for_each(|&cell| cover[cell as usize] += usize::from(wanted));
        wanted
    });
    kept.extend(spare.iter().take(least.saturating_sub(kept.len())));
    kept.sort_unstable();
    structure.subset(&kept)
}
