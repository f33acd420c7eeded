//! What one image gets.

use hereabouts_core::{Estimate, Refusal};

/// A pose or the reason for having none, and the room if it can be told.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The pose with its covariance, or why there is none.
    pub outcome: Result<Estimate, Refusal>,
    /// By the pose where there is one, else by looks alone.
    pub room: Option<RoomGuess>,
    /// More on a refusal, where there is more to say: why an image is unreadable, for one.
    pub detail: Option<String>,
    /// Why the image itself gave no pose. A tracker may have one all the same.
    pub image_refused: Option<Refusal>,
}

/// A room, and how sure it is.
#[derive(Clone, Debug, PartialEq)]
pub struct RoomGuess {
    /// Its name.
    pub name: String,
    /// From 0 to 1.
    pub confidence: f64,
}

impl Answer {
    /// `ok`, or the refusal's word.
    pub fn status(&self) -> &'static str {
        self.outcome.as_ref().map_or_else(|refusal| refusal.status(), |_| "ok")
    }
}
