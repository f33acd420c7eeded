//! The frames of a lesson that have a room.

use crate::Descriptor;
use hereabouts_core::{Channels, FrameId, Image, ImageError, Lesson, RunFindings, TeachError, stats};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Each is kept in the map, and compared with each other one while teaching.
const MAX_FRAMES: usize = 100_000;

/// Labelled frames, in the order of their runs.
pub struct Album<'a> {
    /// What they are from.
    pub lesson: &'a Lesson<'a>,
    /// Each frame's room.
    pub rooms: Vec<usize>,
    /// The frames that were dropped as unreadable.
    pub findings: Vec<RunFindings>,
    pub(crate) frames: Vec<FrameId>,
    method: &'static str,
}

impl<'a> Album<'a> {
    /// Fails without frames of two rooms.
    pub fn new(lesson: &'a Lesson<'a>, method: &'static str) -> Result<Self, TeachError> {
        let (frames, rooms): (Vec<_>, _) = lesson.frames().filter_map(|id| Some((id, (lesson.room_of)(id)?))).unzip();
        if frames.len() > MAX_FRAMES {
            return Err(TeachError::TooManyFrames { run: lesson.name(), actual: frames.len(), limit: MAX_FRAMES });
        }
        let album = Self { lesson, frames, rooms, findings: vec![RunFindings::default(); lesson.runs.len()], method };
        album.check().map(|()| album)
    }

    /// Reads a frame's image, of whatever size.
    pub fn read(&self, index: usize, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        self.lesson.runs[self.frames[index].run].images.read(self.frames[index].frame, wanted, image)
    }

    /// What `describe` makes of the readable ones among at most `count` frames, evenly spread.
    pub fn sample<Memory: Default, Value: Send>(
        &self,
        count: usize,
        channels: Channels,
        describe: impl Fn(&mut Memory, &Image) -> Value + Sync,
    ) -> Vec<Value> {
        let indices = Vec::from_iter(stats::spread(self.frames.len(), count));
        self.lesson.progress.begin("Learning the site's looks", indices.len());
        let each = |(image, memory): &mut (Image, Memory), index| {
            self.lesson.progress.step();
            self.read(index, channels, image).ok().map(|()| describe(memory, image))
        };
        indices.into_par_iter().map_init(Default::default, each).flatten().collect()
    }

    /// Every frame's vector. Frames that cannot be read are dropped from the album.
    pub fn describe(&mut self, descriptor: &Arc<dyn Descriptor>) -> Result<Vec<Vec<f32>>, TeachError> {
        self.lesson.progress.begin("Describing images", self.frames.len());
        let outcomes = (0..self.frames.len()).into_par_iter().map_init(
            || (Image::default(), descriptor.clone().describer()),
            |(image, describe), index| {
                self.lesson.progress.step();
                self.read(index, descriptor.channels(), image).map(|()| describe(image))
            },
        );
        let (outcomes, mut vectors): (Vec<_>, _) = (outcomes.collect(), Vec::new());
        let labelled = std::mem::take(&mut self.frames).into_iter().zip(std::mem::take(&mut self.rooms));
        for ((id, room), outcome) in labelled.zip(outcomes) {
            match outcome {
                Ok(vector) => {
                    self.frames.push(id);
                    self.rooms.push(room);
                    vectors.push(vector);
                }
                Err(cause) => self.findings[id.run].unreadable.push((id.frame, cause.to_string())),
            }
        }
        self.check().map(|()| vectors)
    }

    fn check(&self) -> Result<(), TeachError> {
        match BTreeSet::from_iter(&self.rooms).len() {
            actual @ ..2 => Err(TeachError::TooFewRooms { run: self.lesson.name(), method: self.method, actual }),
            _ => Ok(()),
        }
    }
}
