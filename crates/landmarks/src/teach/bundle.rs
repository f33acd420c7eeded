//! The cameras and the landmarks that reconstruction works on.

use super::views::View;
use crate::lens_table::LensTable;
use crate::lists::Lists;
use hereabouts_core::{Camera, LENS_PARAMETERS, Lens, Mount, Pose, PoseKind};
use nalgebra::{Matrix3, SVector, Vector3, Vector6};
use rayon::prelude::*;

/// A keypoint of a view.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    view: u16,
    keypoint: u16,
}

impl Seen {
    pub fn new(view: usize, keypoint: usize) -> Self {
        Self { view: view as u16, keypoint: keypoint as u16 }
    }

    pub fn view(self) -> usize {
        self.view.into()
    }

    pub fn keypoint(self) -> usize {
        self.keypoint.into()
    }
}

/// Landmarks, and for each the keypoints that see it, in view order.
#[derive(Clone, Default)]
pub struct Structure {
    pub positions: Vec<Vector3<f64>>,
    pub tracks: Lists<Seen>,
}

impl Structure {
    pub fn subset(&self, landmarks: &[usize]) -> Self {
        Self {
            positions: landmarks.iter().map(|&landmark| self.positions[landmark]).collect(),
            tracks: landmarks.iter().map(|&landmark| self.tracks[landmark].iter().copied()).collect(),
        }
    }
}

/// One run's camera, and how far it and the run's poses are trusted. Six-vectors are a rotation, then a translation.
#[derive(Clone)]
pub struct Rig {
    pub camera: Camera,
    /// What the camera is pulled toward, and the deviations of that pull.
    pub expected: Camera,
    pub lens_deviations: SVector<f64, LENS_PARAMETERS>,
    pub mount_deviations: Vector6<f64>,
    /// The noise of the recorded poses, in the base's axes.
    pub pose_deviations: Vector6<f64>,
    /// How far matched rays usually miss under the recorded poses, in radians.
    pub usual_miss: f64,
}

impl Rig {
    pub fn new(rough: Camera, lens: Option<Lens>, mount: Option<Pose>, kind: PoseKind, usual_miss: f64) -> Self {
        let width = rough.lens.size.width as f64;
        let lens_deviations = match lens {
            Some(_) => [0.01, 0.003 * width, 0.003 * width, 0.01, 0.01],
            None => [0.2, 0.02 * width, 0.02 * width, 0.1, 0.05],
        };
        // One drive on a flat floor cannot show the height; see `share_heights`.
        let mount_deviations = match (kind, mount) {
            (PoseKind::Base, Some(_)) => [0.05, 0.05, 0.05, 0.03, 0.03, 1e-4],
            (PoseKind::Base, None) => [0.3, 0.3, 0.3, 0.3, 0.3, 1e-4],
            // Such poses often come from a depth sensor beside the colour camera.
            (PoseKind::Camera, _) => [0.02, 0.02, 0.02, 0.01, 0.01, 0.01],
        };
        let (turn, shift) = (usual_miss.max(0.01), (3.0 * usual_miss).max(0.03));
        let pose_deviations = match kind {
            PoseKind::Base => [0.01, 0.01, turn, shift, shift, 0.01],
            PoseKind::Camera => [turn, turn, turn, shift, shift, shift],
        };
        let mount = mount.map_or(rough.mount, |base_from_optical| Mount { base_from_optical });
        Self {
            camera: rough,
            expected: Camera { lens: lens.unwrap_or(rough.lens), mount },
            lens_deviations: lens_deviations.into(),
            mount_deviations: mount_deviations.into(),
            pose_deviations: pose_deviations.into(),
            usual_miss,
        }
    }
}

/// Frees the mounts of unknown height to settle against one that is known, or else against the first.
pub fn share_heights(rigs: &mut [Rig], given: impl Fn(usize) -> bool) {
    let anchor = (0..rigs.len()).find(|&run| given(run)).unwrap_or(0);
    for run in (0..rigs.len()).filter(|&run| run != anchor && !given(run)) {
        let height = rigs[anchor].camera.mount.base_from_optical.translation.z;
        let rig = &mut rigs[run];
        for camera in [&mut rig.camera, &mut rig.expected] {
            camera.mount.base_from_optical.translation.z = height;
        }
        rig.mount_deviations[5] = rig.mount_deviations[4];
    }
}

/// A view's camera, in the form that projects fastest.
#[derive(Clone, Copy)]
pub struct Eye {
    pub optical_from_local: Matrix3<f64>,
    pub centre: Vector3<f64>,
}

impl Eye {
    /// A local position in optical axes.
    #[inline]
    pub fn sees(&self, position: &Vector3<f64>) -> Vector3<f64> {
        self.optical_from_local * (position - self.centre)
    }
}

/// Every view's camera, as now estimated.
#[derive(Clone)]
pub struct Bundle<'a> {
    pub views: &'a [View],
    /// One for each run.
    pub rigs: Vec<Rig>,
    pub local_from_optical: Vec<Pose>,
}

impl<'a> Bundle<'a> {
    /// Starts at the recorded poses.
    pub fn new(views: &'a [View], rigs: Vec<Rig>) -> Self {
        let poses = views.iter().map(|view| view.local_from_base * rigs[view.id.run].camera.mount.base_from_optical);
        Self { views, local_from_optical: poses.collect(), rigs }
    }

    pub fn rig(&self, view: usize) -> &Rig {
        &self.rigs[self.views[view].id.run]
    }

    pub fn eyes(&self) -> Vec<Eye> {
        let eye = |pose: &Pose| Eye {
            optical_from_local: pose.rotation.inverse().to_rotation_matrix().into_inner(),
            centre: pose.translation.vector,
        };
        self.local_from_optical.iter().map(eye).collect()
    }

    /// The unit ray of each view's each keypoint, in optical axes. Zero where the lens gives none.
    pub fn rays(&self) -> Vec<Vec<Vector3<f32>>> {
        let tables: Vec<_> = self.rigs.iter().map(|rig| LensTable::new(&rig.camera.lens)).collect();
        let rays = self.views.par_iter().map(|view| {
            let points = view.keypoints.iter().map(|keypoint| tables[view.id.run].point(keypoint.pixel));
            points.map(|point| point.map_or_else(Vector3::zeros, |point| point.push(1.0).normalize())).collect()
        });
        rays.collect()
    }

    /// How far a view's camera is from where its recorded pose puts it, in the base's axes.
    pub fn drift(&self, view: usize) -> Vector6<f64> {
        let base_from_optical = self.views[view].local_from_base.inv_mul(&self.local_from_optical[view]);
        difference(&base_from_optical, &self.rig(view).camera.mount.base_from_optical)
    }
}

/// The step that [`stepped`] takes from `start` to `end`.
pub fn difference(end: &Pose, start: &Pose) -> Vector6<f64> {
    let (turn, shift) =
        ((end.rotation / start.rotation).scaled_axis(), end.translation.vector - start.translation.vector);
    Vector6::new(turn.x, turn.y, turn.z, shift.x, shift.y, shift.z)
}

/// `pose` turned about its own origin and then shifted, both in its parent's axes.
pub fn stepped(pose: &Pose, step: &Vector6<f64>) -> Pose {
    let rotation = nalgebra::UnitQuaternion::new(step.xyz()) * pose.rotation;
    Pose::from_parts((pose.translation.vector + step.fixed_rows::<3>(3)).into(), rotation)
}
