//! Cuts runs into stretches, to hold out for validation. Neighbouring frames are too alike to test one another.

use crate::{Pose, pose};

/// A stretch ends once the robot is this far from its start, so a turn on the spot is never cut.
const STRETCH_M: f64 = 1.0;

/// The number of each pose's stretch, counting from 0.
pub fn by_travel<'a>(poses: impl IntoIterator<Item = &'a Pose>) -> Vec<usize> {
    let (mut start, mut stretch) = (None, 0);
    let number = |here: &'a Pose| {
        if pose::gap(start.get_or_insert(here), here).0 > STRETCH_M {
            (start, stretch) = (Some(here), stretch + 1);
        }
        stretch
    };
    poses.into_iter().map(number).collect()
}

/// A fold below `folds` for each frame, given each frame's room in order. A room's frames are cut into stretches that
/// are dealt out in turn, `rounds` to each fold, so every fold holds every room that has enough frames.
pub fn folds_by_room(rooms: &[usize], folds: usize, rounds: usize) -> Vec<usize> {
    let mut totals = vec![0; rooms.iter().max().map_or(0, |last| last + 1)];
    rooms.iter().for_each(|&room| totals[room] += 1);
    let mut seen = vec![0; totals.len()];
    let fold = |&room: &usize| {
        seen[room] += 1;
        (seen[room] - 1) * (folds * rounds).min(totals[room]) / totals[room] % folds
    };
    rooms.iter().map(fold).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_on_the_spot_stays_in_one_stretch() {
        let xs = [0.0, 0.6, 1.2, 1.2, 1.21, 1.19, 1.8, 2.4];
        let poses: Vec<Pose> = xs.iter().zip(0..).map(|(&x, turn)| pose::planar(x, 0.0, f64::from(turn))).collect();
        assert_eq!(by_travel(&poses), [0, 0, 1, 1, 1, 1, 1, 2]);
    }

    #[test]
    fn each_room_is_dealt_to_every_fold_in_stretches() {
        assert_eq!(folds_by_room(&[0, 0, 0, 1, 1, 0, 0, 0, 1], 3, 1), [0, 0, 1, 0, 1, 1, 2, 2, 2]);
    }
}
