//! Keypoints paired with landmarks, and the vector kernels that test a pose against them.

use super::p3p::OpticalFromLocal;
use super::sightings::Sighting;
use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use nalgebra::{Matrix6, Vector3, Vector6};

const LANES: usize = 16;
const NEAREST_M: f32 = 0.05;

/// Sixteen matches. Unused lanes hold NaN, and so fail every test.
#[derive(Clone, Copy)]
struct Group {
    point: [[f32; LANES]; 2],
    px_per_unit: [f32; LANES],
    position: [[f32; LANES]; 3],
}

#[derive(Default)]
pub struct Matches {
    groups: Vec<Group>,
    /// Each match's sighting.
    pub sightings: Vec<u16>,
}

/// The sums of one Gauss-Newton step, over a turn and then a shift in optical axes.
pub struct Normal {
    pub matrix: Matrix6<f64>,
    pub gradient: Vector6<f64>,
    /// The weighted mean of the squared errors.
    pub mean_square_px: f64,
}

/// A pose, as every lane needs it.
pub struct Lanes<S: Simd>([[f32x16<S>; 4]; 3]);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn new(simd: S, pose: &OpticalFromLocal) -> Self {
        let mut rows = [[f32x16::splat(simd, 0.0); 4]; 3];
        for (index, row) in rows.iter_mut().enumerate() {
            for (column, value) in row.iter_mut().enumerate() {
                let entry = if column < 3 { pose.rotation[(index, column)] } else { pose.translation[index] };
                *value = f32x16::splat(simd, entry as f32);
            }
        }
        Self(rows)
    }

    /// The points where a group's landmarks appear, their inverse depths, and the errors there in pixels.
    #[inline(always)]
    fn reproject(&self, simd: S, group: &Group) -> ([f32x16<S>; 2], f32x16<S>, [f32x16<S>; 2]) {
        let (x, y, z) =
            (load(simd, &group.position[0]), load(simd, &group.position[1]), load(simd, &group.position[2]));
        let mut seen = [x; 3];
        for (seen, row) in seen.iter_mut().zip(&self.0) {
            *seen = x.mul_add(row[0], y.mul_add(row[1], z.mul_add(row[2], row[3])));
        }
        let inverse_depth = seen[2].simd_gt(NEAREST_M).select(seen[2].recip(), f32x16::splat(simd, f32::NAN));
        let (u, v, weight) = (seen[0] * inverse_depth, seen[1] * inverse_depth, load(simd, &group.px_per_unit));
        (
            [u, v],
            inverse_depth,
            [(u - load(simd, &group.point[0])) * weight, (v - load(simd, &group.point[1])) * weight],
        )
    }

    #[inline(always)]
    fn inliers(&self, simd: S, group: &Group, limit_px: f32) -> u64 {
        let (_, _, [across, down]) = self.reproject(simd, group);
        across.mul_add(across, down * down).simd_lt(limit_px * limit_px).to_bitmask()
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x16<S> {
    f32x16::load_array_ref(simd, values)
}

impl Matches {
    pub fn len(&self) -> usize {
        self.sightings.len()
    }

    pub fn clear(&mut self) {
        self.groups.clear();
        self.sightings.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, index: usize, sighting: &Sighting, position: [f32; 3]) {
        let (group, lane) = (self.len() / LANES, self.len() % LANES);
        if lane == 0 {
            let unused = [f32::NAN; LANES];
            self.groups.push(Group { point: [unused; 2], px_per_unit: unused, position: [unused; 3] });
        }
        let group = &mut self.groups[group];
        [group.point[0][lane], group.point[1][lane]] = sighting.point;
        [group.position[0][lane], group.position[1][lane], group.position[2][lane]] = position;
        group.px_per_unit[lane] = sighting.px_per_unit;
        self.sightings.push(index as u16);
    }

    /// Becomes those of `all` but for some, given by rising index.
    pub fn fill_without(&mut self, all: &Matches, left_out: &[usize]) {
        self.clear();
        for index in (0..all.len()).filter(|index| left_out.binary_search(index).is_err()) {
            let (group, lane) = (&all.groups[index / LANES], index % LANES);
            let sighting = Sighting { point: group.point.map(|axis| axis[lane]), px_per_unit: group.px_per_unit[lane] };
            self.push(all.sightings[index].into(), &sighting, all.position(index));
        }
    }

    #[inline]
    pub fn position(&self, index: usize) -> [f32; 3] {
        let ([x, y, z], lane) = (&self.groups[index / LANES].position, index % LANES);
        [x[lane], y[lane], z[lane]]
    }

    /// A match's unit ray, and its landmark's position.
    #[inline(always)]
    pub fn geometry(&self, index: usize) -> (Vector3<f64>, Vector3<f64>) {
        let (Group { point: [u, v], position: [x, y, z], .. }, lane) = (&self.groups[index / LANES], index % LANES);
        (Vector3::new(u[lane], v[lane], 1.0).cast().normalize(), Vector3::new(x[lane], y[lane], z[lane]).cast())
    }

    /// How many matches lie within `limit_px` under `pose`.
    #[simd]
    pub fn count_inliers<S: Simd>(&self, simd: S, pose: &OpticalFromLocal, limit_px: f32) -> usize {
        let (pose, mut count) = (Lanes::new(simd, pose), 0);
        for group in &self.groups {
            count += pose.inliers(simd, group, limit_px).count_ones() as usize;
        }
        count
    }

    /// The indices of those matches.
    #[simd]
    pub fn inliers<S: Simd>(&self, simd: S, pose: &OpticalFromLocal, limit_px: f32) -> Vec<usize> {
        let (pose, mut inliers) = (Lanes::new(simd, pose), Vec::with_capacity(self.len()));
        for (index, group) in self.groups.iter().enumerate() {
            let mut mask = pose.inliers(simd, group, limit_px);
            while mask != 0 {
                inliers.push(index * LANES + mask.trailing_zeros() as usize);
                mask &= mask - 1;
            }
        }
        inliers
    }

    /// The equations of the matches within `limit_px`, under a Cauchy loss at `scale_px`.
    #[simd]
    pub fn normal<S: Simd>(&self, simd: S, pose: &OpticalFromLocal, scale_px: f32, limit_px: f32) -> Normal {
        let (pose, zero) = (Lanes::new(simd, pose), f32x16::splat(simd, 0.0));
        // The error is a seventh column, which makes the gradient and the squares part of one symmetric matrix.
        let (mut sums, mut weights) = ([[zero; 7]; 7], zero);
        for group in &self.groups {
            let ([u, v], inverse_depth, [across, down]) = pose.reproject(simd, group);
            let squared = across.mul_add(across, down * down);
            let inside = squared.simd_lt(limit_px * limit_px);
            let weight = squared.mul_add((scale_px * scale_px).recip(), 1.0).recip();
            let mut terms = [weight, u, v, load(simd, &group.px_per_unit), inverse_depth, across, down];
            for term in &mut terms {
                *term = inside.select(*term, zero);
            }
            let [weight, u, v, gain, inverse_depth, across, down] = terms;
            let near = gain * inverse_depth;
            let by_across = [-gain * u * v, gain * u.mul_add(u, 1.0), -gain * v, near, zero, -near * u, across];
            let by_down = [-gain * v.mul_add(v, 1.0), gain * u * v, gain * u, zero, near, -near * v, down];
            for row in 0..7 {
                let (a, b) = (by_across[row] * weight, by_down[row] * weight);
                for column in 0..=row {
                    sums[row][column] = a.mul_add(by_across[column], b.mul_add(by_down[column], sums[row][column]));
                }
            }
            weights += weight;
        }
        let mut totals = nalgebra::SMatrix::<f64, 7, 7>::zeros();
        for (row, sums) in sums.iter().enumerate() {
            for (column, sum) in sums.iter().enumerate().take(row + 1) {
                totals[(row, column)] = sum.reduce_sum().into();
            }
        }
        totals.fill_upper_triangle_with_lower_triangle();
        Normal {
            matrix: totals.fixed_view::<6, 6>(0, 0).into(),
            gradient: totals.fixed_view::<6, 1>(0, 6).into(),
            mean_square_px: totals[(6, 6)] / f64::from(weights.reduce_sum()),
        }
    }
}
