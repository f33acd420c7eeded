//! Pixel kernels, keypoints, descriptors and matching for Hereabouts.
//!
//! Each kernel is written once, over `fearless_simd`, and runs on the widest vectors that the processor has.
//! Vector code is kept out of closures: one that is not inlined loses those instructions, and runs many times slower.
//! The hottest loops avoid an array's `map` and `from_fn` too, which stay calls there.

mod buffer;
mod code_products;
mod condition;
mod corners;
mod describe;
mod extractor;
mod field;
mod gradients;
mod hog;
mod houp;
mod matcher;
mod plane;
mod products;
mod reduce;
mod refine;
mod resize;
mod sharpness;
mod sift;
#[cfg(feature = "surf")]
mod surf;
mod thumbnail;

pub use describe::{DESCRIPTOR_WIDTH, Descriptor, opposite_bin};
pub use extractor::{DESCRIPTOR_VERSION, Extractor, Features, Keypoint, working_size};
pub use fearless_simd::Level;
pub use hog::{HOG_WIDTH, Hog};
pub use houp::{HOUP_BLOCK_WIDTH, HOUP_BLOCKS, Houp};
pub use matcher::{CODE_ONE, CODE_WIDTH, Code, Matcher, NO_REVERSAL, Neighbour, byte_of, code_of, similarity};
pub use products::{dot_flat_rows, dot_rows};
pub use resize::Resizer;
pub use sharpness::sharpness;
pub use sift::{SIFT_WIDTH, Sift, SiftFeature};
#[cfg(feature = "surf")]
pub use surf::{SURF_WIDTH, Surf, SurfFeature};
pub use thumbnail::{THUMBNAIL_SIDE, Thumbnail, grey_of, hsv_of, rgb_of, thumbnail};
