//! Projections and clustering for Hereabouts.
//!
//! Sets of vectors are flat slices, one vector after another. Results do not depend on the number of threads.

mod kmeans;
mod pca;
mod product;
mod projection;

pub use kmeans::spherical_kmeans;
pub use pca::{Components, principal_components};
pub use projection::Projection;
