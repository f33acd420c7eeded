//! Pixel kernels, keypoints, descriptors and matching for Hereabouts.
//!
//! Each kernel is written once, over `fearless_simd`, and runs on the widest vectors that the processor has.
//! Vector code is kept out of closures: one that is not inlined loses those instructions, and runs many times slower.

mod condition;
mod corners;
mod describe;
mod extractor;
mod gradients;
mod matcher;
mod plane;
mod products;
mod refine;
mod resize;

pub use describe::{DESCRIPTOR_WIDTH, Descriptor, opposite_bin};
pub use extractor::{DESCRIPTOR_VERSION, Extractor, Features, Keypoint, working_size};
pub use fearless_simd::Level;
pub use matcher::{CODE_ONE, CODE_WIDTH, Code, Matcher, NO_REVERSAL, Neighbour, byte_of, code_of, similarity};
pub use products::dot_rows;
pub use resize::Resizer;
