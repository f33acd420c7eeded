//! A network's weights, and what it makes of its inputs.

use super::{Product, Table, Values, elements};
use crate::product::multiply_rows;
use fearless_simd::{Level, dispatch};
use hereabouts_core::{ArrayError, Arrays, Choice, Random};
use rand::RngExt;
use rayon::prelude::*;

const ROWS_A_TASK: usize = 256;

/// What a unit makes of its sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    /// The sum itself.
    Linear,
    /// The logistic function.
    Sigmoid,
    /// The sum times its logistic function: a smooth rectifier.
    Swish,
}

impl Choice for Activation {
    const ALL: &[(&str, Self)] = &[("linear", Self::Linear), ("sigmoid", Self::Sigmoid), ("swish", Self::Swish)];
}

/// Units that each see every input.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// For each input, its weight in each unit.
    pub weights: Vec<f32>,
    /// One for each unit.
    pub biases: Vec<f32>,
    /// The same for all units.
    pub activation: Activation,
}

impl Layer {
    /// A layer with the uniform random weights of Glorot and Bengio (2010).
    pub fn random(inputs: usize, units: usize, activation: Activation, random: &mut Random) -> Self {
        let limit = (6.0 / (inputs + units) as f32).sqrt();
        let weights = (0..inputs * units).map(|_| random.random_range(-limit..limit)).collect();
        Self { weights, biases: vec![0.0; units], activation }
    }

    /// How many values it takes.
    pub fn inputs(&self) -> usize {
        self.weights.len() / self.units().max(1)
    }

    /// How many values it gives.
    pub fn units(&self) -> usize {
        self.biases.len()
    }

    /// Makes the layer take raw inputs where it took `(input - mean) * gain`.
    pub fn absorb(&mut self, mean: &[f32], gain: f32) {
        for (weights, mean) in self.weights.chunks_exact_mut(self.biases.len()).zip(mean) {
            for (weight, bias) in weights.iter_mut().zip(&mut self.biases) {
                *weight *= gain;
                *bias -= *weight * mean;
            }
        }
    }

    /// The outputs for rows of inputs.
    pub fn apply(&self, inputs: &[f32]) -> Vec<f32> {
        let (rows, inner, columns) = (inputs.len() / self.inputs().max(1), self.inputs(), self.units());
        let (mut sums, mut slopes) = (vec![0.0; rows * columns], vec![0.0; rows * columns]);
        let product = Product { rows, inner, columns, transposed: [false; 2], scale: 1.0, adds: false };
        multiply_rows(product, inputs, &self.weights, &mut sums);
        dispatch!(Level::new(), simd => elements::activate(simd, self.activation, &self.biases, &mut sums, &mut slopes));
        sums
    }
}

/// Layers, each of which feeds the next. Without any, it passes its input on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network(pub Vec<Layer>);

impl Network {
    /// The outputs for rows of inputs.
    pub fn apply(&self, inputs: Vec<f32>) -> Vec<f32> {
        self.0.iter().fold(inputs, |values, layer| layer.apply(&values))
    }

    /// The outputs for a table's first `rows` rows, on all threads.
    pub fn apply_to(&self, table: &Table, rows: usize) -> Table {
        let width = self.0.last().map_or(table.width, Layer::units);
        let mut outputs = vec![0.0; rows * width];
        outputs.par_chunks_mut(ROWS_A_TASK * width).enumerate().for_each(|(part, out)| {
            out.copy_from_slice(&self.apply(table.select(part * ROWS_A_TASK..part * ROWS_A_TASK + out.len() / width)));
        });
        Table { width, values: Values::Floats(outputs) }
    }

    /// Stores the layers as `name.0.weights` and so on.
    pub fn save(&self, name: &str, arrays: &mut Arrays) {
        for (index, layer) in self.0.iter().enumerate() {
            arrays.put(&format!("{name}.{index}.weights"), layer.units(), &layer.weights);
            arrays.put(&format!("{name}.{index}.biases"), layer.units(), &layer.biases);
            arrays.put_choice(&format!("{name}.{index}.activation"), layer.activation);
        }
    }

    /// What [`Self::save`] stored, checked to have a layer, and to take and give so many values.
    pub fn load(name: &str, arrays: &Arrays, mut inputs: usize, outputs: usize) -> Result<Self, ArrayError> {
        let mut layers = Vec::new();
        while let Ok(units @ 1..) = arrays.width(&format!("{name}.{}.biases", layers.len())) {
            let part = |part: &str| format!("{name}.{}.{part}", layers.len());
            layers.push(Layer {
                weights: arrays.get(&part("weights"), Some(inputs), units)?,
                biases: arrays.get(&part("biases"), Some(1), units)?,
                activation: arrays.choice(&part("activation"))?,
            });
            inputs = units;
        }
        if inputs == outputs && !layers.is_empty() { Ok(Self(layers)) } else { Err(ArrayError::Invalid(name.into())) }
    }
}
