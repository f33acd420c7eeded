//! Fully connected networks. Backpropagation is written once, in [`Trainer`], over the few operations of a [`Backend`].

mod backend;
mod cpu;
mod elements;
mod network;
mod table;
mod trainer;

pub use backend::{AdamStep, Backend, BackendError, Loss, Noise, Product};
pub use cpu::Cpu;
pub use network::{Activation, Layer, Network};
pub use table::{Table, Values};
pub use trainer::{Optimiser, State, Task, Trainer};
