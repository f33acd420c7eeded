//! The experiments of Wozniak et al. (2018), on the simulator or on their own data sets.

use crate::folder::Folder;
use crate::{ExperimentError, Findings, Protocol, Scale, Table, room_drives};
use hereabouts::{Backbone, Classifier, Progress, Recipe, RoomScores, Run, Settings, Split, TeachOptions, VggLayer};
use hereabouts::{Error, locate_run, teach};
use hereabouts_core::stats;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

/// Table 1's experiments: the robot that teaches, the one that is tested, whether the light differs, and the paper's
/// figures for its four methods.
const EXPERIMENTS: [(usize, usize, bool, [u8; 4]); 8] = [
    (0, 0, false, [68, 75, 98, 99]),
    (1, 1, false, [66, 77, 98, 98]),
    (0, 0, true, [60, 72, 93, 94]),
    (1, 1, true, [62, 73, 93, 92]),
    (0, 1, false, [58, 69, 92, 92]),
    (1, 0, false, [58, 68, 92, 95]),
    (0, 1, true, [55, 64, 82, 86]),
    (1, 0, true, [58, 66, 85, 89]),
];
/// The share of the test frames that the row without blur drops.
const BLURRED_SHARE: f64 = 0.25;

/// What a user may have that the project cannot hand on.
#[derive(Clone, Debug, Default)]
pub struct RoomSources {
    /// The York data set: `pioneer-day-1` to `virtual-me-night-2`, each with a folder for each room.
    pub york: Option<PathBuf>,
    /// The Nao data set: a folder for each room.
    pub nao: Option<PathBuf>,
    /// VGG-F's weights, converted.
    pub vgg_f: Option<PathBuf>,
}

/// Each test frame's true room, and the room that was named.
type Naming = Vec<(String, Option<String>)>;

struct Laboratory<'a> {
    protocol: &'a Protocol,
    sources: &'a RoomSources,
    folder: Folder,
    progress: &'a dyn Progress,
}

/// Runs the paper's protocol.
pub fn reproduce_rooms(
    protocol: &Protocol,
    sources: &RoomSources,
    progress: &dyn Progress,
) -> Result<Findings, ExperimentError> {
    let lab = Laboratory { protocol, sources, folder: Folder::claim(&protocol.folder, "reproduction")?, progress };
    let backbone =
        if sources.vgg_f.is_some() { "the paper's VGG-F" } else { "MobileNetV3-Small, not the paper's VGG-F" };
    let notes = vec![format!(
        "The network is {backbone}. As in the paper, every frame is given a room (`--never-unknown`). `landmarks` alone \
         is taught with poses. A dash marks a method that this build lacks (the features `cnn` and `surf`), or that \
         the data cannot teach."
    )];
    Ok(Findings { title: "Wozniak et al. (2018)".into(), notes, tables: vec![lab.table_1()?, lab.table_2()?] })
}

