//! What the node listens to. The camera is found among the publishers, and is met with their own quality of service.

use crate::NodeError;
use crate::arguments::Arguments;
use crate::feed::{Feed, Service};
use hereabouts::{Channels, Image, ImageError};
use hereabouts_recordings::ros::messages::{self, CameraInfo, Header, PoseWithCovarianceStamped, TfMessage};
use hereabouts_recordings::ros::topics;
use ros2_client::Node;
use ros2_client::dds::rustdds::discovery::DiscoveredWriterData;
use ros2_client::ros2::policy::{Durability, Reliability};
use serde_bytes::ByteBuf;
use std::task::Context;

const IMAGE: &str = "sensor_msgs/Image";
const COMPRESSED: &str = "sensor_msgs/CompressedImage";
const INFO: &str = "sensor_msgs/CameraInfo";
pub const TF: &str = "tf2_msgs/TFMessage";
pub const POSE: &str = "geometry_msgs/PoseWithCovarianceStamped";

pub enum Picture {
    Raw(messages::Image<ByteBuf>),
    Compressed(messages::CompressedImage<ByteBuf>),
}

pub enum Event {
    Transforms {
        message: TfMessage,
        is_static: bool,
    },
    Hint(Box<PoseWithCovarianceStamped>),
    Calibration(Box<CameraInfo>),
    Picture(Picture),
    /// On the topic of this name.
    Malformed(String),
}

/// What is on offer under one name.
#[derive(Clone, PartialEq)]
pub struct Offer {
    pub name: String,
    kind: String,
    pub service: Service,
}

pub struct Inputs {
    tf: Feed<TfMessage>,
    tf_static: Feed<TfMessage>,
    hints: Option<Feed<PoseWithCovarianceStamped>>,
    raw: Option<Feed<messages::Image<ByteBuf>>>,
    compressed: Option<Feed<messages::CompressedImage<ByteBuf>>>,
    info: Option<Feed<CameraInfo>>,
    pub camera: Option<Offer>,
    pub calibration: Option<Offer>,
    /// Why there is no camera, while there is none.
    pub lack: String,
}

impl Inputs {
    pub fn new(node: &mut Node, arguments: &Arguments) -> Result<Self, NodeError> {
        // A best-effort subscriber hears every publisher.
        let (any, latched) = (
            Service { reliable: false, latched: false, depth: 100 },
            Service { reliable: true, latched: true, depth: 100 },
        );
        // A node that sends the initial pose must not take its own for a hint.
        let hints = (!arguments.parameters.send_initial_pose)
            .then(|| Feed::new(node, &arguments.resolve("initialpose"), POSE, any));
        Ok(Self {
            hints: hints.transpose()?,
            tf: Feed::new(node, &arguments.resolve("/tf"), TF, any)?,
            tf_static: Feed::new(node, &arguments.resolve("/tf_static"), TF, latched)?,
            raw: None,
            compressed: None,
            info: None,
            camera: None,
            calibration: None,
            lack: String::new(),
        })
    }

    /// Looks at who publishes now, and subscribes anew if that has changed.
    pub fn connect(
        &mut self,
        node: &mut Node,
        arguments: &Arguments,
        writers: &[DiscoveredWriterData],
    ) -> Result<(), NodeError> {
        let offers = offers(writers);
        match self.choose(&offers, arguments) {
            Ok(offer) if self.camera.as_ref() != Some(offer) => {
                (self.raw, self.compressed) = (None, None);
                match offer.kind.as_str() {
                    IMAGE => self.raw = Some(Feed::new(node, &offer.name, IMAGE, offer.service)?),
                    _ => self.compressed = Some(Feed::new(node, &offer.name, COMPRESSED, offer.service)?),
                }
                self.camera = Some(offer.clone());
            }
            Ok(_) => {}
            Err(lack) => self.lack = lack,
        }
        let beside = self.camera.as_ref().map(|camera| format!("{}/camera_info", topics::namespace(&camera.name)));
        let names = [
            Some(arguments.resolve("camera_info")).filter(|_| arguments.is_remapped("camera_info")).or(beside),
            Some(arguments.resolve("camera_info")),
        ];
        let found = names
            .iter()
            .flatten()
            .find_map(|name| offers.iter().find(|offer| offer.kind == INFO && offer.name == *name));
        if let Some(offer) = found.filter(|&offer| self.calibration.as_ref() != Some(offer)) {
            (self.info, self.calibration) =
                (Some(Feed::new(node, &offer.name, INFO, offer.service)?), Some(offer.clone()));
        }
        Ok(())
    }

