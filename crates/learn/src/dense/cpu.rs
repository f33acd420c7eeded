//! The back end for the processor. Work is split among threads in the same way whatever their number.

use super::{Activation, AdamStep, Backend, BackendError, Loss, Noise, Product, Table, elements};
use crate::product::multiply_rows;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use std::ops::Range;

/// Fewer values than this are not worth another thread's time.
const VALUES_A_TASK: usize = 1 << 16;

/// Trains on the current rayon pool.
pub struct Cpu;

impl Backend for Cpu {
    type Floats = Vec<f32>;
    type Indices = Vec<u32>;
    type Rows<'a> = &'a Table;

    fn floats(&self, values: &[f32]) -> Result<Vec<f32>, BackendError> {
        Ok(values.to_vec())
    }

    fn indices(&self, values: &[u32]) -> Result<Vec<u32>, BackendError> {
        Ok(values.to_vec())
    }

    fn rows<'a>(&self, table: &'a Table) -> Result<&'a Table, BackendError> {
        Ok(table)
    }

    fn read(&self, floats: &Vec<f32>) -> Result<Vec<f32>, BackendError> {
        Ok(floats.clone())
    }

    fn gather(
        &self,
        table: &&Table,
        order: &Vec<u32>,
        part: Range<usize>,
        out: &mut Vec<f32>,
    ) -> Result<(), BackendError> {
        let rows = VALUES_A_TASK.div_ceil(table.width);
        (out.par_chunks_mut(rows * table.width), order[part].par_chunks(rows))
            .into_par_iter()
            .for_each(|(out, rows)| dispatch!(Level::new(), simd => elements::gather(simd, table, rows, out)));
        Ok(())
    }

    fn corrupt(
        &self,
        noise: Noise,
        key: u32,
        count: usize,
        clean: &Vec<f32>,
        out: &mut Vec<f32>,
    ) -> Result<(), BackendError> {
        in_parts(
            &mut out[..count],
            |at, out| dispatch!(Level::new(), simd => elements::corrupt(simd, noise, key.wrapping_add(at as u32), &clean[at..], out)),
        )
    }

    fn product(
        &self,
        product: Product,
        left: &Vec<f32>,
        right: &Vec<f32>,
        out: &mut Vec<f32>,
    ) -> Result<(), BackendError> {
        multiply_rows(product, left, right, out);
        Ok(())
    }

    fn activate(
        &self,
        activation: Activation,
        count: usize,
        biases: &Vec<f32>,
        sums: &mut Vec<f32>,
        slopes: &mut Vec<f32>,
    ) -> Result<(), BackendError> {
        let part = VALUES_A_TASK.next_multiple_of(biases.len());
        (sums[..count].par_chunks_mut(part), slopes.par_chunks_mut(part)).into_par_iter().for_each(|(sums, slopes)| {
            dispatch!(Level::new(), simd => elements::activate(simd, activation, biases, sums, slopes))
        });
        Ok(())
    }

    fn compare(
        &self,
        loss: Loss,
        count: usize,
        outputs: &Vec<f32>,
        targets: &Vec<f32>,
        out: &mut Vec<f32>,
    ) -> Result<(), BackendError> {
        in_parts(
            &mut out[..count],
            |at, out| dispatch!(Level::new(), simd => elements::compare(simd, loss, &outputs[at..], &targets[at..], out)),
        )
    }

    fn multiply(&self, count: usize, factors: &Vec<f32>, out: &mut Vec<f32>) -> Result<(), BackendError> {
        in_parts(
            &mut out[..count],
            |at, out| dispatch!(Level::new(), simd => elements::multiply(simd, &factors[at..], out)),
        )
    }

    fn adam(
        &self,
        step: AdamStep,
        gradient: &Vec<f32>,
        moments: &mut [Vec<f32>; 2],
        values: &mut Vec<f32>,
    ) -> Result<(), BackendError> {
        let [means, squares] = moments.each_mut().map(|moment| moment.par_chunks_mut(VALUES_A_TASK));
        (values.par_chunks_mut(VALUES_A_TASK), gradient.par_chunks(VALUES_A_TASK), means, squares).into_par_iter().for_each(
            |(values, gradient, means, squares)| {
                dispatch!(Level::new(), simd => elements::adam(simd, step, gradient, [means, squares], values))
            },
        );
        Ok(())
    }
}

/// Calls `work` with each part of `out` and where that starts.
fn in_parts(out: &mut [f32], work: impl Fn(usize, &mut [f32]) + Sync) -> Result<(), BackendError> {
    out.par_chunks_mut(VALUES_A_TASK).enumerate().for_each(|(part, out)| work(part * VALUES_A_TASK, out));
    Ok(())
}