impl Laboratory<'_> {
    fn options(&self, method: &str, settings: Settings) -> TeachOptions {
        let weights = self.sources.vgg_f.clone().filter(|_| method.starts_with("cnn"));
        let never_unknown = (method != "landmarks").then_some(true);
        let device = (method == "cnn-finetune").then_some(self.protocol.device);
        let settings =
            Settings { never_unknown, device, backbone: weights.as_ref().map(|_| Backbone::VggF), weights, ..settings };
        TeachOptions { method: Some(method.into()), settings, ..TeachOptions::default() }
    }

    /// Teaches from one run and names the rooms of others, unless that has been done. `None` if it cannot be taught.
    fn name_rooms(
        &self,
        options: &TeachOptions,
        taught: &Run,
        tested: &[&Run],
    ) -> Result<Option<Vec<Naming>>, ExperimentError> {
        let mut hasher = DefaultHasher::new();
        tested
            .iter()
            .chain([&taught])
            .for_each(|run| format!("{options:?} {} {:?}", run.name, run.frames).hash(&mut hasher));
        let work = || {
            let map = teach(std::slice::from_ref(taught), options, self.progress)?.map;
            let naming = |run: &&Run| {
                let named =
                    locate_run(&map, run, self.progress)?.into_iter().map(|answer| answer.room.map(|room| room.name));
                Ok(run.frames.iter().map(|frame| frame.room.clone().unwrap_or_default()).zip(named).collect())
            };
            Ok(serde_json::json!(tested.iter().map(naming).collect::<Result<Vec<Naming>, Error>>()?)
                .to_string()
                .into_bytes())
        };
        match self.folder.cached(&format!("{:016x}.rooms.json", hasher.finish()), work) {
            Err(ExperimentError::Library(
                Error::NotBuilt { .. } | Error::Teach(hereabouts::TeachError::NoPoses { .. }),
            )) => Ok(None),
            outcome => serde_json::from_slice(&outcome?)
                .map_err(|cause| ExperimentError::Data(format!("{}: {cause}", self.folder.0.display()))),
        }
    }

    fn table_1(&self) -> Result<Table, ExperimentError> {
        let york = room_drives::york(self.protocol, self.sources.york.as_deref(), &self.folder, self.progress)?;
        let header = ["teach, test", "light", "SIFT k-NN", "SIFT SVM", "HOUP SVM", "CNN SVM", "`vlad`", "`landmarks`"];
        let mut table = Table::new("Table 1: the mean of the confusion diagonal, % (the paper's in brackets)", &header);
        let knn = Settings { classifier: Some(Classifier::Knn), ..Settings::default() };
        let usual = |method| self.options(method, Settings::default());
        let (knn, cnn) = (self.options("bow-sift", knn), self.options("cnn", papers_recipe()));
        let methods = [knn, usual("bow-sift"), usual("houp"), cnn, usual("vlad"), usual("landmarks")].into_iter();
        // By method, then by the robot and light that teach, then by those that are tested.
        let tests = Vec::from_iter(york.runs.iter().map(|[_, test]| test));
        let each = |options: TeachOptions| {
            york.runs.iter().map(|[taught, _]| self.name_rooms(&options, taught, &tests)).collect()
        };
        let results: Vec<Vec<Option<Vec<Naming>>>> = methods.map(each).collect::<Result<_, _>>()?;
        for (number, (teacher, tested, differs, paper)) in (1..).zip(EXPERIMENTS) {
            let cells = results.iter().enumerate().map(|(column, result)| {
                let in_light = |light: usize| {
                    Some(
                        scores(&result[2 * teacher + light].as_ref()?[2 * tested + (light ^ usize::from(differs))])?
                            .mean_diagonal,
                    )
                };
                let ours = in_light(0)
                    .zip(in_light(1))
                    .map_or("-".into(), |(day, night)| format!("{:.0}", 50.0 * (day + night)));
                paper.get(column).map_or(ours.clone(), |paper| format!("{ours} ({paper})"))
            });
            let [teacher, tested] = [teacher, tested].map(|robot| format!("{} cm", room_drives::HEIGHTS_CM[robot]));
            table.row(
                format!("{number}: {teacher}, {tested}"),
                [if differs { "different" } else { "same" }.into()].into_iter().chain(cells),
            );
        }
        table.notes.push(york.note);
        Ok(table)
    }

    fn table_2(&self) -> Result<Table, ExperimentError> {
        let nao = room_drives::nao(self.protocol, self.sources.nao.as_deref(), &self.folder, self.progress)?;
        let header = [
            "",
            "the paper's accuracy",
            "accuracy",
            "precision",
            "recall",
            "F1",
            "another drive",
            "another robot, at night",
        ];
        let (mut table, full) = (Table::new("Table 2: sixteen rooms, %", &header), self.protocol.scale == Scale::Full);
        let fc7 = self
            .sources
            .vgg_f
            .as_ref()
            .map(|_| ("CNN SVM, FC-7", "", "cnn", Settings { vgg_layer: Some(VggLayer::Fc7), ..papers_recipe() }));
        let rows =
            [("BoW, SURF, SVM", "73.1", "bow-surf", Settings::default()), ("CNN SVM", "95.1", "cnn", papers_recipe())];
        let rows = rows.into_iter().chain(fc7).chain([
            ("CNN fine-tuned, `--recipe paper`", "97.2", "cnn-finetune", papers_recipe()),
            ("the same, `--augment`", "96.7", "cnn-finetune", Settings { augment: Some(true), ..papers_recipe() }),
            ("`cnn`", "", "cnn", Settings::default()),
            ("`cnn-finetune`", "", "cnn-finetune", Settings::default()),
            ("`vlad`", "", "vlad", Settings::default()),
            ("`landmarks`", "", "landmarks", Settings::default()),
        ]);
        let tuned_frames = if full { usize::MAX } else { nao.walk.frames.len() / 4 };
        for (label, paper, method, settings) in rows {
            let split = if full && method == "cnn" { Split::TenFold } else { Split::SixtyTwentyTwenty };
            let ((fold_of, folds), options) =
                (split.folds(std::slice::from_ref(&nao.walk), self.protocol.seed), self.options(method, settings));
            let (mut held, mut sharp, mut others) = (Naming::new(), Naming::new(), Vec::new());
            for fold in 0..folds {
                let [taught, tested] = [false, true]
                    .map(|held| Vec::from_iter((0..fold_of.len()).filter(|&frame| (fold_of[frame] == fold) == held)));
                let kept =
                    stats::spread(taught.len(), if method == "cnn-finetune" { tuned_frames } else { usize::MAX });
                let (taught, tested) =
                    (nao.walk.select(kept.map(|index| taught[index]).collect()), nao.walk.select(tested));
                let runs = Vec::from_iter([&tested].into_iter().chain(nao.others.iter().filter(|_| fold == 0)));
                let Some(mut namings) = self.name_rooms(&options, &taught, &runs)? else { break };
                others.extend(namings.split_off(1));
                if label == "CNN SVM" {
                    sharp.extend(sharpest(&tested).map(|frame| namings[0][frame].clone()));
                }
                held.extend(namings.concat());
            }
            table.row(label, cells(paper, &held, &others));
            if label == "CNN SVM" {
                table.row("the same, without blurred test frames", cells("95.4", &sharp, &[]));
            }
        }
        table.notes.push(format!(
            "{} The first four figures are the paper's kind: its 60/20/20 split by frame, in which neighbouring frames \
             leak into the test. The last two are accuracies on separate drives. The row without blur drops the least \
             sharp quarter.",
            nao.note
        ));
        if !full {
            table.notes.push(format!(
                "Cut: the CNN's SVM has that one split, not ten folds, and fine-tuning sees {tuned_frames} of the \
                 frames. `--full` lifts this."
            ));
        }
        Ok(table)
    }
}

