//! Image files.

use hereabouts_core::{Channels, Image, ImageError, ImageSource, Size};
use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer};
use std::path::{Path, PathBuf};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

/// The last few cannot be decoded. They count as images so that a phone's pictures are reported, not passed over.
const EXTENSIONS: [&str; 10] = ["jpg", "jpeg", "png", "pgm", "ppm", "bmp", "heic", "heif", "webp", "avif"];

/// Images kept one to a file.
pub struct ImageFiles(pub Vec<PathBuf>);

impl ImageSource for ImageFiles {
    fn read(&self, index: usize, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        read_image(self.0.get(index).ok_or_else(|| unreadable("the run has no such frame"))?, wanted, image)
    }
}

pub(crate) fn has_image_extension(path: &Path) -> bool {
    path.extension().is_some_and(|actual| EXTENSIONS.iter().any(|known| actual.eq_ignore_ascii_case(known)))
}

/// Reads a JPEG, PNG, PNM or BMP file into `image`, as [`decode_image`] does.
pub fn read_image(path: &Path, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
    decode_image(&std::fs::read(path).map_err(unreadable)?, wanted, image)
}

/// Decodes an image into `image`, upright if a JPEG says how. It may come out with other channels than those wanted.
pub fn decode_image(bytes: &[u8], wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
    if bytes.starts_with(&[0xff, 0xd8]) {
        return decode_jpeg(bytes, wanted, image);
    }
    let format = image::guess_format(bytes).map_err(|_| unreadable("it is not a JPEG, PNG, PNM or BMP image"))?;
    take(image::load_from_memory_with_format(bytes, format).map_err(unreadable)?, image)
}

fn take(decoded: DynamicImage, image: &mut Image) -> Result<(), ImageError> {
    let size = Size { width: decoded.width() as usize, height: decoded.height() as usize };
    *image = match decoded.color().has_color() {
        true => Image::new(size, Channels::Rgb, decoded.into_rgb8().into_raw())?,
        false => Image::new(size, Channels::Grey, decoded.into_luma8().into_raw())?,
    };
    Ok(())
}

/// Asking for grey skips the colour planes, which `image` cannot do.
fn decode_jpeg(bytes: &[u8], wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(bytes), DecoderOptions::new_fast().set_strict_mode(false));
    let damaged = |error| unreadable(format!("the JPEG is damaged or cut short ({error})"));
    decoder.decode_headers().map_err(damaged)?;
    let (channels, space) = match (wanted, decoder.input_colorspace()) {
        (Channels::Grey, Some(ColorSpace::YCbCr)) | (_, Some(ColorSpace::Luma)) => (Channels::Grey, ColorSpace::Luma),
        _ => (Channels::Rgb, ColorSpace::RGB),
    };
    // Only strict mode notices a file that was cut short. On the headers it would refuse the padding that webcams add.
    decoder.set_options(decoder.options().set_strict_mode(true).jpeg_set_out_colorspace(space));
    let (width, height) = decoder.dimensions().unwrap_or_default();
    // Each block of 64 pixels takes at least a bit, so no memory is spent on what a short file merely claims.
    if width * height > 1024 * bytes.len() {
        return Err(unreadable(format!("the JPEG claims {width}x{height} pixels, but has only {} bytes", bytes.len())));
    }
    decoder.decode_into(image.reshape(Size { width, height }, channels)?).map_err(damaged)?;
    match decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif)) {
        None | Some(Orientation::NoTransforms) => Ok(()),
        Some(orientation) => turn_upright(image, orientation),
    }
}

fn turn_upright(image: &mut Image, orientation: Orientation) -> Result<(), ImageError> {
    let (width, height, pixels) = (image.size().width as u32, image.size().height as u32, image.pixels().to_vec());
    let stored = match image.channels() {
        Channels::Grey => ImageBuffer::from_raw(width, height, pixels).map(DynamicImage::ImageLuma8),
        Channels::Rgb => ImageBuffer::from_raw(width, height, pixels).map(DynamicImage::ImageRgb8),
    };
    let mut stored = stored.ok_or(ImageError::Size(image.size()))?;
    stored.apply_orientation(orientation);
    take(stored, image)
}

pub(crate) fn unreadable(cause: impl ToString) -> ImageError {
    ImageError::Unreadable(cause.to_string().replace('\n', ""))
}
