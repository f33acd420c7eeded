//! What the node publishes.

use crate::arguments::Arguments;
use crate::feed::{Service, publisher};
use crate::inputs::{POSE, TF};
use crate::latch::{LATCHED, Latch};
use crate::{NodeError, Parameters};
use hereabouts::{Answer, Estimate, Pose, pose};
use hereabouts_recordings::ros::messages::{Header, PoseWithCovarianceStamped, TfMessage, Time, TransformStamped};
use ros2_client::{Node, Publisher};
use serde::Serialize;

const TEXT: &str = "std_msgs/String";

/// A `diagnostic_msgs/DiagnosticStatus`.
#[derive(Clone, Serialize)]
pub struct Status {
    /// 0 is well, 1 a warning and 2 an error.
    pub level: u8,
    pub name: String,
    pub message: String,
    pub hardware_id: String,
    pub values: Vec<(String, String)>,
}

/// A message that cannot be sent is dropped, since the next is on its way.
pub struct Outputs {
    parameters: Parameters,
    tf: Option<Publisher<TfMessage>>,
    pose: Latch<PoseWithCovarianceStamped>,
    initial_pose: Option<Publisher<PoseWithCovarianceStamped>>,
    initial_pose_sent: bool,
    room: Latch<String>,
    last_room: Option<String>,
    diagnostics: Publisher<(Header, Vec<Status>)>,
}

impl Outputs {
    pub fn new(node: &mut Node, arguments: &Arguments) -> Result<Self, NodeError> {
        let queued = Service { reliable: true, latched: false, depth: 100 };
        let parameters = arguments.parameters.clone();
        Ok(Self {
            tf: parameters.tf_broadcast.then(|| publisher(node, &arguments.resolve("/tf"), TF, queued)).transpose()?,
            pose: Latch::new(node, arguments.resolve("amcl_pose"), POSE)?,
            initial_pose: parameters
                .send_initial_pose
                .then(|| publisher(node, &arguments.resolve("initialpose"), POSE, LATCHED))
                .transpose()?,
            initial_pose_sent: false,
            room: Latch::new(node, arguments.resolve("room"), TEXT)?,
            last_room: None,
            diagnostics: publisher(
                node,
                &arguments.resolve("/diagnostics"),
                "diagnostic_msgs/DiagnosticArray",
                queued,
            )?,
            parameters,
        })
    }

    /// The pose with its capture time, if there is one, and the room if that has changed.
    pub fn answer(&mut self, node: &Node, time: i64, answer: &Answer) {
        if let Ok(estimate) = &answer.outcome {
            let message = self.pose_message(time, estimate);
            // It is sent only once, so it waits for a listener.
            if let Some(initial) = self
                .initial_pose
                .as_ref()
                .filter(|initial| !self.initial_pose_sent && initial.get_subscription_count(node) > 0)
            {
                self.initial_pose_sent = initial.publish(message.clone()).is_ok();
            }
            self.pose.set(message);
        }
        let room = answer.room.as_ref().map_or("", |room| &room.name);
        if self.last_room.as_deref() != Some(room) {
            self.room.set(room.into());
            self.last_room = Some(room.into());
        }
    }

    /// Sends the latest pose and room, if they are still due.
    pub fn flush(&mut self, node: &Node) {
        self.pose.flush(node);
        self.room.flush(node);
    }

    pub fn transform(&self, now: i64, map_from_odom: &Pose) {
        let ahead = hereabouts::timeline::nanoseconds(self.parameters.transform_tolerance);
        let transform = TransformStamped {
            header: self.header(now + ahead),
            child_frame_id: self.parameters.odom_frame_id.clone(),
            transform: map_from_odom.into(),
        };
        let _ = self.tf.as_ref().map(|tf| tf.publish(TfMessage { transforms: vec![transform] }));
    }

    pub fn status(&self, now: i64, status: Status) {
        let _ = self.diagnostics.publish((Header { frame_id: String::new(), ..self.header(now) }, vec![status]));
    }

    /// On the floor, as AMCL's poses are.
    fn pose_message(&self, time: i64, estimate: &Estimate) -> PoseWithCovarianceStamped {
        let pose = (&pose::flattened(&estimate.map_from_base)).into();
        PoseWithCovarianceStamped { header: self.header(time), pose, covariance: estimate.covariance.into() }
    }

    fn header(&self, time: i64) -> Header {
        Header { stamp: Time::from_nanoseconds(time), frame_id: self.parameters.global_frame_id.clone() }
    }
}