fn papers_recipe() -> Settings {
    Settings { recipe: Some(Recipe::Paper), ..Settings::default() }
}

fn scores(naming: &Naming) -> Option<RoomScores> {
    RoomScores::of(naming.iter().map(|(truth, named)| (truth.as_str(), named.as_deref())))
}

fn cells(paper: &str, held: &Naming, others: &[Naming]) -> Vec<String> {
    let by_frame =
        scores(held).map_or([None; 4], |found| [found.accuracy, found.precision, found.recall, found.f1].map(Some));
    let shares = by_frame.into_iter().chain([0, 1].map(|drive| Some(scores(others.get(drive)?)?.accuracy)));
    [paper.into()]
        .into_iter()
        .chain(shares.map(|share| share.map_or("-".into(), |share| format!("{:.1}", 100.0 * share))))
        .collect()
}

/// The frames that are left when the most blurred are dropped.
fn sharpest(run: &Run) -> impl Iterator<Item = usize> {
    let mut image = hereabouts::Image::default();
    let sharpness = Vec::from_iter((0..run.frames.len()).map(|frame| {
        run.images
            .read(frame, hereabouts::Channels::Grey, &mut image)
            .map_or(0.0, |()| f64::from(hereabouts_vision::sharpness(&image)))
    }));
    let least = stats::quantile(sharpness.iter().copied(), BLURRED_SHARE).unwrap_or(0.0);
    (0..sharpness.len()).filter(move |&frame| sharpness[frame] >= least)
}
