//! A lens as the renderer needs it: each pixel's ray, and where its four sample points fall on a pinhole canvas.

use glam::{Vec2, Vec3A};
use hereabouts_core::{Lens, Size};
use nalgebra::Vector2;
use rayon::prelude::*;

/// The canvas has twice the image's resolution at its centre, unless a fisheye would make it larger than this many images.
const MAX_CANVAS_IMAGES: f32 = 24.0;

#[derive(Clone, Copy, Default)]
pub struct PixelRay {
    /// x/z and y/z in optical axes.
    pub point: Vec2,
    /// The angle that the pixel spans. Zero if the lens gives it no ray.
    pub spread: f32,
    /// Indices into the canvas.
    pub samples: [u32; 4],
}

/// Canvas position (x, y) sees the point `least + (x, y) * step`.
pub struct Optics {
    pub size: Size,
    pub rays: Vec<PixelRay>,
    pub canvas: Size,
    pub least: Vec2,
    pub step: f32,
}

impl Optics {
    pub fn new(lens: &Lens) -> Self {
        let Size { width, height } = lens.size;
        let quarters = (0..width * height).into_par_iter().map(|index| {
            let centre = Vector2::new((index % width) as f64, (index / width) as f64);
            let [a, b, c, d] = [[-0.25, -0.25], [0.25, -0.25], [-0.25, 0.25], [0.25, 0.25]]
                .map(|offset| lens.unproject(centre + Vector2::from(offset)));
            Some([a?, b?, c?, d?].map(|point| Vec2::new(point.x as f32, point.y as f32)))
        });
        let quarters: Vec<Option<[Vec2; 4]>> = quarters.collect();
        let (least, most) = quarters
            .iter()
            .flatten()
            .flatten()
            .fold((Vec2::ZERO, Vec2::ZERO), |(least, most), &point| (least.min(point), most.max(point)));
        let coarsest = ((most - least).element_product() / (MAX_CANVAS_IMAGES * lens.size.area() as f32)).sqrt();
        let step = (0.5 / lens.focal_px[0] as f32).max(coarsest);
        let steps = |point: Vec2| ((point - least) / step).round().as_uvec2();
        let canvas = Size { width: steps(most).x as usize + 1, height: steps(most).y as usize + 1 };
        let ray = |points: [Vec2; 4]| {
            let [first, _, _, last] = points.map(|point| Vec3A::from(point.extend(1.0)).normalize());
            PixelRay {
                point: points.iter().sum::<Vec2>() / 4.0,
                spread: first.distance(last) * std::f32::consts::SQRT_2,
                samples: points.map(|point| steps(point).y * canvas.width as u32 + steps(point).x),
            }
        };
        Self {
            size: lens.size,
            rays: quarters.into_iter().map(|points| points.map(ray).unwrap_or_default()).collect(),
            canvas,
            least,
            step,
        }
    }

    /// The inward unit normals of the four planes that bound the view.
    pub fn frustum(&self) -> [Vec3A; 4] {
        let (least, most) =
            (self.least, self.least + Vec2::new(self.canvas.width as f32, self.canvas.height as f32) * self.step);
        [[1.0, 0.0, -least.x], [-1.0, 0.0, most.x], [0.0, 1.0, -least.y], [0.0, -1.0, most.y]]
            .map(|plane| Vec3A::from(plane).normalize())
    }
}
