//! The share of frames within each position error, as SVG.

use maud::{Markup, html};

/// The axis runs from a millimetre to ten metres, in equal decades.
const TICKS: [&str; 5] = ["1 mm", "1 cm", "10 cm", "1 m", "10 m"];
const LEAST_M: f64 = 0.001;
const DECADE: usize = 110;
const HEIGHT: usize = 200;

/// `frames` counts the refused ones too, so the curve ends at the answer rate.
pub fn error_curve(errors_m: impl Iterator<Item = f64>, frames: usize) -> Markup {
    let (mut errors_m, width) = (Vec::from_iter(errors_m), DECADE * (TICKS.len() - 1));
    errors_m.sort_by(f64::total_cmp);
    let point = |x: usize| {
        let within = errors_m.partition_point(|&error| error <= LEAST_M * 10f64.powf(x as f64 / DECADE as f64));
        format!("{x},{:.1} ", HEIGHT as f64 * (1.0 - within as f64 / frames as f64))
    };
    html! {
        svg viewBox=(format!("-46 -10 {} {}", width + 70, HEIGHT + 34)) role="img" aria-label="Frames within each error" font-size="12" {
            @for (decade, label) in TICKS.iter().enumerate() {
                line x1=(decade * DECADE) x2=(decade * DECADE) y2=(HEIGHT) stroke="#e6e9ee" {}
                text x=(decade * DECADE) y=(HEIGHT + 18) text-anchor="middle" { (label) }
            }
            @for quarter in 0..=4 {
                line x2=(width) y1=(quarter * HEIGHT / 4) y2=(quarter * HEIGHT / 4) stroke="#e6e9ee" {}
                text x="-8" y=(quarter * HEIGHT / 4 + 4) text-anchor="end" { (100 - 25 * quarter) "%" }
            }
            polyline points=((0..=width).map(point).collect::<String>()) fill="none" stroke="#1f6fb2" stroke-width="2" {}
        }
    }
}
