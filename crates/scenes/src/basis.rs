//! The principal components of a site's corner descriptors.

use hereabouts_core::Random;
use hereabouts_learn::{Projection, principal_components};
use hereabouts_vision::{CODE_WIDTH, Code, DESCRIPTOR_WIDTH, Descriptor, byte_of, code_of, opposite_bin};

/// The values in a look.
pub const LOOK_WIDTH: usize = 64;
/// The values in its even half, and in its odd half (see [`Code`]).
pub const LOOK_HALF: usize = LOOK_WIDTH / 2;
const CODE_HALF: usize = CODE_WIDTH / 2;
/// Components of a unit descriptor stay below about 0.7.
const LOOK_SCALE: f32 = 180.0;

/// A descriptor's strongest components.
pub type Look = [i8; LOOK_WIDTH];

/// The way from descriptors to looks.
pub struct Basis {
    projection: Projection<DESCRIPTOR_WIDTH, LOOK_WIDTH>,
}

impl Basis {
    /// Learns from a sample of the site's descriptors.
    pub fn learn(descriptors: &[Descriptor], random: &mut Random) -> Self {
        let halves = [1.0, -1.0].map(|sign| {
            let part = |values: &Descriptor| {
                std::array::from_fn::<_, DESCRIPTOR_WIDTH, _>(|bin| {
                    (values[bin] + sign * values[opposite_bin(bin)]) / 2.0
                })
            };
            principal_components(descriptors.iter().flat_map(part).collect(), DESCRIPTOR_WIDTH, LOOK_HALF, random)
        });
        // Only the even half is centred: the odd one must stay free to change its sign.
        let weight = |input, axis: usize| LOOK_SCALE * halves[axis / LOOK_HALF].whitened(axis % LOOK_HALF, input, 0.0);
        Self { projection: Projection::centred(&halves[0].mean, weight) }
    }

    /// Each descriptor's look.
    pub fn looks(&self, descriptors: &[Descriptor]) -> Vec<Look> {
        let mut projected = Vec::new();
        self.projection.apply(descriptors, &mut projected);
        projected.iter().map(|values| values.map(|value| byte_of(value.clamp(-127.0, 127.0)))).collect()
    }

    /// The way from descriptors straight to the directions of their [`plain_code`]s.
    pub fn plain(&self) -> Projection<DESCRIPTOR_WIDTH, CODE_WIDTH> {
        self.then(&Projection::centred(&[], |input, axis| {
            f32::from(input == axis / CODE_HALF * LOOK_HALF + axis % CODE_HALF)
        }))
    }

    /// The way from descriptors straight to the directions of their codes.
    pub fn then(&self, codebook: &Projection<LOOK_WIDTH, CODE_WIDTH>) -> Projection<DESCRIPTOR_WIDTH, CODE_WIDTH> {
        self.projection.then(codebook)
    }
}

/// A code from a look's strongest components. It serves between neighbouring frames, before any tracks exist.
#[inline]
pub fn plain_code(look: &Look) -> Code {
    let mut strongest = [0; CODE_WIDTH];
    strongest[..CODE_HALF].copy_from_slice(&look[..CODE_HALF]);
    strongest[CODE_HALF..].copy_from_slice(&look[LOOK_HALF..][..CODE_HALF]);
    code_of(&strongest.map(f32::from))
}
