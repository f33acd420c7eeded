//! Images in memory.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Size {
    /// Pixels in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
}

impl Size {
    /// The number of pixels.
    pub fn area(self) -> usize {
        self.width.saturating_mul(self.height)
    }

    /// Whether `other` is this size scaled, to within the rounding of a side.
    pub fn has_shape_of(self, other: Size) -> bool {
        other.area() > 0
            && (self.width * other.height).abs_diff(other.width * self.height) < self.width.max(other.width)
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// What each pixel holds, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Channels {
    /// Brightness.
    #[default]
    Grey = 1,
    /// Red, green, blue.
    Rgb = 3,
}

/// Why there is no image.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    /// The buffer does not match the size.
    #[error("a {size} image needs {needed} bytes, but {actual} were given")]
    Length {
        /// The stated size.
        size: Size,
        /// The bytes that it needs.
        needed: usize,
        /// The bytes given.
        actual: usize,
    },
    /// A side is zero, or the image is past [`Image::MAX_PIXELS`].
    #[error("the image is {0}; it must have between 1 and {max} pixels", max = Image::MAX_PIXELS)]
    Size(Size),
    /// The source could not supply it, for the reason given.
    #[error("{0}")]
    Unreadable(String),
}

/// Rows of pixels from the top down, without padding. The default is empty: a buffer to read into.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    size: Size,
    channels: Channels,
    pixels: Vec<u8>,
}

impl Image {
    /// The largest image taken.
    pub const MAX_PIXELS: usize = 120_000_000;

    /// Wraps pixels that are already decoded.
    pub fn new(size: Size, channels: Channels, pixels: Vec<u8>) -> Result<Self, ImageError> {
        let needed = byte_count(size, channels)?;
        if pixels.len() != needed {
            return Err(ImageError::Length { size, needed, actual: pixels.len() });
        }
        Ok(Self { size, channels, pixels })
    }

    /// Takes a new shape in the same memory, and returns the pixels for the caller to fill.
    pub fn reshape(&mut self, size: Size, channels: Channels) -> Result<&mut [u8], ImageError> {
        self.pixels.resize(byte_count(size, channels)?, 0);
        (self.size, self.channels) = (size, channels);
        Ok(&mut self.pixels)
    }

    /// This image with the wanted channels: itself if it has them, else a conversion held in `buffer`.
    pub fn with_channels<'a>(&'a self, channels: Channels, buffer: &'a mut Image) -> &'a Image {
        if self.channels == channels {
            return self;
        }
        buffer.pixels.clear();
        match channels {
            Channels::Grey => {
                buffer.pixels.resize(self.size.area(), 0);
                to_grey::<3, 0, 2>(&self.pixels, &mut buffer.pixels);
            }
            Channels::Rgb => buffer.pixels.extend(self.pixels.iter().flat_map(|&grey| [grey; 3])),
        }
        (buffer.size, buffer.channels) = (self.size, channels);
        buffer
    }

    /// Its width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What each pixel holds.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// All rows, one after another.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }
}

/// The brightness of pixels of `N` bytes, with red and blue at these places and green between them.
pub fn to_grey<const N: usize, const RED: usize, const BLUE: usize>(colours: &[u8], grey: &mut [u8]) {
    #[simd]
    fn convert<S: Simd, const N: usize, const RED: usize, const BLUE: usize>(_: S, colours: &[u8], grey: &mut [u8]) {
        for (grey, pixel) in grey.iter_mut().zip(colours.as_chunks::<N>().0) {
            // JPEG's weights (BT.601), so that a picture gives the same grey from any file type.
            let sum = 77 * u16::from(pixel[RED]) + 150 * u16::from(pixel[1]) + 29 * u16::from(pixel[BLUE]);
            *grey = ((sum + 128) >> 8) as u8;
        }
    }
    dispatch!(Level::new(), simd => convert::<_, N, RED, BLUE>(simd, colours, grey));
}

fn byte_count(size: Size, channels: Channels) -> Result<usize, ImageError> {
    match size.area() {
        area @ 1..=Image::MAX_PIXELS => Ok(area * channels as usize),
        _ => Err(ImageError::Size(size)),
    }
}
