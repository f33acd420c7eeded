//! What is in a map.

use crate::{Map, TaughtRun};
use hereabouts_core::{FloorPlan, PoseKind, Size};
use serde::Serialize;
use std::collections::BTreeMap;

/// What a map holds.
#[derive(Clone, Debug, Serialize)]
pub struct MapSummary {
    /// The method that made it.
    pub method: &'static str,
    /// Whose poses it answers with.
    pub pose_kind: PoseKind,
    /// The method's own counts.
    pub counts: BTreeMap<&'static str, usize>,
    /// The least and the greatest x and y of the taught route.
    pub extent_m: Option<[[f64; 2]; 2]>,
    /// Its rooms.
    pub rooms: Vec<String>,
    /// How many outlines it has.
    pub outlines: usize,
    /// Its floor plan's cells, and their side in metres.
    pub floor_plan: Option<(Size, f64)>,
    /// The runs that it was taught from.
    pub runs: Vec<TaughtRun>,
}

/// Describes a map.
pub fn summarise_map(map: &Map) -> MapSummary {
    MapSummary {
        method: map.method(),
        pose_kind: map.pose_kind(),
        counts: map.model.counts().into_iter().collect(),
        extent_m: extent(map.site.route.iter().map(|waypoint| waypoint.position)),
        rooms: map.rooms().to_vec(),
        outlines: map.site.outlines.len(),
        floor_plan: map.floor_plan().map(grid_of),
        runs: map.runs().to_vec(),
    }
}

pub fn grid_of(plan: &FloorPlan) -> (Size, f64) {
    (plan.size, plan.resolution_m)
}

pub fn extent(positions: impl Iterator<Item = [f64; 3]>) -> Option<[[f64; 2]; 2]> {
    let boxes = positions.map(|[x, y, _]| [[x, y]; 2]);
    boxes.reduce(|[least, most], [[x, y], _]| [[least[0].min(x), least[1].min(y)], [most[0].max(x), most[1].max(y)]])
}
