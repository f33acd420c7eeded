//! A topic whose latest message is all that a subscriber wants.

use crate::NodeError;
use crate::feed::{Service, publisher};
use ros2_client::{Node, Publisher};
use serde::Serialize;

pub const LATCHED: Service = Service { reliable: true, latched: true, depth: 1 };

/// Holds its message back while nobody listens. RustDDS forgets old messages only once a subscriber has had them, so the
/// first subscriber would otherwise be sent minutes of them.
pub struct Latch<Message: Serialize> {
    name: String,
    publisher: Publisher<Message>,
    due: Option<Message>,
}

impl<Message: Serialize + Clone> Latch<Message> {
    pub fn new(node: &mut Node, name: String, kind: &str) -> Result<Self, NodeError> {
        Ok(Self { publisher: publisher(node, &name, kind, LATCHED)?, name, due: None })
    }

    pub fn set(&mut self, message: Message) {
        self.due = Some(message);
    }

    pub fn flush(&mut self, node: &Node) {
        // The first count is cheap, but is kept from events that a burst of discovery can drop.
        let is_heard = || self.publisher.get_subscription_count(node) > 0 || node.subscription_count(&self.name) > 0;
        self.due.take_if(|message| is_heard() && self.publisher.publish(message.clone()).is_ok());
    }
}
