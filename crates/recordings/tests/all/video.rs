//! YUV4MPEG and MJPEG, as streams and as files.

use crate::bag_writer::levels;
use hereabouts_core::{Channels, Image, Size};
use hereabouts_recordings::{RunOptions, Video, encode_jpeg, open_run};
use std::io::Cursor;

/// Three frames of 5x3 pixels, at the levels 0, 128 and 255.
pub fn yuv4mpeg() -> Vec<u8> {
    let frame = |luma: u8| [&b"FRAME\n"[..], &[luma; 15], &[128; 12]].concat();
    [b"YUV4MPEG2 W5 H3 F25:2 Ip C420mpeg2\n".to_vec(), frame(16), frame(126), frame(235)].concat()
}

/// The same levels, each picture with a thumbnail within it and a boundary before it.
pub fn mjpeg() -> Vec<u8> {
    let jpeg = |level| {
        encode_jpeg(&Image::new(Size { width: 8, height: 8 }, Channels::Grey, vec![level; 64]).unwrap()).unwrap()
    };
    let segment = [&[0xff, 0xe2][..], &(jpeg(9).len() as u16 + 2).to_be_bytes(), &jpeg(9)].concat();
    [0, 128, 255]
        .map(|level| [b"--frame\r\n\r\n", &jpeg(level)[..2], &segment, &jpeg(level)[2..], b"\r\n"].concat())
        .concat()
}

pub fn streamed(bytes: &[u8]) -> Result<Vec<Option<u8>>, String> {
    let mut video = Video::new("-".as_ref(), Cursor::new(bytes.to_vec())).map_err(|problem| problem.to_string())?;
    let (mut image, mut found) = (Image::default(), Vec::new());
    while video.advance().map_err(|error| error.to_string())?.is_some() {
        found.push(video.decode(Channels::Rgb, &mut image).ok().map(|()| image.pixels()[0]));
    }
    Ok(found)
}

#[test]
fn a_stream_and_a_file_give_the_same_frames() {
    for (name, bytes, time) in [("a.y4m", yuv4mpeg(), Some(0.16)), ("a.MJPEG", mjpeg(), None)] {
        assert_eq!(streamed(&bytes).unwrap(), [0, 128, 255].map(Some));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), &bytes).unwrap();
        let run = open_run(folder.path().join(name), &RunOptions::default()).unwrap();
        assert_eq!((levels(&run), run.frames[2].time), (vec![0, 128, 255], time));
        assert_eq!(streamed(&bytes[..bytes.len() - 20]).unwrap(), [Some(0), Some(128), None]);
    }
}

#[test]
fn what_cannot_be_read_says_what_to_do() {
    assert!(streamed(b"YUV4MPEG2 W99999 H99999\nFRAME\n").unwrap_err().contains("99999x99999"));
    assert!(streamed(b"YUV4MPEG2 W4 H4 C420p10\n").unwrap_err().contains("-pix_fmt"));
    assert!(Video::open("holiday.mp4").err().unwrap().to_string().contains("ffmpeg"));
}
