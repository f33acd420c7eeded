//! Backpropagation, on any back end.

use super::elements::scramble;
use super::{Activation, AdamStep, Backend, BackendError, Layer, Loss, Network, Noise, Product, Table};
use std::ops::Range;

const ADAM_KEEP: [f32; 2] = [0.9, 0.999];
const ADAM_FLOOR: f32 = 1e-8;

/// How gradients change the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Optimiser {
    /// The rate times each row's gradient, summed over the batch. To first order, batches of any size do the same.
    Sgd,
    /// Adam.
    Adam,
}

/// What a network is to learn.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    /// What it is shown.
    pub inputs: &'a Table,
    /// What it should give, by the same row. `None` for the inputs themselves, without their noise.
    pub targets: Option<&'a Table>,
    /// What spoils the inputs.
    pub noise: Noise,
    /// What is made small.
    pub loss: Loss,
    /// How.
    pub optimiser: Optimiser,
    /// The rows in one step.
    pub batch: usize,
}

/// All that training changes.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// The weights.
    pub network: Network,
    /// Adam's two moments of each layer's weights and then its biases. Empty before the first step, and for SGD.
    pub moments: Vec<Vec<f32>>,
    /// Steps taken.
    pub steps: u32,
}

impl From<Network> for State {
    fn from(network: Network) -> Self {
        Self { network, moments: Vec::new(), steps: 0 }
    }
}

/// Trains a network in a back end's memory.
pub struct Trainer<'a, B: Backend> {
    backend: &'a B,
    task: Task<'a>,
    inputs: B::Rows<'a>,
    targets: Option<B::Rows<'a>>,
    layers: Vec<Units<B>>,
    /// The batch's inputs without and with noise, its targets, and a 1 for each of its rows.
    clean: B::Floats,
    noisy: B::Floats,
    wanted: B::Floats,
    ones: B::Floats,
    steps: u32,
}

struct Units<B: Backend> {
    inputs: usize,
    count: usize,
    activation: Activation,
    weights: Parameters<B>,
    biases: Parameters<B>,
    outputs: B::Floats,
    slopes: B::Floats,
    /// The loss's gradient with respect to the sums.
    deltas: B::Floats,
}

struct Parameters<B: Backend> {
    values: B::Floats,
    /// Adam's gradient and moments.
    adam: Option<(B::Floats, [B::Floats; 2])>,
}

impl<'a, B: Backend> Trainer<'a, B> {
    /// Copies the task's tables and the state to the back end.
    pub fn new(backend: &'a B, task: Task<'a>, state: &State) -> Result<Self, BackendError> {
        let targets = task.targets.unwrap_or(task.inputs);
        let given = state.network.0.iter().try_fold(task.inputs.width, |width, layer| {
            (layer.weights.len() == width * layer.units() && width > 0).then_some(layer.units())
        });
        if given != Some(targets.width) || state.network.0.is_empty() || task.batch == 0 || targets.width == 0 {
            return Err(BackendError("the network does not fit its tables".into()));
        }
        let (zeros, mut moments) = (|count: usize| backend.floats(&vec![0.0; count]), state.moments.iter());
        let mut parameters = |values: &[f32]| {
            let mut moment = || match moments.next().filter(|moment| moment.len() == values.len()) {
                Some(moment) => backend.floats(moment),
                None => zeros(values.len()),
            };
            let adam = match task.optimiser {
                Optimiser::Adam => Some((zeros(values.len())?, [moment()?, moment()?])),
                Optimiser::Sgd => None,
            };
            Ok(Parameters { values: backend.floats(values)?, adam })
        };
        let layers = state.network.0.iter().map(|layer| {
            Ok(Units {
                inputs: layer.inputs(),
                count: layer.units(),
                activation: layer.activation,
                weights: parameters(&layer.weights)?,
                biases: parameters(&layer.biases)?,
                outputs: zeros(task.batch * layer.units())?,
                slopes: zeros(task.batch * layer.units())?,
                deltas: zeros(task.batch * layer.units())?,
            })
        });
        Ok(Self {
            backend,
            task,
            layers: layers.collect::<Result<_, _>>()?,
            inputs: backend.rows(task.inputs)?,
            targets: task.targets.map(|table| backend.rows(table)).transpose()?,
            clean: zeros(task.batch * task.inputs.width)?,
            noisy: zeros(task.batch * task.inputs.width)?,
            wanted: zeros(task.batch * targets.width)?,
            ones: backend.floats(&vec![1.0; task.batch])?,
            steps: state.steps,
        })
    }

