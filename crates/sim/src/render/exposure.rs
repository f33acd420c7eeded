//! What the sensor adds: motion blur and noise.

use glam::{Vec2, Vec3A};
use hereabouts_core::{Size, seeded};
use rand::Rng;

const MAX_TAPS: f32 = 16.0;

/// One frame's blur and noise.
#[derive(Clone, Copy, Default)]
pub struct Exposure {
    /// How far the picture slides while the shutter is open.
    pub slide_px: Vec2,
    /// How far it turns about its centre in that time, in radians.
    pub roll: f32,
    /// The noise's deviation, in grey levels.
    pub noise: f32,
    pub seed: u64,
}

impl Exposure {
    /// Turns colours into red, green and blue bytes.
    pub fn develop(&self, colours: &[Vec3A], size: Size, pixels: &mut [u8]) {
        let last = Vec2::new(size.width as f32, size.height as f32) - 1.0;
        let taps = (self.slide_px.length() + self.roll.abs() * last.x / 2.0).ceil().min(MAX_TAPS) as u8;
        let mut random = seeded(self.seed);
        for (y, row) in pixels.chunks_exact_mut(3 * size.width).enumerate() {
            for (x, pixel) in row.as_chunks_mut::<3>().0.iter_mut().enumerate() {
                let mut colour = colours[y * size.width + x];
                if taps > 1 {
                    let at = Vec2::new(x as f32, y as f32);
                    let trail = self.slide_px + (at - last / 2.0).perp() * self.roll;
                    let points = (0..taps).map(|tap| {
                        ((at + trail * ((f32::from(tap) + 0.5) / f32::from(taps) - 0.5)).clamp(Vec2::ZERO, last) + 0.5)
                            .as_ivec2()
                    });
                    colour =
                        points.map(|point| colours[point.y as usize * size.width + point.x as usize]).sum::<Vec3A>()
                            / f32::from(taps);
                }
                // The sum of four bytes is near enough to normal, with a deviation of 147.8.
                let grain = random.next_u32().to_le_bytes().map(i32::from).iter().sum::<i32>() - 510;
                let levels = colour * 255.0 + (grain as f32 * (self.noise / 147.8) + 0.5);
                *pixel = levels.to_array().map(|level| level as u8);
            }
        }
    }
}
