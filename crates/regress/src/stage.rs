//! Runs one stage of training: its epochs, its checks, and the checkpoints that let it resume.

use crate::plan::{Length, Schedule};
use hereabouts_core::{Arrays, Checkpoints, Device, Progress, TeachError, seeded};
use hereabouts_cuda::Cuda;
use hereabouts_learn::dense::{Backend, BackendError, Cpu, Layer, Loss, Network, Noise, State, Table, Task, Trainer};
use rand::seq::SliceRandom;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

/// About this much work is lost when training is interrupted, and the rest of an epoch.
const SAVE_EVERY: Duration = Duration::from_secs(10);
/// The rate rises over so many steps, since the first gradients all point one way and add up.
const WARM_UP_STEPS: f32 = 200.0;
/// A score this many times the untrained network's means that training has run away.
const RUNAWAY: f32 = 20.0;

/// Where training runs, keeps its state and reports.
pub struct Workshop<'a> {
    gpu: Option<Cuda>,
    checkpoints: &'a dyn Checkpoints,
    progress: &'a dyn Progress,
}

pub struct Stage<'a> {
    pub name: String,
    /// Stands for the tables, the rows and the untrained network.
    pub key: u64,
    pub seed: u64,
    pub inputs: &'a Table,
    pub targets: Option<&'a Table>,
    pub rows: &'a [u32],
    pub noise: Noise,
    pub loss: Loss,
    pub schedule: Schedule,
    /// A network's error on frames that it is not trained on.
    pub score: &'a dyn Fn(&Network) -> f32,
    /// Whether the network with the best score is the result, or the last.
    pub keeps_best: bool,
}

/// A stage so far.
struct Standing {
    epoch: usize,
    state: State,
    kept: Network,
    kept_score: f32,
}

impl<'a> Workshop<'a> {
    /// Fails if a GPU is asked for and cannot be used.
    pub fn new(
        device: Device,
        checkpoints: &'a dyn Checkpoints,
        progress: &'a dyn Progress,
    ) -> Result<Self, TeachError> {
        let gpu = match device {
            Device::Auto => Cuda::open().ok(),
            Device::Cpu => None,
            Device::Cuda => Some(Cuda::open().map_err(gpu_failed)?),
            Device::Vulkan => {
                return Err(TeachError::Gpu("the autoencoder methods train with cuda, not vulkan".into()));
            }
        };
        Ok(Self { gpu, checkpoints, progress })
    }

    /// The trained network, and a key that stands for it.
    pub(crate) fn run(&self, stage: &Stage, start: Network) -> Result<(Network, u64), TeachError> {
        let epochs = stage.schedule.length.epochs(stage.rows.len());
        // At a steady rate, a longer stage can carry on from a shorter one.
        let length = Length::Epochs(if stage.schedule.anneals { epochs } else { 0 });
        let recipe = format!("{:?}", (Schedule { length, ..stage.schedule }, stage.noise, stage.loss));
        let running = key_of((stage.key, stage.seed, recipe));
        let finished = key_of((running, epochs));
        let load = |arrays: &Arrays, name| {
            Network::load(name, arrays, stage.inputs.width, start.0.last().map_or(0, Layer::units)).ok()
        };
        if let Some(network) = self.checkpoints.load(finished).and_then(|arrays| load(&arrays, "kept")) {
            return Ok((network, finished));
        }
        let saved = self.checkpoints.load(running).and_then(|arrays| Standing::load(&arrays, load));
        let kept_score = (stage.score)(&start);
        let fresh = || Standing { epoch: 0, state: start.clone().into(), kept: start.clone(), kept_score };
        let standing = saved.filter(|saved| saved.epoch <= epochs).unwrap_or_else(fresh);
        let limit = RUNAWAY * kept_score.max(0.05);
        let standing = match &self.gpu {
            Some(gpu) => self.advance(gpu, stage, standing, running, limit)?,
            None => self.advance(&Cpu, stage, standing, running, limit)?,
        };
        self.checkpoints.save(finished, &|| standing.save_kept())?;
        Ok((standing.kept, finished))
    }

