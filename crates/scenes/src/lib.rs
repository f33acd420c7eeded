//! Describes corners and whole images in a way that is learned from one site, with no labels. The `landmarks` method
//! retrieves taught views by it, and the `vlad` method names rooms.

mod basis;
mod index;
mod vlad;

pub use basis::{Basis, LOOK_HALF, LOOK_WIDTH, Look, plain_code};
pub use index::{SCENE_WIDTH, SceneIndex, SceneSearch};
pub use vlad::{VLAD_WIDTH, WORDS, learn_words, vlad};
