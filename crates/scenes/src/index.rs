//! Finds the taught views that look like a query, by their VLAD descriptors, whitened and cut short.

use crate::{VLAD_WIDTH, learn_words, vlad};
use hereabouts_core::{Random, stats};
use hereabouts_learn::principal_components;
use hereabouts_vision::{Code, Matcher, dot_rows};
use rayon::prelude::*;

/// The values in a view's descriptor.
pub const SCENE_WIDTH: usize = 128;
/// Views that the axes are learned from.
const AXES_SAMPLE: usize = 2000;
/// Each axis is divided by its deviation to this power.
const WHITENING: f32 = 0.5;

/// The taught views' descriptors, and the way to a query's.
#[derive(Clone)]
pub struct SceneIndex {
    /// The vocabulary.
    pub words: Vec<Code>,
    /// Up to [`SCENE_WIDTH`] principal axes, each stretched to fill its bytes.
    pub axes: Vec<[i8; VLAD_WIDTH]>,
    /// The gain and the offset that turn a product with each axis into a whitened value.
    pub scaling: Vec<[f32; 2]>,
    /// Each taught view's descriptor: a unit vector times 300.
    pub views: Vec<[i8; SCENE_WIDTH]>,
}

/// Whitened values are all about 1/11, so this scale rarely clips.
const SCENE_ONE: f32 = 300.0;

/// Working memory for a search.
#[derive(Default)]
pub struct SceneSearch {
    products: Vec<i32>,
    /// Each view's cosine to the query, and its number.
    pub ranked: Vec<(f32, usize)>,
}

impl SceneIndex {
    /// Learns from each view's codes.
    pub fn learn(views: &[Vec<Code>], random: &mut Random) -> Self {
        let words = learn_words(views, random);
        let vlad_of = |matcher: &mut Matcher, codes: &[Code]| {
            matcher.set_queries(codes);
            vlad(&words, codes, matcher)
        };

        let sample: Vec<usize> = stats::spread(views.len(), AXES_SAMPLE).collect();
        let mut vlads = vec![0.0; sample.len() * VLAD_WIDTH];
        vlads.par_chunks_mut(VLAD_WIDTH).zip(sample).for_each_init(Matcher::default, |matcher, (row, view)| {
            row.copy_from_slice(&vlad_of(matcher, &views[view]).map(f32::from));
        });
        // The weakest axes of a small sample are its noise, which whitening would magnify.
        let components = principal_components(vlads, VLAD_WIDTH, SCENE_WIDTH.min(views.len().div_ceil(3)), random);
        let (axes, scaling) = (components.axes.iter().zip(&components.deviations))
            .map(|(axis, deviation)| {
                let stretch = 127.0 / axis.iter().fold(0.0, |most: f32, value| most.max(value.abs()));
                let bytes: [i8; VLAD_WIDTH] = std::array::from_fn(|index| (axis[index] * stretch).round() as i8);
                let at_mean: f32 = bytes.iter().zip(&components.mean).map(|(&byte, mean)| f32::from(byte) * mean).sum();
                let gain = deviation.powf(-WHITENING) / stretch;
                (bytes, [gain, -at_mean * gain])
            })
            .unzip();

        let mut index = Self { words: words.clone(), axes, scaling, views: Vec::new() };
        index.add_views(views);
        index
    }

    /// Describes more views, by each one's codes.
    pub fn add_views(&mut self, views: &[Vec<Code>]) {
        let describe = |(matcher, products): &mut (Matcher, Vec<i32>), codes: &Vec<Code>| {
            matcher.set_queries(codes);
            self.shorten(&vlad(&self.words, codes, matcher), products).map(|value| value.clamp(-127, 127) as i8)
        };
        let described: Vec<_> = views.par_iter().map_init(Default::default, describe).collect();
        self.views.extend(described);
    }

    /// Scores every view against the codes that `matcher` holds as its queries.
    pub fn score(&self, codes: &[Code], matcher: &mut Matcher, search: &mut SceneSearch) {
        let scene = self.shorten(&vlad(&self.words, codes, matcher), &mut search.products);
        dot_rows(&self.views, &scene, &mut search.products);
        search.ranked.clear();
        search.ranked.extend(search.products.iter().map(|&product| product as f32 / (SCENE_ONE * SCENE_ONE)).zip(0..));
    }

    fn shorten(&self, vlad: &[i16; VLAD_WIDTH], products: &mut Vec<i32>) -> [i16; SCENE_WIDTH] {
        dot_rows(&self.axes, vlad, products);
        let mut scene = [0.0; SCENE_WIDTH];
        for ((value, &product), [gain, offset]) in scene.iter_mut().zip(&*products).zip(&self.scaling) {
            *value = product as f32 * gain + offset;
        }
        let scale = SCENE_ONE / scene.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
        scene.map(|value| (value * scale).round() as i16)
    }
}
