//! The site from above, as SVG.

use super::pictures;
use crate::Map;
use hereabouts_core::{FloorPlan, Occupancy, PoseKind, pose};
use maud::{Markup, html};
use nalgebra::{Point3, Vector2, Vector3};
use std::collections::BTreeSet;
use std::fmt::Write;

/// The drawing's longer side, in its own units.
const SIDE: f64 = 800.0;
const MARGIN_M: f64 = 0.6;
/// Stops further apart than this are not joined by a line.
const JUMP_M: f64 = 2.0;

pub struct Plan<'a> {
    map: &'a Map,
    /// The map axes that run right and up.
    axes: [usize; 2],
    /// The map position at the top left.
    corner: Vector2<f64>,
    units_per_m: f64,
    size: Vector2<f64>,
}

impl<'a> Plan<'a> {
    /// A plan that shows the taught route, the floor plan and `also`.
    pub fn new(map: &'a Map, also: impl Iterator<Item = Vector3<f64>>) -> Self {
        let route = map.site.route.iter().map(|waypoint| Vector3::from(waypoint.position));
        let all =
            route.chain(map.floor_plan().into_iter().flat_map(walls)).chain(also).map(|position| (position, position));
        let (least, most) =
            all.reduce(|(least, most), (position, _)| (least.inf(&position), most.sup(&position))).unwrap_or_default();
        // A hand-held camera's world need not have z up, so the axis that it moves least along is dropped.
        let axes =
            if map.pose_kind() == PoseKind::Camera { [[1, 2], [0, 2], [0, 1]][(most - least).imin()] } else { [0, 1] };
        let span = Vector2::from(axes.map(|axis| most[axis] - least[axis] + 2.0 * MARGIN_M));
        let corner = Vector2::new(least[axes[0]] - MARGIN_M, most[axes[1]] + MARGIN_M);
        Self { map, axes, corner, units_per_m: SIDE / span.max(), size: span * SIDE / span.max() }
    }

    fn place(&self, position: Vector3<f64>) -> Vector2<f64> {
        Vector2::new(position[self.axes[0]] - self.corner.x, self.corner.y - position[self.axes[1]]) * self.units_per_m
    }

    /// Round marks. Those that would fall on each other, or off the page, are left out.
    pub fn dots(&self, positions: impl Iterator<Item = Vector3<f64>>, colour: &str, width_px: f64) -> Markup {
        let shown = positions.map(|position| self.place(position)).filter(|at| at.min() >= 0.0 && *at <= self.size);
        let spots: BTreeSet<[i32; 2]> = shown.map(|at| [at.x, at.y].map(|units| units.round() as i32)).collect();
        stroke(&spots.iter().map(|[x, y]| format!("M{x} {y}h0")).collect::<String>(), colour, width_px)
    }

    /// A straight line for each pair.
    pub fn lines(&self, ends: impl Iterator<Item = [Vector3<f64>; 2]>, colour: &str, width_px: f64) -> Markup {
        let mut steps = String::new();
        for [from, to] in ends.map(|ends| ends.map(|end| self.place(end))).filter(|[from, to]| from != to) {
            let _ = write!(steps, "M{:.1} {:.1}L{:.1} {:.1}", from.x, from.y, to.x, to.y);
        }
        stroke(&steps, colour, width_px)
    }

    pub fn route(&self, stops: impl Iterator<Item = Vector3<f64>> + Clone, colour: &str, width_px: f64) -> Markup {
        let steps = stops.clone().zip(stops.skip(1)).filter(|(from, to)| (to - from).norm() < JUMP_M);
        self.lines(steps.map(<[_; 2]>::from), colour, width_px)
    }

    /// The floor plan and the rooms, with `marks` over them.
    pub fn draw(&self, marks: &Markup) -> Markup {
        let bar_m = 10f64.powf((0.25 * SIDE / self.units_per_m).log10().floor());
        html! {
            svg.plan viewBox=(format!("0 0 {:.0} {:.0}", self.size.x, self.size.y + 22.0)) role="img" aria-label="The site from above" font-size="15" {
                @if let Some(plan) = self.map.floor_plan().filter(|_| self.axes == [0, 1]) {
                    svg width=(self.size.x) height=(self.size.y) { (self.floor(plan)) }
                }
                (marks)
                @for outline in &self.map.site.outlines {
                    @let corners: Vec<_> = outline.corners.iter().map(|&[x, y]| self.place(Vector3::new(x, y, 0.0))).collect();
                    @let middle = corners.iter().sum::<Vector2<f64>>() / corners.len() as f64;
                    polygon points=(corners.iter().map(|at| format!("{:.1},{:.1} ", at.x, at.y)).collect::<String>()) stroke="#b6c0cc" {}
                    text x=(middle.x.round()) y=(middle.y.round()) text-anchor="middle" { (outline.room) }
                }
                (stroke(&format!("M4 {:.0}h{:.1}", self.size.y + 13.0, bar_m * self.units_per_m), "#566273", 2.0))
                text x=(12.0 + bar_m * self.units_per_m) y=(self.size.y.round() + 18.0) { (bar_m) " m" }
            }
        }
    }

    fn floor(&self, plan: &FloorPlan) -> Markup {
        let ([x, y, yaw], cell) = (plan.origin, plan.resolution_m * self.units_per_m);
        let (corner, width, height) =
            (self.place(Vector3::new(x, y, 0.0)), plan.size.width as f64 * cell, plan.size.height as f64 * cell);
        let placement = format!("translate({} {}) rotate({})", corner.x, corner.y, -yaw.to_degrees());
        html! { image href=[pictures::floor_plan(plan)] y=(-height) width=(width) height=(height) transform=(placement) {} }
    }
}

fn stroke(steps: &str, colour: &str, width_px: f64) -> Markup {
    html! { path d=(steps) stroke=(colour) stroke-width=(width_px) {} }
}

/// Where the occupied cells are.
fn walls(plan: &FloorPlan) -> impl Iterator<Item = Vector3<f64>> {
    let (map_from_plan, width) = (pose::planar(plan.origin[0], plan.origin[1], plan.origin[2]), plan.size.width.max(1));
    let occupied = plan.cells.iter().enumerate().filter(|(_, cell)| **cell == Occupancy::Occupied);
    occupied.map(move |(index, _)| {
        let (column, row) = ((index % width) as f64, plan.size.height as f64 - (index / width) as f64);
        (map_from_plan * (Point3::new(column, row, 0.0) * plan.resolution_m)).coords
    })
}
