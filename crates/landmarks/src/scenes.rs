//! Whole-image descriptors, to find the taught views that look like a query: VLAD (Jegou et al., 2010) over a
//! vocabulary learned from the site, whitened and cut short.

use hereabouts_core::{Random, stats};
use hereabouts_learn::{principal_components, spherical_kmeans};
use hereabouts_vision::{CODE_WIDTH, Code, Matcher, NO_REVERSAL, code_of, dot_rows, similarity};
use rayon::prelude::*;

pub const WORDS: usize = 128;
pub const VLAD_WIDTH: usize = WORDS * CODE_WIDTH;
pub const SCENE_WIDTH: usize = 128;
/// Codes that the vocabulary is learned from, and views that the axes are learned from.
const VOCABULARY_SAMPLE: usize = 60_000;
const AXES_SAMPLE: usize = 2000;
/// Each axis is divided by its deviation to this power.
const WHITENING: f32 = 0.5;

pub struct SceneIndex {
    pub words: Vec<Code>,
    /// Up to [`SCENE_WIDTH`] principal axes, each stretched to fill its bytes.
    pub axes: Vec<[i8; VLAD_WIDTH]>,
    /// The gain and the offset that turn a product with each axis into a whitened value.
    pub scaling: Vec<[f32; 2]>,
    /// Each taught view's descriptor: a unit vector times [`SCENE_ONE`].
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
        let step = views.iter().map(Vec::len).sum::<usize>().div_ceil(VOCABULARY_SAMPLE).max(1);
        // A word stands for its reversal too, so the sample is turned one way.
        let sample = views
            .iter()
            .flatten()
            .step_by(step)
            .map(|code| reversed_if(code[CODE_WIDTH / 2] < 0, code).map(|value| f32::from(value) / 127.0));
        let words: Vec<Code> =
            spherical_kmeans(&sample.collect::<Vec<_>>(), WORDS, random).iter().map(code_of).collect();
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
        let describe = |(matcher, products): &mut (Matcher, Vec<i32>), codes: &Vec<Code>| {
            index.shorten(&vlad_of(matcher, codes), products).map(|value| value.clamp(-127, 127) as i8)
        };
        index.views = views.par_iter().map_init(Default::default, describe).collect();
        index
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

/// For each word, the direction in which the codes nearest to it differ from it.
fn vlad(words: &[Code], codes: &[Code], matcher: &mut Matcher) -> [i16; VLAD_WIDTH] {
    let mut sums = [[0i32; CODE_WIDTH]; WORDS];
    for (code, [nearest, ..]) in codes.iter().zip(matcher.nearest(words, 0.0)) {
        let word = &words[nearest.index()];
        let code = reversed_if(nearest.similarity() > similarity(code, word, NO_REVERSAL) + 1e-5, code);
        // Only the part of a code across its word counts: the part along it says little but how many there are.
        let along = (nearest.similarity() * 128.0) as i16;
        for (index, sum) in sums[nearest.index()].iter_mut().enumerate() {
            *sum += i32::from(i16::from(code[index]) * 128 - along * i16::from(word[index]));
        }
    }
    let mut vlad = [0; VLAD_WIDTH];
    for (out, sum) in vlad.as_chunks_mut().0.iter_mut().zip(sums) {
        *out = code_of(&sum.map(|value| value as f32)).map(i16::from);
    }
    vlad
}

#[inline]
fn reversed_if(reverse: bool, code: &Code) -> Code {
    let sign = if reverse { -1 } else { 1 };
    std::array::from_fn(|index| if index < CODE_WIDTH / 2 { code[index] } else { code[index].wrapping_mul(sign) })
}
