//! The page for `evaluate`.

use super::plan::Plan;
use super::{curve, legend, length, percent, pictures, tiles, write_page};
use crate::{Bound, Error, Evaluation, Map};
use hereabouts_core::{Refusal, Run, stats};
use maud::{Markup, html};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Colours for errors under each limit, then for the rest. They differ in lightness too.
const GRADES: [(f64, &str, &str); 3] =
    [(0.05, "#1f6fb2", "under 5 cm"), (0.1, "#4cc2c9", "under 10 cm"), (f64::INFINITY, "#f2a93b", "more")];
const WRONG: &str = "#d1202f";
const REFUSED: &str = "#33383f";
const TRUTH: &str = "#b6c0cc";
/// Pictures shown, of answered frames and of refused ones.
const PICTURES: usize = 4;

/// Writes a page with a section for each run and its evaluation.
pub fn write_evaluation_report<'a>(
    path: impl AsRef<Path>,
    map: &Map,
    scored: impl IntoIterator<Item = (&'a Run, &'a Evaluation)>,
) -> Result<(), Error> {
    let sections = html! {
        @for (run, score) in scored {
            section {
                h2 { (run.name) }
                (figures(score))
                div.columns {
                    div { h3 { "True and estimated positions" } (positions(map, run, score)) }
                    div {
                        @if score.with_pose > 0 {
                            h3 { "Frames within each position error" }
                            (curve::error_curve(score.errors.iter().flatten().map(|error| error.metres), score.with_pose))
                        }
                        h3 { "Refusals" }
                        (refusals(score))
                        @if score.with_room > 0 { h3 { "Rooms: true down, answered across" } (confusion(run, score)) }
                    }
                }
                h3 { "The worst frames" }
                div.frames { (worst_frames(run, score)) }
            }
        }
    };
    write_page(path.as_ref(), "Hereabouts evaluation", &sections)
}

fn figures(score: &Evaluation) -> Markup {
    let (errors, Bound { metres, degrees }) = (score.error_m.as_ref(), score.wrong_beyond);
    tiles([
        (&format!("answered, of {}", score.frames), percent(score.answered, score.frames)),
        ("median error", errors.map(|errors| length(errors.median))),
        ("99th percentile", errors.map(|errors| length(errors.percentile_99))),
        ("worst", errors.map(|errors| length(errors.worst))),
        ("median rotation", score.error_degrees.as_ref().map(|errors| format!("{:.2}°", errors.median))),
        (&format!("wrong: {metres} m, {degrees}°"), (score.with_pose > 0).then(|| score.wrong.to_string())),
        ("room right", percent(score.room_right, score.with_room)),
    ])
}

fn positions(map: &Map, run: &Run, score: &Evaluation) -> Markup {
    let truth = |frame: usize| run.frames.get(frame)?.map_from_base.map(|pose| pose.translation.vector);
    let estimate = |frame: usize| {
        score.answers[frame].outcome.as_ref().ok().map(|estimate| estimate.map_from_base.translation.vector)
    };
    let colour_of = |frame: usize| match score.errors[frame] {
        Some(error) if !score.wrong_beyond.holds(error) => WRONG,
        Some(error) => GRADES.iter().find(|grade| error.metres < grade.0).map_or(WRONG, |grade| grade.1),
        None => TRUTH,
    };
    let frames = 0..score.answers.len();
    let plan = Plan::new(map, frames.clone().filter_map(truth).chain(frames.clone().filter_map(estimate)));
    let marks = html! {
        (plan.route(frames.clone().filter_map(truth), TRUTH, 1.5))
        @for colour in [TRUTH].into_iter().chain(GRADES.map(|grade| grade.1)).chain([WRONG]) {
            @let members = frames.clone().filter(|&frame| colour_of(frame) == colour);
            (plan.lines(members.clone().filter_map(|frame| Some([truth(frame)?, estimate(frame)?])), colour, 1.0))
            (plan.dots(members.filter_map(estimate), colour, 6.0))
        }
        (plan.dots(frames.clone().filter(|&frame| estimate(frame).is_none()).filter_map(truth), REFUSED, 4.0))
    };
    let grades = GRADES.map(|(_, colour, meaning)| (colour, meaning));
    html! { (plan.draw(&marks)) (legend([(TRUTH, "true route")].into_iter().chain(grades).chain([(WRONG, "wrong"), (REFUSED, "refused")]))) }
}

fn refusals(score: &Evaluation) -> Markup {
    let mut counts = BTreeMap::<Refusal, usize>::new();
    score
        .answers
        .iter()
        .filter_map(|answer| answer.outcome.as_ref().err())
        .for_each(|&refusal| *counts.entry(refusal).or_default() += 1);
    html! {
        @if counts.is_empty() { p.note { "None: every frame was answered." } }
        table { @for (refusal, count) in counts { tr { td { (count) } td { (refusal.status()) } td.note { (refusal.to_string()) } } } }
    }
}

fn confusion(run: &Run, score: &Evaluation) -> Markup {
    let mut rows = BTreeMap::<&String, BTreeMap<Option<&String>, usize>>::new();
    for (frame, answer) in run.frames.iter().zip(&score.answers) {
        if let Some(truth) = &frame.room {
            *rows.entry(truth).or_default().entry(answer.room.as_ref().map(|room| &room.name)).or_default() += 1;
        }
    }
    let columns: BTreeSet<Option<&String>> =
        rows.iter().flat_map(|(&truth, row)| row.keys().copied().chain([Some(truth)])).collect();
    html! {
        div.scroll { table.confusion {
            thead { tr { th {} @for column in &columns { th { @if let Some(room) = column { (room) } @else { i { "none" } } } } } }
            @for (&truth, row) in &rows {
                tr {
                    th { (truth) }
                    @for &column in &columns {
                        @if let Some(&count) = row.get(&column) {
                            @let strength = 0.12 + 0.35 * count as f64 / row.values().sum::<usize>() as f64;
                            td style=(format!("background:rgba({},{strength:.2})", if column == Some(truth) { "31,111,178" } else { "209,32,47" })) { (count) }
                        } @else { td {} }
                    }
                }
            }
        } }
    }
}

fn worst_frames(run: &Run, score: &Evaluation) -> Markup {
    let frames = 0..score.answers.len().min(run.frames.len());
    let mut answered: Vec<(usize, Bound)> =
        frames.clone().filter_map(|frame| Some((frame, score.errors[frame]?))).collect();
    let badness =
        |error: Bound| (error.metres / score.wrong_beyond.metres).max(error.degrees / score.wrong_beyond.degrees);
    answered.sort_by(|a, b| badness(b.1).total_cmp(&badness(a.1)));
    let refused: Vec<usize> = frames.filter(|&frame| score.answers[frame].outcome.is_err()).collect();
    html! {
        @for &(frame, error) in answered.iter().take(PICTURES) {
            (pictures::figure(run, frame, &format!("{} and {:.2}° off", length(error.metres), error.degrees)))
        }
        @for frame in stats::spread(refused.len(), PICTURES).map(|index| refused[index]) {
            (pictures::figure(run, frame, &format!("refused: {}", score.answers[frame].status())))
        }
    }
}
