//! The experiments of Shantia et al. (2015), in the simulated kitchen.

mod budget;
mod errors;
mod figure;
mod views;

use crate::folder::Folder;
use crate::{ExperimentError, Findings, Protocol, Table};
use budget::{Budget, Effort, Trial};
use errors::{Errors, METRES, RADIANS};
use hereabouts::sim::{Light, Scene, World};
use hereabouts::{CheckpointFolder, Progress, Settings, TeachOptions};
use hereabouts_core::Silent;
use hereabouts_regress::{
    DA_GRAY, DA_HSV, DA_HSV_SIFT, Feature, HOG, HSV, Plan, Regression, Workshop, pretrain, train,
};
use rayon::prelude::*;
use views::Views;

const TEST: usize = 2;
/// The networks of Tables I and II, and the paper's errors in metres and in radians after 20, 40 and 60 epochs.
const DEPTHS: [(&str, Regression, usize, [[f64; 3]; 2]); 4] = [
    ("HSV, 1 layer", DA_HSV, 1, [[0.165, 0.140, 0.150], [0.07, 0.06, 0.05]]),
    ("HSV, 2 layers", DA_HSV, 2, [[0.155, 0.152, 0.151], [0.08, 0.07, 0.07]]),
    ("HSV, 3 layers", DA_HSV, 3, [[0.240, 0.210, 0.210], [0.11, 0.09, 0.09]]),
    ("grey, 1 layer", DA_GRAY, 1, [[0.410, 0.370, 0.351], [0.19, 0.18, 0.16]]),
];
/// The methods of Table III, and the paper's errors in x, y, cosine and sine.
const FEATURES: [(&str, Regression, [&str; 4]); 4] = [
    ("baseline", HSV, ["0.15 ± 0.20", "0.15 ± 0.12", "0.09 ± 0.13", "0.09 ± 0.11"]),
    ("HoG", HOG, ["1.00 ± 0.80", "0.40 ± 0.20", "0.56 ± 0.30", "0.74 ± 0.30"]),
    ("DA-HSV", DA_HSV, ["0.09 ± 0.10", "0.06 ± 0.06", "0.06 ± 0.07", "0.06 ± 0.07"]),
    ("DA-HSV+SIFT", DA_HSV_SIFT, ["0.08 ± 0.10", "0.08 ± 0.10", "0.08 ± 0.10", "0.08 ± 0.10"]),
];
const COLUMNS: [&str; 9] = ["", "x, m", "y, m", "cos", "sin", "distance, m", "angle, °", "answered", "wrong"];

struct Laboratory<'a> {
    protocol: &'a Protocol,
    budget: Budget,
    repeats: u64,
    folder: Folder,
    checkpoints: CheckpointFolder,
    progress: &'a dyn Progress,
}

/// Runs the paper's protocol, with each network trained from `repeats` random starts.
pub fn reproduce_autoencoder(
    protocol: &Protocol,
    repeats: u64,
    progress: &dyn Progress,
) -> Result<Findings, ExperimentError> {
    let folder = Folder::claim(&protocol.folder, "reproduction")?;
    let checkpoints = CheckpointFolder(folder.0.join("training"));
    let lab = Laboratory {
        protocol,
        budget: Budget::of(protocol.scale),
        repeats: repeats.max(1),
        folder,
        checkpoints,
        progress,
    };
    let kitchen = lab.views("kitchen", World::kitchen(protocol.seed), lab.budget.size)?;
    let features = lab.compare_features(&kitchen)?;
    let ([metres, radians], areas) = (lab.compare_depths(&kitchen)?, lab.compare_areas()?);
    let picture = lab.folder.0.join("figure-7.png");
    let (effort, workshop) = (lab.budget.headline, Workshop::new(protocol.device, &lab.checkpoints, progress)?);
    let plan = Plan::new(DA_HSV, &effort.trial(DA_HSV).settings, 0)?;
    let autoencoder = pretrain(&kitchen.examples(Feature::Hsv, effort.unlabelled)?, &plan, &workshop)?;
    figure::draw(&picture, &autoencoder, &kitchen.features(TEST, Feature::Hsv)?)?;
    let [survey, validation, test] = kitchen.runs.each_ref().map(|run| run.frames.len());
    let notes = vec![
        format!(
            "A simulated kitchen of 5 x 7 m, which is not the paper's: {survey} labelled, {validation} validation and \
             {test} test views, without those of bare wall. Random starts for each network: {}. Errors are means over \
             every test view, with refusal off.",
            lab.repeats
        ),
        format!("Figure 7 is in {}.", picture.display()),
    ];
    Ok(Findings { title: "Shantia et al. (2015)".into(), notes, tables: vec![metres, radians, features, areas] })
}

