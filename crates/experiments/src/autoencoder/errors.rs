//! The errors of a method on the test views, over all repeats.

use hereabouts::{Bound, Pose, pose};

/// A view's absolute errors in x, y, cosine and sine, its distance, and its angle in radians.
type Miss = [f64; 6];
pub const METRES: usize = 4;
pub const RADIANS: usize = 5;

#[derive(Default)]
pub struct Errors {
    misses: Vec<Miss>,
    views: usize,
    answered: usize,
    wrong: usize,
}

impl Errors {
    /// Counts a view, with the pose that is scored if there is one, and whether that pose would be given to a user.
    pub fn add(&mut self, truth: &Pose, found: Option<&Pose>, answered: bool) {
        self.views += 1;
        let Some(found) = found.map(pose::flattened) else { return };
        let (way, (metres, radians)) = (found.translation.vector - truth.translation.vector, pose::gap(&found, truth));
        let [yaw, true_yaw] = [&found, truth].map(|pose| pose::rpy(pose)[2]);
        self.misses.push(
            [way.x, way.y, yaw.cos() - true_yaw.cos(), yaw.sin() - true_yaw.sin(), metres, radians].map(f64::abs),
        );
        self.answered += usize::from(answered);
        self.wrong +=
            usize::from(answered && (metres > Bound::WRONG.metres || radians.to_degrees() > Bound::WRONG.degrees));
    }

    pub fn mean(&self, kind: usize) -> f64 {
        self.misses.iter().map(|miss| miss[kind]).sum::<f64>() / self.misses.len() as f64
    }

    /// x, y, cosine and sine, each with its deviation; the distance; the angle; the shares answered and wrong.
    pub fn cells(&self) -> Vec<String> {
        let spread = |kind: usize| {
            let mean = self.mean(kind);
            let variance =
                self.misses.iter().map(|miss| (miss[kind] - mean).powi(2)).sum::<f64>() / self.misses.len() as f64;
            format!("{mean:.3} ± {:.3}", variance.sqrt())
        };
        let shares =
            [self.answered, self.wrong].map(|count| format!("{:.1}%", 100.0 * count as f64 / self.views as f64));
        let whole = [format!("{:.3}", self.mean(METRES)), format!("{:.2}", self.mean(RADIANS).to_degrees())];
        (0..METRES).map(spread).chain(whole).chain(shares).collect()
    }
}
