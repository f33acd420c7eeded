//! The page for `teach`.

use super::plan::Plan;
use super::{legend, length, pictures, tiles, write_page};
use crate::{Error, LeftOut, Map, Teaching};
use hereabouts_core::{PoseKind, Run, stats};
use maud::{Markup, html};
use nalgebra::Vector3;
use std::path::Path;

const LANDMARK: &str = "#e0902b";
const LOW_LANDMARK: &str = "#f3dcbd";
const ROUTE: &str = "#1f6fb2";
const REJECTED: &str = "#d1202f";
/// Landmarks between these heights trace the walls and furniture; the rest are on the floor and the ceiling.
const UPRIGHT_M: std::ops::Range<f64> = 0.1..2.2;
const PICTURES: usize = 8;

/// Writes a page on the map that `runs` were taught into.
pub fn write_teaching_report(path: impl AsRef<Path>, runs: &[Run], teaching: &Teaching) -> Result<(), Error> {
    let map = &teaching.map;
    let count =
        |wanted: &str| map.model.counts().iter().find(|(name, _)| *name == wanted).map(|(_, count)| count.to_string());
    let total = |of: fn(&crate::TaughtRun) -> usize| Some(map.runs().iter().map(of).sum::<usize>().to_string());
    let sections = html! {
        section {
            (tiles([
                ("method", Some(map.method().into())),
                ("frames", total(|run| run.frames)),
                ("landmarks", count("landmarks")),
                ("rooms", Some(map.rooms().len().to_string())),
                ("poses rejected", total(|run| run.rejected_poses)),
                ("images unreadable", total(|run| run.unreadable)),
            ]))
            h3 { "Landmarks and route" }
            (site(map, runs, &teaching.left_out))
        }
        @if let Some(quality) = &teaching.quality { (super::quality::section(map, quality)) }
        // An extended map lists its older runs first.
        @for ((run, taught), left_out) in runs.iter().zip(&map.runs()[map.runs().len().saturating_sub(runs.len())..]).zip(&teaching.left_out) {
            section {
                h2 { (run.name) }
                table {
                    @for (label, value) in taught.calibration_lines(map.pose_kind()) { tr { th { (label) } td { (value) } } }
                    @if let Some((metres, radians)) = taught.pose_noise {
                        tr { th { "pose noise" } td { (length(metres)) (format!(" and {:.2}°", radians.to_degrees())) " between the poses and the images" } }
                    }
                }
                (left_out_frames(run, left_out))
            }
        }
    };
    write_page(path.as_ref(), "Hereabouts map", &sections)
}

fn site(map: &Map, runs: &[Run], left_out: &[LeftOut]) -> Markup {
    let points: Vec<Vector3<f64>> = map.model.points().unwrap_or_default().into_iter().map(Vector3::from).collect();
    let rejected = runs.iter().zip(left_out).flat_map(|(run, left_out)| {
        left_out.rejected_poses.iter().filter_map(|rejected| run.frames.get(rejected.frame)?.map_from_base)
    });
    let rejected = rejected.map(|pose| pose.translation.vector);
    // Landmarks seen through windows would shrink the site to a dot.
    let bulk = [0.01, 0.99].map(|share| {
        Vector3::from_fn(|axis, _| stats::quantile(points.iter().map(|point| point[axis]), share).unwrap_or(0.0))
    });
    let plan = Plan::new(map, bulk.into_iter().filter(|_| !points.is_empty()).chain(rejected.clone()));
    let upright = |point: &Vector3<f64>| map.pose_kind() == PoseKind::Camera || UPRIGHT_M.contains(&point.z);
    let marks = html! {
        (plan.dots(points.iter().copied().filter(|point| !upright(point)), LOW_LANDMARK, 1.5))
        (plan.dots(points.iter().copied().filter(upright), LANDMARK, 2.0))
        (plan.route(map.site.route.iter().map(|waypoint| waypoint.position.into()), ROUTE, 1.5))
        (plan.dots(rejected, REJECTED, 7.0))
    };
    html! {
        (plan.draw(&marks))
        (legend([(LANDMARK, "landmark"), (LOW_LANDMARK, "landmark on the floor or ceiling"), (ROUTE, "route"), (REJECTED, "rejected pose")]))
    }
}

fn left_out_frames(run: &Run, left_out: &LeftOut) -> Markup {
    let rejected: Vec<_> =
        left_out.rejected_poses.iter().filter(|rejected| rejected.frame < run.frames.len()).collect();
    html! {
        h3 { "Rejected poses" }
        @if rejected.is_empty() { p.note { "None: the images agree with every pose." } }
        div.frames { @for index in stats::spread(rejected.len(), PICTURES) { (pictures::figure(run, rejected[index].frame, "pose rejected")) } }
        div.scroll { table {
            @for entry in rejected.into_iter().chain(&left_out.unreadable) { tr { td { (entry.image) } td.note { (entry.cause) } } }
        } }
    }
}
