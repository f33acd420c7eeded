//! The normal equations of one step, in the pieces that solving needs.
//!
//! Moving a camera moves a landmark the opposite way in its eyes. So a keypoint needs only its derivative by the
//! landmark: that by the camera's turn w and shift s is the same matrix, applied to `lever x w - s`.

use super::cost::{self, DRIFT_SCALE};
use super::unknowns::{RIG, Unknowns};
use crate::lists::Lists;
use crate::teach::bundle::{Bundle, Eye, Structure};
use crate::teach::least_squares::cauchy_weight;
use hereabouts_core::LENS_PARAMETERS;
use nalgebra::{Matrix2x3, Matrix3, Matrix6, SMatrix, Vector3, Vector6};
use rayon::prelude::*;
use std::ops::{AddAssign, Range};

/// The landmarks are split into this many parts on any machine, so that sums come out the same.
const PARTS: usize = 8;
/// Keeps a landmark that few rays pin down from flying off: as if it were known to within a metre.
const LANDMARK_DAMPING: f64 = 1.0;

/// The weighted derivative of a keypoint's error by its landmark.
#[derive(Clone, Copy)]
pub struct Slope {
    pub view: u32,
    pub by_landmark: Matrix2x3<f32>,
}

/// A landmark's own equations.
pub struct Landmark {
    pub position: Vector3<f64>,
    pub inverse: Matrix3<f64>,
    pub gradient: Vector3<f64>,
}

/// Some of the landmarks.
#[derive(Default)]
pub struct Part {
    pub landmarks: Vec<Landmark>,
    pub slopes: Lists<Slope>,
    /// For each landmark, the runs that see it and its coupling to their lenses.
    pub lenses: Lists<(usize, SMatrix<f64, 3, LENS_PARAMETERS>)>,
}

#[derive(Clone)]
pub struct ViewBlocks {
    pub own: Matrix6<f64>,
    pub with_rig: SMatrix<f64, 6, RIG>,
    /// What eliminating the landmarks takes from `own`.
    pub eliminated: Matrix6<f64>,
}

/// The equations of the views and rigs, before the landmarks are eliminated.
pub struct Blocks {
    pub views: Vec<ViewBlocks>,
    pub rigs: Vec<SMatrix<f64, RIG, RIG>>,
    pub gradient: Unknowns,
}

pub struct System {
    pub parts: Vec<Part>,
    pub blocks: Blocks,
    pub centres: Vec<Vector3<f64>>,
    pub run_of_view: Vec<usize>,
}

impl System {
    pub fn new(bundle: &Bundle, structure: &Structure, scale_px: f64) -> Self {
        let (eyes, starts) = (bundle.eyes(), structure.tracks.starts());
        let border = |part: usize| {
            starts.partition_point(|&start| (start as usize) < part * structure.tracks.items().len() / PARTS)
        };
        let pieces = (0..PARTS)
            .into_par_iter()
            .map(|part| linearise(bundle, &eyes, structure, border(part)..border(part + 1), scale_px));
        let (parts, pieces): (Vec<Part>, Vec<Blocks>) = pieces.unzip();
        let mut blocks = Blocks::of_priors(bundle);
        pieces.iter().for_each(|piece| blocks.add(piece));
        let run_of_view = bundle.views.iter().map(|view| view.id.run).collect();
        Self { parts, blocks, centres: eyes.iter().map(|eye| eye.centre).collect(), run_of_view }
    }
}

impl Blocks {
    fn zeros(bundle: &Bundle) -> Self {
        let (views, rigs) = (bundle.views.len(), bundle.rigs.len());
        let zero = ViewBlocks { own: Matrix6::zeros(), with_rig: SMatrix::zeros(), eliminated: Matrix6::zeros() };
        Self { views: vec![zero; views], rigs: vec![SMatrix::zeros(); rigs], gradient: Unknowns::zeros(views, rigs) }
    }

    fn add(&mut self, other: &Self) {
        for (sum, part) in self.views.iter_mut().zip(&other.views) {
            sum.own += part.own;
            sum.with_rig += part.with_rig;
            sum.eliminated += part.eliminated;
        }
        self.rigs.iter_mut().zip(&other.rigs).for_each(|(sum, part)| *sum += part);
        self.gradient.mix(1.0, 1.0, &other.gradient);
    }

