//! How much training each table gets at each scale.

use super::views::{Counts, SMALL};
use crate::Scale;
use hereabouts::sim::RobotCamera;
use hereabouts::{Recipe, Settings, Size};
use hereabouts_regress::Regression;

/// How much one network is trained.
#[derive(Clone, Copy)]
pub struct Effort {
    pub unlabelled: usize,
    pub pretrain_epochs: usize,
    pub head_epochs: usize,
}

/// One network to train and score.
pub struct Trial {
    pub method: Regression,
    pub settings: Settings,
    pub unlabelled: usize,
    /// Whether the unlabelled views come with their odometry.
    pub with_odometry: bool,
}

const PAPER: Effort = Effort { unlabelled: 150_000, pretrain_epochs: 40, head_epochs: 10_000 };

pub struct Budget {
    pub counts: Counts,
    pub size: Size,
    /// For DA-HSV in Table III, the methods without an autoencoder, DA-HSV+SIFT, and Tables I and II.
    pub headline: Effort,
    pub direct: Effort,
    pub sift: Effort,
    pub depths: Effort,
    /// For the default recipe.
    pub best: Settings,
}

impl Budget {
    pub fn of(scale: Scale) -> Self {
        let full = Self {
            counts: Counts { labelled: 10_000, held: 2000 },
            size: RobotCamera::default().size,
            headline: PAPER,
            direct: Effort { unlabelled: 0, ..PAPER },
            sift: PAPER,
            depths: PAPER,
            best: Settings::default(),
        };
        let small = |labelled, size, effort: Effort, best_epochs| Self {
            counts: Counts { labelled, held: labelled / 5 },
            size,
            headline: effort,
            direct: Effort { unlabelled: 0, ..effort },
            sift: Effort { unlabelled: 0, ..effort },
            depths: effort,
            best: Settings {
                pretrain_epochs: Some(effort.pretrain_epochs),
                epochs: Some(best_epochs),
                ..Settings::default()
            },
        };
        match scale {
            Scale::Full => full,
            Scale::Standard => Self {
                sift: Effort { unlabelled: 0, ..PAPER },
                depths: Effort { unlabelled: 20_000, head_epochs: 1000, ..PAPER },
                ..full
            },
            Scale::Quick => small(
                1500,
                Size { width: 320, height: 240 },
                Effort { unlabelled: 3000, pretrain_epochs: 8, head_epochs: 400 },
                60,
            ),
            Scale::Smoke => small(
                150,
                Size { width: 2 * SMALL.width, height: 2 * SMALL.height },
                Effort { unlabelled: 50, pretrain_epochs: 2, head_epochs: 3 },
                2,
            ),
        }
    }
}

impl Effort {
    /// A method by the paper's recipe, trained so much.
    pub fn trial(self, method: Regression) -> Trial {
        let (pretrain_epochs, epochs) = (Some(self.pretrain_epochs), Some(self.head_epochs));
        let settings = Settings { recipe: Some(Recipe::Paper), pretrain_epochs, epochs, ..Settings::default() };
        Trial { method, settings, unlabelled: self.unlabelled, with_odometry: false }
    }

    /// What this lacks of the paper's training, if anything.
    pub fn cuts(self, label: &str, autoencoder: bool) -> Option<String> {
        let cuts = [
            (autoencoder, self.unlabelled, PAPER.unlabelled, "unlabelled views"),
            (autoencoder, self.pretrain_epochs, PAPER.pretrain_epochs, "epochs for the autoencoder"),
            (true, self.head_epochs, PAPER.head_epochs, "epochs for the head"),
        ];
        let cuts = cuts.iter().filter(|(applies, ours, paper, _)| *applies && ours < paper);
        let cuts = Vec::from_iter(cuts.map(|(_, ours, paper, what)| format!("{ours} {what}, not {paper}")));
        (!cuts.is_empty()).then(|| format!("{label}: {}. `--full` lifts this.", cuts.join("; ")))
    }
}
