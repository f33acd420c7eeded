//! Teaching, keeping and scoring maps.

use crate::answering::fields;
use crate::errors::{options, raised};
use crate::runs::Run;
use crate::waiting::Effort;
use hereabouts::{CheckpointFolder, TeachOptions};
use pyo3::prelude::*;
use serde_json::json;
use std::path::PathBuf;

#[pyclass(frozen)]
pub struct Map(pub hereabouts::Map);

#[pymethods]
impl Map {
    #[new]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| hereabouts::Map::open(path)).map(Self).map_err(raised)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raised)
    }

    fn export(&self, py: Python, path: PathBuf) -> PyResult<usize> {
        py.detach(|| hereabouts::export_ply(&self.0, &path)).map_err(raised)
    }

    fn summary(&self) -> String {
        json!(hereabouts::summarise_map(&self.0)).to_string()
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Lesson {
    method: Option<String>,
    seed: Option<u64>,
    settings: String,
    extend: Option<Py<Map>>,
    checkpoints: Option<PathBuf>,
    report: Option<PathBuf>,
}

/// The map, and as JSON its quality and what was left out.
#[pyfunction]
pub fn teach(
    py: Python,
    runs: Vec<Py<Run>>,
    unlabelled: Vec<Py<Run>>,
    lesson: Lesson,
    effort: Effort,
) -> PyResult<(Map, String)> {
    let Lesson { method, seed, settings, extend, checkpoints, report } = lesson;
    let (seed, checkpoints) = (seed.unwrap_or(TeachOptions::default().seed), checkpoints.map(CheckpointFolder));
    let how = TeachOptions { method, settings: options(&settings)?, checkpoints, seed };
    let run_of = |run: &Py<Run>| run.get().0.run.clone();
    let runs = Vec::from_iter(runs.iter().map(run_of).chain(unlabelled.iter().map(|run| run_of(run).unlabelled())));
    let taught = effort.spend(py, |progress| {
        report.iter().try_for_each(|report| hereabouts::check_writable(report))?;
        let taught = match &extend {
            Some(old) => hereabouts::extend(&old.get().0, &runs, seed, progress),
            None => hereabouts::teach(&runs, &how, progress),
        }?;
        report.iter().try_for_each(|report| hereabouts::write_teaching_report(report, &runs, &taught)).map(|()| taught)
    })?;
    Ok((Map(taught.map), json!({"quality": taught.quality, "left_out": taught.left_out}).to_string()))
}

/// The score as JSON, each frame's answer, and what is wrong with the camera.
#[pyfunction]
pub fn evaluate<'py>(
    py: Python<'py>,
    map: &Map,
    run: &Run,
    track: bool,
    wrong: Option<(f64, f64)>,
    report: Option<PathBuf>,
    effort: Effort,
) -> PyResult<Bound<'py, PyAny>> {
    let (map, run) = (&map.0, &run.0.run);
    let wrong = wrong.map_or(hereabouts::Bound::WRONG, |(metres, degrees)| hereabouts::Bound { metres, degrees });
    let evaluate = if track { hereabouts::evaluate_tracking } else { hereabouts::evaluate };
    let (faults, score) = effort.spend(py, |progress| {
        let score = evaluate(map, run, wrong, progress)?;
        report.iter().try_for_each(|report| hereabouts::write_evaluation_report(report, map, [(run, &score)]))?;
        Ok((hereabouts::check_camera(map, run, &score.answers), score))
    })?;
    let summary = json!(score).to_string();
    let answers = Vec::from_iter(score.answers.into_iter().map(|answer| fields(py, answer)));
    Ok((summary, answers, faults).into_pyobject(py)?.into_any())
}

#[pyfunction]
pub fn method_names() -> Vec<&'static str> {
    hereabouts::method_names()
}
