//! The pictures in image messages.

use super::messages::{CompressedImage, Image as ImageMessage};
use crate::decode::{decode_image, unreadable};
use crate::pixels::{Rows, Yuv, demosaic};
use hereabouts_core::{Channels, Image, ImageError, Size};

const DEPTH: &str = "it is a depth image, not a camera's picture";

impl<Data> ImageMessage<Data> {
    /// Whether it holds distances.
    pub fn is_depth(&self) -> bool {
        matches!(self.encoding.as_str(), "16UC1" | "32FC1")
    }
}

impl<Data> CompressedImage<Data> {
    /// Whether it holds distances.
    pub fn is_depth(&self) -> bool {
        self.format.contains("compressedDepth") || self.format.starts_with("16UC1") || self.format.starts_with("32FC1")
    }
}

impl<Data: AsRef<[u8]>> ImageMessage<Data> {
    /// Converts the pixels into `image`. It may come out with other channels than those wanted.
    pub fn decode(&self, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        let (size, encoding) =
            (Size { width: self.width as usize, height: self.height as usize }, self.encoding.to_ascii_lowercase());
        let rows = |bytes_a_pixel: usize, count: usize| {
            Rows::new(self.data.as_ref(), size, self.step as usize, bytes_a_pixel, count)
        };
        let whole = |bytes_a_pixel| rows(bytes_a_pixel, size.height);
        // Two pixels share their colour, so an odd row ends in half a pair.
        let yuv = |rows: Rows, luma: [usize; 2], [u, v]: [usize; 2], image: &mut Image| {
            let chroma = |x: usize, y: usize| [u, v].map(|at| rows.row(y).get(x / 2 * 4 + at).copied().unwrap_or(128));
            Yuv::LIMITED.convert(
                size,
                wanted,
                image,
                |y| rows.row(y)[luma[0]..].iter().step_by(luma[1]).copied(),
                chroma,
            )
        };
        match encoding.as_str() {
            _ if self.is_depth() => Err(unreadable(DEPTH)),
            "mono8" | "8uc1" => whole(1)?.copy(image),
            "mono16" => whole(2)?.narrow(self.is_bigendian != 0, image),
            "rgb8" => whole(3)?.colours::<3, 0, 2>(wanted, image),
            "bgr8" | "8uc3" => whole(3)?.colours::<3, 2, 0>(wanted, image),
            "rgba8" => whole(4)?.colours::<4, 0, 2>(wanted, image),
            "bgra8" | "8uc4" => whole(4)?.colours::<4, 2, 0>(wanted, image),
            "yuv422" | "uyvy" => yuv(whole(2)?, [1, 2], [0, 2], image),
            "yuv422_yuy2" | "yuyv" => yuv(whole(2)?, [0, 2], [1, 3], image),
            "nv12" | "nv21" => {
                let (rows, order) =
                    (rows(1, size.height + size.height.div_ceil(2))?, if encoding == "nv12" { [0, 1] } else { [1, 0] });
                let chroma = |x: usize, y: usize| {
                    order.map(|at| rows.row(size.height + y / 2).get(x / 2 * 2 + at).copied().unwrap_or(128))
                };
                Yuv::LIMITED.convert(size, wanted, image, |y| rows.row(y).iter().copied(), chroma)
            }
            _ => {
                let red = red_of_mosaic(&encoding).ok_or_else(|| {
                    unreadable(format!("its encoding, {:?}, is not one that can be read", self.encoding))
                })?;
                if encoding.ends_with("16") {
                    whole(2)?.narrow(self.is_bigendian != 0, image)
                } else {
                    whole(1)?.copy(image)
                }?;
                demosaic(red, image)
            }
        }
    }
}

impl<Data: AsRef<[u8]>> CompressedImage<Data> {
    /// Decodes the picture into `image`. The bytes say what they are; `format` only says what they were made from.
    pub fn decode(&self, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        if self.is_depth() {
            return Err(unreadable(format!("{DEPTH} ({})", self.format)));
        }
        // image_transport hands such pixels to an encoder that takes them for blue, green, red.
        let swapped = self.format.contains("compressed rgb");
        decode_image(self.data.as_ref(), if swapped { Channels::Rgb } else { wanted }, image)?;
        match (red_of_mosaic(&self.format), image.channels()) {
            (Some(red), Channels::Grey) if !self.format.contains("compressed bgr") => demosaic(red, image),
            (_, Channels::Rgb) if swapped => {
                image
                    .reshape(image.size(), Channels::Rgb)?
                    .as_chunks_mut::<3>()
                    .0
                    .iter_mut()
                    .for_each(|pixel| pixel.reverse());
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// Where the red pixel is in each square of four, if the encoding is a Bayer pattern.
fn red_of_mosaic(encoding: &str) -> Option<[usize; 2]> {
    let pattern = encoding
        .strip_prefix("bayer_")?
        .get(..4)
        .filter(|pattern| ["rggb", "grbg", "gbrg", "bggr"].contains(pattern))?;
    pattern.find('r').map(|place| [place % 2, place / 2])
}
