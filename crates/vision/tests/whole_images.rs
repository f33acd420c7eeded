//! The features of the two papers, on pictures whose answers are known. `peers/test_vision.py` compares with OpenCV.

use hereabouts_core::{Channels, Image, Size, seeded};
use hereabouts_vision::*;
use rand::RngExt;

fn picture(width: usize, height: usize, level: impl Fn(f32, f32) -> f32) -> Image {
    Image::new(
        Size { width, height },
        Channels::Grey,
        (0..width * height).map(|at| level((at % width) as f32, (at / width) as f32) as u8).collect(),
    )
    .unwrap()
}

/// Random blobs, turned about the middle of a 200x200 picture and enlarged.
fn blobs(angle: f32, zoom: f32) -> Image {
    let mut random = seeded(1);
    let blobs = Vec::from_iter(
        (0..250).map(|_| [-90.0..90.0, -90.0..90.0, 2.0..6.0, -70.0..70.0f32].map(|range| random.random_range(range))),
    );
    picture(200, 200, |x, y| {
        let (x, y) = ((x - 99.5) / zoom, (y - 99.5) / zoom);
        let (u, v) = (x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos());
        128.0
            + blobs
                .iter()
                .map(|[x, y, size, level]| level * (-((u - x).powi(2) + (v - y).powi(2)) / (2.0 * size * size)).exp())
                .sum::<f32>()
    })
}

/// The share of the second picture's features whose nearest descriptor in the first is at the same place.
fn matched(features: impl Fn(&Image) -> Vec<([f32; 2], Vec<f32>)>) -> f32 {
    let (first, second) = (features(&blobs(0.0, 1.0)), features(&blobs(0.7, 1.3)));
    let is_right = |([x, y], descriptor): &&([f32; 2], Vec<f32>)| {
        let distance = |other: &Vec<f32>| other.iter().zip(descriptor).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
        let ([u, v], _) = first.iter().min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1))).unwrap();
        let (x, y) = ((x - 99.5) / 1.3, (y - 99.5) / 1.3);
        (x * 0.7f32.cos() - y * 0.7f32.sin() + 99.5 - u).hypot(x * 0.7f32.sin() + y * 0.7f32.cos() + 99.5 - v) < 2.5
    };
    assert!(second.len() >= 30);
    second.iter().filter(is_right).count() as f32 / second.len() as f32
}

#[test]
fn sift_finds_a_blob_where_and_as_large_as_it_is() {
    let image = picture(120, 90, |x, y| 30.0 + 200.0 * (-((x - 70.3).powi(2) + (y - 40.6).powi(2)) / 72.0).exp());
    let found = &Sift::default().extract(&image, usize::MAX, 1)[0];
    assert!(
        (found.pixel[0] - 70.3).hypot(found.pixel[1] - 40.6) < 0.1 && (5.0..6.2).contains(&found.scale_px),
        "{found:?}"
    );
}

#[test]
fn sift_matches_across_a_turn_and_a_zoom() {
    let share = matched(|image| {
        Sift::default()
            .extract(image, usize::MAX, 500)
            .iter()
            .map(|found| (found.pixel, found.descriptor.map(f32::from).into()))
            .collect()
    });
    assert!(share > 0.75, "{share}");
}

#[cfg(feature = "surf")]
#[test]
fn surf_matches_across_a_turn_and_a_zoom() {
    let share = matched(|image| {
        Surf::default()
            .extract(image, 500)
            .iter()
            .map(|found| (found.place.map(|share| 200.0 * share), found.descriptor.into()))
            .collect()
    });
    assert!(share > 0.45, "{share}");
}

#[test]
fn hog_puts_each_half_of_a_picture_in_its_own_bin() {
    let pyramid = Hog::default()
        .describe(&picture(160, 120, |x, y| 128.0 + 100.0 * (if x < 80.0 { x } else { x + y } / 3.0).sin()));
    let strongest =
        |block: usize| (0..8).max_by(|&a, &b| pyramid[8 * block + a].total_cmp(&pyramid[8 * block + b])).unwrap();
    assert_eq!((pyramid.len(), [0, 7, 64, 67, 80, 81].map(strongest)), (680, [0, 2, 0, 2, 0, 2]));
}

#[test]
fn houp_tells_stripes_apart_and_ignores_their_contrast() {
    let describe = |gain: f32, slope: f32| {
        Houp::default()
            .describe(&picture(160, 120, |x, y| 128.0 + gain * ((x + slope * y + 9.0 * (y / 20.0).sin()) / 2.0).sin()))
    };
    let distance = |other: [[f32; 354]; 9]| {
        other.as_flattened().iter().zip(describe(100.0, 0.0).as_flattened()).map(|(a, b)| (a - b).abs()).sum::<f32>()
    };
    assert!((describe(100.0, 0.0).as_flattened().iter().sum::<f32>() - 54.0).abs() < 0.01);
    assert!(2.0 * distance(describe(50.0, 0.0)) < distance(describe(100.0, 1.0)));
}

#[test]
fn thumbnails_average_parts_of_pixels_and_hsv_turns_back() {
    let cells = thumbnail(&picture(42, 28, |x, _| if x == 1.0 { 90.0 } else { 0.0 }));
    assert_eq!([0, 1, 2].map(|cell| grey_of(cells[cell])), [30, 30, 0]);
    for colour in [[220, 120, 30], [20, 60, 200], [90, 200, 100], [200, 10, 90], [77; 3]] {
        assert!(rgb_of(hsv_of(colour.map(f32::from))).iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 3));
    }
}

#[test]
fn blur_lowers_sharpness_and_tiny_pictures_do_no_harm() {
    let edges = |blur: f32| {
        sharpness(&picture(90, 90, |x, y| {
            128.0 + 50.0 * (((x / 7.0).sin() * 7.0 / blur).tanh() + ((y / 7.0).sin() * 70.0).tanh())
        }))
    };
    assert!(edges(0.1) > 0.17 && edges(4.0) < 0.075, "{} {}", edges(0.1), edges(4.0));
    for (width, height) in [(1, 1), (2, 700), (3, 3), (6, 6), (700, 5), (13, 64), (64, 13)] {
        let image = picture(width, height, |x, y| (x * 37.0 + y * y * 11.0) % 255.0);
        let values = [
            Hog::default().describe(&image),
            Houp::default().describe(&image).concat(),
            thumbnail(&image).concat(),
            vec![sharpness(&image)],
        ];
        assert!(
            values.concat().iter().all(|value| value.is_finite())
                && Sift::default().extract(&image, usize::MAX, 9).len() <= 9
        );
    }
}
