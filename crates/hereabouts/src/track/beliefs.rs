//! The pose that is trusted, and its rivals. No fix is trusted alone, since it may be of a twin.

use super::belief::{Belief, CLEAR_INLIERS, Step};
use hereabouts_core::{Estimate, PoseKind, Refusal};

/// Fixes that must agree before a rival is trusted: with no trusted pose, and in place of one.
const TO_START: u32 = 2;
const TO_REPLACE: u32 = 3;
/// Fixes elsewhere after which a rival is dropped.
const STRIKES: u32 = 2;
const MAX_RIVALS: usize = 8;

#[derive(Clone)]
pub struct Beliefs {
    kind: PoseKind,
    /// Kept while it is lost, since it still tells twins apart.
    trusted: Option<Belief>,
    rivals: Vec<Belief>,
    inliers: usize,
}

impl Beliefs {
    pub fn new(kind: PoseKind) -> Self {
        Self { kind, trusted: None, rivals: Vec::new(), inliers: 0 }
    }

    /// Starts again from a hint, which is trusted as soon as one fix bears it out.
    pub fn suggest(&mut self, hint: &Estimate) {
        *self = Self { rivals: vec![Belief::hinted(self.kind, hint, TO_REPLACE)], ..Self::new(self.kind) };
    }

    pub fn predict(&mut self, step: Step) {
        self.trusted.iter_mut().chain(&mut self.rivals).for_each(|belief| belief.predict(step));
        self.inliers = 0;
    }

    /// Where the next image is to be sought first.
    pub fn prior(&self) -> Option<Estimate> {
        self.trusted.as_ref().map(|trusted| trusted.estimate(0))
    }

    /// The pose, if one can be stood behind.
    pub fn outcome(&self) -> Result<Estimate, Refusal> {
        match &self.trusted {
            Some(trusted) if trusted.strikes == 0 && !trusted.is_lost() => Ok(trusted.estimate(self.inliers)),
            Some(trusted) if trusted.strikes > 0 => Err(Refusal::Ambiguous),
            _ if self.rivals.iter().any(|rival| !rival.is_lost()) => Err(Refusal::Unconfirmed),
            _ => Err(Refusal::Lost),
        }
    }

    /// Takes the poses that one image cannot tell apart.
    pub fn observe(&mut self, candidates: &[Estimate]) {
        let closest = |belief: &Belief| {
            let fitting = candidates.iter().enumerate().filter_map(|(index, fix)| Some((belief.surprise(fix)?, index)));
            // A belief so vague that it fits two of them cannot choose.
            let fitting = Vec::from_iter(fitting);
            fitting
                .iter()
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .filter(|_| fitting.len() == 1 || !belief.is_lost())
                .map(|best| best.1)
        };
        if let Some(trusted) = &mut self.trusted {
            match closest(trusted).filter(|_| !trusted.is_hopeless()) {
                Some(index) => {
                    trusted.correct(&candidates[index]);
                    self.inliers = candidates[index].inliers;
                    return self.rivals.clear();
                }
                // A faint view of several twins may well be of one more, where the robot is.
                None => {
                    trusted.strikes +=
                        u32::from(candidates.len() == 1 || candidates.iter().any(|fix| fix.inliers >= CLEAR_INLIERS))
                }
            }
        }
        self.trusted.take_if(|trusted| trusted.is_lost());
        let mut claimed = vec![false; candidates.len()];
        for rival in &mut self.rivals {
            match closest(rival).filter(|&index| !rival.is_hopeless() && !std::mem::replace(&mut claimed[index], true))
            {
                Some(index) => rival.correct(&candidates[index]),
                None => rival.strikes += 1,
            }
        }
        self.rivals.retain(|rival| rival.strikes < STRIKES);
        let fresh = candidates.iter().zip(claimed).filter(|(_, claimed)| !claimed);
        self.rivals.extend(fresh.map(|(fix, _)| Belief::new(self.kind, fix)));
        self.rivals.sort_by_key(|rival| (rival.strikes, std::cmp::Reverse(rival.support)));
        self.rivals.truncate(MAX_RIVALS);

        // While the image fits twins, only a hint that picked one of them has a lead. And a twin that this image
        // happened not to find must be missed again before it is ruled out.
        let needed = if self.trusted.is_some() { TO_REPLACE } else { TO_START };
        let Some((best, others)) = self.rivals.split_first() else { return };
        let lead = if candidates.len() == 1 { TO_START } else { TO_REPLACE };
        if best.strikes == 0
            && best.support >= needed
            && others
                .iter()
                .all(|other| other.support + lead <= best.support + u32::from(other.support == 1 && other.strikes > 0))
        {
            self.inliers = closest(best).map_or(0, |index| candidates[index].inliers);
            self.trusted = self.rivals.drain(..).next();
        }
    }
}
