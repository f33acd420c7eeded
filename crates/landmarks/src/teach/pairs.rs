//! Chooses the pairs of views worth matching, from their poses alone.

use hereabouts_core::{Pose, pose};
use rayon::prelude::*;
use std::collections::HashMap;

/// Closer views show no depth; further or more turned ones share too little.
const GAP_M: std::ops::Range<f64> = 0.12..2.5;
const MAX_TURN: f64 = 0.7;
/// The metres that a radian of turn counts for.
const TURN_WEIGHT: f64 = 2.0;
const PARTNERS: usize = 6;
/// A partner must differ from those already chosen by this share of its own distance. The spread of baselines is then
/// the same at any frame rate, and other passes through the same place get their turn.
const MIN_DIFFERENCE: f64 = 0.6;

/// Each view with the next, and with near ones at a spread of distances. The smaller index comes first.
pub fn choose(poses: &[Pose]) -> Vec<(usize, usize)> {
    let cell_of =
        |pose: &Pose| [pose.translation.x, pose.translation.y].map(|metres| (metres / GAP_M.end).floor() as i32);
    let mut cells: HashMap<[i32; 2], Vec<usize>> = HashMap::new();
    for (index, pose) in poses.iter().enumerate() {
        cells.entry(cell_of(pose)).or_default().push(index);
    }
    let pairs = poses.par_iter().enumerate().flat_map_iter(|(index, pose)| {
        let [x, y] = cell_of(pose);
        let around =
            (0..9).filter_map(|step| cells.get(&[x.saturating_add(step % 3 - 1), y.saturating_add(step / 3 - 1)]));
        let next = Some(index + 1).filter(|&next| next < poses.len());
        let partners = partners(poses, pose, around.flatten().copied());
        partners.into_iter().chain(next).map(move |other| (index.min(other), index.max(other)))
    });
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

fn partners(poses: &[Pose], own: &Pose, nearby: impl Iterator<Item = usize>) -> Vec<usize> {
    let distance = |(metres, radians)| metres + TURN_WEIGHT * radians;
    let gaps = nearby.map(|other| (pose::gap(own, &poses[other]), other));
    let usable = gaps.filter(|((metres, radians), _)| GAP_M.contains(metres) && *radians < MAX_TURN);
    let mut ranked: Vec<(f64, usize)> = usable.map(|(gap, other)| (distance(gap), other)).collect();
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let mut chosen: Vec<usize> = Vec::new();
    for (away, other) in ranked {
        if chosen.len() < PARTNERS
            && chosen.iter().all(|&rival| distance(pose::gap(&poses[rival], &poses[other])) > MIN_DIFFERENCE * away)
        {
            chosen.push(other);
        }
    }
    chosen
}
