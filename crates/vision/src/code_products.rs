//! Dot products of one code with many, by halves.
//!
//! Codes are laid out in words of 32 bits, so that one vector holds the same word of many queries. A word holds two
//! values, or four where the processor can multiply and sum four bytes in one step (AVX-512).

use crate::{CODE_WIDTH, Code};
use fearless_simd::Level;
use fearless_simd::prelude::*;

/// Queries are laid out in groups of this many: four of the widest vectors.
pub const GROUP: usize = 64;
const WORDS: usize = CODE_WIDTH / 2;

/// By word, then query.
#[repr(align(64))]
pub struct Group([[i32; GROUP]; WORDS]);

pub struct Target([i32; WORDS]);

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// The sums, plus the products of each lane's four bytes with four unsigned ones.
    #[inline(always)]
    fn add_products(avx512: Avx512, sums: [i32; 16], signed: [i32; 16], unsigned: i32) -> [i32; 16] {
        use fearless_simd::i32x16;
        use std::arch::x86_64::{_mm512_dpbusd_epi32, _mm512_set1_epi32};
        let [sums, signed] = [i32x16::load_array(avx512, sums), i32x16::load_array(avx512, signed)];
        i32x16::simd_from(avx512, _mm512_dpbusd_epi32(sums.into(), _mm512_set1_epi32(unsigned), signed.into())).into()
    }
);

#[inline(always)]
fn packs_four(_level: Level) -> bool {
    #[cfg(target_arch = "x86_64")]
    return _level.as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl Target {
    #[inline]
    pub fn new(level: Level, code: &Code) -> Self {
        // That step takes one side unsigned, so 128 is added here, and taken off by each query's starting sums.
        Self(if packs_four(level) {
            bytemuck::cast([code.map(|value| value ^ i8::MIN); 2])
        } else {
            bytemuck::cast(code.map(i16::from))
        })
    }
}

impl Group {
    pub fn new() -> Self {
        Self([[0; GROUP]; WORDS])
    }

    pub fn fill(&mut self, level: Level, codes: &[Code]) {
        for (slot, code) in codes.iter().enumerate() {
            if packs_four(level) {
                let words: [i32; WORDS / 2] = bytemuck::cast(*code);
                self.0.iter_mut().zip(words).for_each(|(row, word)| row[slot] = word);
                for (starts, half) in self.0[WORDS / 2..].iter_mut().zip(code.as_chunks::<{ CODE_WIDTH / 2 }>().0) {
                    starts[slot] = -128 * i32::from(half.iter().map(|&value| i16::from(value)).sum::<i16>());
                }
            } else {
                self.0.iter_mut().zip(Target::new(level, code).0).for_each(|(row, word)| row[slot] = word);
            }
        }
    }

    /// The products of one half of a target with four vectors of queries, from the `first` on.
    #[inline(always)]
    pub fn dot_half<S: Simd>(&self, simd: S, first: usize, target: &Target, half: usize) -> [S::i32s; 4] {
        let (mut sums, lanes) = ([S::i32s::splat(simd, 0); 4], S::i32s::LEN);
        #[cfg(target_arch = "x86_64")]
        if let Some(avx512) = simd.level().as_avx512() {
            for (part, sum) in sums.iter_mut().enumerate() {
                let mut total = self.0[WORDS / 2 + half].as_chunks().0[part];
                for word in half * WORDS / 4..(half + 1) * WORDS / 4 {
                    total = add_products(avx512, total, self.0[word].as_chunks().0[part], target.0[word]);
                }
                *sum = S::i32s::from_slice(simd, &total[..lanes]);
            }
            return sums;
        }
        for word in half * WORDS / 2..(half + 1) * WORDS / 2 {
            let pair: S::i16s = S::i32s::splat(simd, target.0[word]).bitcast();
            for (part, sum) in sums.iter_mut().enumerate() {
                let pairs: S::i16s =
                    S::i32s::from_slice(simd, &self.0[word][first + part * lanes..][..lanes]).bitcast();
                *sum += pairs.pairwise_dot_product(pair);
            }
        }
        sums
    }
}
