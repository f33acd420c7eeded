//! The node's parameters. Those that AMCL also has go by its names.

use serde::{Deserialize, Serialize};

/// What `-p` and `--params-file` may set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parameters {
    /// The map's frame.
    pub global_frame_id: String,
    /// Odometry's frame.
    pub odom_frame_id: String,
    /// The robot's frame. Empty for `base_footprint` if there is one, else `base_link`.
    pub base_frame_id: String,
    /// Whether the transform from the map to odometry is published.
    pub tf_broadcast: bool,
    /// How far ahead it is stamped, in seconds.
    pub transform_tolerance: f64,
    /// Whether the first pose is also sent on `initialpose`, to start another localizer.
    pub send_initial_pose: bool,
    /// Seconds that are added to an image's stamp to give its capture time.
    pub camera_time_offset: f64,
    /// Whether time comes from `/clock`.
    pub use_sim_time: bool,
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            global_frame_id: "map".into(),
            odom_frame_id: "odom".into(),
            base_frame_id: String::new(),
            tf_broadcast: true,
            transform_tolerance: 1.0,
            send_initial_pose: false,
            camera_time_offset: 0.0,
            use_sim_time: false,
        }
    }
}
