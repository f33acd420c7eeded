//! The two ways in which ROS turns a message into bytes.

use byteorder::{BigEndian, LittleEndian};
use serde::Deserialize;

/// A serialization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    /// ROS 1's.
    Ros1,
    /// ROS 2's: CDR, after four bytes that give its byte order.
    Cdr,
}

impl Wire {
    /// The message at the start of `bytes`, or why there is none.
    pub fn decode<'a, Message: Deserialize<'a>>(self, bytes: &'a [u8]) -> Result<Message, String> {
        let decoded = match (self, bytes) {
            (Self::Ros1, _) => {
                return Message::deserialize(&mut super::ros1_wire::Reader(bytes)).map_err(|cause| cause.to_string());
            }
            (Self::Cdr, [0, 1, _, _, body @ ..]) => cdr_encoding::from_bytes::<_, LittleEndian>(body),
            (Self::Cdr, [0, 0, _, _, body @ ..]) => cdr_encoding::from_bytes::<_, BigEndian>(body),
            (Self::Cdr, _) => return Err("it is not plain CDR".into()),
        };
        decoded.map(|(message, _)| message).map_err(|cause| cause.to_string())
    }
}
