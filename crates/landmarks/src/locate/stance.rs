//! What is known of a pose before any matching: a robot's base is on the floor and nearly level.

use super::p3p::OpticalFromLocal;
use hereabouts_core::{Mount, Pose, PoseKind, pose};
use nalgebra::{Matrix6, Rotation3, UnitQuaternion, Vector3};

/// How far a base may lean, in radians, and rise or sink. A walking robot does both.
const MAX_TILT: f64 = 0.3;
const MAX_HEIGHT_M: f64 = 0.15;

pub struct Stance {
    base_from_optical: Pose,
    /// The base's z axis in optical axes, if the base is on the floor.
    up: Option<Vector3<f64>>,
    height_known: bool,
}

impl Stance {
    pub fn new(kind: PoseKind, &Mount { base_from_optical }: &Mount, height_known: bool) -> Self {
        let up = (kind == PoseKind::Base).then(|| base_from_optical.inverse_transform_vector(&Vector3::z()));
        Self { base_from_optical, up, height_known }
    }

    /// Whether the base could stand so. `slack` widens the limits, for poses that are not yet refined.
    #[inline]
    pub fn allows(&self, pose: &OpticalFromLocal, slack: f64) -> bool {
        let Some(up) = self.up else { return true };
        let vertical = pose.rotation.column(2);
        let rise = -vertical.dot(&pose.translation) - self.base_from_optical.translation.z;
        (vertical - up).norm_squared() < (slack * MAX_TILT).powi(2)
            && (!self.height_known || rise.abs() < slack * MAX_HEIGHT_M)
    }

    /// The mount, if the base is on the floor and the camera's height is known.
    pub fn level_mount(&self) -> Option<Pose> {
        self.up.filter(|_| self.height_known).map(|_| self.base_from_optical)
    }

    /// The camera of a base at this pose.
    pub fn optical_from_local(&self, local_from_base: &Pose) -> OpticalFromLocal {
        let pose = (local_from_base * self.base_from_optical).inverse();
        OpticalFromLocal {
            rotation: pose.rotation.to_rotation_matrix().into_inner(),
            translation: pose.translation.vector,
        }
    }

    /// The base's pose, and the derivative of its position and rotation by a step of the refinement.
    ///
    /// A lean is taken for the body's or the mast's, so the base stays under the camera, as a `base_footprint` does.
    pub fn local_from_base(&self, pose: &OpticalFromLocal) -> (Pose, Matrix6<f64>) {
        let rotation =
            UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(pose.rotation.transpose()));
        let mut base = Pose::from_parts(
            pose.centre().into(),
            UnitQuaternion::new_normalize(*rotation) / self.base_from_optical.rotation,
        );
        let offset = self.base_from_optical.translation.vector;
        let (arm, height) = match self.up {
            Some(_) => (pose::flattened(&base) * offset.xy().push(0.0), offset.z),
            None => (base * offset, 0.0),
        };
        base.translation.vector -= arm + Vector3::z() * height;

        // A turn w and a shift s of the scene, in optical axes, turn the base by -w and move it by w x arm - s.
        let (local_from_optical, mut by_step) = (pose.rotation.transpose(), Matrix6::zeros());
        by_step.fixed_view_mut::<3, 3>(0, 0).copy_from(&(-arm.cross_matrix() * local_from_optical));
        by_step.fixed_view_mut::<3, 3>(0, 3).copy_from(&-local_from_optical);
        by_step.fixed_view_mut::<3, 3>(3, 0).copy_from(&-local_from_optical);
        (base, by_step)
    }
}
