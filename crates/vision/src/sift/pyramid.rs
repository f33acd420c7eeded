//! The Gaussian scale space.

use crate::field::{Field, gaussian};
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_core::{Image, Size};

/// Scales searched in an octave, and the blur of its first image.
pub const LAYERS: usize = 3;
pub const FIRST_BLUR: f32 = 1.6;
/// The blur that a camera is taken to leave, in pixels of the doubled image.
const CAMERA_BLUR: f32 = 1.0;
/// An octave with a shorter side has no pixel far enough from its edges.
const LEAST_SIDE: usize = 11;

pub type Octave = [Field; LAYERS + 3];

#[derive(Default)]
pub struct Pyramid {
    octaves: Vec<Octave>,
}

impl Pyramid {
    pub fn octaves(&self) -> &[Octave] {
        &self.octaves
    }

    #[simd]
    pub fn build<S: Simd>(&mut self, simd: S, grey: &Image) {
        let count =
            (2 * grey.size().width.min(grey.size().height) / LEAST_SIDE).checked_ilog2().map_or(0, |last| last + 1);
        self.octaves.resize_with(count as usize, Default::default);
        let blur = |layer: usize| FIRST_BLUR * (layer as f32 / LAYERS as f32).exp2();
        let between = |from: f32, to: f32| gaussian((to * to - from * from).sqrt(), 4.0);
        let mut before: Option<&Field> = None;
        for octave in &mut self.octaves {
            let [first, doubled, ..] = octave;
            if let Some(before) = before {
                halve(before, first);
            } else {
                double(grey, doubled);
                let kernel = between(CAMERA_BLUR, FIRST_BLUR);
                first.filter_from(simd, doubled, &kernel, &kernel);
            }
            for layer in 1..octave.len() {
                let ((done, rest), kernel) = (octave.split_at_mut(layer), between(blur(layer - 1), blur(layer)));
                rest[0].filter_from(simd, &done[layer - 1], &kernel, &kernel);
            }
            before = Some(&octave[LAYERS]);
        }
    }
}

/// Bilinear, with the image's edges where they were.
#[inline(always)]
fn double(grey: &Image, out: &mut Field) {
    let Size { width, height } = grey.size();
    out.reshape(Size { width: 2 * width, height: 2 * height });
    let mut blended = vec![0.0; width + 2];
    for y in 0..2 * height {
        let other = if y % 2 == 0 { (y / 2).saturating_sub(1) } else { (y / 2 + 1).min(height - 1) };
        let [near, far] = [y / 2, other].map(|y| &grey.pixels()[y * width..][..width]);
        for ((out, &near), &far) in blended[1..].iter_mut().zip(near).zip(far) {
            *out = 0.75 * f32::from(near) + 0.25 * f32::from(far);
        }
        (blended[0], blended[width + 1]) = (blended[1], blended[width]);
        let threes = blended.iter().zip(&blended[1..]).zip(&blended[2..]);
        for (pair, ((left, middle), right)) in out.row_mut(y).as_chunks_mut().0.iter_mut().zip(threes) {
            *pair = [0.75 * middle + 0.25 * left, 0.75 * middle + 0.25 * right];
        }
    }
}

#[inline(always)]
fn halve(source: &Field, out: &mut Field) {
    out.reshape(Size { width: source.size.width / 2, height: source.size.height / 2 });
    for y in 0..out.size.height {
        for (out, [kept, _]) in out.row_mut(y).iter_mut().zip(source.row(2 * y).as_chunks().0) {
            *out = *kept;
        }
    }
}