    fn advance(
        &self,
        backend: &impl Backend,
        stage: &Stage,
        mut standing: Standing,
        key: u64,
        limit: f32,
    ) -> Result<Standing, TeachError> {
        let Stage { inputs, targets, noise, loss, schedule, .. } = *stage;
        let task = Task { inputs, targets, noise, loss, optimiser: schedule.optimiser, batch: schedule.batch };
        let mut trainer = Trainer::new(backend, task, &standing.state).map_err(gpu_failed)?;
        let epochs = schedule.length.epochs(stage.rows.len());
        let steps = (epochs * stage.rows.len().div_ceil(schedule.batch)) as f32;
        let rate = |step: u32| {
            let fall =
                if schedule.anneals { 0.5 + 0.5 * (std::f32::consts::PI * step as f32 / steps).cos() } else { 1.0 };
            schedule.rate * fall * ((step + 1) as f32 / WARM_UP_STEPS).min(1.0)
        };
        let resumed = if standing.epoch > 0 { format!(", from epoch {}", standing.epoch) } else { String::new() };
        let place = if self.gpu.is_some() { " on the GPU" } else { "" };
        self.progress.begin(&format!("{}{place}{resumed}", stage.name), epochs - standing.epoch);
        let mut saved_at = Instant::now();
        while standing.epoch < epochs {
            let mut order = stage.rows.to_vec();
            order.shuffle(&mut seeded(stage.seed.rotate_left(32) ^ standing.epoch as u64));
            trainer.pass(&order, rate).map_err(gpu_failed)?;
            standing.epoch += 1;
            self.progress.step();
            let checks = standing.epoch.is_multiple_of(schedule.check_every) || standing.epoch == epochs;
            let saves = saved_at.elapsed() > SAVE_EVERY || standing.epoch == epochs;
            if checks || saves {
                standing.state = trainer.state().map_err(gpu_failed)?;
            }
            if checks {
                let score = (stage.score)(&standing.state.network);
                if score.is_nan() || score > limit {
                    return Err(TeachError::Diverged { stage: stage.name.clone(), epoch: standing.epoch });
                }
                if score < standing.kept_score || !stage.keeps_best {
                    (standing.kept, standing.kept_score) = (standing.state.network.clone(), score);
                }
            }
            if saves {
                self.checkpoints.save(key, &|| standing.save())?;
                saved_at = Instant::now();
            }
        }
        Ok(standing)
    }
}

impl Standing {
    fn save_kept(&self) -> Arrays {
        let mut arrays = Arrays::default();
        self.kept.save("kept", &mut arrays);
        arrays
    }

    fn save(&self) -> Arrays {
        let mut arrays = self.save_kept();
        self.state.network.save("network", &mut arrays);
        self.state
            .moments
            .iter()
            .zip(0..)
            .for_each(|(moment, index)| arrays.put(&format!("moment.{index}"), 1, moment));
        arrays.put("counts", 2, &[self.epoch as u32, self.state.steps]);
        arrays.put("kept_score", 1, &[self.kept_score]);
        arrays
    }

    fn load(arrays: &Arrays, network: impl Fn(&Arrays, &'static str) -> Option<Network>) -> Option<Self> {
        let ([epoch, steps], [kept_score]) = (arrays.row::<u32, 2>("counts").ok()?, arrays.row("kept_score").ok()?);
        let moments = (0..).map_while(|index| arrays.get(&format!("moment.{index}"), None, 1).ok()).collect();
        let state = State { network: network(arrays, "network")?, moments, steps };
        Some(Self { epoch: epoch as usize, state, kept: network(arrays, "kept")?, kept_score })
    }
}

pub fn key_of(parts: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    hasher.finish()
}

/// Only a GPU's operations can fail.
fn gpu_failed(cause: BackendError) -> TeachError {
    TeachError::Gpu(cause.0)
}
