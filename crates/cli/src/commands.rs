//! Each command: open the inputs, call the library, print.

use crate::answers::answer;
use crate::args::{self, Cli, Command};
use crate::console::{Console, check_output, warn, warn_of_answers};
use crate::failure::Failure;
use crate::progress::Display;
use crate::simulate::Simulate;
use crate::text;
use clap::CommandFactory;
use hereabouts::{Bound, CheckpointFolder, Map, Run, RunOptions, TeachOptions, Teaching};
use serde_json::json;
use std::io::Write;
use std::path::Path;

pub fn run(cli: Cli, ros_args: &[String]) -> Result<(), Failure> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(cli.threads.map_or(0, usize::from))
        .use_current_thread()
        .build_global()?;
    let console = Console { json: cli.json, quiet: cli.quiet, progress: Display::new(cli.quiet) };
    let outcome = match cli.command {
        Command::Demo(args) => demo(&args, &console),
        Command::Simulate(args) => simulate(&args, &console),
        Command::Reproduce(args) => {
            args.run(&console.progress).and_then(|found| console.print(json!(found), found.to_string()))
        }
        Command::Teach(args) => teach(*args, &console),
        Command::Locate(args) => answer(args, false, &console),
        Command::Track(args) => answer(args, true, &console),
        Command::Ros(args) => args.run(ros_args),
        Command::Evaluate(args) => evaluate(args, &console),
        Command::CrossValidate(args) => cross_validate(*args, &console),
        Command::Calibrate(args) => calibrate(args, &console),
        Command::Inspect(args) => inspect(args, &console),
        Command::Export(args) => export(&args, &console),
        Command::Completions { shell } => {
            // It panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hereabouts", &mut script);
            std::io::stdout().write_all(&script).map_err(Failure::from)
        }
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
        let runs = [args.drive()?.run];
        return finish_teaching(
            &runs,
            &hereabouts::teach(&runs, &TeachOptions::default(), &console.progress)?,
            map,
            None,
            console,
        );
    }
    args.output.iter().try_for_each(|folder| {
        let drive = args.drive()?;
        hereabouts::sim::write_drive(&drive, folder, &console.progress)?;
        console.print(json!({"frames": drive.truth.len()}), text::simulation(folder, drive.truth.len()))
    })
}

fn teach(args: args::Teach, console: &Console) -> Result<(), Failure> {
    let reading = RunOptions { rooms: args.rooms, floor_plan: args.floor_plan, ..args.run.options() };
    for output in args.report.iter().chain([&args.output]) {
        check_output(
            output,
            args.runs
                .iter()
                .chain(&args.extend)
                .chain(&args.unlabelled)
                .chain(&args.method.weights)
                .chain(reading.paths()),
        )?;
    }
    if args
        .report
        .as_ref()
        .is_some_and(|report| std::path::absolute(report).ok() == std::path::absolute(&args.output).ok())
    {
        return Err(Failure::SameOutput(args.output));
    }
    let checkpoints = CheckpointFolder(args.output.with_added_extension("training"));
    let options = TeachOptions { checkpoints: Some(checkpoints.clone()), ..args.method.options() };
    let mut runs = console.open(&args.runs, &reading)?;
    runs.extend(console.open(&args.unlabelled, &RunOptions::default())?.into_iter().map(Run::unlabelled));
    let taught = match (&args.extend, options.settings.given().next()) {
        (Some(_), Some(name)) => return Err(Failure::SettingWithExtend(name)),
        (Some(old), None) => hereabouts::extend(&Map::open(old)?, &runs, options.seed, &console.progress)?,
        (None, _) => hereabouts::teach(&runs, &options, &console.progress)?,
    };
    finish_teaching(&runs, &taught, &args.output, args.report.as_deref(), console).inspect(|()| checkpoints.clear())
}

