//! Repeating images, with the smaller copies that keep distant surfaces from shimmering.

use glam::{Vec2, Vec3A};

/// Imported images are reduced until no side is longer.
const MAX_SIDE: usize = 2048;

pub struct Texture {
    /// From the full size down to one texel.
    levels: Vec<Level>,
}

/// Sides are powers of two. A texel is red, green and blue in 16 bits each, which leaves room to weigh all three at once.
struct Level {
    width: usize,
    height: usize,
    texels: Vec<u64>,
}

const LOW_BYTES: u64 = 0x00ff_00ff_00ff;

impl Texture {
    /// Sides are rounded up to powers of two. `colour` takes a position from 0 to 1 each way.
    pub fn from_fn(width: usize, height: usize, colour: impl Fn(Vec2) -> Vec3A) -> Self {
        let [width, height] = [width, height].map(|side| side.next_power_of_two().min(MAX_SIDE));
        let texels = (0..width * height).map(|index| {
            let at = (Vec2::new((index % width) as f32, (index / width) as f32) + 0.5)
                / Vec2::new(width as f32, height as f32);
            let [red, green, blue] = colour(at).to_array().map(|value| u64::from((value * 255.0 + 0.5) as u8));
            red | green << 16 | blue << 32
        });
        let full = Level { width, height, texels: texels.collect() };
        Self { levels: std::iter::successors(Some(full), Level::halved).collect() }
    }

    /// Texels across and down.
    pub fn size(&self) -> Vec2 {
        Vec2::new(self.levels[0].width as f32, self.levels[0].height as f32)
    }

    /// The colour around `uv`, averaged over about `footprint` texels.
    #[inline]
    pub fn sample(&self, uv: Vec2, footprint: f32) -> Vec3A {
        // A float's bits are near enough to its logarithm: the exponent is the level, and the mantissa the blend.
        let depth = (footprint.max(1.0).to_bits() - 1f32.to_bits()) as usize >> 15;
        let level = (depth >> 8).min(self.levels.len() - 1);
        let mut texel = self.levels[level].sample(uv);
        if let Some(coarser) = self.levels.get(level + 1).filter(|_| depth > 0) {
            texel = blend(texel, coarser.sample(uv), depth as u64 & 255);
        }
        Vec3A::new(f32::from(texel as u8), f32::from((texel >> 16) as u8), f32::from((texel >> 32) as u8)) / 255.0
    }
}

impl Level {
    #[inline]
    fn at(&self, x: usize, y: usize) -> u64 {
        self.texels[(y & (self.height - 1)) * self.width + (x & (self.width - 1))]
    }

    #[inline]
    fn sample(&self, uv: Vec2) -> u64 {
        let [x, y] = [(uv.x, self.width), (uv.y, self.height)]
            .map(|(at, side)| ((at * (side * 256) as f32) as i64).wrapping_sub(128));
        let (left, top, across) = ((x >> 8) as u32 as usize, (y >> 8) as u32 as usize, x as u64 & 255);
        let row = |y| blend(self.at(left, y), self.at(left + 1, y), across);
        blend(row(top), row(top + 1), y as u64 & 255)
    }

    fn halved(&self) -> Option<Self> {
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let texels = (0..width * height).map(|index| {
            let (x, y) = (2 * (index % width), 2 * (index / width));
            (self.at(x, y) + self.at(x + 1, y) + self.at(x, y + 1) + self.at(x + 1, y + 1) + 0x0002_0002_0002) >> 2
                & LOW_BYTES
        });
        (self.texels.len() > 1).then(|| Self { width, height, texels: texels.collect() })
    }
}

/// `share` is the part of `to`, in 256ths.
#[inline]
fn blend(from: u64, to: u64, share: u64) -> u64 {
    (from * (256 - share) + to * share + 0x0080_0080_0080) >> 8 & LOW_BYTES
}
