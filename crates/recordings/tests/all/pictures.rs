//! Each encoding of one known picture: orange on the left, blue on the right.

use hereabouts_core::{Channels, Image, ImageError, Size};
use hereabouts_recordings::ros::messages::{CompressedImage, Image as Message};
use hereabouts_recordings::{decode_image, encode_jpeg};
use image::ImageEncoder;

const SIZE: Size = Size { width: 32, height: 16 };
const COLOURS: [[u8; 3]; 2] = [[220, 120, 30], [20, 60, 200]];
/// By BT.601: as grey, and as Y, U and V from 16 to 235.
const GREYS: [u8; 2] = [140, 64];
const YUVS: [[u8; 3]; 2] = [[136, 74, 178], [71, 195, 100]];

/// Rows of each pixel's bytes, given its x, y and side of the picture, with `padding` after each.
fn rows(height: usize, padding: usize, pixel: impl Fn(usize, usize, usize) -> Vec<u8>) -> Vec<u8> {
    (0..height)
        .flat_map(|y| Vec::from_iter((0..SIZE.width).flat_map(|x| pixel(x, y, x / 16)).chain(vec![7; padding])))
        .collect()
}

fn mosaic(pattern: &str, padding: usize) -> Vec<u8> {
    rows(16, padding, |x, y, side| vec![COLOURS[side]["rgb".find(&pattern[y % 2 * 2 + x % 2..][..1]).unwrap()]])
}

fn raw(encoding: &str, step: usize, data: Vec<u8>, wanted: Channels) -> Result<Image, ImageError> {
    let (mut image, step) = (Image::default(), step as u32);
    Message {
        header: Default::default(),
        height: 16,
        width: 32,
        encoding: encoding.into(),
        is_bigendian: 1,
        step,
        data,
    }
    .decode(wanted, &mut image)
    .map(|()| image)
}

fn compressed(format: &str, data: Vec<u8>) -> Result<Image, ImageError> {
    let mut image = Image::default();
    CompressedImage { header: Default::default(), format: format.into(), data }
        .decode(Channels::Rgb, &mut image)
        .map(|()| image)
}

#[track_caller]
fn assert_shows(image: Image, channels: Channels, name: &str) {
    assert_eq!((image.size(), image.channels()), (SIZE, channels), "{name}");
    for (side, at) in [(0, 0), (0, 5 * 32 + 4), (1, 8 * 32 + 27), (1, 16 * 32 - 1)] {
        let (found, expected) = (
            &image.pixels()[at * channels as usize..],
            if channels == Channels::Rgb { &COLOURS[side][..] } else { &GREYS[side..=side] },
        );
        assert!(
            expected.iter().zip(found).all(|(a, b)| a.abs_diff(*b) <= 4),
            "{name}: {:?} for {expected:?}",
            &found[..expected.len()]
        );
    }
}

#[test]
fn every_raw_encoding_gives_the_picture_through_padded_rows() {
    let ordered = |order: &'static [usize]| {
        rows(16, 5, |_, _, side| order.iter().map(|&channel| COLOURS[side][channel]).collect())
    };
    let nv12 =
        [rows(16, 5, |_, _, side| vec![YUVS[side][0]]), rows(8, 5, |x, _, side| vec![YUVS[side][1 + x % 2]])].concat();
    let coloured = [
        ("rgb8", 3, ordered(&[0, 1, 2])),
        ("bgr8", 3, ordered(&[2, 1, 0])),
        ("rgba8", 4, ordered(&[0, 1, 2, 0])),
        ("bgra8", 4, ordered(&[2, 1, 0, 0])),
        ("yuv422", 2, rows(16, 5, |x, _, side| vec![YUVS[side][1 + x % 2], YUVS[side][0]])),
        ("yuv422_yuy2", 2, rows(16, 5, |x, _, side| vec![YUVS[side][0], YUVS[side][1 + x % 2]])),
        ("nv12", 1, nv12),
    ];
    let mosaics =
        ["bayer_rggb8", "bayer_bggr8", "bayer_grbg8", "bayer_gbrg8"].map(|name| (name, 1, mosaic(&name[6..], 5)));
    for (name, bytes, data) in coloured.into_iter().chain(mosaics) {
        assert_shows(raw(name, 32 * bytes + 5, data.clone(), Channels::Rgb).unwrap(), Channels::Rgb, name);
        assert_shows(
            raw(name, 32 * bytes + 5, data, Channels::Grey)
                .unwrap()
                .with_channels(Channels::Grey, &mut Image::default())
                .clone(),
            Channels::Grey,
            name,
        );
    }
    assert_shows(
        raw("mono8", 37, rows(16, 5, |_, _, side| vec![GREYS[side]]), Channels::Grey).unwrap(),
        Channels::Grey,
        "mono8",
    );
    for bits in [10, 12, 16] {
        let data = rows(16, 5, |_, _, side| (u16::from(GREYS[side]) << (bits - 8)).to_be_bytes().into());
        assert_shows(raw("mono16", 69, data, Channels::Grey).unwrap(), Channels::Grey, "mono16");
    }
}

