//! Finds the nearest triangle at each point of the canvas.
//!
//! In the camera's own axes, a ray's barycentric weights and inverse depth are linear in (x/z, y/z) (Olano and Greer,
//! 1997). So a row's span comes from three inequalities, and triangles that reach behind the camera need no cutting up.

use super::{Optics, Scene};
use crate::grid::clip;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use glam::{Affine3A, Mat3A, Vec3A};

pub const NOTHING: u32 = u32::MAX;
const NEAREST_M: f32 = 0.01;
/// Rows drawn at a time, so that their depths stay in the cache.
const BAND: usize = 32;
/// Room for a vector to hang over the last row's end.
const OVERHANG: usize = 16;

/// A triangle in view.
pub struct Facet {
    pub triangle: u32,
    pub back: bool,
    /// Takes (x/z, y/z, 1) to the three corners' weights, each divided by the depth.
    pub weights: Mat3A,
    /// The distance of its plane from the camera.
    pub distance: f32,
    rows: [u32; 2],
}

#[derive(Default)]
pub struct Canvas {
    pub facets: Vec<Facet>,
    /// The facet at each point, or [`NOTHING`].
    pub nearest: Vec<u32>,
    inverse_depths: Vec<f32>,
    bands: Vec<Vec<u32>>,
}

impl Canvas {
    pub fn draw(&mut self, scene: &Scene, optics: &Optics, optical_from_map: Affine3A) {
        self.gather(scene, optics, optical_from_map);
        self.bands.resize(optics.canvas.height.div_ceil(BAND), Vec::new());
        self.bands.iter_mut().for_each(Vec::clear);
        for (facet, index) in self.facets.iter().zip(0..) {
            self.bands[facet.rows[0] as usize / BAND..=(facet.rows[1] as usize - 1) / BAND]
                .iter_mut()
                .for_each(|band| band.push(index));
        }
        self.nearest.resize(optics.canvas.area() + OVERHANG, NOTHING);
        self.inverse_depths.resize(optics.canvas.width * BAND + OVERHANG, 0.0);
        dispatch!(Level::new(), simd => self.fill(simd, optics));
    }

    fn gather(&mut self, scene: &Scene, optics: &Optics, optical_from_map: Affine3A) {
        self.facets.clear();
        let frustum = optics.frustum();
        for (object, &(centre, radius)) in scene.world.objects.iter().zip(&scene.balls) {
            if frustum.iter().all(|plane| plane.dot(optical_from_map.transform_point3a(centre)) > -radius) {
                let triangles =
                    scene.world.triangles[object.triangles.clone()].iter().zip(object.triangles.start as u32..);
                self.facets.extend(triangles.filter_map(|(triangle, index)| {
                    Facet::new(
                        index,
                        triangle.corners.map(|corner| optical_from_map.transform_point3a(corner)),
                        scene.world.solid,
                        optics,
                    )
                }));
            }
        }
    }

    #[simd]
    fn fill<S: Simd>(&mut self, simd: S, optics: &Optics) {
        let (width, lanes, ramp) = (optics.canvas.width, S::f32s::LEN, S::f32s::from_fn(simd, |lane| lane as f32));
        for (band, members) in self.bands.iter().enumerate() {
            let rows = band * BAND..optics.canvas.height.min((band + 1) * BAND);
            let nearest = &mut self.nearest[rows.start * width..rows.end * width + OVERHANG];
            nearest.fill(NOTHING);
            self.inverse_depths.fill(0.0);
            for &index in members {
                let Facet { weights, rows: [top, bottom], .. } = self.facets[index as usize];
                let (across, down) = (weights.x_axis * optics.step, weights.y_axis * optics.step);
                let (at_origin, to_crossing) = (weights * Vec3A::from(optics.least.extend(1.0)), -across.recip());
                let (rising, falling) = (across.cmpgt(Vec3A::ZERO), across.cmplt(Vec3A::ZERO));
                for y in rows.start.max(top as usize)..rows.end.min(bottom as usize) {
                    let at_left = at_origin + down * y as f32;
                    let crossings = at_left * to_crossing;
                    // A little slack on both sides closes the cracks that rounding would leave between neighbours.
                    let first = (Vec3A::select(rising, crossings, Vec3A::ZERO).max_element().max(0.0) + 0.98) as usize;
                    let last =
                        Vec3A::select(falling, crossings, Vec3A::MAX).min_element().min(width as f32 - 1.0) + 0.02;
                    if last < first as f32 || (!(rising | falling) & at_left.cmplt(Vec3A::ZERO)).any() {
                        continue;
                    }
                    for x in (first..last as usize + 1).step_by(lanes) {
                        let (at, xs) = ((y - rows.start) * width + x, ramp + x as f32);
                        let (depths, indices) =
                            (&mut self.inverse_depths[at..at + lanes], &mut nearest[at..at + lanes]);
                        let (held, offered) = (
                            S::f32s::from_slice(simd, depths),
                            xs.mul_add(across.element_sum(), at_left.element_sum()),
                        );
                        let nearer = offered.simd_gt(held) & xs.simd_le(last);
                        nearer.select(offered, held).store_slice(depths);
                        nearer
                            .select(S::u32s::splat(simd, index), S::u32s::from_slice(simd, indices))
                            .store_slice(indices);
                    }
                }
            }
        }
    }
}

impl Facet {
    /// `None` if the triangle, given in optical axes, covers no point of the canvas.
    #[inline]
    fn new(triangle: u32, [a, b, c]: [Vec3A; 3], solid: bool, optics: &Optics) -> Option<Self> {
        // From the sides and not from the corners, which would cancel for a small, far triangle.
        let (normal, near) = ((b - a).cross(c - a), a.min(b).min(c).z);
        let volume = normal.dot(a);
        if volume == 0.0 || solid && volume > 0.0 || a.max(b).max(c).z < NEAREST_M {
            return None;
        }
        let bounds = |corners: &[Vec3A]| {
            corners
                .iter()
                .map(|&corner| corner / corner.z)
                .fold((Vec3A::MAX, Vec3A::MIN), |(least, most), point| (least.min(point), most.max(point)))
        };
        let (least, most) = if near < NEAREST_M {
            bounds(&clip(&[a, b, c], |corner| corner.z - NEAREST_M))
        } else {
            bounds(&[a, b, c])
        };
        let on_canvas = |point: Vec3A| {
            ((point - Vec3A::from(optics.least.extend(0.0))) / optics.step).clamp(Vec3A::splat(-1.0), Vec3A::splat(1e6))
        };
        let (first, end) = ((on_canvas(least) + 0.99).as_uvec3(), (on_canvas(most) + 1.01).as_uvec3());
        let rows = [first.y, end.y.min(optics.canvas.height as u32)];
        (rows[0] < rows[1] && first.x < end.x.min(optics.canvas.width as u32)).then(|| {
            let (second, third) = (a.cross(a - c), a.cross(b - a));
            let weights = Mat3A::from_cols(normal - second - third, second, third).transpose() / volume;
            Self { triangle, back: volume > 0.0, weights, distance: volume.abs() / normal.length(), rows }
        })
    }
}
