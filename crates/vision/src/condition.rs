//! Measures how dark and how noisy an image is, to set how it is smoothed and what counts as a corner.

use hereabouts_core::Image;

/// About this many pixels are sampled.
const SAMPLES: usize = 3000;
/// What the bright end of a well exposed image reaches.
const EXPOSED_LEVEL: f32 = 160.0;
/// Past this gain, rounding to whole grey levels makes corners of its own.
const MAX_GAIN: f32 = 8.0;
/// The noise after gain, in grey levels, above which each further smoothing pass is made.
const NOISE_FOR_PASS: [f32; 2] = [4.0, 10.0];

/// How to treat one image.
#[derive(Clone, Copy, Debug)]
pub struct Conditioning {
    /// What would bring it to a usual brightness. Thresholds are divided by this, which spares a pass over the pixels.
    pub gain: f32,
    /// Smoothing passes at full size, beyond the one that every image gets.
    pub extra_smoothing: usize,
}

/// `grey` is at least 3x3.
pub fn measure(grey: &Image) -> Conditioning {
    let (width, pixels) = (grey.size().width, grey.pixels());
    let (mut levels, mut ripples) = ([0u32; 256], [0u32; 256]);
    // An odd step keeps clear of JPEG's 8x8 grid.
    let step = (pixels.len() / SAMPLES).isqrt() | 1;
    for y in (0..grey.size().height - 2).step_by(step) {
        for x in (0..width - 2).step_by(step) {
            let bend = |row: usize| {
                let three = &pixels[(y + row) * width + x..][..3];
                i32::from(three[0]) - 2 * i32::from(three[1]) + i32::from(three[2])
            };
            levels[usize::from(pixels[y * width + x])] += 1;
            ripples[(bend(0) - 2 * bend(1) + bend(2)).unsigned_abs().min(255) as usize] += 1;
        }
    }
    let gain = (EXPOSED_LEVEL / rank(&levels, 0.95).max(1.0)).clamp(1.0, MAX_GAIN);
    // The mask (Immerkaer, 1996) cancels edges and ramps, and multiplies white noise by 6. Texture adds to it in places,
    // noise everywhere, so a low rank tells them apart: 30% of normal values lie within 0.385 deviations.
    let noise = rank(&ripples, 0.3) / (6.0 * 0.385);
    Conditioning { gain, extra_smoothing: NOISE_FOR_PASS.iter().filter(|&&limit| noise * gain > limit).count() }
}

fn rank(histogram: &[u32; 256], share: f32) -> f32 {
    let mut left = share * histogram.iter().sum::<u32>() as f32;
    let reached = histogram.iter().position(|&count| {
        left -= count as f32;
        left <= 0.0
    });
    reached.unwrap_or(255) as f32
}
