//! Smooths the room over time, where it is told by looks alone.

use crate::RoomGuess;
use crate::rooms::by_scores;
use crate::site::Site;

/// How long a robot typically stays in one room, in seconds.
const STAY_S: f64 = 10.0;
/// Images this far apart count as independent evidence. Closer ones count for less.
const INDEPENDENT_S: f64 = 0.5;
/// No image rules a room out by more than this.
const LEAST_SCORE: f64 = 0.02;
/// After so many seconds of "unknown" or of silence, the room is forgotten.
const FORGET_S: f64 = 1.0;

/// A hidden Markov model over the rooms.
#[derive(Default)]
pub struct RoomFilter {
    chances: Vec<f64>,
    unheard_s: f64,
}

impl RoomFilter {
    /// Takes an image's scores, which may be empty, after so many seconds.
    pub fn update(&mut self, site: &Site, seconds: f64, scores: &[f64]) -> Option<RoomGuess> {
        if scores.iter().all(|&score| score <= 0.0) {
            self.unheard_s += seconds;
            if self.unheard_s > FORGET_S {
                self.chances.clear();
            }
        } else if self.chances.is_empty() {
            (self.chances, self.unheard_s) = (scores.into(), 0.0);
        } else {
            let (leaves, weight) = (1.0 - (-seconds / STAY_S).exp(), (seconds / INDEPENDENT_S).min(1.0));
            for (chance, score) in self.chances.iter_mut().zip(scores) {
                *chance =
                    (*chance * (1.0 - leaves) + leaves / scores.len() as f64) * (score + LEAST_SCORE).powf(weight);
            }
            let total: f64 = self.chances.iter().sum();
            self.chances.iter_mut().for_each(|chance| *chance /= total);
            self.unheard_s = 0.0;
        }
        by_scores(site, &self.chances)
    }

    /// Takes the room that a pose lies in.
    pub fn settle(&mut self, site: &Site, room: Option<&RoomGuess>) {
        self.chances.clear();
        self.chances.extend(
            room.iter()
                .flat_map(|room| site.rooms.iter().map(|name| if *name == room.name { room.confidence } else { 0.0 })),
        );
        self.unheard_s = 0.0;
    }
}
