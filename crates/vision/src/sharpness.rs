//! How sharp an image is.

use hereabouts_core::Image;

const ROW_STEP: usize = 3;
const WIDE_STEP: usize = 4;

/// The energy of differences between neighbours over that of differences four pixels apart, across or down, whichever
/// is less. A crisp edge gives 0.25, and one smeared over many pixels 0.06, whatever the contrast.
pub fn sharpness(image: &Image) -> f32 {
    let (pixels, channels) = (image.pixels(), image.channels() as usize);
    let row = image.size().width * channels;
    let energy = |distance: usize| {
        let rows =
            pixels.chunks_exact(row.max(1)).zip(pixels.get(distance..).unwrap_or_default().chunks_exact(row.max(1)));
        // Differences within the noise count for nothing.
        let squares = |(a, b): (&[u8], &[u8])| {
            a.iter().zip(b).map(|(a, b)| u64::from(u16::from(a.abs_diff(*b).saturating_sub(2)).pow(2))).sum::<u64>()
        };
        rows.step_by(ROW_STEP).map(squares).sum::<u64>() as f32
    };
    let [across, down] = [channels, row].map(|step| energy(step) / energy(WIDE_STEP * step).max(1.0));
    across.min(down)
}
