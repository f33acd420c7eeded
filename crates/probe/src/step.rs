//! Times one step of a 2352 x 750 denoising autoencoder.

use crate::Outcome;
use hereabouts_core::{Corruption, seeded};
use hereabouts_cuda::Cuda;
use hereabouts_learn::dense::*;

const STEPS: u32 = 20;

pub fn milliseconds(device: &str, optimiser: &str, batch: usize) -> Outcome<f64> {
    let optimiser = if optimiser == "adam" { Optimiser::Adam } else { Optimiser::Sgd };
    if device == "cuda" { time(&Cuda::open()?, optimiser, batch) } else { time(&Cpu, optimiser, batch) }
}

fn time(backend: &impl Backend, optimiser: Optimiser, batch: usize) -> Outcome<f64> {
    let (order, random) = (Vec::from_iter(0..STEPS * batch as u32), &mut seeded(0));
    let values = Values::Bytes((0..order.len() * 2352).map(|index| (index * 31 % 251) as u8).collect());
    let layers =
        [(2352, 750), (750, 2352)].map(|(inputs, units)| Layer::random(inputs, units, Activation::Sigmoid, random));
    let (inputs, noise) = (&Table { width: 2352, values }, Noise { kind: Corruption::Masking, level: 0.1 });
    let task = Task { inputs, targets: None, noise, loss: Loss::Matched, optimiser, batch };
    let mut trainer = Trainer::new(backend, task, &Network(layers.into()).into())?;
    let nothing = backend.floats(&[0.0])?;
    // Reading waits for a GPU to finish. The first pass only warms up.
    let mut pass = || {
        let began = std::time::Instant::now();
        trainer.pass(&order, |_| 1e-5).and_then(|()| backend.read(&nothing)).map(|_| began.elapsed())
    };
    pass()?;
    Ok(1000.0 * pass()?.as_secs_f64() / f64::from(STEPS))
}