fn finish_teaching(
    runs: &[Run],
    taught: &Teaching,
    output: &Path,
    report: Option<&Path>,
    console: &Console,
) -> Result<(), Failure> {
    // The report goes first, so that a teach which fails at any point leaves an old map as it was.
    report.into_iter().try_for_each(|report| hereabouts::write_teaching_report(report, runs, taught))?;
    taught.map.save(output)?;
    console.progress.clear();
    for (run, left_out) in runs.iter().zip(&taught.left_out) {
        warn(run, left_out.warnings.iter().cloned());
        for frames in [&left_out.unreadable, &left_out.rejected_poses] {
            warn(run, frames.iter().map(|frame| format!("{}: {}", frame.image, frame.cause)));
        }
    }
    let summary = hereabouts::summarise_map(&taught.map);
    let quality = taught.quality.iter().map(text::quality);
    let lines = Vec::from_iter([text::map(output, &summary)].into_iter().chain(quality));
    console.print(json!({"map": summary, "left_out": taught.left_out, "quality": taught.quality}), lines.join("\n"))
}

fn evaluate(args: args::Evaluate, console: &Console) -> Result<(), Failure> {
    let reading = args.run.options();
    if let Some(report) = &args.report {
        check_output(report, args.runs.iter().chain([&args.map]).chain(reading.paths()))?;
    }
    let (map, runs) = (Map::open(&args.map)?, console.open(&args.runs, &reading)?);
    let wrong = Bound { metres: args.wrong[0], degrees: args.wrong[1] };
    let evaluate = if args.track { hereabouts::evaluate_tracking } else { hereabouts::evaluate };
    let scores = runs.iter().map(|run| evaluate(&map, run, wrong, &console.progress)).collect::<Result<Vec<_>, _>>()?;
    if let Some(report) = &args.report {
        hereabouts::write_evaluation_report(report, &map, runs.iter().zip(&scores))?;
    }
    console.progress.clear();
    runs.iter().zip(&scores).for_each(|(run, score)| warn_of_answers(&map, run, &score.answers));
    scores.iter().try_for_each(|score| console.print(json!(score), text::evaluation(score)))
}

fn cross_validate(args: args::CrossValidate, console: &Console) -> Result<(), Failure> {
    let (runs, split) = (console.open(&args.runs, &args.run.options())?, args.split.unwrap_or_default());
    let score = hereabouts::cross_validate(&runs, &args.method.options(), split, Bound::WRONG, &console.progress)?;
    console.print(json!(score), text::evaluation(&score))
}

fn calibrate(args: args::Calibrate, console: &Console) -> Result<(), Failure> {
    let files = ["camera.yaml", "mount.yaml"].map(|name| args.output.join(name));
    if let Some(taken) = files.iter().find(|file| file.exists()) {
        return Err(Failure::Exists(taken.clone()));
    }
    let (map, runs) = (Map::open(&args.map)?, console.open(&[args.input], &args.run.options())?);
    runs.iter().try_for_each(|run| {
        let camera = hereabouts::calibrate(&map, run, &console.progress)?;
        std::fs::create_dir_all(&args.output)
            .map_err(|cause| hereabouts::Error::Write { path: args.output.clone(), cause })?;
        for (file, text) in
            files.iter().zip([hereabouts::lens_text(&camera.lens), hereabouts::mount_text(&camera.mount)])
        {
            hereabouts::write_atomically(file, |out| out.write_all(text.as_bytes()))?;
        }
        console.print(json!(camera), text::calibration(&args.output, &camera))
    })
}

fn inspect(args: args::Inspect, console: &Console) -> Result<(), Failure> {
    let input = &args.input;
    if hereabouts::is_run(input) {
        let summary = hereabouts::summarise_recording(input, &args.run.options(), &console.progress)?;
        return console.print(json!(summary), text::recording(input, &summary));
    }
    let summary = hereabouts::summarise_map(&Map::open(input)?);
    console.print(json!(summary), text::map(input, &summary))
}

fn export(args: &args::Export, console: &Console) -> Result<(), Failure> {
    check_output(&args.output, [&args.map])?;
    let points = hereabouts::export_ply(&Map::open(&args.map)?, &args.output)?;
    console.print(json!({"points": points}), text::export(&args.output, points))
}
