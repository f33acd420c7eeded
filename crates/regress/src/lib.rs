//! Pose regression from whole-image features and denoising autoencoders (Shantia, Timmers, Schomaker and Wiering, 2015).
//!
//! [`train`] gives the method on one screen. The parts are public so that the paper's experiments can be run on them.

mod autoencoder;
mod examples;
mod features;
mod guard;
mod head;
mod model;
mod odometry;
mod plan;
mod stage;

pub use autoencoder::{Autoencoder, pretrain};
pub use examples::Examples;
pub use features::{Describer, Feature};
pub use model::{Prediction, Regressor};
pub use plan::Plan;
pub use stage::Workshop;

use hereabouts_core::{ArrayError, Arrays, Lesson, Method, Model, PoseKind, Run, Taught, TeachError};
use std::sync::Arc;

/// One of the paper's ways from an image to a pose.
#[derive(Clone, Copy, Debug)]
pub struct Regression {
    name: &'static str,
    feature: Feature,
    autoencoder: bool,
}

/// The baseline: the HSV thumbnail goes straight to the head.
pub const HSV: Regression = Regression { name: "hsv", feature: Feature::Hsv, autoencoder: false };
/// The HoG pyramid goes straight to the head.
pub const HOG: Regression = Regression { name: "hog", feature: Feature::Hog, autoencoder: false };
/// An autoencoder on the grey thumbnail.
pub const DA_GRAY: Regression = Regression { name: "da-gray", feature: Feature::Grey, autoencoder: true };
/// An autoencoder on the HSV thumbnail: the paper's best.
pub const DA_HSV: Regression = Regression { name: "da-hsv", feature: Feature::Hsv, autoencoder: true };
/// An autoencoder on the HSV thumbnail and four SIFT descriptors.
pub const DA_HSV_SIFT: Regression = Regression { name: "da-hsv-sift", feature: Feature::HsvSift, autoencoder: true };

/// Learns poses from examples.
pub fn train(examples: &Examples, plan: &Plan, workshop: &Workshop) -> Result<Regressor, TeachError> {
    let autoencoder = pretrain(examples, plan, workshop)?;
    let targets = head::Targets::fit(&examples.poses);
    let mut course = head::Course::new(examples, targets, plan, workshop);
    let mut trained = course.train(autoencoder)?;
    if let Some(schedule) = plan.widening {
        trained = course.learn_from_odometry(trained, schedule)?;
    }
    let predicted = targets.poses(&trained.0.apply(examples.select(&examples.validation)));
    let mut guard = guard::Guard::fit(examples, &course.labels, &predicted, plan.seed);
    if let Some(schedule) = plan.widening.filter(|_| examples.reclaims) {
        trained = course.reclaim(trained, schedule)?;
        guard.remember(examples, &course.labels);
    }
    Ok(Regressor { feature: plan.feature, network: trained.0, targets, guard })
}

impl Method for Regression {
    fn name(&self) -> &'static str {
        self.name
    }

    fn settings(&self) -> &'static [&'static str] {
        const ALL: &[&str] = &[
            "recipe",
            "device",
            "epochs",
            "learning-rate",
            "layers",
            "units",
            "pretrain-epochs",
            "corruption",
            "end-to-end",
            "keypoint-positions",
        ];
        match (self.autoencoder, self.feature) {
            (false, _) => &ALL[..4],
            (true, Feature::HsvSift) => ALL,
            (true, _) => &ALL[..ALL.len() - 1],
        }
    }

    fn takes_every_frame(&self) -> bool {
        true
    }

    fn check_run(&self, run: &Run) -> Result<(), TeachError> {
        let posed = run.frames.iter().any(|frame| frame.map_from_base.is_some());
        match run.pose_kind {
            PoseKind::Camera if posed => Err(TeachError::NotOnFloor { run: run.name.clone(), method: self.name }),
            _ if !posed && !self.autoencoder => Err(run.lacks_poses(self.name)),
            _ => Ok(()),
        }
    }

    fn teach(&self, lesson: &Lesson) -> Result<Taught, TeachError> {
        let plan = Plan::new(*self, lesson.settings, lesson.seed)?;
        let workshop = Workshop::new(lesson.settings.device.unwrap_or_default(), lesson.checkpoints, lesson.progress)?;
        let (examples, mut runs) = Examples::read(lesson, *self, plan.feature)?;
        let regressor = train(&examples, &plan, &workshop)?;
        let share = regressor.guard.vouched as f64 / examples.validation.len() as f64;
        runs[0].warning = (share < 0.5).then(|| {
            format!(
                "the network can be trusted on only {:.0}% of the held-out frames, so this map will refuse most \
                 images; teach from many more frames, or with the landmarks method",
                100.0 * share
            )
        });
        Ok(Taught { model: Arc::new(regressor), runs, trials: Vec::new() })
    }

    fn load(&self, arrays: &Arrays, _: usize) -> Result<Arc<dyn Model>, ArrayError> {
        Ok(Arc::new(Regressor::load(arrays)?))
    }
}
