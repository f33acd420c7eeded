//! The paper's Figure 7: views, each beside its reconstruction.

use hereabouts::Error;
use hereabouts_core::stats;
use hereabouts_learn::dense::Table;
use hereabouts_regress::{Autoencoder, Feature};
use hereabouts_vision::{THUMBNAIL_SIDE, rgb_of};
use image::ImageEncoder;
use std::path::Path;

const PAIRS: [usize; 2] = [3, 3];
const ZOOM: usize = 4;
/// A thumbnail and the white line after it, in its own pixels.
const TILE: usize = THUMBNAIL_SIDE + 1;

/// Draws some of the HSV `features` as a PNG file.
pub fn draw(path: &Path, autoencoder: &Autoencoder, features: &[u8]) -> Result<(), Error> {
    let views = Vec::from_iter(features.chunks_exact(Feature::Hsv.width()));
    let tiles = Vec::from_iter(stats::spread(views.len(), PAIRS[0] * PAIRS[1]).flat_map(|view| {
        let mut values = vec![0.0; views[view].len()];
        Table::widen(views[view], &mut values);
        let rebuilt = autoencoder.decoder.apply(autoencoder.encoder.apply(values));
        [views[view].to_vec(), rebuilt.iter().map(|value| (255.0 * value).round() as u8).collect()]
    }));
    let picture =
        image::RgbImage::from_fn((2 * PAIRS[0] * TILE * ZOOM) as u32, (PAIRS[1] * TILE * ZOOM) as u32, |x, y| {
            let [x, y] = [x, y].map(|place| place as usize / ZOOM);
            let tile =
                tiles.get(y / TILE * 2 * PAIRS[0] + x / TILE).filter(|_| (x % TILE).max(y % TILE) < THUMBNAIL_SIDE);
            image::Rgb(tile.map_or([255; 3], |tile| rgb_of(tile.as_chunks().0[y % TILE * THUMBNAIL_SIDE + x % TILE])))
        });
    hereabouts::write_atomically(path, |out| {
        let encoder = image::codecs::png::PngEncoder::new(out);
        encoder
            .write_image(&picture, picture.width(), picture.height(), image::ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)
    })
}
