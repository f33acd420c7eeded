//! From an image of any size to a network's input.

use crate::architecture::SIDE;
use hereabouts_core::{Channels, Image, Random, Size};
use hereabouts_vision::Resizer;
use rand::RngExt;

const MAX_TURN_DEGREES: f32 = 10.0;
const MAX_SHIFT_PX: f32 = 20.0;

/// A random turn and shift of a picture.
#[derive(Clone, Copy)]
pub struct Jolt {
    turn: f32,
    shift_px: [f32; 2],
}

impl Jolt {
    pub fn random(random: &mut Random) -> Self {
        let [turn, x, y] =
            [MAX_TURN_DEGREES.to_radians(), MAX_SHIFT_PX, MAX_SHIFT_PX].map(|most| random.random_range(-most..=most));
        Self { turn, shift_px: [x, y] }
    }
}

#[derive(Default)]
pub struct Framer {
    resizer: Resizer,
    square: Image,
    coloured: Image,
}

impl Framer {
    /// The whole image squeezed into the square, as planes of red, green and blue. Edges repeat into what a jolt bares.
    pub fn picture(&mut self, image: &Image, jolt: Option<Jolt>) -> Vec<f32> {
        let mut planes = vec![0.0; 3 * SIDE * SIDE];
        if self.resizer.resize(image, Size { width: SIDE, height: SIDE }, &mut self.square).is_err() {
            return planes;
        }
        let pixels: &[[u8; 3]] = self.square.with_channels(Channels::Rgb, &mut self.coloured).pixels().as_chunks().0;
        let Some(Jolt { turn, shift_px }) = jolt else {
            for (channel, plane) in planes.chunks_exact_mut(SIDE * SIDE).enumerate() {
                plane.iter_mut().zip(pixels).for_each(|(level, pixel)| *level = f32::from(pixel[channel]));
            }
            return planes;
        };
        let ((sin, cos), middle) = (turn.sin_cos(), (SIDE - 1) as f32 / 2.0);
        for index in 0..SIDE * SIDE {
            let (x, y) = ((index % SIDE) as f32 - middle - shift_px[0], (index / SIDE) as f32 - middle - shift_px[1]);
            let [x, y] =
                [x * cos - y * sin, x * sin + y * cos].map(|from| (from + middle).clamp(0.0, SIDE as f32 - 1.001));
            let (first, right, down) = (y as usize * SIDE + x as usize, x.fract(), y.fract());
            for channel in 0..3 {
                let along = |at: usize| {
                    f32::from(pixels[at][channel]) * (1.0 - right) + f32::from(pixels[at + 1][channel]) * right
                };
                planes[channel * SIDE * SIDE + index] = along(first) * (1.0 - down) + along(first + SIDE) * down;
            }
        }
        planes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jolt_turns_about_the_middle_and_then_shifts() {
        let mut pixels = vec![0; SIDE * SIDE];
        pixels[20 * SIDE + 50] = 200;
        let image = Image::new(Size { width: SIDE, height: SIDE }, Channels::Grey, pixels).unwrap();
        let jolt = Jolt { turn: std::f32::consts::PI, shift_px: [7.0, -3.0] };
        let picture = Framer::default().picture(&image, Some(jolt));
        assert!(picture[(SIDE - 1 - 20 - 3) * SIDE + SIDE - 1 - 50 + 7] > 199.0);
    }
}
