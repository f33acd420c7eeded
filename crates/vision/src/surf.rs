//! Speeded-up robust features (Bay, Ess, Tuytelaars and Van Gool, 2008).

use crate::reduce::Reducer;
use hereabouts_core::{Image, Size};
use std::f32::consts::{PI, TAU};

/// The values in a descriptor.
pub const SURF_WIDTH: usize = 64;
const OCTAVES: usize = 4;
/// The least determinant of the Hessian, in squared grey levels.
const LEAST_RESPONSE: f32 = 30.0;

/// A keypoint and its descriptor.
#[derive(Clone, Debug, PartialEq)]
pub struct SurfFeature {
    /// Its x and y in the image, as shares of the width and the height.
    pub place: [f32; 2],
    /// For each of 4x4 cells, the sums of the wavelet responses along and across, and of their sizes. Of unit length.
    pub descriptor: [f32; SURF_WIDTH],
}

/// Finds SURF features, keeping its working memory from one image to the next.
#[derive(Default)]
pub struct Surf {
    reducer: Reducer,
    integral: Integral,
}

/// For each corner between pixels, the sum of all pixels above and to the left.
#[derive(Default)]
struct Integral {
    size: Size,
    sums: Vec<i32>,
}

struct Blob {
    centre: [f32; 2],
    scale: f32,
    response: f32,
}

impl Surf {
    /// The `limit` strongest features, strongest first, of the image reduced to at most 640x480.
    pub fn extract(&mut self, image: &Image, limit: usize) -> Vec<SurfFeature> {
        let Some(grey) = self.reducer.grey(image, Reducer::VGA) else { return Vec::new() };
        self.integral.fill(grey);
        let mut blobs = Vec::from_iter((0..OCTAVES).flat_map(|octave| self.integral.blobs(octave)));
        blobs.sort_by(|a, b| b.response.total_cmp(&a.response));
        let feature = |blob: &Blob| SurfFeature {
            place: [blob.centre[0] / grey.size().width as f32, blob.centre[1] / grey.size().height as f32],
            descriptor: self.integral.describe(blob, self.integral.direction(blob)),
        };
        blobs.iter().take(limit).map(feature).collect()
    }
}

impl Integral {
    fn fill(&mut self, grey: &Image) {
        self.size = grey.size();
        self.sums.clear();
        self.sums.resize(self.size.width + 1, 0);
        for row in grey.pixels().chunks_exact(self.size.width) {
            let mut along = 0;
            for &level in [0].iter().chain(row) {
                along += i32::from(level);
                self.sums.push(self.sums[self.sums.len() - self.size.width - 1] + along);
            }
        }
    }

    fn sum(&self, left: usize, top: usize, width: usize, height: usize) -> i32 {
        let at = |x: usize, y: usize| self.sums[y * (self.size.width + 1) + x];
        at(left + width, top + height) - at(left, top + height) - (at(left + width, top) - at(left, top))
    }

    /// The Hessian's determinant by box filters whose lobes are `lobe` pixels long. Zero where they do not fit.
    fn response(&self, x: usize, y: usize, lobe: usize) -> f32 {
        let (reach, half, side) = (3 * lobe / 2, lobe / 2, 2 * lobe - 1);
        if x.min(y) < reach || x + reach >= self.size.width || y + reach >= self.size.height {
            return 0.0;
        }
        let xx = self.sum(x - reach, y + 1 - lobe, 3 * lobe, side) - 3 * self.sum(x - half, y + 1 - lobe, lobe, side);
        let yy = self.sum(x + 1 - lobe, y - reach, side, 3 * lobe) - 3 * self.sum(x + 1 - lobe, y - half, side, lobe);
        let square = |left, top| self.sum(left, top, lobe, lobe);
        let xy = square(x - lobe, y - lobe) + square(x + 1, y + 1) - square(x + 1, y - lobe) - square(x - lobe, y + 1);
        // The mean over each lobe, so that all sizes compare.
        let (along, diagonal) = (((lobe * side) as f32).recip(), 0.9 / (lobe * lobe) as f32);
        xx as f32 * yy as f32 * along * along - (xy as f32 * diagonal * 0.6).powi(2)
    }

