//! The GPU against the processor.

use hereabouts_core::{Choice, Corruption, seeded};
use hereabouts_cuda::Cuda;
use hereabouts_learn::dense::Activation::{Linear, Sigmoid, Swish};
use hereabouts_learn::dense::*;

fn trained(backend: &impl Backend, task: Task, network: &Network) -> Vec<f32> {
    let mut trainer = Trainer::new(backend, task, &network.clone().into()).unwrap();
    trainer.pass(&Vec::from_iter((0..50).rev()), |_| 1e-3).unwrap();
    trainer.state().unwrap().network.0.into_iter().flat_map(|layer| [layer.weights, layer.biases].concat()).collect()
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_gpu_trains_as_the_processor_does() {
    let (cuda, random) = (Cuda::open().unwrap(), &mut seeded(1));
    let inputs =
        Table { width: 37, values: Values::Bytes((0..50 * 37).map(|index| (index * index % 251) as u8).collect()) };
    let targets = Table { width: 4, values: Values::Floats((0..200).map(|index| (index as f32).sin()).collect()) };
    let layers = [(37, 21, Sigmoid), (21, 9, Swish), (9, 4, Linear)];
    let network = Network(layers.map(|(inputs, units, kind)| Layer::random(inputs, units, kind, random)).into());
    for &(name, kind) in Corruption::ALL {
        for (loss, optimiser) in [(Loss::Matched, Optimiser::Sgd), (Loss::Absolute, Optimiser::Adam)] {
            let task = Task {
                inputs: &inputs,
                targets: Some(&targets),
                noise: Noise { kind, level: 0.2 },
                loss,
                optimiser,
                batch: 16,
            };
            let pairs = trained(&cuda, task, &network).into_iter().zip(trained(&Cpu, task, &network));
            pairs.for_each(|(gpu, cpu)| assert!((gpu - cpu).abs() < 2e-5, "{name} {optimiser:?}: {gpu} against {cpu}"));
        }
    }
}
