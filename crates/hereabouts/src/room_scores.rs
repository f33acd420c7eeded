//! How well rooms were named.

use serde::Serialize;
use std::collections::BTreeSet;

/// The usual measures of a classifier. A frame that got no room counts as a miss, and as no room's false alarm.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RoomScores {
    /// The share of the frames that got their own room.
    pub accuracy: f64,
    /// The mean, over the rooms that have frames, of the share of a room's frames that got it.
    pub mean_diagonal: f64,
    /// These three are means over every room that is true or named, as scikit-learn's macro averages are.
    pub precision: f64,
    #[allow(missing_docs)]
    pub recall: f64,
    #[allow(missing_docs)]
    pub f1: f64,
    /// The rooms that are true or named, sorted.
    pub rooms: Vec<String>,
    /// A row for each true room, with the frames given each room, and last those given none.
    pub confusion: Vec<Vec<usize>>,
}

impl RoomScores {
    /// Scores pairs of a true room and the room that was named. `None` without any.
    pub fn of<'a>(pairs: impl Iterator<Item = (&'a str, Option<&'a str>)> + Clone) -> Option<Self> {
        let rooms = Vec::from_iter(BTreeSet::from_iter(
            pairs.clone().flat_map(|(truth, named)| [Some(truth), named]).flatten(),
        ));
        let (count, place) = (rooms.len(), |room: &str| rooms.partition_point(|other| *other < room));
        let mut confusion = vec![vec![0; count + 1]; count];
        pairs.for_each(|(truth, named)| confusion[place(truth)][named.map_or(count, place)] += 1);
        let right = |room: usize| confusion[room][room] as f64;
        let true_frames = |room: usize| confusion[room].iter().sum::<usize>() as f64;
        let named_frames = |room: usize| confusion.iter().map(|row| row[room]).sum::<usize>() as f64;
        let total = |of: &dyn Fn(usize) -> f64| (0..count).map(of).sum::<f64>();
        let recalls = total(&|room| right(room) / true_frames(room).max(1.0));
        (count > 0).then(|| Self {
            accuracy: total(&right) / total(&true_frames),
            mean_diagonal: recalls / total(&|room| true_frames(room).min(1.0)),
            precision: total(&|room| right(room) / named_frames(room).max(1.0)) / count as f64,
            recall: recalls / count as f64,
            f1: total(&|room| 2.0 * right(room) / (true_frames(room) + named_frames(room))) / count as f64,
            rooms: rooms.iter().map(|&room| room.into()).collect(),
            confusion: confusion.clone(),
        })
    }
}
