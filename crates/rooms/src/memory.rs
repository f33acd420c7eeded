//! The taught images' vectors, to find those that a query is most like.

use crate::{Album, unit};
use hereabouts_core::{ArrayError, Arrays, seeded, stats};
use hereabouts_learn::principal_components;
use hereabouts_vision::dot_flat_rows;

/// A room's likeness is the mean over its so many most alike images.
const NEIGHBOURS: usize = 3;
/// This share of the images is taken to show other places than the query's, and sets the level of chance likeness.
const UNRELATED_SHARE: f32 = 0.8;
/// The deviation of a stored value. A quarter of the range of a byte leaves room for the largest.
const STORED_DEVIATION: f32 = 16.0;
/// Whitening levels this many principal axes, learned from this many images, but fewer axes for few images.
const COMMON_AXES: usize = 128;
const COMMON_SAMPLE: usize = 2000;
const VIEWS_AN_AXIS: usize = 12;
const VIEWS_AT_ONCE: usize = 1024;

pub struct Memory {
    mean: Vec<f32>,
    /// Each vector less the mean, at one length, padded for the kernel.
    rows: Vec<i8>,
    rooms: Vec<usize>,
    room_count: usize,
}

/// How a query compares with what was taught.
pub struct Likeness {
    /// For each room: from -1 to 1, and -1 without images.
    pub rooms: Vec<f32>,
    /// How like an image of another place it is, by chance.
    pub chance: f32,
}

impl Likeness {
    pub fn best(&self) -> f32 {
        self.rooms.iter().copied().fold(-1.0, f32::max)
    }
}

impl Memory {
    /// With `whitens`, what many taught images have in common counts for less. Doing that to the stored side of each
    /// product alone costs a query nothing.
    pub fn new(album: &Album, vectors: &[Vec<f32>], whitens: bool) -> Self {
        let width = vectors.first().map_or(0, Vec::len);
        let mut mean = vec![0.0; width];
        for vector in vectors {
            mean.iter_mut().zip(vector).for_each(|(mean, value)| *mean += value / vectors.len() as f32);
        }
        let mut memory = Self { mean, rows: Vec::new(), rooms: album.rooms.clone(), room_count: album.lesson.rooms };
        let common = whitens.then(|| {
            let sample = stats::spread(vectors.len(), COMMON_SAMPLE).flat_map(|view| memory.centred(&vectors[view]));
            let count = COMMON_AXES.min(vectors.len() / VIEWS_AN_AXIS);
            principal_components(sample.collect(), width, count, &mut seeded(album.lesson.seed))
        });
        for vectors in vectors.chunks(VIEWS_AT_ONCE) {
            let mut centred = Vec::from_iter(vectors.iter().flat_map(|vector| memory.centred(vector)));
            common.iter().for_each(|common| common.level(&mut centred));
            let rows = centred.chunks_exact(width).flat_map(|vector| stored(&unit(vector.into())));
            memory.rows.extend(rows.map(|value| value as i8));
        }
        memory
    }

    pub fn views(&self) -> usize {
        self.rooms.len()
    }

    /// The query's cosine to each taught image.
    fn cosines(&self, vector: &[f32]) -> Vec<f32> {
        let mut products = Vec::new();
        dot_flat_rows(&self.rows, &stored(&self.centred(vector)), &mut products);
        let unit = (STORED_DEVIATION.powi(2) * self.mean.len() as f32).recip();
        products.iter().map(|&product| product as f32 * unit).collect()
    }

    /// Compares a query with the taught images that `counts` admits.
    pub fn likeness(&self, vector: &[f32], counts: impl Fn(usize) -> bool) -> Likeness {
        let cosines = self.cosines(vector);
        let (mut nearest, mut all) = (vec![[f32::MIN; NEIGHBOURS]; self.room_count], Vec::with_capacity(cosines.len()));
        for (_, (&cosine, &room)) in cosines.iter().zip(&self.rooms).enumerate().filter(|(view, _)| counts(*view)) {
            all.push(cosine);
            if cosine > nearest[room][0] {
                nearest[room][0] = cosine;
                nearest[room].sort_by(f32::total_cmp);
            }
        }
        let mean_of = |nearest: &[f32; NEIGHBOURS]| {
            let found = &nearest[nearest.partition_point(|&cosine| cosine == f32::MIN)..];
            if found.is_empty() { -1.0 } else { found.iter().sum::<f32>() / found.len() as f32 }
        };
        let (rooms, unrelated) =
            (Vec::from_iter(nearest.iter().map(mean_of)), (UNRELATED_SHARE * all.len() as f32) as usize);
        if unrelated > 0 {
            all.select_nth_unstable_by(unrelated, f32::total_cmp);
        }
        let chance =
            (all[..unrelated].iter().map(|cosine| cosine * cosine).sum::<f32>() / unrelated.max(1) as f32).sqrt();
        // A few images give a poor estimate, but it cannot be below that of independent values.
        Likeness { rooms, chance: chance.max(0.7 / (self.mean.len() as f32).sqrt()) }
    }

    fn centred(&self, vector: &[f32]) -> Vec<f32> {
        unit(vector.iter().zip(&self.mean).map(|(value, mean)| value - mean).collect())
    }

    pub fn save(&self, arrays: &mut Arrays) {
        arrays.put("views.mean", self.mean.len(), &self.mean);
        arrays.put("views.vectors", padded(self.mean.len()), &self.rows);
        arrays.put_indices("views.rooms", self.rooms.iter().copied().map(Some));
    }

    pub fn load(arrays: &Arrays, width: usize, room_count: usize) -> Result<Self, ArrayError> {
        let rooms = Vec::from_iter(arrays.indices("views.rooms", room_count)?.into_iter().flatten());
        let rows = arrays.get("views.vectors", Some(rooms.len()), padded(width))?;
        Ok(Self { mean: arrays.get("views.mean", Some(1), width)?, rows, rooms, room_count })
    }
}

/// A unit vector as whole numbers that fit in a byte.
fn stored(vector: &[f32]) -> Vec<i16> {
    let scale = STORED_DEVIATION * (vector.len() as f32).sqrt();
    let mut values = Vec::from_iter(
        vector.iter().map(|value| (value * scale + 0.5f32.copysign(*value)).clamp(-127.0, 127.0) as i16),
    );
    values.resize(padded(vector.len()), 0);
    values
}

fn padded(width: usize) -> usize {
    width.next_multiple_of(64)
}