    /// Takes a step for each batch of the rows in `order`. `rate` is given the number of steps taken so far.
    pub fn pass(&mut self, order: &[u32], mut rate: impl FnMut(u32) -> f32) -> Result<(), BackendError> {
        let rows = self.task.inputs.rows().min(self.task.targets.map_or(usize::MAX, Table::rows));
        if order.iter().any(|&row| row as usize >= rows) {
            return Err(BackendError("a row to train on is not in the table".into()));
        }
        let indices = self.backend.indices(order)?;
        for first in (0..order.len()).step_by(self.task.batch) {
            let part = first..order.len().min(first + self.task.batch);
            self.forward(&indices, part.clone())?;
            self.backward(part.len(), rate(self.steps))?;
            self.steps += 1;
        }
        Ok(())
    }

    /// The state now.
    pub fn state(&self) -> Result<State, BackendError> {
        let read = |floats| self.backend.read(floats);
        let layers = self.layers.iter().map(|units| {
            Ok(Layer {
                weights: read(&units.weights.values)?,
                biases: read(&units.biases.values)?,
                activation: units.activation,
            })
        });
        let adam = self.layers.iter().flat_map(|units| [&units.weights.adam, &units.biases.adam]).flatten();
        Ok(State {
            network: Network(layers.collect::<Result<_, _>>()?),
            moments: adam.flat_map(|(_, moments)| moments).map(read).collect::<Result<_, _>>()?,
            steps: self.steps,
        })
    }

    fn forward(&mut self, order: &B::Indices, part: Range<usize>) -> Result<(), BackendError> {
        let (backend, rows) = (self.backend, part.len());
        if let Some(targets) = &self.targets {
            backend.gather(targets, order, part.clone(), &mut self.wanted)?;
        }
        backend.gather(&self.inputs, order, part, &mut self.clean)?;
        let mut inputs = &self.clean;
        if self.task.noise.level > 0.0 {
            let count = rows * self.task.inputs.width;
            backend.corrupt(self.task.noise, scramble(self.steps + 1), count, &self.clean, &mut self.noisy)?;
            inputs = &self.noisy;
        }
        for units in &mut self.layers {
            let (inner, columns) = (units.inputs, units.count);
            let product = Product { rows, inner, columns, transposed: [false; 2], scale: 1.0, adds: false };
            backend.product(product, inputs, &units.weights.values, &mut units.outputs)?;
            backend.activate(
                units.activation,
                rows * columns,
                &units.biases.values,
                &mut units.outputs,
                &mut units.slopes,
            )?;
            inputs = &units.outputs;
        }
        Ok(())
    }

    fn backward(&mut self, rows: usize, rate: f32) -> Result<(), BackendError> {
        let (backend, mut layers) = (self.backend, &mut self.layers[..]);
        if let Some(last) = layers.last_mut() {
            let targets = if self.targets.is_some() { &self.wanted } else { &self.clean };
            backend.compare(self.task.loss, rows * last.count, &last.outputs, targets, &mut last.deltas)?;
        }
        while let Some((units, earlier)) = layers.split_last_mut() {
            let mut inputs = if self.task.noise.level > 0.0 { &self.noisy } else { &self.clean };
            if let Some(before) = earlier.last_mut() {
                let (inner, columns) = (units.count, units.inputs);
                let product = Product { rows, inner, columns, transposed: [false, true], scale: 1.0, adds: false };
                backend.product(product, &units.deltas, &units.weights.values, &mut before.deltas)?;
                backend.multiply(rows * columns, &before.slopes, &mut before.deltas)?;
                inputs = &before.outputs;
            }
            for (parameters, inputs, width) in
                [(&mut units.weights, inputs, units.inputs), (&mut units.biases, &self.ones, 1)]
            {
                let gradient = Product {
                    rows: width,
                    inner: rows,
                    columns: units.count,
                    transposed: [true, false],
                    scale: 1.0,
                    adds: false,
                };
                parameters.descend(backend, gradient, [inputs, &units.deltas], rate, self.steps)?;
            }
            layers = earlier;
        }
        Ok(())
    }
}

impl<B: Backend> Parameters<B> {
    fn descend(
        &mut self,
        backend: &B,
        gradient: Product,
        [inputs, deltas]: [&B::Floats; 2],
        rate: f32,
        steps: u32,
    ) -> Result<(), BackendError> {
        let Some((sums, moments)) = &mut self.adam else {
            // The product lands straight on the weights, which saves two passes over them.
            return backend.product(Product { scale: -rate, adds: true, ..gradient }, inputs, deltas, &mut self.values);
        };
        backend.product(gradient, inputs, deltas, sums)?;
        let [mean, square] = ADAM_KEEP.map(|keep| 1.0 - keep.powf(steps as f32 + 1.0));
        let step = AdamStep { rate: rate * square.sqrt() / mean, keep: ADAM_KEEP, floor: ADAM_FLOOR };
        backend.adam(step, sums, moments, &mut self.values)
    }
}
