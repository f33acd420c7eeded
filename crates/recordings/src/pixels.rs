//! Raw pixel layouts, turned into grey or into red, green and blue.

use crate::decode::unreadable;
use hereabouts_core::{Channels, Image, ImageError, Size};

/// Rows that may be padded, checked to be all there.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    bytes: &'a [u8],
    size: Size,
    step: usize,
    length: usize,
}

impl<'a> Rows<'a> {
    /// `count` rows of `size.width` pixels, which start `step` bytes apart.
    pub fn new(
        bytes: &'a [u8],
        size: Size,
        step: usize,
        bytes_a_pixel: usize,
        count: usize,
    ) -> Result<Self, ImageError> {
        if !(1..=Image::MAX_PIXELS).contains(&size.area()) {
            return Err(ImageError::Size(size));
        }
        let length = size.width * bytes_a_pixel;
        if step < length {
            return Err(unreadable(format!(
                "its step is {step} bytes, but a row of {} pixels takes {length}",
                size.width
            )));
        }
        match step.saturating_mul(count - 1).saturating_add(length) {
            needed if needed > bytes.len() => Err(ImageError::Length { size, needed, actual: bytes.len() }),
            _ => Ok(Self { bytes, size, step, length }),
        }
    }

    pub fn row(&self, y: usize) -> &'a [u8] {
        &self.bytes[y * self.step..][..self.length]
    }

    fn fill(
        &self,
        channels: Channels,
        image: &mut Image,
        convert: impl Fn(&[u8], &mut [u8]),
    ) -> Result<(), ImageError> {
        let rows = image.reshape(self.size, channels)?.chunks_exact_mut(self.size.width * channels as usize);
        rows.enumerate().for_each(|(y, out)| convert(self.row(y), out));
        Ok(())
    }

    pub fn copy(&self, image: &mut Image) -> Result<(), ImageError> {
        self.fill(Channels::Grey, image, |row, out| out.copy_from_slice(row))
    }

    /// Pixels of `N` bytes, with red and blue at these places and green between them.
    pub fn colours<const N: usize, const RED: usize, const BLUE: usize>(
        &self,
        wanted: Channels,
        image: &mut Image,
    ) -> Result<(), ImageError> {
        if wanted == Channels::Grey {
            return self.fill(wanted, image, hereabouts_core::to_grey::<N, RED, BLUE>);
        }
        self.fill(Channels::Rgb, image, |row, out| {
            for (out, pixel) in out.as_chunks_mut().0.iter_mut().zip(row.as_chunks::<N>().0) {
                *out = [pixel[RED], pixel[1], pixel[BLUE]];
            }
        })
    }

    /// Levels of 16 bits. Most such cameras fill only 10 or 12 of them, so the highest bit in use sets the scale.
    pub fn narrow(&self, big_endian: bool, image: &mut Image) -> Result<(), ImageError> {
        let level = |&bytes: &[u8; 2]| if big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) };
        let used = (0..self.size.height)
            .flat_map(|y| self.row(y).as_chunks().0)
            .map(level)
            .fold(255, |bits, level| bits | level);
        let shift = (used.ilog2() + 1).next_multiple_of(2) - 8;
        self.fill(Channels::Grey, image, |row, out| {
            out.iter_mut().zip(row.as_chunks().0).for_each(|(out, bytes)| *out = (level(bytes) >> shift) as u8);
        })
    }
}

/// The range of a BT.601 signal: its black, and the gains of brightness and colour in 256ths.
#[derive(Clone, Copy)]
pub struct Yuv {
    black: i32,
    gains: [i32; 2],
}

impl Yuv {
    /// From 16 to 235, as cameras and video have it.
    pub const LIMITED: Self = Self { black: 16, gains: [298, 291] };
    pub const FULL: Self = Self { black: 0, gains: [256, 256] };

    /// `luma` gives a row's brightness, and `chroma` the U and V at an x and y.
    pub fn convert<Luma: Iterator<Item = u8>>(
        self,
        size: Size,
        wanted: Channels,
        image: &mut Image,
        luma: impl Fn(usize) -> Luma,
        chroma: impl Fn(usize, usize) -> [u8; 2],
    ) -> Result<(), ImageError> {
        let (bright, byte) = (
            |level: u8| (i32::from(level) - self.black) * self.gains[0] + 128,
            |value: i32| (value >> 8).clamp(0, 255) as u8,
        );
        for (y, out) in image.reshape(size, wanted)?.chunks_exact_mut(size.width * wanted as usize).enumerate() {
            if wanted == Channels::Grey {
                out.iter_mut().zip(luma(y)).for_each(|(out, level)| *out = byte(bright(level)));
                continue;
            }
            for (x, (out, level)) in out.as_chunks_mut().0.iter_mut().zip(luma(y)).enumerate() {
                let [u, v] = chroma(x, y).map(|value| (i32::from(value) - 128) * self.gains[1]);
                *out = [359 * v, -88 * u - 183 * v, 454 * u].map(|tint| byte(bright(level) + (tint >> 8)));
            }
        }
        Ok(())
    }
}

/// Turns a grey image that holds a Bayer mosaic into colour, by bilinear interpolation.
pub fn demosaic(red: [usize; 2], image: &mut Image) -> Result<(), ImageError> {
    let (size @ Size { width, height }, mosaic) = (image.size(), image.pixels().to_vec());
    // Mirroring at an edge keeps each neighbour's colour.
    let beside = |at: usize, side: usize| {
        [at.abs_diff(1), if at + 1 < side { at + 1 } else { at.abs_diff(1) }].map(|at| at.min(side - 1))
    };
    for (y, out) in image.reshape(size, Channels::Rgb)?.chunks_exact_mut(3 * width).enumerate() {
        let ([above, below], here) =
            (beside(y, height).map(|y| &mosaic[y * width..][..width]), &mosaic[y * width..][..width]);
        for (x, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
            let ([left, right], pair) = (beside(x, width), |a: u8, b: u8| u16::from(a) + u16::from(b));
            let (own, across, down) = (4 * u16::from(here[x]), pair(here[left], here[right]), pair(above[x], below[x]));
            let corners = pair(above[left], above[right]) + pair(below[left], below[right]);
            let quadrupled = match (x % 2 == red[0], y % 2 == red[1]) {
                (true, true) => [own, across + down, corners],
                (false, true) => [2 * across, own, 2 * down],
                (true, false) => [2 * down, own, 2 * across],
                (false, false) => [corners, across + down, own],
            };
            *out = quadrupled.map(|sum| ((sum + 2) / 4) as u8);
        }
    }
    Ok(())
}
