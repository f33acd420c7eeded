//! The network from codes to x, y, sine and cosine, trained on the frames with poses.

use crate::examples::Label;
use crate::plan::Schedule;
use crate::stage::{Stage, key_of};
use crate::{Autoencoder, Examples, Plan, Workshop};
use hereabouts_core::{Corruption, Pose, TeachError, pose, seeded};
use hereabouts_learn::dense::{Activation, Layer, Network, Noise, Table, Values};

pub const OUTPUTS: usize = 4;
const ODOMETRY_ROUNDS: usize = 2;

/// Scales poses to outputs from 0 to 1, and back.
#[derive(Clone, Copy)]
pub struct Targets {
    /// The least x and y, and how far the poses reach from there.
    pub least: [f64; 2],
    pub extent: [f64; 2],
}

impl Targets {
    pub fn fit(poses: &[Pose]) -> Self {
        let along = |axis: usize| poses.iter().map(move |pose| pose.translation.vector[axis]);
        let least = [0, 1].map(|axis| along(axis).fold(f64::INFINITY, f64::min));
        Self {
            least,
            extent: [0, 1].map(|axis| along(axis).fold(1.0, |extent, at| f64::max(extent, at - least[axis]))),
        }
    }

    fn outputs(&self, map_from_base: &Pose) -> [f32; OUTPUTS] {
        let [x, y] = [0, 1].map(|axis| (map_from_base.translation.vector[axis] - self.least[axis]) / self.extent[axis]);
        let (sin, cos) = pose::rpy(map_from_base)[2].sin_cos();
        [x, y, (sin + 1.0) / 2.0, (cos + 1.0) / 2.0].map(|value| value as f32)
    }

    pub fn poses(&self, outputs: &[f32]) -> Vec<Pose> {
        let pose_of = |outputs: &[f32; OUTPUTS]| {
            let [x, y, sin, cos] = outputs.map(f64::from);
            pose::planar(
                self.least[0] + x * self.extent[0],
                self.least[1] + y * self.extent[1],
                (sin - 0.5).atan2(cos - 0.5),
            )
        };
        outputs.as_chunks().0.iter().map(pose_of).collect()
    }
}

/// The stages that learn from poses. Each gives a network, and a key that stands for it.
pub struct Course<'a> {
    examples: &'a Examples,
    targets: Targets,
    /// The frames that are trained on.
    pub labels: Vec<Label>,
    plan: &'a Plan,
    workshop: &'a Workshop<'a>,
}

impl<'a> Course<'a> {
    pub fn new(examples: &'a Examples, targets: Targets, plan: &'a Plan, workshop: &'a Workshop) -> Self {
        Self { examples, targets, labels: examples.labels(&examples.training), plan, workshop }
    }

    /// The encoder followed by the head. The encoder is frozen while the head trains; then both may train together.
    pub fn train(&self, stack: Autoencoder) -> Result<(Network, u64), TeachError> {
        let Self { examples, plan, .. } = self;
        let mut codes = stack.encoder.apply_to(&examples.features, examples.poses.len());
        let scaling = plan.standardises.then(|| standardise(&mut codes));
        let start = (untrained(codes.width, plan), key_of((stack.key, plan.hidden.0, plan.standardises)));
        let (mut head, key) = self.run("Training the pose head", start, &codes, plan.head)?;
        if let Some((mean, gain)) = scaling {
            head.0[0].absorb(&mean, gain);
        }
        let whole = (Network([stack.encoder.0, head.0].concat()), key);
        match plan.end_to_end {
            Some(schedule) => self.run("Training end to end", whole, &examples.features, schedule),
            None => Ok(whole),
        }
    }