    fn of_priors(bundle: &Bundle) -> Self {
        let mut blocks = Self::zeros(bundle);
        for (run, (change, stiffness)) in bundle.rigs.iter().map(cost::rig_prior).enumerate() {
            blocks.rigs[run] = SMatrix::from_diagonal(&stiffness);
            blocks.gradient.rigs[run] = change.component_mul(&stiffness);
        }
        for (index, view) in bundle.views.iter().enumerate() {
            let drift = cost::scaled_drift(bundle, index);
            let weight = cauchy_weight(drift.norm_squared(), DRIFT_SCALE).sqrt();
            let scaling =
                Matrix6::from_diagonal(&bundle.rig(index).pose_deviations.map(|deviation| weight / deviation));
            let base_from_local = view.local_from_base.rotation.inverse().to_rotation_matrix().into_inner();
            let mut by_view = Matrix6::zeros();
            [0, 3].into_iter().for_each(|at| by_view.fixed_view_mut::<3, 3>(at, at).copy_from(&base_from_local));
            by_view = scaling * by_view;
            let mut by_rig = SMatrix::<f64, 6, RIG>::zeros();
            by_rig.fixed_columns_mut::<6>(LENS_PARAMETERS).copy_from(&-scaling);

            blocks.views[index].own = by_view.tr_mul(&by_view);
            blocks.views[index].with_rig = by_view.tr_mul(&by_rig);
            blocks.gradient.views[index] = by_view.tr_mul(&(drift * weight));
            blocks.rigs[view.id.run] += by_rig.tr_mul(&by_rig);
            blocks.gradient.rigs[view.id.run] += by_rig.tr_mul(&(drift * weight));
        }
        blocks
    }
}

fn linearise(
    bundle: &Bundle,
    eyes: &[Eye],
    structure: &Structure,
    landmarks: Range<usize>,
    scale_px: f64,
) -> (Part, Blocks) {
    let (mut part, mut blocks) = (Part::default(), Blocks::zeros(bundle));
    let (mut slopes, mut lenses) = (Vec::new(), Vec::new());
    for landmark in landmarks {
        let position = structure.positions[landmark];
        let (mut normal, mut gradient) = (Matrix3::identity() * LANDMARK_DAMPING, Vector3::zeros());
        for &seen in &structure.tracks[landmark] {
            let Some(at) = cost::reproject(bundle, eyes, seen, &position) else { continue };
            let (view, run, point) =
                (seen.view(), bundle.views[seen.view()].id.run, at.in_optical.xy() / at.in_optical.z);
            let robust = cauchy_weight(at.error.norm_squared(), scale_px).sqrt();
            let by_optical =
                Matrix2x3::new(1.0, 0.0, -point.x, 0.0, 1.0, -point.y) * (robust * at.weight / at.in_optical.z);
            // Rounded before any use, so that every block comes from the same derivative.
            let slope = Slope {
                view: view as u32,
                by_landmark: (at.projected.by_point * by_optical * eyes[view].optical_from_local).cast(),
            };
            let (by_landmark, error) = (slope.by_landmark.cast::<f64>(), at.error * robust);
            let (by_view, by_lens) =
                (slope.by_view(position - eyes[view].centre), at.projected.by_lens * (robust * at.weight));

            normal += by_landmark.transpose() * by_landmark;
            gradient += by_landmark.transpose() * error;
            if lenses.last().is_none_or(|&(last, _)| last != run) {
                lenses.push((run, SMatrix::zeros()));
            }
            lenses
                .iter_mut()
                .last()
                .into_iter()
                .for_each(|(_, coupling)| *coupling += by_landmark.transpose() * by_lens);
            blocks.views[view].own += by_view * by_view.transpose();
            blocks.gradient.views[view] += by_view * error;
            blocks.views[view].with_rig.fixed_columns_mut::<LENS_PARAMETERS>(0).add_assign(by_view * by_lens);
            blocks.rigs[run]
                .fixed_view_mut::<LENS_PARAMETERS, LENS_PARAMETERS>(0, 0)
                .add_assign(by_lens.transpose() * by_lens);
            blocks.gradient.rigs[run].fixed_rows_mut::<LENS_PARAMETERS>(0).add_assign(by_lens.transpose() * error);
            slopes.push(slope);
        }
        let inverse = normal.try_inverse().unwrap_or_default();
        for slope in &slopes {
            let (by_view, by_landmark) =
                (slope.by_view(position - eyes[slope.view as usize].centre), slope.by_landmark.cast::<f64>());
            blocks.views[slope.view as usize].eliminated +=
                by_view * (by_landmark * inverse * by_landmark.transpose()) * by_view.transpose();
        }
        part.landmarks.push(Landmark { position, inverse, gradient });
        part.slopes.push(slopes.drain(..));
        part.lenses.push(lenses.drain(..));
    }
    (part, blocks)
}

impl Slope {
    /// The derivative by the view's turn and shift, transposed. `lever` leads from the camera to the landmark.
    #[inline]
    fn by_view(&self, lever: Vector3<f64>) -> SMatrix<f64, 6, 2> {
        SMatrix::from_columns(&[0, 1].map(|row| {
            let along: Vector3<f64> = self.by_landmark.row(row).transpose().cast();
            let turn = along.cross(&lever);
            Vector6::new(turn.x, turn.y, turn.z, -along.x, -along.y, -along.z)
        }))
    }
}
