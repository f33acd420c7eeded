//! The node's one loop: take what has come, track the newest picture, publish, and sleep until there is more.

use crate::arguments::Arguments;
use crate::health::Health;
use crate::inputs::Inputs;
use crate::localizer::Localizer;
use crate::outputs::Outputs;
use crate::{NodeError, dds};
use hereabouts::{Calibration, Map, PoseKind};
use ros2_client::dds::rustdds::DomainParticipantBuilder;
use ros2_client::{Context, Node, NodeName, NodeOptions, ParameterValue};
use serde_yaml_ng::Value;
use std::net::Ipv4Addr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// The transform is repeated this often, and the publishers are looked at as often.
const BEAT: Duration = Duration::from_millis(50);
/// The highest that DDS's port numbers allow.
const MAX_DOMAIN: u16 = 232;

struct Alarm(Thread);

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Runs the node until `stop` is set. `ros_args` are the words from `--ros-args` on, and `tell` gets each line for the log.
///
/// What `calibration` gives overrules `camera_info` and the transforms.
pub fn run(
    map: &Map,
    calibration: Calibration,
    ros_args: &[String],
    stop: &AtomicBool,
    tell: &dyn Fn(&str),
) -> Result<(), NodeError> {
    let arguments = Arguments::parse(ros_args)?;
    if map.pose_kind() != PoseKind::Base {
        return Err(NodeError::NotOnFloor);
    }
    let context = join_domain()?;
    let mut node = new_node(&context, &arguments)?;
    let mut services = pin!(node.spinner().map_err(dds)?.spin());
    let (mut inputs, mut outputs) = (Inputs::new(&mut node, &arguments)?, Outputs::new(&mut node, &arguments)?);
    let (mut localizer, mut health) = (
        Localizer::new(map, calibration, arguments.parameters.clone()),
        Health::new(&arguments, map.gives_poses(), tell),
    );
    let (waker, mut next_beat) = (Waker::from(Arc::new(Alarm(thread::current()))), Instant::now());
    let task = &mut std::task::Context::from_waker(&waker);
    tell(&format!("{} is running in domain {}", arguments.expand("~"), context.domain_id()));

    while !stop.load(Ordering::Relaxed) {
        if let std::task::Poll::Ready(outcome) = services.as_mut().poll(task) {
            return outcome.map_err(dds);
        }
        inputs.drain(task).into_iter().for_each(|event| localizer.take(event));
        let topic = inputs.camera.as_ref().map_or("", |camera| &camera.name);
        let tracked = localizer.work(topic, inputs.calibration.is_some());
        if let Some((time, answer)) = &tracked {
            outputs.answer(&node, *time, answer);
            health.note(answer);
        }
        let (now, is_beat) =
            (ros_time(&node, &localizer, arguments.parameters.use_sim_time), Instant::now() >= next_beat);
        if is_beat || tracked.is_some() {
            if let Some(map_from_odom) = localizer.tracker.map_from_odom() {
                outputs.transform(now, &map_from_odom);
            }
            outputs.flush(&node);
        }
        if is_beat {
            inputs.connect(&mut node, &arguments, &context.domain_participant().discovered_writers())?;
            health.check(&inputs, &mut localizer).into_iter().for_each(|status| outputs.status(now, status));
            next_beat = Instant::now() + BEAT;
        } else if tracked.is_none() {
            thread::park_timeout(next_beat.saturating_duration_since(Instant::now()));
        }
    }
    Ok(())
}

/// By the latest stamp that came, since the transform must be valid beside those whatever this computer's clock says.
fn ros_time(node: &Node, localizer: &Localizer, use_sim_time: bool) -> i64 {
    let (clock, latest) = (node.time_now().to_nanos(), localizer.odometry.or(localizer.pictures));
    latest.map_or(
        clock,
        |(stamp, came)| if use_sim_time { stamp.max(clock) } else { stamp + came.elapsed().as_nanos() as i64 },
    )
}

fn join_domain() -> Result<Context, NodeError> {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let domain = variable("ROS_DOMAIN_ID").map_or(Ok(0), |text| {
        let wrong = || NodeError::Arguments(format!("ROS_DOMAIN_ID is {text:?}, but must be from 0 to {MAX_DOMAIN}"));
        text.trim().parse().ok().filter(|&domain| domain <= MAX_DOMAIN).ok_or_else(wrong)
    })?;
    let mut builder = DomainParticipantBuilder::new(domain);
    if variable("ROS_LOCALHOST_ONLY").as_deref() == Some("1")
        || matches!(variable("ROS_AUTOMATIC_DISCOVERY_RANGE").as_deref(), Some("LOCALHOST" | "OFF"))
    {
        builder = builder.with_only_networks([Ipv4Addr::LOCALHOST]);
    }
    Context::from_domain_participant(builder.build().map_err(dds)?).map_err(dds)
}

/// Its parameters can be listed and read, but not changed.
fn new_node(context: &Context, arguments: &Arguments) -> Result<Node, NodeError> {
    let values = serde_yaml_ng::to_value(&arguments.parameters).unwrap_or_default();
    let values = Vec::from_iter(values.as_mapping().into_iter().flatten().map(|(name, value)| {
        let value = match value {
            Value::Bool(flag) => ParameterValue::Boolean(*flag),
            Value::String(text) => ParameterValue::String(text.clone()),
            number => ParameterValue::Double(number.as_f64().unwrap_or_default()),
        };
        (name.as_str().unwrap_or_default().to_owned(), value)
    }));
    let options =
        values.iter().fold(NodeOptions::new(), |options, (name, value)| options.declare_parameter(name, value.clone()));
    let unchanged = move |name: &str, value: &ParameterValue| match values
        .iter()
        .any(|own| own.0 == name && format!("{:?}", own.1) == format!("{value:?}"))
    {
        true => Ok(()),
        false => Err("parameters are set when the node starts".into()),
    };
    let name = NodeName::new(&arguments.namespace, &arguments.name)
        .map_err(|cause| NodeError::Arguments(format!("{:?} is not a node's name: {cause}", arguments.expand("~"))))?;
    context.new_node(name, options.parameter_validator(Box::new(unchanged))).map_err(dds)
}
