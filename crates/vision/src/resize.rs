//! Scaling images.

use fast_image_resize::images::{Image as Target, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions};
use hereabouts_core::{Channels, Image, ImageError, Size};

/// Scales images, keeping its working memory between calls.
#[derive(Default)]
pub struct Resizer(fast_image_resize::Resizer);

impl Resizer {
    /// Writes `source`, scaled to `size`, into `target`.
    pub fn resize(&mut self, source: &Image, size: Size, target: &mut Image) -> Result<(), ImageError> {
        let kind = match source.channels() {
            Channels::Grey => PixelType::U8,
            Channels::Rgb => PixelType::U8x3,
        };
        // Hamming is as sharp as an area average, without its uneven weights at odd ratios. It cannot enlarge smoothly.
        let filter = if size.width < source.size().width { FilterType::Hamming } else { FilterType::CatmullRom };
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
        let pixels = target.reshape(size, source.channels())?;
        let from = ImageRef::new(source.size().width as u32, source.size().height as u32, source.pixels(), kind);
        let to = Target::from_slice_u8(size.width as u32, size.height as u32, pixels, kind);
        let resized = from.ok().zip(to.ok()).and_then(|(from, mut to)| self.0.resize(&from, &mut to, &options).ok());
        resized.ok_or(ImageError::Size(source.size()))
    }
}
