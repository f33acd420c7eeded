//! `locate` and `track`: a row for each frame.

use crate::args::Answering;
use crate::console::{Console, check_output, warn_of_answers};
use crate::failure::Failure;
use crate::tell;
use hereabouts::{Calibration, Error, EstimatesFormat, EstimatesWriter, Locator, Map, Refusal, Tracker, Video};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

pub fn answer(args: Answering, tracks: bool, console: &Console) -> Result<(), Failure> {
    let (reading, output) = (args.run.options(), args.output.as_deref());
    output
        .into_iter()
        .try_for_each(|output| check_output(output, args.inputs.iter().chain([&args.map]).chain(reading.paths())))?;
    let asked = if console.json { EstimatesFormat::JsonLines } else { EstimatesFormat::default() };
    let (map, format) = (Map::open(&args.map)?, output.and_then(EstimatesFormat::of_path).unwrap_or(asked));
    // A file that goes to a file is read as a run, on all threads.
    if let [input] = &args.inputs[..]
        && Video::is_at(input)
        && (output.is_none() || !input.is_file())
    {
        return stream(&map, reading.calibration()?, input, tracks, output, format);
    }
    let (runs, answer_run) =
        (console.open(&args.inputs, &reading)?, if tracks { hereabouts::track_run } else { hereabouts::locate_run });
    let answers = runs.iter().map(|run| answer_run(&map, run, &console.progress)).collect::<Result<Vec<_>, _>>()?;
    console.progress.clear();
    runs.iter().zip(&answers).for_each(|(run, answers)| warn_of_answers(&map, run, answers));
    let rows = runs.iter().flat_map(|run| &run.frames).zip(answers.iter().flatten());
    match output {
        Some(output) => hereabouts::write_atomically(output, |out| hereabouts::write_estimates(out, format, rows))?,
        None => hereabouts::write_estimates(&mut io::stdout().lock(), format, rows)?,
    }
    Ok(())
}

/// Each row is written as soon as it is found, since a live stream ends only when it is interrupted.
fn stream(
    map: &Map,
    calibration: Calibration,
    input: &Path,
    tracks: bool,
    output: Option<&Path>,
    format: EstimatesFormat,
) -> Result<(), Failure> {
    let (mut video, mut locator, mut tracker) =
        (Video::open(input)?, Locator::new(map, calibration), Tracker::new(map, calibration));
    let (mut writer, mut warned) = (None, false);
    while let Some(frame) = video.advance()? {
        let read = |wanted, image: &mut _| video.decode(wanted, image);
        let answer = if tracks { tracker.track_frame(&frame, read) } else { locator.locate_read(read) };
        if let Some(detail) = answer.detail.as_ref().filter(|_| !std::mem::replace(&mut warned, true)) {
            if answer.image_refused == Some(Refusal::WrongSize) && writer.is_none() {
                return Err(Failure::StreamSize { input: input.into(), detail: detail.clone() });
            }
            tell(format_args!("warning: {}: cannot use frame {}: {detail}", input.display(), frame.image));
        }
        let writer = match &mut writer {
            Some(writer) => writer,
            None => writer.insert(EstimatesWriter::new(open(output)?, format)),
        };
        writer.write(&frame, &answer)?;
    }
    Ok(())
}

fn open(output: Option<&Path>) -> Result<Box<dyn Write>, Error> {
    let Some(path) = output else { return Ok(Box::new(io::stdout())) };
    Ok(Box::new(File::create(path).map_err(|cause| Error::Write { path: path.into(), cause })?))
}
