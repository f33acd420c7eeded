//! Backpropagation against finite differences, and the noise against its definition.

use hereabouts_core::{Corruption, seeded};
use hereabouts_learn::dense::Activation::{Linear, Sigmoid, Swish};
use hereabouts_learn::dense::*;
use rand::RngExt;

const ROWS: usize = 7;
const CLEAN: Noise = Noise { kind: Corruption::Masking, level: 0.0 };

fn table(width: usize, seed: u64) -> Table {
    let mut random = seeded(seed);
    Table { width, values: Values::Bytes((0..ROWS * width).map(|_| random.random()).collect()) }
}

/// The loss by its definition, in doubles, with no code in common with training.
fn loss_of(network: &Network, task: &Task) -> f64 {
    let each = (0..ROWS).map(|row| {
        let mut values: Vec<f64> = task.inputs.select(row..row + 1).into_iter().map(f64::from).collect();
        for layer in &network.0 {
            let unit = |unit: usize| {
                let weights = layer.weights[unit..].iter().step_by(layer.units());
                let sum =
                    f64::from(layer.biases[unit]) + weights.zip(&values).map(|(&w, x)| f64::from(w) * x).sum::<f64>();
                match layer.activation {
                    Linear => sum,
                    Sigmoid => 1.0 / (1.0 + (-sum).exp()),
                    Swish => sum / (1.0 + (-sum).exp()),
                }
            };
            values = (0..layer.units()).map(unit).collect();
        }
        let targets = task.targets.unwrap_or(task.inputs).select(row..row + 1).into_iter().map(f64::from);
        let terms =
            values.into_iter().zip(targets).map(|(z, x)| match (task.loss, network.0.last().unwrap().activation) {
                (Loss::Absolute, _) => (z - x).abs(),
                (_, Sigmoid) => -(x * z.ln() + (1.0 - x) * (1.0 - z).ln()),
                _ => (z - x).powi(2) / 2.0,
            });
        terms.sum::<f64>()
    });
    each.sum()
}

fn trained(network: &Network, task: Task, passes: usize, rate: f32) -> State {
    let mut trainer = Trainer::new(&Cpu, task, &network.clone().into()).unwrap();
    (0..passes).for_each(|_| trainer.pass(&Vec::from_iter(0..ROWS as u32), |_| rate).unwrap());
    trainer.state().unwrap()
}

fn network(shape: &[(usize, Activation)]) -> Network {
    let (mut inputs, mut random) = (6, seeded(9));
    Network(
        shape
            .iter()
            .map(|&(units, kind)| Layer::random(std::mem::replace(&mut inputs, units), units, kind, &mut random))
            .collect(),
    )
}

#[test]
fn gradients_match_finite_differences() {
    let (inputs, targets) = (table(6, 1), table(4, 2));
    for (shape, targets, loss) in [
        (&[(5, Sigmoid), (6, Sigmoid)][..], None, Loss::Matched),
        (&[(5, Sigmoid), (4, Linear)], Some(&targets), Loss::Matched),
        (&[(5, Sigmoid), (8, Swish), (3, Swish), (4, Linear)], Some(&targets), Loss::Absolute),
    ] {
        let task = Task { inputs: &inputs, targets, noise: CLEAN, loss, optimiser: Optimiser::Sgd, batch: ROWS + 2 };
        let before = network(shape);
        let mut after = trained(&before, task, 1, 1.0).network;
        for (layer, sizes) in before.0.iter().enumerate() {
            for index in 0..sizes.weights.len() + sizes.units() {
                fn value(network: &mut Network, layer: usize, index: usize) -> &mut f32 {
                    let Layer { weights, biases, .. } = &mut network.0[layer];
                    weights.iter_mut().chain(biases).nth(index).unwrap()
                }
                let [below, above] = [-1e-3, 1e-3].map(|nudge| {
                    let mut nudged = before.clone();
                    *value(&mut nudged, layer, index) += nudge;
                    loss_of(&nudged, &task)
                });
                let found = *value(&mut before.clone(), layer, index) - *value(&mut after, layer, index);
                assert!((f64::from(found) - (above - below) / 2e-3).abs() < 1e-3, "{shape:?} {layer} {index}");
            }
        }
    }
}

#[test]
fn adam_learns_and_resumes_exactly() {
    let (inputs, targets, start) = (table(6, 1), table(4, 2), network(&[(30, Swish), (4, Linear)]));
    let noise = Noise { kind: Corruption::Gaussian, level: 0.01 };
    let task = Task {
        inputs: &inputs,
        targets: Some(&targets),
        noise,
        loss: Loss::Matched,
        optimiser: Optimiser::Adam,
        batch: 3,
    };
    let whole = trained(&start, task, 400, 0.01);
    assert!(loss_of(&whole.network, &task) < loss_of(&start, &task) / 50.0);

    let mut resumed = Trainer::new(&Cpu, task, &trained(&start, task, 399, 0.01)).unwrap();
    resumed.pass(&Vec::from_iter(0..ROWS as u32), |_| 0.01).unwrap();
    assert_eq!(resumed.state().unwrap(), whole);
}

#[test]
fn each_corruption_spoils_as_much_as_its_level_says() {
    const COUNT: usize = 200_000;
    let spoilt = |kind| {
        let mut out = vec![0.0; COUNT];
        Cpu.corrupt(Noise { kind, level: 0.2 }, 7, COUNT, &vec![0.5; COUNT], &mut out).unwrap();
        out
    };
    let shares =
        |kind| [0.0, 0.5, 1.0].map(|value| (spoilt(kind).iter().filter(|&&x| x == value).count() + 1000) / 2000);
    assert_eq!(shares(Corruption::Masking), [20, 80, 0]);
    assert_eq!(shares(Corruption::SaltAndPepper), [10, 80, 10]);
    let variance = spoilt(Corruption::Gaussian).iter().map(|x| f64::from(x - 0.5).powi(2)).sum::<f64>() / COUNT as f64;
    assert!((variance.sqrt() - 0.2).abs() < 0.002);
}
