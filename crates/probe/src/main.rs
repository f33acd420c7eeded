//! `hereabouts-probe KERNEL WORD...` takes arrays as safetensors on standard input, runs one inner part on one thread,
//! and prints its milliseconds and its result as JSON. `bench/harness.py` calls it.

mod locate;
mod step;

use hereabouts::{Bag, Channels, Image, Size};
use hereabouts_learn::{linear_svms, spherical_kmeans};
use hereabouts_vision::{Hog, SIFT_WIDTH, Sift};
use safetensors::SafeTensors;
use serde_json::{Value, json};
use std::io::Read;
use std::time::Instant;

type Outcome<T = Value> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (words, mut bytes) = (Vec::from_iter(std::env::args().skip(1)), Vec::new());
    std::io::stdin().read_to_end(&mut bytes)?;
    println!("{}", run(&Vec::from_iter(words.iter().map(String::as_str)), &SafeTensors::deserialize(&bytes)?)?);
    Ok(())
}

fn run(words: &[&str], arrays: &SafeTensors) -> Outcome {
    let floats = |name: &str| arrays.tensor(name).map(|array| bytemuck::pod_collect_to_vec::<u8, f32>(array.data()));
    Ok(match words {
        ["sift"] => {
            let (image, mut sift) = (image(arrays)?, Sift::default());
            let (ms, found) = timed(5, || sift.extract(&image, usize::MAX, usize::MAX));
            let each = found.iter().map(|one| {
                json!({"pixel": one.pixel, "scale": one.scale_px, "angle": one.angle, "descriptor": &one.descriptor[..]})
            });
            json!({"ms": ms, "features": Vec::from_iter(each)})
        }
        ["hog"] => {
            let (image, mut hog) = (image(arrays)?, Hog::default());
            json!({"ms": timed(5, || hog.describe(&image)).0})
        }
        ["kmeans", count] => {
            let (vectors, count, random) = (floats("vectors")?, count.parse()?, &mut hereabouts_core::seeded(0));
            json!({"ms": timed(1, || spherical_kmeans::<SIFT_WIDTH>(vectors.as_chunks().0, count, random)).0})
        }
        ["svm"] => {
            let (vectors, labels, costs) = (floats("vectors")?, floats("labels")?, floats("costs")?);
            let classes = labels.iter().map(|&label| label as usize);
            let samples = Vec::from_iter(vectors.chunks(vectors.len() / labels.len()).zip(classes.clone()));
            let (ms, layers) = timed(1, || linear_svms(&samples, classes.clone().max().unwrap_or(0) + 1, &costs));
            json!({"ms": ms, "weights": Vec::from_iter(layers.iter().map(|layer| &layer.weights))})
        }
        #[cfg(feature = "cnn")]
        ["network", backbone, rest @ ..] => {
            let settings = json!({"backbone": backbone, "weights": rest.first(), "vgg_layer": rest.get(1)});
            let (network, levels) =
                (hereabouts_cnn::Network::pretrained(&serde_json::from_value(settings)?)?, floats("picture")?);
            let picture = levels.as_chunks().0.try_into()?;
            let (ms, features) = timed(5, || network.features(picture));
            json!({"ms": ms, "features": features})
        }
        ["step", device, optimiser, batch] => json!({"ms": step::milliseconds(device, optimiser, batch.parse()?)?}),
        ["bag", path] => {
            let (ms, frames) = timed(1, || Bag::open(path)?.run(&Default::default()).map(|run| run.frames.len()));
            json!({"ms": ms, "frames": frames?})
        }
        ["locate", map, run, rest @ ..] => {
            locate::each_frame(map, run, rest.first().map_or(Ok(3), |passes| passes.parse())?)?
        }
        _ => return Err("there is no such kernel in this build".into()),
    })
}

fn image(arrays: &SafeTensors) -> Outcome<Image> {
    let array = arrays.tensor("image")?;
    let [height, width] = array.shape().try_into()?;
    Ok(Image::new(Size { width, height }, Channels::Grey, array.data().into())?)
}

/// The median milliseconds, after one run to warm up, and that run's result.
fn timed<T>(repeats: usize, mut work: impl FnMut() -> T) -> (f64, T) {
    let result = work();
    let times = Vec::from_iter((0..repeats).map(|_| milliseconds(&mut work)));
    (hereabouts_core::stats::median(times).unwrap_or_default(), result)
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    std::hint::black_box(work());
    1000.0 * began.elapsed().as_secs_f64()
}