    /// The camera in use; or the one on `image`; or, unless that is remapped, the only one in the node's namespace.
    fn choose<'a>(&self, offers: &'a [Offer], arguments: &Arguments) -> Result<&'a Offer, String> {
        let (pictures, wanted) = (offers.iter().filter(|offer| offer.kind != INFO), arguments.resolve("image"));
        let named = |name: &str| pictures.clone().find(|offer| offer.name == name);
        let in_use = self.camera.as_ref().and_then(|camera| named(&camera.name));
        if let Some(offer) = in_use.or_else(|| named(&wanted)).or_else(|| named(&format!("{wanted}/compressed"))) {
            return Ok(offer);
        }
        // Once a camera is in use no other takes its place, since the map may not fit that.
        let is_free = !arguments.is_remapped("image") && self.camera.is_none();
        let own = Vec::from_iter(pictures.filter(|offer| {
            is_free && offer.name.starts_with(&arguments.expand("")) && !topics::is_depth(&offer.name)
        }));
        let names = Vec::from_iter(own.iter().map(|offer| offer.name.as_str()));
        // Compressed pictures get through where raw ones overflow the receive buffer.
        match own.iter().max_by_key(|offer| (!offer.name.contains("rect"), offer.kind == COMPRESSED)) {
            Some(best) if topics::are_one_camera(&names) => Ok(best),
            Some(_) => Err(format!(
                "there are several cameras ({}); choose one with `--ros-args -r image:=TOPIC`",
                names.join(", ")
            )),
            None => Err(format!(
                "nobody publishes images on {wanted}; start the camera, or give `--ros-args -r image:=TOPIC`"
            )),
        }
    }

    /// All that has come. Pictures are last, so that the transforms and calibration sent with them are known.
    pub fn drain(&self, context: &mut Context) -> Vec<Event> {
        fn from<M: serde::de::DeserializeOwned>(
            feed: Option<&Feed<M>>,
            context: &mut Context,
            event: impl Fn(M) -> Event,
        ) -> Vec<Event> {
            feed.into_iter()
                .flat_map(|feed| feed.drain(context))
                .map(|taken| taken.map_or_else(Event::Malformed, &event))
                .collect()
        }
        let pictures = [
            from(self.raw.as_ref(), context, |image| Event::Picture(Picture::Raw(image))),
            from(self.compressed.as_ref(), context, |image| Event::Picture(Picture::Compressed(image))),
        ];
        let others = [
            from(Some(&self.tf_static), context, |message| Event::Transforms { message, is_static: true }),
            from(Some(&self.tf), context, |message| Event::Transforms { message, is_static: false }),
            from(self.hints.as_ref(), context, |hint| Event::Hint(hint.into())),
            from(self.info.as_ref(), context, |info| Event::Calibration(info.into())),
        ];
        others.into_iter().chain(pictures).flatten().collect()
    }
}

impl Picture {
    pub fn header(&self) -> &Header {
        match self {
            Self::Raw(image) => &image.header,
            Self::Compressed(image) => &image.header,
        }
    }

    pub fn decode(&self, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        match self {
            Self::Raw(message) => message.decode(wanted, image),
            Self::Compressed(message) => message.decode(wanted, image),
        }
    }
}

/// Each camera topic, with the best service that all its publishers give. A reliable one resends what the network drops.
fn offers(writers: &[DiscoveredWriterData]) -> Vec<Offer> {
    let mut offers: Vec<Offer> = Vec::new();
    for writer in writers.iter().map(|writer| &writer.publication_topic_data) {
        let kind = writer.type_name.replace("::msg::dds_::", "/").trim_end_matches('_').to_owned();
        let Some(name) =
            writer.topic_name.strip_prefix("rt").filter(|_| [IMAGE, COMPRESSED, INFO].contains(&kind.as_str()))
        else {
            continue;
        };
        let reliable = writer.reliability != Some(Reliability::BestEffort);
        let latched =
            kind == INFO && reliable && writer.durability.is_some_and(|durability| durability != Durability::Volatile);
        match offers.iter_mut().find(|offer| offer.name == name) {
            Some(Offer { service, .. }) => {
                (service.reliable, service.latched) = (service.reliable && reliable, service.latched && latched)
            }
            None => offers.push(Offer { name: name.into(), kind, service: Service { reliable, latched, depth: 2 } }),
        }
    }
    offers
}
