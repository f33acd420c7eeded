//! The vector of locally aggregated descriptors (Jegou et al., 2010), over a vocabulary learned from the site.

use hereabouts_core::Random;
use hereabouts_learn::spherical_kmeans;
use hereabouts_vision::{CODE_WIDTH, Code, Matcher, NO_REVERSAL, code_of, similarity};

/// The words in a vocabulary.
pub const WORDS: usize = 128;
/// The values in a descriptor.
pub const VLAD_WIDTH: usize = WORDS * CODE_WIDTH;
/// Codes that the vocabulary is learned from.
const VOCABULARY_SAMPLE: usize = 60_000;

/// A vocabulary for these views' codes.
pub fn learn_words(views: &[Vec<Code>], random: &mut Random) -> Vec<Code> {
    let step = views.iter().map(Vec::len).sum::<usize>().div_ceil(VOCABULARY_SAMPLE).max(1);
    // A word stands for its reversal too, so the sample is turned one way.
    let sample = views
        .iter()
        .flatten()
        .step_by(step)
        .map(|code| reversed_if(code[CODE_WIDTH / 2] < 0, code).map(|value| f32::from(value) / 127.0));

    spherical_kmeans(&sample.collect::<Vec<_>>(), WORDS, random).iter().map(code_of).collect()
}

/// For each word, the direction in which the codes nearest to it differ from it. `matcher` holds the codes as its queries.
pub fn vlad(words: &[Code], codes: &[Code], matcher: &mut Matcher) -> [i16; VLAD_WIDTH] {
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
