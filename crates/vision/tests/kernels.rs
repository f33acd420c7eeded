//! The extractor and the matcher, on each set of vector instructions that this processor has.

use hereabouts_core::{Channels, Image, Size, seeded, stats};
use hereabouts_vision::{Code, Extractor, Features, Level, Matcher, NO_REVERSAL};
use hereabouts_vision::{code_of, dot_rows, opposite_bin, similarity, working_size};
use rand::RngExt;

const VGA: Size = Size { width: 640, height: 480 };

fn levels() -> Vec<Level> {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

/// Overlapping rectangles with exact edges, laid out for a width of 640 and moved by `shift` pixels.
fn blocks(size: Size, shift: [f32; 2]) -> Image {
    let (mut random, scale) = (seeded(1), size.width as f32 / 640.0);
    let mut values = vec![120.0; size.area()];
    for _ in 0..250 {
        let [(left, right), (top, bottom)] = shift.map(|shift| {
            let start = random.random_range(-20.0..640.0) * scale + shift;
            (start, start + random.random_range(12.0..60.0) * scale)
        });
        let grey: f32 = random.random_range(20.0..235.0);
        let covered = |at: usize, from: f32, to: f32| (to.min(at as f32 + 1.0) - from.max(at as f32)).max(0.0);
        for y in top as usize..size.height.min(bottom as usize + 1) {
            for x in left as usize..size.width.min(right as usize + 1) {
                let value = &mut values[y * size.width + x];
                *value += (grey - *value) * covered(x, left, right) * covered(y, top, bottom);
            }
        }
    }
    Image::new(size, Channels::Grey, values.iter().map(|value| value.round() as u8).collect()).unwrap()
}

fn changed(image: &Image, change: impl FnMut(&u8) -> u8) -> Image {
    Image::new(image.size(), Channels::Grey, image.pixels().iter().map(change).collect()).unwrap()
}

fn extract(image: &Image) -> Features {
    Extractor::default().extract(image).clone()
}

/// For each keypoint of `a` that `b` has within `limit_px` of `expected`: how far off it is, and the two descriptors' cosine.
fn repeats(a: &Features, b: &Features, limit_px: f32, expected: impl Fn([f32; 2]) -> [f32; 2]) -> Vec<(f64, f64)> {
    let pairs = a.keypoints.iter().zip(&a.descriptors).filter_map(|(keypoint, descriptor)| {
        let [x, y] = expected(keypoint.pixel);
        let near = b.keypoints.iter().zip(&b.descriptors).filter_map(|(other, theirs)| {
            let miss = (other.pixel[0] - x).hypot(other.pixel[1] - y);
            (miss < limit_px).then(|| (miss.into(), descriptor.iter().zip(theirs).map(|(a, b)| f64::from(a * b)).sum()))
        });
        near.max_by(|a: &(f64, f64), b| a.1.total_cmp(&b.1))
    });
    pairs.collect()
}

#[test]
fn corners_follow_a_shift_to_a_fraction_of_a_pixel() {
    let (a, b) = (extract(&blocks(VGA, [0.0; 2])), extract(&blocks(VGA, [3.3, -1.6])));
    let found = repeats(&a, &b, 1.5, |[x, y]| [x + 3.3, y - 1.6]);
    assert!(a.keypoints.len() > 900 && found.len() > 750, "{}", found.len());
    let [a, b] = [a, b].map(|all| {
        let finest = all.keypoints.iter().filter(|keypoint| keypoint.scale == 1.0).count();
        Features { keypoints: all.keypoints[..finest].into(), descriptors: all.descriptors[..finest].into() }
    });
    // Whole pixels would miss this shift by 0.5 or more.
    let miss_px = stats::median(repeats(&a, &b, 1.5, |[x, y]| [x + 3.3, y - 1.6]).iter().map(|pair| pair.0)).unwrap();
    assert!(miss_px < 0.33, "{miss_px}");
    assert!(stats::median(found.iter().map(|pair| pair.1)).unwrap() > 0.98);
}

#[test]
fn a_large_image_gives_the_same_corners_in_its_own_pixels() {
    let large = Size { width: 1600, height: 1200 };
    assert_eq!(working_size(large), VGA);
    let found = repeats(&extract(&blocks(VGA, [0.0; 2])), &extract(&blocks(large, [0.0; 2])), 2.5, |pixel| {
        pixel.map(|at| (at + 0.5) * 2.5 - 0.5)
    });
    assert!(found.len() > 850 && stats::median(found.iter().map(|pair| pair.0)).unwrap() < 0.2, "{}", found.len());
}

#[test]
fn a_dark_image_keeps_its_corners() {
    let image = blocks(VGA, [0.0; 2]);
    let found = repeats(&extract(&image), &extract(&changed(&image, |grey| grey / 12)), 1.5, |pixel| pixel);
    assert!(found.len() > 750, "{}", found.len());
}

#[test]
fn reversed_contrast_swaps_opposite_bins() {
    let image = blocks(VGA, [0.0; 2]);
    let mut reversed = extract(&changed(&image, |grey| 255 - grey));
    reversed.descriptors.iter_mut().for_each(|values| *values = std::array::from_fn(|bin| values[opposite_bin(bin)]));
    let found = repeats(&extract(&image), &reversed, 0.1, |pixel| pixel);
    assert!(found.len() > 900 && stats::median(found.iter().map(|pair| pair.1)).unwrap() > 0.99);
}

#[test]
fn every_instruction_set_finds_the_same_features() {
    let image = blocks(Size { width: 333, height: 251 }, [0.0; 2]);
    let expected = extract(&image);
    for level in levels() {
        let found = repeats(&expected, Extractor::new(level).extract(&image), 0.01, |pixel| pixel);
        assert!(found.iter().filter(|pair| pair.1 > 0.999).count() * 100 >= expected.keypoints.len() * 99, "{level:?}");
    }
}

#[test]
fn any_size_works_and_no_image_leaves_a_trace_in_the_next() {
    let (mut random, mut reused) = (seeded(2), Extractor::default());
    let odd = [(1, 1), (2, 900), (5000, 3), (11, 12), (12, 12), (13, 40), (4000, 24), (24, 4000), (36, 36), (641, 479)];
    let sizes: Vec<_> =
        odd.into_iter().chain((0..40).map(|_| (random.random_range(8..420), random.random_range(8..420)))).collect();
    for (width, height) in sizes {
        let (size, most) = (Size { width, height }, random.random_range(1..=255));
        let image = Image::new(size, Channels::Grey, (0..size.area()).map(|_| random.random_range(0..=most)).collect())
            .unwrap();
        let features = reused.extract(&image);
        assert!(*features == extract(&image), "{size}");
        assert!(
            features
                .keypoints
                .iter()
                .all(|at| (0.0..width as f32).contains(&at.pixel[0]) && (0.0..height as f32).contains(&at.pixel[1]))
        );
    }
    assert!(reused.extract(&Image::default()).keypoints.is_empty());
    assert!(reused.extract(&changed(&blocks(VGA, [0.0; 2]), |_| 90)).keypoints.is_empty());
}

#[test]
fn the_matcher_agrees_with_trying_every_pair() {
    let mut random = seeded(3);
    let mut codes = |count| {
        (0..count).map(|_| code_of(&std::array::from_fn(|_| random.random_range(-1.0..1.0)))).collect::<Vec<Code>>()
    };
    let (queries, targets) = (codes(131), codes(77));
    for (level, penalty) in levels().into_iter().flat_map(|level| [(level, 0.1), (level, NO_REVERSAL)]) {
        let mut matcher = Matcher::new(level);
        matcher.set_queries(&queries);
        let nearest = matcher.nearest(&targets, penalty);
        assert_eq!(nearest.len(), queries.len());
        for (query, found) in queries.iter().zip(nearest) {
            let mut all: Vec<f32> = targets.iter().map(|target| similarity(query, target, penalty)).collect();
            assert!(found.iter().all(|neighbour| (neighbour.similarity() - all[neighbour.index()]).abs() < 1e-4));
            all.sort_by(|a, b| b.total_cmp(a));
            assert!(found.iter().zip(all).all(|(neighbour, best)| (neighbour.similarity() - best).abs() < 1e-4));
        }
    }
}

#[test]
fn row_products_are_exact() {
    let mut random = seeded(4);
    let (rows, vector): ([[i8; 128]; 5], [i16; 128]) = (random.random(), random.random());
    let mut products = vec![1];
    dot_rows(&rows, &vector, &mut products);
    assert_eq!(
        products,
        rows.map(|row| row.iter().zip(vector).map(|(&a, b)| i32::from(a) * i32::from(b)).sum::<i32>())
    );
}
