//! What the node publishes.

use crate::arguments::Arguments;
use crate::feed::{Feed, Service, publisher};
use crate::inputs::{POSE, TF};
use crate::{NodeError, Parameters};
use hereabouts::{Answer, Estimate, Pose, pose};
use hereabouts_recordings::ros::messages::{Header, PoseWithCovarianceStamped, TfMessage, Time, TransformStamped};
use ros2_client::{Node, Publisher};
use serde::Serialize;
use std::task::{Context, Waker};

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
    pose: Publisher<PoseWithCovarianceStamped>,
    initial_pose: Option<Publisher<PoseWithCovarianceStamped>>,
    initial_pose_sent: bool,
    room: Publisher<String>,
    last_room: Option<String>,
    diagnostics: Publisher<(Header, Vec<Status>)>,
    /// RustDDS forgets a latched topic's old messages only once a subscriber has had them. Without these, the first
    /// subscriber would be sent minutes of old poses and rooms.
    echoes: (Feed<PoseWithCovarianceStamped>, Feed<String>),
}

impl Outputs {
    pub fn new(node: &mut Node, arguments: &Arguments) -> Result<Self, NodeError> {
        let (latched, queued) = (
            Service { reliable: true, latched: true, depth: 1 },
            Service { reliable: true, latched: false, depth: 100 },
        );
        let parameters = arguments.parameters.clone();
        Ok(Self {
            tf: parameters.tf_broadcast.then(|| publisher(node, &arguments.resolve("/tf"), TF, queued)).transpose()?,
            pose: publisher(node, &arguments.resolve("amcl_pose"), POSE, latched)?,
            initial_pose: parameters
                .send_initial_pose
                .then(|| publisher(node, &arguments.resolve("initialpose"), POSE, latched))
                .transpose()?,
            initial_pose_sent: false,
            room: publisher(node, &arguments.resolve("room"), TEXT, latched)?,
            last_room: None,
            diagnostics: publisher(
                node,
                &arguments.resolve("/diagnostics"),
                "diagnostic_msgs/DiagnosticArray",
                queued,
            )?,
            echoes: (
                Feed::new(node, &arguments.resolve("amcl_pose"), POSE, latched)?,
                Feed::new(node, &arguments.resolve("room"), TEXT, latched)?,
            ),
            parameters,
        })
    }

    /// The pose with its capture time, if there is one, and the room if that has changed.
    pub fn answer(&mut self, node: &Node, time: i64, answer: &Answer) {
        let task = &mut Context::from_waker(Waker::noop());
        drop((self.echoes.0.drain(task), self.echoes.1.drain(task)));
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
            let _ = self.pose.publish(message);
        }
        let room = answer.room.as_ref().map_or("", |room| &room.name);
        if self.last_room.as_deref() != Some(room) && self.room.publish(room.into()).is_ok() {
            self.last_room = Some(room.into());
        }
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