    /// The maxima in space and scale among an octave's four filters: 9, 15, 21 and 27 pixels wide in the first.
    fn blobs(&self, octave: usize) -> Vec<Blob> {
        let (step, lobe) = (1 << octave, |layer: usize| (layer + 1) * (2 << octave) + 1);
        let (width, height) = (self.size.width / step, self.size.height / step);
        let layers = [0, 1, 2, 3].map(|layer| {
            Vec::from_iter(
                (0..height).flat_map(|y| (0..width).map(move |x| self.response(x * step, y * step, lobe(layer)))),
            )
        });
        let mut blobs = Vec::new();
        for layer in [1, 2] {
            let border = 3 * lobe(layer + 1) / 2 / step + 2;
            for (x, y) in (border..height.saturating_sub(border))
                .flat_map(|y| (border..width.saturating_sub(border)).map(move |x| (x, y)))
            {
                let near =
                    |index: usize| layers[layer + index / 9 - 1][(y + index / 3 % 3 - 1) * width + x + index % 3 - 1];
                let response = near(13);
                if response > LEAST_RESPONSE && (0..27).all(|index| index == 13 || near(index) < response) {
                    let [dx, dy, ds] = [1, 3, 9].map(|stride| {
                        let (before, after) = (near(13 - stride), near(13 + stride));
                        0.5 * (before - after) / (before - 2.0 * response + after)
                    });
                    let centre = [(x as f32 + dx) * step as f32, (y as f32 + dy) * step as f32];
                    blobs.push(Blob {
                        centre,
                        scale: 0.4 * (lobe(layer) as f32 + ds * (2 << octave) as f32),
                        response,
                    });
                }
            }
        }
        blobs
    }

    /// The Haar wavelet responses to the right and down, at an offset from a blob in its scales. Zero off the image.
    fn wavelets(&self, blob: &Blob, offset: [f32; 2], reach_scales: f32) -> [f32; 2] {
        let reach = ((reach_scales * blob.scale + 0.5) as usize).max(1);
        let [x, y] = [0, 1].map(|axis| (blob.centre[axis] + offset[axis] * blob.scale + 1.0) as usize);
        if x.min(y) < reach || x + reach > self.size.width || y + reach > self.size.height {
            return [0.0; 2];
        }
        let whole = self.sum(x - reach, y - reach, 2 * reach, 2 * reach);
        [self.sum(x, y - reach, reach, 2 * reach), self.sum(x - reach, y, 2 * reach, reach)]
            .map(|half| (2 * half - whole) as f32)
    }

    /// The longest sum of the responses whose directions lie within a sixth of a turn.
    fn direction(&self, blob: &Blob) -> f32 {
        const SECTORS: usize = 72;
        let mut sectors = [[0.0f32; 2]; SECTORS];
        for offset in (0..169).map(|index| [(index % 13 - 6) as f32, (index / 13 - 6) as f32]) {
            if let squared @ ..=36.0 = offset[0].powi(2) + offset[1].powi(2) {
                let [x, y] = self.wavelets(blob, offset, 2.0).map(|response| response * (-squared / 8.0).exp());
                let sum = &mut sectors[((y.atan2(x) + PI) / TAU * SECTORS as f32) as usize % SECTORS];
                *sum = [sum[0] + x, sum[1] + y];
            }
        }
        let window = |first: usize| {
            [0, 1].map(|axis| (first..first + SECTORS / 6).map(|sector| sectors[sector % SECTORS][axis]).sum::<f32>())
        };
        let length = |[x, y]: &[f32; 2]| x * x + y * y;
        (0..SECTORS).map(window).max_by(|a, b| length(a).total_cmp(&length(b))).map_or(0.0, |[x, y]| y.atan2(x))
    }

    fn describe(&self, blob: &Blob, direction: f32) -> [f32; SURF_WIDTH] {
        let ((sin, cos), mut sums) = (direction.sin_cos(), [[0.0f32; 4]; 16]);
        let window: [f32; 20] = std::array::from_fn(|index| (-0.5 * ((index as f32 - 9.5) / 3.3).powi(2)).exp());
        for (row, column) in (0..400).map(|index| (index / 20, index % 20)) {
            let (u, v) = (column as f32 - 9.5, row as f32 - 9.5);
            let [x, y] = self.wavelets(blob, [u * cos - v * sin, u * sin + v * cos], 1.0);
            let [along, across] =
                [x * cos + y * sin, y * cos - x * sin].map(|response| response * window[row] * window[column]);
            let cell = &mut sums[row / 5 * 4 + column / 5];
            cell.iter_mut().zip([along, across, along.abs(), across.abs()]).for_each(|(sum, value)| *sum += value);
        }
        let length = sums.as_flattened().iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
        std::array::from_fn(|index| sums.as_flattened()[index] / length)
    }
}