#[test]
fn rows_that_cannot_be_there_are_refused() {
    let message =
        |encoding, step, length| raw(encoding, step, vec![0; length], Channels::Grey).unwrap_err().to_string();
    assert!(message("rgb8", 32, 5000).contains("its step is 32 bytes"));
    assert!(message("mono8", 32, 511).contains("needs 512 bytes"));
    assert!(message("16UC1", 64, 1024).contains("depth") && message("hsv8", 96, 5000).contains("\"hsv8\""));
}

#[test]
fn a_compressed_picture_is_read_by_its_bytes_whatever_its_format_says() {
    let jpeg = |channels, pixels| encode_jpeg(&Image::new(SIZE, channels, pixels).unwrap()).unwrap();
    for format in
        ["", "jpeg", "bgr8; jpeg compressed bgr8", "rgb8; jpeg compressed bgr8", "bayer_rggb8; jpeg compressed bgr8"]
    {
        assert_shows(
            compressed(format, jpeg(Channels::Rgb, rows(16, 0, |_, _, side| COLOURS[side].into()))).unwrap(),
            Channels::Rgb,
            format,
        );
    }
    assert_shows(
        compressed("mono8; jpeg compressed ", jpeg(Channels::Grey, rows(16, 0, |_, _, side| vec![GREYS[side]])))
            .unwrap(),
        Channels::Grey,
        "grey",
    );
    let mut png = Vec::new();
    image::codecs::png::PngEncoder::new(&mut png)
        .write_image(&mosaic("grbg", 0), 32, 16, image::ExtendedColorType::L8)
        .unwrap();
    assert_shows(compressed("bayer_grbg8; png compressed ", png.clone()).unwrap(), Channels::Rgb, "a mosaic");
    assert!(compressed("16UC1; compressedDepth png", png).unwrap_err().to_string().contains("compressedDepth"));
}

#[test]
fn exif_turns_a_photo_upright_and_a_small_file_cannot_claim_a_huge_one() {
    let (mut image, jpeg) = (
        Image::default(),
        encode_jpeg(&Image::new(SIZE, Channels::Grey, rows(16, 0, |_, _, side| vec![GREYS[side]])).unwrap()).unwrap(),
    );
    let turn_clockwise = b"\xff\xe1\x00\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    decode_image(&[&jpeg[..2], turn_clockwise, &jpeg[2..]].concat(), Channels::Grey, &mut image).unwrap();
    assert!(image.size() == Size { width: 16, height: 32 } && image.pixels()[15].abs_diff(GREYS[0]) < 4);

    let (mut claims, frame) = (jpeg.clone(), jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap());
    claims[frame + 5..frame + 9].copy_from_slice(&[0x27, 0x10, 0x27, 0x10]);
    assert!(decode_image(&claims, Channels::Grey, &mut image).unwrap_err().to_string().contains("claims 10000x10000"));
}