impl<'a> Laboratory<'a> {
    fn views(&self, name: &str, world: World, size: hereabouts::Size) -> Result<Views<'a>, ExperimentError> {
        let (counts, seed) = (self.budget.counts, self.protocol.seed);
        let folder =
            Folder::claim(&self.folder.0.join(format!("{name}-{seed}-{}-{size}", counts.labelled)), "reproduction")?;
        Ok(Views::record(folder, Scene::new(world, Light::Day), counts, size, seed, self.progress)?)
    }

    /// Trains a method, and scores it on the test views.
    fn measure(&self, views: &Views, trial: &Trial, progress: &dyn Progress) -> Result<Errors, ExperimentError> {
        let Trial { method, ref settings, unlabelled, with_odometry } = *trial;
        let (workshop, mut errors) =
            (Workshop::new(self.protocol.device, &self.checkpoints, progress)?, Errors::default());
        let feature = Plan::new(method, settings, 0)?.feature();
        let (mut examples, tests) = (views.examples(feature, unlabelled)?, views.features(TEST, feature)?);
        examples.drives.retain(|_| with_odometry);
        for repeat in 0..self.repeats {
            let regressor = train(&examples, &Plan::new(method, settings, repeat)?, &workshop)?;
            for (features, truth) in tests.chunks_exact(feature.width()).zip(views.poses(TEST)) {
                let prediction = regressor.predict(features);
                errors.add(&truth, Some(&prediction.map_from_base), prediction.outcome.is_ok());
            }
        }
        Ok(errors)
    }

    /// Measures several trials side by side, since one small head cannot keep two threads busy. Their autoencoders come
    /// first and in order, so that each can carry on from the last.
    fn measure_all(&self, views: &Views, trials: &[Trial]) -> Result<Vec<Errors>, ExperimentError> {
        let workshop = Workshop::new(self.protocol.device, &self.checkpoints, self.progress)?;
        for Trial { method, settings, unlabelled, .. } in trials {
            let feature = Plan::new(*method, settings, 0)?.feature();
            let (examples, _) = (views.examples(feature, *unlabelled)?, views.features(TEST, feature)?);
            for repeat in 0..self.repeats {
                pretrain(&examples, &Plan::new(*method, settings, repeat)?, &workshop)?;
            }
        }
        self.progress.begin("Training pose heads", trials.len());
        let each = trials
            .par_iter()
            .with_max_len(1)
            .map(|trial| self.measure(views, trial, &Silent).inspect(|_| self.progress.step()));
        each.collect()
    }

    fn best(&self, unlabelled: usize) -> Trial {
        Trial { method: DA_HSV, settings: self.budget.best.clone(), unlabelled, with_odometry: true }
    }

    fn compare_depths(&self, views: &Views) -> Result<[Table; 2], ExperimentError> {
        let effort = self.budget.depths;
        let epochs = [1, 2, 3].map(|halves| effort.pretrain_epochs * halves / 2);
        let trials = Vec::from_iter(DEPTHS.iter().flat_map(|&(_, method, layers, _)| {
            epochs.map(|pretrain_epochs| {
                let trial = Effort { pretrain_epochs, ..effort }.trial(method);
                Trial { settings: Settings { layers: Some(layers), ..trial.settings }, ..trial }
            })
        }));
        let errors = self.measure_all(views, &trials)?;
        let header = epochs.map(|epochs| format!("{epochs} epochs"));
        let titles = [
            "Table I: position error, m (the paper's in brackets)",
            "Table II: angle error, rad (the paper's in brackets)",
        ];
        Ok([(0, METRES), (1, RADIANS)].map(|(index, kind)| {
            let mut table = Table::new(titles[index], &["", &header[0], &header[1], &header[2]]);
            for ((label, _, _, paper), errors) in DEPTHS.iter().zip(errors.chunks(epochs.len())) {
                table.row(
                    label,
                    errors.iter().zip(paper[index]).map(|(ours, paper)| format!("{:.3} ({paper})", ours.mean(kind))),
                );
            }
            table.notes.extend(effort.cuts("Cut", true));
            table
        }))
    }

    fn compare_features(&self, views: &Views) -> Result<Table, ExperimentError> {
        let mut table = Table::new("Table III: the features", &COLUMNS);
        let Budget { headline, direct, sift, .. } = self.budget;
        let efforts = [direct, direct, headline, sift];
        let trials = Vec::from_iter(FEATURES.iter().zip(efforts).map(|(row, effort)| effort.trial(row.1)));
        for (index, errors) in self.measure_all(views, &trials)?.iter().enumerate() {
            let (label, _, paper) = FEATURES[index];
            table.row(format!("{label}, the paper's figures"), paper.into_iter().chain([""; 4]).map(String::from));
            table.row(format!("{label}, `--recipe paper`"), errors.cells());
            table.notes.extend(efforts[index].cuts(&format!("Cut from {label}"), index >= 2));
        }
        for (label, with_odometry) in
            [("DA-HSV, default recipe, without odometry", false), ("DA-HSV, default recipe", true)]
        {
            table.row(
                label,
                self.measure(views, &Trial { with_odometry, ..self.best(headline.unlabelled) }, self.progress)?.cells(),
            );
        }

        let map = hereabouts::teach(&views.runs[..1], &TeachOptions::default(), self.progress)?.map;
        let mut errors = Errors::default();
        for (answer, truth) in
            hereabouts::locate_run(&map, &views.runs[TEST], self.progress)?.iter().zip(views.poses(TEST))
        {
            errors.add(&truth, answer.outcome.as_ref().ok().map(|estimate| &estimate.map_from_base), true);
        }
        table.row("`landmarks`", errors.cells());
        table.notes.push(
            "The default recipe also uses the unlabelled drive's drifting odometry, which the paper does not. \"Answered\" and \"wrong\" (past 0.5 m or 10°) are shares of the test views with refusal on. `landmarks` has \
             no pose for a view that it refuses, so its errors are over those that it answers."
                .into(),
        );
        Ok(table)
    }

    fn compare_areas(&self) -> Result<Table, ExperimentError> {
        let mut table = Table::new("Error against floor area: DA-HSV, default recipe", &COLUMNS);
        let (seed, unlabelled) = (self.protocol.seed, self.budget.depths.unlabelled);
        for (name, world) in
            [("kitchen", World::kitchen(seed)), ("flat", World::flat(seed)), ("building", World::building(8, seed)?)]
        {
            let views = self.views(name, world, views::SMALL)?;
            let area: f64 = views.runs[0].outlines.iter().map(hereabouts::Outline::area_m2).sum();
            let errors = self.measure(&views, &self.best(unlabelled), self.progress)?;
            table.row(format!("{name}, {area:.0} m²"), errors.cells());
        }
        table.notes.push(format!(
            "Each has as many labelled views as the kitchen above, from one survey, and {unlabelled} unlabelled ones, all \
             rendered at {}. Two of the building's eight rooms are twins of another.",
            views::SMALL
        ));
        Ok(table)
    }
}
