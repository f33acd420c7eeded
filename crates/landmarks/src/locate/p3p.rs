//! A camera's pose from three rays and the points that they see.
//!
//! The three depths satisfy two homogeneous quadrics. Some mix of those is a pair of planes (Persson and Nordberg,
//! 2018), and each plane cuts either quadric in at most two solutions.

use nalgebra::{Matrix3, Vector3};

/// A rigid motion, as matrices.
#[derive(Clone, Copy, Debug)]
pub struct OpticalFromLocal {
    pub rotation: Matrix3<f64>,
    pub translation: Vector3<f64>,
}

impl OpticalFromLocal {
    /// The camera's position.
    pub fn centre(&self) -> Vector3<f64> {
        -self.rotation.tr_mul(&self.translation)
    }

    /// The optical axis, in local axes.
    pub fn forward(&self) -> Vector3<f64> {
        self.rotation.row(2).transpose()
    }
}

/// Calls `found` with each of up to four poses. The rays are unit vectors.
#[inline(always)]
pub fn solve(rays: &[Vector3<f64>; 3], points: &[Vector3<f64>; 3], mut found: impl FnMut(OpticalFromLocal)) {
    let (side_01, side_02) = (points[1] - points[0], points[2] - points[0]);
    let Some(from_sides) = Matrix3::from_columns(&[side_01, side_02, side_01.cross(&side_02)]).try_inverse() else {
        return;
    };
    let (cos_01, cos_02, cos_12) = (rays[0].dot(&rays[1]), rays[0].dot(&rays[2]), rays[1].dot(&rays[2]));
    let squared_12 = (points[2] - points[1]).norm_squared();
    let (a, b) = (side_01.norm_squared() / squared_12, side_02.norm_squared() / squared_12);
    let first = Matrix3::new(1.0, -cos_01, 0.0, -cos_01, 1.0 - a, a * cos_12, 0.0, a * cos_12, -a);
    let second = Matrix3::new(1.0, 0.0, -cos_02, 0.0, -b, b * cos_12, -cos_02, b * cos_12, 1.0 - b);

    let (first_adjugate, second_adjugate) = (adjugate(&first), adjugate(&second));
    let cubic =
        Vector3::new(first_adjugate.dot(&first) / 3.0, first_adjugate.dot(&second), second_adjugate.dot(&first));
    let mix = real_root((cubic / (second_adjugate.dot(&second) / 3.0)).into());
    let Some(planes) = split(&(first + second * mix)) else { return };
    // On the planes the two quadrics are in proportion; the larger is the better conditioned.
    let quadric = if mix.abs() < 1.0 { second } else { first };

    for plane in planes {
        let pivot = plane.iamax();
        let (u, v) =
            (plane.cross(&Vector3::ith((pivot + 1) % 3, 1.0)), plane.cross(&Vector3::ith((pivot + 2) % 3, 1.0)));
        let (uu, uv, vv) = (u.dot(&(quadric * u)), u.dot(&(quadric * v)), v.dot(&(quadric * v)));
        let root = -uv - (uv * uv - uu * vv).sqrt().copysign(uv);
        for depths in [u * root + v * uu, u * vv + v * root] {
            if !(depths.x * depths.y > 0.0 && depths.x * depths.z > 0.0) {
                continue;
            }
            let unscaled = depths.y * depths.y + depths.z * depths.z - 2.0 * cos_12 * depths.y * depths.z;
            let depths = depths * (squared_12 / unscaled).sqrt().copysign(depths.x);
            let origin = rays[0] * depths.x;
            let (seen_01, seen_02) = (rays[1] * depths.y - origin, rays[2] * depths.z - origin);
            let rotation = Matrix3::from_columns(&[seen_01, seen_02, seen_01.cross(&seen_02)]) * from_sides;
            // Points nearly in a line give a matrix that is no rotation.
            if (rotation.norm_squared() - 3.0).abs() < 1e-3 {
                found(OpticalFromLocal { rotation, translation: origin - rotation * points[0] });
            }
        }
    }
}

/// Of a symmetric matrix.
#[inline(always)]
fn adjugate(matrix: &Matrix3<f64>) -> Matrix3<f64> {
    let [a, b, c] = matrix.data.0;
    let (a, b, c) = (Vector3::from(a), Vector3::from(b), Vector3::from(c));
    Matrix3::from_columns(&[b.cross(&c), c.cross(&a), a.cross(&b)])
}

/// A root of x^3 + c2 x^2 + c1 x + c0. Of three, the one furthest from the others.
#[inline(always)]
fn real_root([c0, c1, c2]: [f64; 3]) -> f64 {
    let shift = c2 / 3.0;
    let (p, q) = (c1 / 3.0 - shift * shift, (shift * c1 - c0) / 2.0 - shift * shift * shift);
    let discriminant = q * q + p * p * p;
    if discriminant > 0.0 {
        let cube_root = cube_root(q + discriminant.sqrt().copysign(q));
        return cube_root - p / cube_root - shift;
    }
    let radius = (-p).sqrt();
    (2.0 * radius * ((q.abs() / (-p * radius)).min(1.0).acos() / 3.0).cos()).copysign(q) - shift
}

/// Three of Halley's steps from a third of the exponent. The library's `cbrt` spends most of its time on the last bit.
#[inline(always)]
fn cube_root(value: f64) -> f64 {
    let mut root = f64::from_bits(value.abs().to_bits() / 3 + 0x2a9f_7893_782d_a1ce).copysign(value);
    for _ in 0..3 {
        let cube = root * root * root;
        root *= (cube + 2.0 * value) / (2.0 * cube + value);
    }
    root
}

/// The normals of the two planes that a singular quadric is made of, if they are real.
#[inline(always)]
fn split(quadric: &Matrix3<f64>) -> Option<[Vector3<f64>; 2]> {
    let squares = -adjugate(quadric);
    let (pivot, largest) = squares.diagonal().argmax();
    (largest > 0.0).then_some(())?;
    // Adding the cross matrix of the planes' common line leaves the outer product of their normals.
    let outer = quadric + (squares.column(pivot) / largest.sqrt()).cross_matrix();
    let (row, column) = outer.iamax_full();
    Some([outer.row(row).transpose(), outer.column(column).into()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use nalgebra::Rotation3;
    use rand::RngExt;

    #[test]
    fn the_true_pose_is_among_the_solutions_and_all_fit() {
        let mut random = hereabouts_core::seeded(7);
        let mut vector = |reach: f64| Vector3::from_fn(|_, _| random.random_range(-reach..reach));
        let mut recovered = 0;
        for _ in 0..2000 {
            let (rotation, translation) = (Rotation3::new(vector(2.0)), vector(10.0));
            let seen = [(); 3].map(|()| vector(2.0) + Vector3::z() * 4.0);
            let (rays, points) =
                (seen.map(|seen| seen.normalize()), seen.map(|seen| rotation.inverse() * (seen - translation)));
            let mut closest = f64::INFINITY;
            solve(&rays, &points, |pose| {
                for (ray, point) in rays.iter().zip(&points) {
                    assert!(((pose.rotation * point + pose.translation).normalize() - ray).norm() < 1e-6);
                }
                closest = closest.min((pose.translation - translation).norm());
            });
            recovered += usize::from(closest < 1e-5);
        }
        assert!(recovered >= 1996, "{recovered}");
    }

    #[test]
    fn points_in_a_line_give_no_pose() {
        let points = [0.0, 1.0, 2.0].map(|x| Vector3::new(x, 0.0, 3.0));
        solve(&points.map(|point| point.normalize()), &points, |pose| panic!("{pose:?}"));
    }
}
