//! YUV4MPEG2: a line that describes the stream, then each frame's planes after a line of its own.

use crate::Problem;
use crate::pixels::Yuv;
use hereabouts_core::{Channels, Image, ImageError, Size};
use std::io::{BufRead, Read};

const MAX_LINE: u64 = 1024;

#[derive(Clone)]
pub struct Header {
    size: Size,
    /// Pixels to a colour sample, across and down. `None` for grey.
    sampling: Option<[usize; 2]>,
    rate_hz: Option<f64>,
    range: Yuv,
}

impl Header {
    /// Leaves the header's line in `line`.
    pub fn read(source: &mut impl BufRead, line: &mut Vec<u8>) -> Result<Self, Problem> {
        source.take(MAX_LINE).read_until(b'\n', line)?;
        let text = String::from_utf8_lossy(line);
        let words = text
            .strip_prefix("YUV4MPEG2 ")
            .filter(|rest| rest.ends_with('\n'))
            .ok_or_else(|| Problem::Syntax("its YUV4MPEG2 header is not whole".into()))?;
        let word = |start: &str| words.split_whitespace().find_map(|word| word.strip_prefix(start));
        let [width, height] = ["W", "H"].map(|start| word(start).and_then(|side| side.parse().ok()).unwrap_or(0));
        let size = Size { width, height };
        if !(1..=Image::MAX_PIXELS).contains(&size.area()) {
            return Err(Problem::Limit(ImageError::Size(size).to_string()));
        }
        let sampling = match word("C").unwrap_or("420") {
            "420" | "420jpeg" | "420mpeg2" | "420paldv" => Some([2, 2]),
            "422" => Some([2, 1]),
            "411" => Some([4, 1]),
            "444" => Some([1, 1]),
            "mono" => None,
            other => {
                return Err(Problem::Syntax(format!(
                    "its pixel format, {other:.20}, cannot be read; give ffmpeg `-pix_fmt yuv420p`"
                )));
            }
        };
        let rate = word("F")
            .and_then(|ratio| ratio.split_once(':'))
            .and_then(|(frames, seconds)| Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?));
        let full = word("XCOLORRANGE=").map_or(sampling.is_none(), |range| range == "FULL");
        Ok(Self {
            size,
            sampling,
            rate_hz: rate.filter(|rate| rate.is_normal() && *rate > 0.0),
            range: if full { Yuv::FULL } else { Yuv::LIMITED },
        })
    }

    pub fn time_of(&self, frame: usize) -> Option<f64> {
        self.rate_hz.map(|rate| frame as f64 / rate)
    }

    /// Reads one frame's planes into `bytes`, as far as the stream goes, and returns the length of its line.
    pub fn read_frame(&self, source: &mut impl BufRead, bytes: &mut Vec<u8>) -> Result<u64, Problem> {
        let mut line = Vec::new();
        source.take(MAX_LINE).read_until(b'\n', &mut line)?;
        if !line.starts_with(b"FRAME") && !b"FRAME".starts_with(&line) {
            return Err(Problem::Syntax("a frame does not start where the header's size puts it".into()));
        }
        source.take(self.frame_length() as u64).read_to_end(bytes)?;
        Ok(line.len() as u64)
    }

    pub fn decode(&self, bytes: &[u8], wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        let (size, plane) = (self.size, self.colour_plane());
        if bytes.len() != self.frame_length() {
            return Err(ImageError::Length { size, needed: self.frame_length(), actual: bytes.len() });
        }
        let (luma, [across, down]) =
            (|y: usize| bytes[y * size.width..][..size.width].iter().copied(), self.sampling.unwrap_or([1, 1]));
        let chroma = |x: usize, y: usize| {
            [0, plane.area()].map(|start| bytes[size.area() + start + y / down * plane.width + x / across])
        };
        self.range.convert(size, if self.sampling.is_some() { wanted } else { Channels::Grey }, image, luma, chroma)
    }

    fn colour_plane(&self) -> Size {
        self.sampling.map_or(Size::default(), |[across, down]| Size {
            width: self.size.width.div_ceil(across),
            height: self.size.height.div_ceil(down),
        })
    }

    fn frame_length(&self) -> usize {
        self.size.area() + 2 * self.colour_plane().area()
    }
}
