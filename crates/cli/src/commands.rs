//! Each command: open the inputs, call the library, print.

use crate::args::{self, Cli, Command};
use crate::failure::Failure;
use crate::progress::Display;
use crate::simulate::Simulate;
use crate::{tell, text};
use hereabouts::{Answer, Bound, EstimatesFormat, Map, Run, Sidecars, TeachOptions, open_run, open_runs};
use serde_json::json;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Frames named in warnings, for each run and cause.
const NAMED: usize = 5;

struct Console {
    json: bool,
    progress: Display,
}

pub fn run(cli: Cli) -> Result<(), Failure> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.map_or(0, usize::from))
        .use_current_thread()
        .build_global()?;
    let console = Console { json: cli.json, progress: Display::new(cli.quiet) };
    let outcome = match cli.command {
        Command::Demo(args) => demo(&args, &console),
        Command::Simulate(args) => simulate(&args, &console),
        Command::Teach(args) => teach(args, &console),
        Command::Locate(args) => locate(args, &console),
        Command::Evaluate(args) => evaluate(args, &console),
        Command::Inspect(args) => inspect(&args.input, &console),
        Command::Export(args) => export(&args, &console),
    };
    console.progress.clear();
    outcome
}

fn demo(args: &args::Demo, console: &Console) -> Result<(), Failure> {
    let demo = hereabouts_experiments::demo(&args.output, args.seed, &console.progress)?;
    console.print(json!(demo.queries.iter().map(|(_, score, _)| score).collect::<Vec<_>>()), text::demo(&demo))
}

fn simulate(args: &Simulate, console: &Console) -> Result<(), Failure> {
    if let Some(map) = &args.teach {
        check_output(map, args.inputs())?;
        return teach_runs(&[args.drive()?.run], &TeachOptions::default(), map, None, console);
    }
    args.output.iter().try_for_each(|folder| {
        let drive = args.drive()?;
        hereabouts::sim::write_drive(&drive, folder, &console.progress)?;
        console.print(json!({"frames": drive.truth.len()}), text::simulation(folder, drive.truth.len()))
    })
}

fn teach(args: args::Teach, console: &Console) -> Result<(), Failure> {
    let sidecars = Sidecars { rooms: args.rooms, floor_plan: args.floor_plan, ..args.camera.sidecars() };
    for output in args.report.iter().chain([&args.output]) {
        check_output(output, args.runs.iter().chain(sidecars.paths()))?;
    }
    if args
        .report
        .as_ref()
        .is_some_and(|report| std::path::absolute(report).ok() == std::path::absolute(&args.output).ok())
    {
        return Err(Failure::SameOutput(args.output));
    }
    let options = TeachOptions { method: args.method, seed: args.seed };
    teach_runs(&open_runs(&args.runs, &sidecars)?, &options, &args.output, args.report.as_deref(), console)
}

fn teach_runs(
    runs: &[Run],
    options: &TeachOptions,
    output: &Path,
    report: Option<&Path>,
    console: &Console,
) -> Result<(), Failure> {
    let taught = hereabouts::teach(runs, options, &console.progress)?;
    // The report goes first, so that a teach which fails at any point leaves an old map as it was.
    report.into_iter().try_for_each(|report| hereabouts::write_teaching_report(report, runs, &taught))?;
    taught.map.save(output)?;
    console.progress.clear();
    for (run, left_out) in runs.iter().zip(&taught.left_out) {
        for frames in [&left_out.unreadable, &left_out.rejected_poses] {
            warn(run, frames.iter().map(|frame| format!("{}: {}", frame.image, frame.cause)));
        }
    }
    let summary = hereabouts::summarise_map(&taught.map);
    console.print(json!({"map": summary, "left_out": taught.left_out}), text::map(output, &summary))
}

