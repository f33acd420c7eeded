//! Dense networks, support vector machines, projections and clustering for Hereabouts.
//!
//! Sets of vectors are flat slices, one vector after another. Results do not depend on the number of threads.

pub mod dense;
mod kmeans;
mod pca;
mod product;
mod projection;
mod svm;

pub use kmeans::{nearest_centres, spherical_kmeans};
pub use pca::{Components, principal_components};
pub use product::dot_products;
pub use projection::Projection;
pub use svm::{Sample, linear_svms};