    /// Places the drives that have only odometry, and trains on them too. A better network places them better.
    pub fn learn_from_odometry(
        &mut self,
        mut trained: (Network, u64),
        schedule: Schedule,
    ) -> Result<(Network, u64), TeachError> {
        let (Examples { features, drives, .. }, surveyed) = (self.examples, self.labels.len());
        for _ in 0..if drives.is_empty() { 0 } else { ODOMETRY_ROUNDS } {
            let outputs = trained.0.apply_to(features, features.rows());
            self.labels.truncate(surveyed);
            for (first, odometry) in drives {
                let predicted = self.targets.poses(&outputs.select(*first..first + odometry.len()));
                let fused = crate::odometry::fuse(odometry, &predicted).into_iter().zip(*first as u32..);
                self.labels.extend(fused.filter_map(|(fused, row)| Some((row, fused?))));
            }
            let key = key_of((trained.1, format!("{drives:?}")));
            trained = self.run("Training on the frames that odometry places", (trained.0, key), features, schedule)?;
        }
        Ok(trained)
    }

    /// Trains on the held-out stretches too, so that they are no gaps in the map.
    pub fn reclaim(&mut self, trained: (Network, u64), schedule: Schedule) -> Result<(Network, u64), TeachError> {
        self.labels.extend(self.examples.labels(&self.examples.validation));
        self.run("Training on all frames", trained, &self.examples.features, schedule)
    }

    fn run(
        &self,
        name: &str,
        (start, key): (Network, u64),
        inputs: &Table,
        schedule: Schedule,
    ) -> Result<(Network, u64), TeachError> {
        let (mut wanted, held) = (vec![[0.0; OUTPUTS]; inputs.rows()], self.examples.labels(&self.examples.validation));
        self.labels.iter().chain(&held).for_each(|(row, pose)| wanted[*row as usize] = self.targets.outputs(pose));
        let wanted = Table { width: OUTPUTS, values: Values::Floats(wanted.into_flattened()) };
        let [held_inputs, held_wanted] =
            [inputs, &wanted].map(|table| table.select(held.iter().map(|&(row, _)| row as usize)));
        let mean_miss = |network: &Network| {
            let misses =
                network.apply(held_inputs.clone()).into_iter().zip(&held_wanted).map(|(given, wanted)| given - wanted);
            misses.map(f32::abs).sum::<f32>() / held_wanted.len() as f32
        };
        let stage = Stage {
            name: name.into(),
            key,
            seed: self.plan.seed,
            inputs,
            targets: Some(&wanted),
            rows: &Vec::from_iter(self.labels.iter().map(|&(row, _)| row)),
            noise: Noise { kind: Corruption::Masking, level: schedule.masking },
            loss: self.plan.loss,
            schedule,
            score: &mean_miss,
            keeps_best: true,
        };
        self.workshop.run(&stage, start)
    }
}

fn untrained(mut inputs: usize, plan: &Plan) -> Network {
    let (random, (hidden, activation)) = (&mut seeded(plan.seed), plan.hidden);
    let layers = hidden.iter().map(|&units| (units, activation)).chain([(OUTPUTS, Activation::Linear)]);
    Network(
        layers.map(|(units, kind)| Layer::random(std::mem::replace(&mut inputs, units), units, kind, random)).collect(),
    )
}

/// Takes each column's mean away, and scales all by one gain to unit deviation. Returns both.
fn standardise(table: &mut Table) -> (Vec<f32>, f32) {
    let (rows, width) = (table.rows(), table.width);
    let (mut values, mut mean) = (table.select(0..rows), vec![0.0; width]);
    for row in values.chunks_exact(width) {
        mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += value / rows as f32);
    }
    values.iter_mut().zip(mean.iter().cycle()).for_each(|(value, mean)| *value -= mean);
    let variance = values.iter().map(|&value| f64::from(value * value)).sum::<f64>() / values.len() as f64;
    let gain = (variance as f32 + 1e-6).sqrt().recip();
    values.iter_mut().for_each(|value| *value *= gain);
    table.values = Values::Floats(values);
    (mean, gain)
}
