//! The operations on single values, as loops without branches that compile to the widest vectors at hand.

use super::{Activation, AdamStep, Loss, Noise, Table};
use fearless_simd::Simd;
use fearless_simd_macros::simd;
use hereabouts_core::Corruption;

#[simd]
pub fn gather<S: Simd>(_simd: S, table: &Table, rows: &[u32], out: &mut [f32]) {
    for (out, &row) in out.chunks_exact_mut(table.width).zip(rows) {
        table.copy_row(row as usize, out);
    }
}

/// `first` is the key plus the place of the first value.
#[simd]
pub fn corrupt<S: Simd>(_simd: S, noise: Noise, first: u32, clean: &[f32], out: &mut [f32]) {
    let (values, limit) = (out.iter_mut().zip(clean).enumerate(), (noise.level * 65536.0) as u32);
    if noise.kind == Corruption::Gaussian {
        for (place, (out, clean)) in values {
            // The sum of four bytes is near enough to normal, with a deviation of 147.8.
            let bits = scramble(first.wrapping_add(place as u32));
            let sum = (bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24);
            *out = clean + (sum as i32 - 510) as f32 * (noise.level / 147.8);
        }
    } else {
        let salt = u32::from(noise.kind == Corruption::SaltAndPepper);
        for (place, (out, &clean)) in values {
            let bits = scramble(first.wrapping_add(place as u32));
            *out = if bits >> 16 < limit { (bits & salt) as i32 as f32 } else { clean };
        }
    }
}

#[simd]
pub fn activate<S: Simd>(_simd: S, activation: Activation, biases: &[f32], sums: &mut [f32], slopes: &mut [f32]) {
    for (sums, slopes) in sums.chunks_exact_mut(biases.len()).zip(slopes.chunks_exact_mut(biases.len())) {
        let values = sums.iter_mut().zip(slopes).zip(biases);
        match activation {
            Activation::Linear => {
                for ((sum, slope), bias) in values {
                    (*sum, *slope) = (*sum + bias, 1.0);
                }
            }
            Activation::Sigmoid => {
                for ((sum, slope), bias) in values {
                    let gate = sigmoid(*sum + bias);
                    (*sum, *slope) = (gate, gate * (1.0 - gate));
                }
            }
            Activation::Swish => {
                for ((sum, slope), bias) in values {
                    let (input, gate) = (*sum + bias, sigmoid(*sum + bias));
                    (*sum, *slope) = (input * gate, gate + input * gate * (1.0 - gate));
                }
            }
        }
    }
}

#[simd]
pub fn compare<S: Simd>(_simd: S, loss: Loss, outputs: &[f32], targets: &[f32], out: &mut [f32]) {
    for ((out, output), target) in out.iter_mut().zip(outputs).zip(targets) {
        *out = if loss == Loss::Absolute { 1f32.copysign(output - target) } else { output - target };
    }
}

#[simd]
pub fn multiply<S: Simd>(_simd: S, factors: &[f32], out: &mut [f32]) {
    for (out, factor) in out.iter_mut().zip(factors) {
        *out *= factor;
    }
}

#[simd]
pub fn adam<S: Simd>(_simd: S, step: AdamStep, gradient: &[f32], moments: [&mut [f32]; 2], values: &mut [f32]) {
    let [means, squares] = moments;
    for (((value, gradient), mean), square) in values.iter_mut().zip(gradient).zip(means).zip(squares) {
        // A moment that decayed into the subnormal numbers would slow every later step.
        let gradient = gradient + 1e-15;
        *mean = gradient + step.keep[0] * (*mean - gradient);
        *square = gradient * gradient + step.keep[1] * (*square - gradient * gradient);
        *value -= step.rate * *mean / (square.sqrt() + step.floor);
    }
}

/// The finaliser of MurmurHash3.
#[inline(always)]
pub fn scramble(bits: u32) -> u32 {
    let bits = (bits ^ bits >> 16).wrapping_mul(0x85eb_ca6b);
    let bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
    bits ^ bits >> 16
}

/// Good to 3e-7. The library's `exp` is a call, which would keep the loop from using vectors.
#[inline(always)]
fn sigmoid(input: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // Wider limits would let products of slopes become subnormal.
    let power = input.clamp(-20.0, 20.0) * -std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let rest = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let tail = 1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0)));
    let whole = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    1.0 / (1.0 + whole * (1.0 + rest * (1.0 + rest * (0.5 + rest * tail))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sigmoid_is_accurate_and_passes_nan_on() {
        for input in (-3000..3000).map(|step| step as f32 / 100.0) {
            assert!((f64::from(sigmoid(input)) - 1.0 / (1.0 + f64::from(-input).exp())).abs() < 3e-7, "{input}");
        }
        assert!(sigmoid(f32::NAN).is_nan());
    }
}
