//! Brings any image to grey, and down to a size that a descriptor can afford.

use crate::Resizer;
use hereabouts_core::{Channels, Image, Size};

#[derive(Default)]
pub struct Reducer {
    resizer: Resizer,
    grey: Image,
    reduced: Image,
}

impl Reducer {
    pub const VGA: usize = 640 * 480;

    /// The image in grey with at most about `area` pixels. `None` if that leaves a side of less than three.
    pub fn grey<'a>(&'a mut self, image: &'a Image, area: usize) -> Option<&'a Image> {
        let size = scaled(image.size(), (area as f64 / image.size().area() as f64).sqrt().min(1.0));
        if size.width.min(size.height) < 3 {
            return None;
        }
        let grey = image.with_channels(Channels::Grey, &mut self.grey);
        if size == image.size() {
            return Some(grey);
        }
        self.resizer.resize(grey, size, &mut self.reduced).ok().map(|()| &self.reduced)
    }
}

pub fn scaled(size: Size, factor: f64) -> Size {
    Size {
        width: (size.width as f64 * factor).round() as usize,
        height: (size.height as f64 * factor).round() as usize,
    }
}
