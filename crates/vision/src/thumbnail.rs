//! Tiny pictures by area resampling, in grey or in hue, saturation and value.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use hereabouts_core::{Channels, Image};

/// A thumbnail's width and height.
pub const THUMBNAIL_SIDE: usize = 28;

/// Red, green and blue from 0 to 255, row by row. Each is the mean of the area that it covers, parts of pixels included.
pub type Thumbnail = [[f32; 3]; THUMBNAIL_SIDE * THUMBNAIL_SIDE];

/// Shrinks an image of any shape.
pub fn thumbnail(image: &Image) -> Thumbnail {
    dispatch!(Level::new(), simd => shrink(simd, image))
}

#[simd]
fn shrink<S: Simd>(_simd: S, image: &Image) -> Thumbnail {
    let (size, channels) = (image.size(), image.channels() as usize);
    let (mut thumbnail, mut columns) = ([[0.0; 3]; _], vec![0.0f32; size.width * channels]);
    let to_channel = usize::from(image.channels() == Channels::Rgb);
    for (cell_y, cells) in thumbnail.chunks_exact_mut(THUMBNAIL_SIDE).enumerate() {
        columns.fill(0.0);
        for (y, share) in covered(cell_y, size.height) {
            let row = &image.pixels()[y * columns.len()..][..columns.len()];
            for (sum, &level) in columns.iter_mut().zip(row) {
                *sum += share * f32::from(level);
            }
        }
        for (cell_x, cell) in cells.iter_mut().enumerate() {
            for (x, share) in covered(cell_x, size.width) {
                for (channel, sum) in cell.iter_mut().enumerate() {
                    *sum += share * columns[x * channels + channel * to_channel];
                }
            }
        }
    }
    thumbnail
}

/// The pixels of a side that a cell covers, and each one's share of the cell.
#[inline(always)]
fn covered(cell: usize, side: usize) -> impl Iterator<Item = (usize, f32)> {
    let (from, to, unit) = (cell * side, (cell + 1) * side, (side as f32).recip());
    (from / THUMBNAIL_SIDE..to.div_ceil(THUMBNAIL_SIDE)).map(move |pixel| {
        (pixel, (to.min((pixel + 1) * THUMBNAIL_SIDE) - from.max(pixel * THUMBNAIL_SIDE)) as f32 * unit)
    })
}

/// A colour's brightness, by BT.601.
pub fn grey_of([red, green, blue]: [f32; 3]) -> u8 {
    (0.299 * red + 0.587 * green + 0.114 * blue + 0.5) as u8
}

/// A colour's hue, saturation and value, each from 0 to 255.
pub fn hsv_of([red, green, blue]: [f32; 3]) -> [u8; 3] {
    let value = red.max(green).max(blue);
    let chroma = value - red.min(green).min(blue);
    let sextant = match value {
        // Rounding alone must not give a grey pixel a hue.
        _ if chroma < 0.01 => 0.0,
        _ if value == red => (green - blue) / chroma + if green < blue { 6.0 } else { 0.0 },
        _ if value == green => (blue - red) / chroma + 2.0,
        _ => (red - green) / chroma + 4.0,
    };
    [sextant * 42.5, 255.0 * chroma / value.max(1.0), value].map(|level| (level + 0.5) as u8)
}

/// The inverse of [`hsv_of`].
pub fn rgb_of([hue, saturation, value]: [u8; 3]) -> [u8; 3] {
    [5.0, 3.0, 1.0].map(|offset: f32| {
        let turn = (offset + f32::from(hue) / 42.5) % 6.0;
        (f32::from(value) * (1.0 - f32::from(saturation) / 255.0 * turn.min(4.0 - turn).clamp(0.0, 1.0)) + 0.5) as u8
    })
}
