//! The part of the teaching page that says how good the map is.

use super::plan::Plan;
use super::{legend, length, tiles};
use crate::quality::HEADINGS;
use crate::{Map, Quality};
use maud::{Markup, html};
use nalgebra::Vector3;
use std::f64::consts::TAU;

const TAUGHT: &str = "#2f9e6e";
const UNTAUGHT: &str = "#e8a9ad";
const TWIN: &str = "#8a4fbf";
const AGAIN: &str = "#d1202f";
const SPOKE_M: f64 = 0.38;

pub fn section(map: &Map, quality: &Quality) -> Markup {
    let at = |[x, y]: [f64; 2]| Vector3::new(x, y, 0.0);
    let plan = Plan::new(map, quality.places.iter().map(|place| at(place.middle)));
    let spokes = |taught: bool| {
        quality.places.iter().flat_map(move |place| {
            (0..HEADINGS).filter(move |&heading| place.headings[heading] == taught).map(move |heading| {
                let (sin, cos) = (heading as f64 * TAU / HEADINGS as f64).sin_cos();
                [at(place.middle), at(place.middle) + Vector3::new(cos, sin, 0.0) * SPOKE_M]
            })
        })
    };
    let marks = html! {
        (plan.lines(spokes(false), UNTAUGHT, 1.5))
        (plan.lines(spokes(true), TAUGHT, 1.5))
        (plan.lines(quality.twins.iter().map(|pair| pair.map(at)), TWIN, 2.5))
        (plan.dots(quality.drive_again.iter().copied().map(at), AGAIN, 16.0))
    };
    let per_cent = |share: f64| format!("{:.0}%", 100.0 * share);
    html! {
        section {
            h2 { "How good the map is" }
            (tiles([
                ("held-out frames agree", Some(per_cent(quality.agreeing as f64 / quality.held_out as f64))),
                ("of them wrong", Some(quality.wrong.to_string())),
                ("from their poses", quality.median_m.map(length)),
                ("of places and headings taught", quality.coverage().map(per_cent)),
                ("twins", Some(quality.twins.len().to_string())),
            ]))
            @if !quality.places.is_empty() {
                (plan.draw(&marks))
                (legend([(TAUGHT, "heading taught"), (UNTAUGHT, "not taught"), (TWIN, "places that look alike"), (AGAIN, "drive here again, and turn round")]))
            }
        }
    }
}
