//! Exhaustive nearest neighbours among short 8-bit unit vectors.

use crate::code_products::{GROUP, Group, Target};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;

/// Values in a [`Code`].
pub const CODE_WIDTH: usize = 32;
/// A unit vector times 127. Reversing an image's contrast leaves its first half, the *even* one, as it is, and negates
/// its second, *odd* half. So one comparison also finds the window that is bright by day and dark by night.
pub type Code = [i8; CODE_WIDTH];
/// The similarity of a code to itself.
pub const CODE_ONE: f32 = 127.0 * 127.0;

/// A penalty that no reversed match can make up for.
pub const NO_REVERSAL: f32 = 2.0;

const HALF: usize = CODE_WIDTH / 2;
/// Neighbours kept for each query.
const KEPT: usize = 3;

/// The code that points the way `vector` does.
#[inline(always)]
pub fn code_of(vector: &[f32; CODE_WIDTH]) -> Code {
    let mut squares = [0.0; 8];
    for part in vector.as_chunks::<8>().0 {
        for (square, value) in squares.iter_mut().zip(part) {
            *square += value * value;
        }
    }
    let (scale, mut code) = (127.0 / squares.iter().sum::<f32>().sqrt().max(1e-12), [0; CODE_WIDTH]);
    for (byte, value) in code.iter_mut().zip(vector) {
        *byte = byte_of(value * scale);
    }
    code
}

/// The whole number nearest to a value between -128 and 127.
#[inline]
pub fn byte_of(value: f32) -> i8 {
    // Adding 1.5 * 2^23 rounds, and leaves the result in the float's low bits. Unlike a cast, it vectorises.
    (value + 12_582_912.0).to_bits() as i8
}

/// The cosine between two codes or, if that is more, the cosine with the contrast of one reversed, less a penalty.
#[inline]
pub fn similarity(a: &Code, b: &Code, reversal_penalty: f32) -> f32 {
    let dot =
        |a: &[i8], b: &[i8]| a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32 / CODE_ONE;
    let (even, odd) = (dot(&a[..HALF], &b[..HALF]), dot(&a[HALF..], &b[HALF..]));
    even + odd.max(-odd - reversal_penalty)
}

/// A target and its similarity in one word, so that a single comparison orders both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Neighbour(i32);

impl Neighbour {
    /// The target's place in the order given. Past the last target if there were too few.
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0 as u16)
    }

    /// Its cosine to the query.
    #[inline]
    pub fn similarity(self) -> f32 {
        (self.0 >> 16) as f32 / CODE_ONE
    }
}

/// Matches one set of queries against sets of targets, keeping its working memory.
pub struct Matcher {
    level: Level,
    queries: Vec<Group>,
    count: usize,
    targets: Vec<Target>,
    nearest: Vec<[Neighbour; KEPT]>,
}

impl Default for Matcher {
    fn default() -> Self {
        Self::new(Level::new())
    }
}

impl Matcher {
    /// Targets past this many are ignored.
    pub const MAX_TARGETS: usize = u16::MAX as usize;

    /// A matcher on the given vector instructions. The default takes the widest that the processor has.
    pub fn new(level: Level) -> Self {
        // A build may switch some instructions off, and the layout must suit those that are really used.
        let level = dispatch!(level, simd => simd.level());
        Self { level, queries: Vec::new(), count: 0, targets: Vec::new(), nearest: Vec::new() }
    }

    /// Sets the queries for the searches that follow.
    pub fn set_queries(&mut self, queries: &[Code]) {
        self.count = queries.len();
        self.queries.resize_with(queries.len().div_ceil(GROUP), Group::new);
        queries.chunks(GROUP).zip(&mut self.queries).for_each(|(codes, group)| group.fill(self.level, codes));
    }

    /// Each query's three best targets by [`similarity`], in order.
    pub fn nearest<'a>(
        &mut self,
        targets: impl IntoIterator<Item = &'a Code>,
        reversal_penalty: f32,
    ) -> &[[Neighbour; KEPT]] {
        self.targets.clear();
        self.targets.extend(targets.into_iter().take(Self::MAX_TARGETS).map(|code| Target::new(self.level, code)));
        self.nearest.clear();
        dispatch!(self.level, simd => self.search(simd, (reversal_penalty.min(NO_REVERSAL) * CODE_ONE) as i32));
        &self.nearest[..self.count]
    }

    #[simd]
    fn search<S: Simd>(&mut self, simd: S, penalty: i32) {
        let lanes = S::i32s::LEN;
        let targets: &[Target] = &self.targets;
        for group in &self.queries {
            for first in (0..GROUP).step_by(4 * lanes) {
                let mut best = [[S::i32s::splat(simd, i32::MIN | 0xffff); KEPT]; 4];
                for (index, target) in targets.iter().enumerate() {
                    let (evens, odds) =
                        (group.dot_half(simd, first, target, 0), group.dot_half(simd, first, target, 1));
                    for (part, best) in best.iter_mut().enumerate() {
                        let key = ((evens[part] + odds[part].max(S::i32s::splat(simd, -penalty) - odds[part])) << 16)
                            | index as i32;
                        *best = [best[0].max(key), best[1].max(best[0].min(key)), best[2].max(best[1].min(key))];
                    }
                }
                for [first, second, third] in best {
                    let ranks = (0..lanes)
                        .map(|lane| [Neighbour(first[lane]), Neighbour(second[lane]), Neighbour(third[lane])]);
                    self.nearest.extend(ranks);
                }
            }
        }
    }
}
