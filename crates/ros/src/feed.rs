//! Subscriptions that are polled, and publishers, by their full names.

use crate::{NodeError, dds};
use futures_core::Stream;
use ros2_client::qos::{Durability, History, WhenFull};
use ros2_client::{MessageTypeName, Name, Node, Publisher, QosProfile, Subscription};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::pin::pin;
use std::task::{Context, Poll};

/// A topic's quality of service.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Service {
    pub reliable: bool,
    /// Whether a late subscriber gets what was sent before.
    pub latched: bool,
    pub depth: usize,
}

pub struct Feed<Message: 'static> {
    pub name: String,
    subscription: Subscription<Message>,
}

impl<Message: DeserializeOwned> Feed<Message> {
    pub fn new(node: &mut Node, name: &str, kind: &str, service: Service) -> Result<Self, NodeError> {
        let topic = topic(node, name, kind, service)?;
        Ok(Self {
            name: name.into(),
            subscription: node.create_subscription(&topic, Some(service.profile())).map_err(dds)?,
        })
    }

    /// All that has come, and the name of the topic for each message that is malformed. The waker hears of the next.
    pub fn drain(&self, context: &mut Context) -> Vec<Result<Message, String>> {
        let mut stream = pin!(self.subscription.async_stream());
        let next = || match stream.as_mut().poll_next(context) {
            Poll::Ready(Some(taken)) => Some(taken.map(|(message, _)| message).map_err(|_| self.name.clone())),
            _ => None,
        };
        // A reader that failed for good would otherwise hold the node here.
        std::iter::from_fn(next).take(10_000).collect()
    }
}

pub fn publisher<Message: Serialize>(
    node: &mut Node,
    name: &str,
    kind: &str,
    service: Service,
) -> Result<Publisher<Message>, NodeError> {
    let topic = topic(node, name, kind, service)?;
    node.create_publisher(&topic, Some(service.profile())).map_err(dds)
}

fn topic(node: &Node, name: &str, kind: &str, service: Service) -> Result<ros2_client::dds::rustdds::Topic, NodeError> {
    let (package, kind) = kind.split_once('/').unwrap_or_default();
    let parsed =
        Name::parse(name).map_err(|cause| NodeError::Arguments(format!("{name:?} is not a topic's name: {cause}")))?;
    node.create_topic(&parsed, MessageTypeName::new(package, kind), &service.profile()).map_err(dds)
}

impl Service {
    fn profile(self) -> QosProfile {
        let profile = QosProfile::subscription_default().history(History::KeepLast { depth: self.depth });
        let profile = if self.reliable {
            profile.reliability_reliable(WhenFull::DEFAULT)
        } else {
            profile.reliability_best_effort()
        };
        profile.durability(if self.latched { Durability::TransientLocal } else { Durability::Volatile })
    }
}