fn locate(args: args::Locate, console: &Console) -> Result<(), Failure> {
    let sidecars = args.camera.sidecars();
    if let Some(output) = &args.output {
        check_output(output, args.inputs.iter().chain([&args.map]).chain(sidecars.paths()))?;
    }
    let (map, runs) = (Map::open(&args.map)?, open_runs(&args.inputs, &sidecars)?);
    let answers =
        runs.iter().map(|run| hereabouts::locate_run(&map, run, &console.progress)).collect::<Result<Vec<_>, _>>()?;
    console.progress.clear();
    runs.iter().zip(&answers).for_each(|(run, answers)| warn_of_unusable(run, answers));
    let asked = if console.json { EstimatesFormat::JsonLines } else { EstimatesFormat::default() };
    let format = args.output.as_deref().and_then(EstimatesFormat::of_path).unwrap_or(asked);
    let rows = runs.iter().flat_map(|run| &run.frames).zip(answers.iter().flatten());
    match &args.output {
        Some(output) => hereabouts::write_atomically(output, |out| hereabouts::write_estimates(out, format, rows))?,
        None => hereabouts::write_estimates(&mut io::stdout().lock(), format, rows)?,
    }
    Ok(())
}

fn evaluate(args: args::Evaluate, console: &Console) -> Result<(), Failure> {
    let sidecars = args.camera.sidecars();
    if let Some(report) = &args.report {
        check_output(report, args.runs.iter().chain([&args.map]).chain(sidecars.paths()))?;
    }
    let (map, runs) = (Map::open(&args.map)?, open_runs(&args.runs, &sidecars)?);
    let wrong = Bound { metres: args.wrong[0], degrees: args.wrong[1] };
    let scores = runs
        .iter()
        .map(|run| hereabouts::evaluate(&map, run, wrong, &console.progress))
        .collect::<Result<Vec<_>, _>>()?;
    if let Some(report) = &args.report {
        hereabouts::write_evaluation_report(report, &map, runs.iter().zip(&scores))?;
    }
    console.progress.clear();
    runs.iter().zip(&scores).for_each(|(run, score)| warn_of_unusable(run, &score.answers));
    scores.iter().try_for_each(|score| console.print(json!(score), text::evaluation(score)))
}

fn inspect(input: &Path, console: &Console) -> Result<(), Failure> {
    if hereabouts::is_run(input) {
        let summary = hereabouts::summarise_run(&open_run(input, &Sidecars::default())?, &console.progress);
        return console.print(json!(summary), text::run(&summary));
    }
    let summary = hereabouts::summarise_map(&Map::open(input)?);
    console.print(json!(summary), text::map(input, &summary))
}

fn export(args: &args::Export, console: &Console) -> Result<(), Failure> {
    check_output(&args.output, [&args.map])?;
    let points = hereabouts::export_ply(&Map::open(&args.map)?, &args.output)?;
    console.print(json!({"points": points}), text::export(&args.output, points))
}

impl Console {
    fn print(&self, json: serde_json::Value, text: String) -> Result<(), Failure> {
        self.progress.clear();
        Ok(writeln!(io::stdout(), "{}", if self.json { json.to_string() } else { text })?)
    }
}

fn warn_of_unusable(run: &Run, answers: &[Answer]) {
    let details =
        run.frames.iter().zip(answers).filter_map(|(frame, answer)| Some((&frame.image, answer.detail.as_ref()?)));
    warn(run, details.map(|(image, detail)| format!("cannot use {image}: {detail}")));
}

fn warn(run: &Run, mut warnings: impl Iterator<Item = String>) {
    warnings.by_ref().take(NAMED).for_each(|warning| tell(format_args!("warning: {}: {warning}", run.name)));
    if let more @ 1.. = warnings.count() {
        tell(format_args!("warning: {}: and {more} more like it", run.name));
    }
}

/// Fails before any work is done if the output cannot be written, or would replace an input.
fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    hereabouts::check_writable(output)?;
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let mut files = inputs
        .into_iter()
        .flat_map(|input| hereabouts::RUN_FILES.map(|name| input.join(name)).into_iter().chain([input.clone()]));
    match files.any(|file| file.canonicalize().is_ok_and(|file| file == existing)) {
        true => Err(Failure::OutputIsInput(output.into())),
        false => Ok(()),
    }
}
