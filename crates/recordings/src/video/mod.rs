//! Video that needs no codec library: YUV4MPEG and MJPEG, which `ffmpeg` makes of anything.

mod mjpeg;
mod yuv4mpeg;

use crate::decode::{decode_image, unreadable};
use crate::error::reading;
use crate::{MAX_FRAMES, Problem, ReadError};
use hereabouts_core::{Channels, Frame, Image, ImageError, ImageSource, Run};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use tempfile::TempPath;

const EXTENSIONS: [&str; 3] = ["y4m", "mjpeg", "mjpg"];
/// Files that people will try, and that need `ffmpeg` first.
const CODED: [&str; 6] = ["mp4", "mov", "mkv", "avi", "webm", "h264"];

#[derive(Clone)]
enum Format {
    Yuv(yuv4mpeg::Header),
    Mjpeg,
}

/// A stream of frames, read one at a time.
pub struct Video {
    path: PathBuf,
    source: Box<dyn BufRead + Send>,
    format: Format,
    /// The latest frame's bytes, and where in the stream they end.
    bytes: Vec<u8>,
    position: u64,
    count: usize,
}

struct VideoFile {
    path: PathBuf,
    format: Format,
    frames: Vec<Range<u64>>,
    _temporary: Option<TempPath>,
}

impl Video {
    /// Whether a path is `-`, which stands for standard input, or has a video's extension.
    pub fn is_at(path: &Path) -> bool {
        path == Path::new("-") || has_extension(path, &EXTENSIONS) || has_extension(path, &CODED)
    }

    /// Opens a file, a pipe or standard input. The first bytes say which format it is.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let path = path.as_ref();
        reading(path, || {
            if has_extension(path, &CODED) {
                return Err(Problem::Syntax(
                    "no codec is built in; pipe the video through `ffmpeg -i FILE -f yuv4mpegpipe -`, and give `-`"
                        .into(),
                ));
            }
            let source: Box<dyn Read + Send> =
                if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
            Self::new(path, source)
        })
    }

    /// Reads from any source. `name` is for messages.
    pub fn new(name: &Path, source: impl Read + Send + 'static) -> Result<Self, Problem> {
        let (mut source, mut bytes) = (BufReader::with_capacity(1 << 16, source), Vec::new());
        let format = match source.fill_buf()? {
            [b'Y', ..] => Format::Yuv(yuv4mpeg::Header::read(&mut source, &mut bytes)?),
            // Web cameras and `-f mpjpeg` put a boundary line before each picture.
            [0xff | b'-' | b'\r', ..] => Format::Mjpeg,
            [] => return Err(Problem::NoFrames),
            _ => return Err(Problem::Syntax("it does not start as a YUV4MPEG or an MJPEG stream does".into())),
        };
        Ok(Self { path: name.into(), source: Box::new(source), format, position: bytes.len() as u64, bytes, count: 0 })
    }

    /// Waits for the next frame. `None` at the end. MJPEG has no times.
    pub fn advance(&mut self) -> Result<Option<Frame>, ReadError> {
        self.bytes.clear();
        let (skipped, time) = reading(&self.path, || match &self.format {
            Format::Yuv(header) => {
                Ok((header.read_frame(&mut self.source, &mut self.bytes)?, header.time_of(self.count)))
            }
            Format::Mjpeg => Ok((mjpeg::read_frame(&mut self.source, &mut self.bytes)?, None)),
        })?;
        self.position += skipped + self.bytes.len() as u64;
        self.count += 1;
        Ok((!self.bytes.is_empty()).then(|| Frame {
            image: format!("{:06}", self.count - 1),
            time,
            ..Frame::default()
        }))
    }

    /// Decodes the latest frame. One that the stream ended in is unreadable.
    pub fn decode(&self, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        self.format.decode(&self.bytes, wanted, image)
    }

    /// All the frames as a run. Standard input and pipes are first copied to a temporary file.
    pub(crate) fn run(given: &Path) -> Result<Run, ReadError> {
        let copy = || {
            let mut temporary = tempfile::Builder::new().prefix("hereabouts-").tempfile()?;
            match given == Path::new("-") {
                true => io::copy(&mut io::stdin(), &mut temporary)?,
                false => io::copy(&mut File::open(given)?, &mut temporary)?,
            };
            Ok(temporary.into_temp_path())
        };
        let temporary = (!given.is_file()).then(|| reading(given, copy)).transpose()?;
        let path = temporary.as_deref().unwrap_or(given).to_owned();
        let mut video = Self::open(&path).map_err(|error| ReadError { path: given.into(), ..error })?;
        let (mut frames, mut places) = (Vec::new(), Vec::new());
        video.path = given.into();
        while let Some(frame) = video.advance()? {
            reading(given, || if frames.len() < MAX_FRAMES { Ok(()) } else { Err(Problem::too_many_frames()) })?;
            frames.push(frame);
            places.push(video.position - video.bytes.len() as u64..video.position);
        }
        let images = VideoFile { path, format: video.format, frames: places, _temporary: temporary };
        reading(given, || {
            if frames.is_empty() {
                Err(Problem::NoFrames)
            } else {
                Ok(Run::new(given.display().to_string(), frames, images))
            }
        })
    }
}

impl Format {
    fn decode(&self, bytes: &[u8], wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        match self {
            Self::Yuv(header) => header.decode(bytes, wanted, image),
            Self::Mjpeg => decode_image(bytes, wanted, image),
        }
    }
}

impl ImageSource for VideoFile {
    fn read(&self, index: usize, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        let place = self.frames.get(index).ok_or_else(|| unreadable("the run has no such frame"))?;
        let (mut file, mut bytes) =
            (File::open(&self.path).map_err(unreadable)?, vec![0; (place.end - place.start) as usize]);
        file.seek(SeekFrom::Start(place.start)).and_then(|_| file.read_exact(&mut bytes)).map_err(unreadable)?;
        self.format.decode(&bytes, wanted, image)
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    !path.is_dir()
        && path.extension().is_some_and(|actual| extensions.iter().any(|known| actual.eq_ignore_ascii_case(known)))
}
