//! Reports: single HTML pages with everything inside, and no scripts. `maud` escapes every name that goes in.

mod curve;
mod evaluation;
mod pictures;
mod plan;
mod quality;
mod teaching;

use crate::{Error, write_atomically};
pub use evaluation::write_evaluation_report;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use std::path::Path;
pub use teaching::write_teaching_report;

fn write_page(path: &Path, title: &str, body: &Markup) -> Result<(), Error> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    write_atomically(path, |out| out.write_all(page.0.as_bytes()))
}

/// A row of large figures, each a label and a value. Those without a value are left out.
fn tiles<const N: usize>(figures: [(&str, Option<String>); N]) -> Markup {
    html! { dl.tiles { @for (label, value) in figures { @if let Some(value) = value { div { dt { (label) } dd { (value) } } } } } }
}

/// A key to colours.
fn legend<'a>(entries: impl IntoIterator<Item = (&'a str, &'a str)>) -> Markup {
    html! { ul.legend { @for (colour, meaning) in entries { li { i style={ "background:" (colour) } {} (meaning) } } } }
}

fn percent(count: usize, of: usize) -> Option<String> {
    (of > 0).then(|| format!("{:.1}%", 100.0 * count as f64 / of as f64))
}

fn length(metres: f64) -> String {
    if metres < 1.0 { format!("{:.1} cm", 100.0 * metres) } else { format!("{metres:.2} m") }
}
