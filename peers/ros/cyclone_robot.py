"""A robot on Cyclone DDS, which knows ROS only by the names and layouts of its messages."""

import math
import time
from typing import Any

from cyclonedds.core import Policy, Qos
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import make_idl_struct
from cyclonedds.idl.types import array, float64, int32, sequence, uint8, uint32
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from drive import OPTICAL, Drive, Planar, Shot, about, require_isolation, split_time


def message(name: str, /, **fields: Any) -> Any:
    package, kind = name.split("/")
    return make_idl_struct(kind, f"{package}::msg::dds_::{kind}_", fields, dataclassify=True)


def of(container: Any, *parts: Any) -> Any:
    return container[parts if len(parts) > 1 else parts[0]]


Header = message("std_msgs/Header", sec=int32, nanosec=uint32, frame_id=str)
PLACE = {"position": of(array, float64, 3), "orientation": of(array, float64, 4)}
Transform = message("geometry_msgs/TransformStamped", header=Header, child_frame_id=str, **PLACE)
Transforms = message("tf2_msgs/TFMessage", transforms=of(sequence, Transform))
Pose = message("geometry_msgs/PoseWithCovarianceStamped", header=Header, **PLACE, covariance=of(array, float64, 36))
SIZE = {"header": Header, "height": uint32, "width": uint32}
Image = message("sensor_msgs/Image", **SIZE, encoding=str, is_bigendian=uint8, step=uint32, data=of(sequence, uint8))
Compressed = message("sensor_msgs/CompressedImage", header=Header, format=str, data=of(sequence, uint8))
MATRICES = {"k": of(array, float64, 9), "r": of(array, float64, 9), "p": of(array, float64, 12)}
Info = message(
    "sensor_msgs/CameraInfo",
    **SIZE,
    model=str,
    d=of(sequence, float64),
    **MATRICES,
    roi=of(array, uint32, 6),
    rect=bool,
)
Clock = message("rosgraph_msgs/Clock", sec=int32, nanosec=uint32)
Text = message("std_msgs/String", data=str)
Entry = message("diagnostic_msgs/KeyValue", key=str, value=str)
Status = message(
    "diagnostic_msgs/DiagnosticStatus", level=uint8, name=str, message=str, hardware_id=str, values=of(sequence, Entry)
)
Diagnostics = message("diagnostic_msgs/DiagnosticArray", header=Header, status=of(sequence, Status))


def quality(reliable: bool = True, latched: bool = False, depth: int = 100) -> Any:
    return Qos(
        Policy.Reliability.Reliable(10**8) if reliable else Policy.Reliability.BestEffort,
        Policy.Durability.TransientLocal if latched else Policy.Durability.Volatile,
        Policy.History.KeepLast(depth),
        Policy.DataRepresentation(use_cdrv0_representation=True),
    )


def header(seconds: float, frame: str) -> Any:
    return Header(*split_time(seconds), frame)


def seconds_of(stamped: Any) -> float:
    return float(stamped.header.sec + stamped.header.nanosec / 1e9)


def planar_of(placed: Any) -> Planar:
    return placed.position[0], placed.position[1], 2 * math.atan2(placed.orientation[2], placed.orientation[3])


class Robot:
    def __init__(self, drive: Drive, raw: bool = False, reliable: bool = False, namespace: str = "", domain: int = 0):
        require_isolation()
        self.drive, self.raw, self.domain, self.participant = drive, raw, domain, DomainParticipant(domain)
        camera = f"{namespace}/camera/image_raw" + ("" if raw else "/compressed")
        self.images = self.writer(camera, Image if raw else Compressed, quality(reliable, depth=5))
        self.info = self.writer(f"{namespace}/camera/camera_info", Info, quality(reliable))
        self.tf, self.clock = self.writer("/tf", Transforms, quality()), self.writer("/clock", Clock, quality(False))
        self.static = self.writer("/tf_static", Transforms, quality(latched=True))
        link = Transform(header(0, "base_link"), "camera_link", drive.mount["xyz"], about(1, drive.mount["rpy"][1]))
        self.static.write(Transforms([link, Transform(header(0, "camera_link"), "optical", (0, 0, 0), OPTICAL)]))
        self.poses = self.reader(f"{namespace}/amcl_pose", Pose, quality(latched=True, depth=1000))
        self.room = self.reader(f"{namespace}/room", Text, quality(latched=True))
        self.heard_tf = self.reader("/tf", Transforms, quality(depth=5000))
        self.diagnostics = self.reader("/diagnostics", Diagnostics, quality(depth=1000))

    def writer(self, name: str, kind: Any, qos: Any) -> Any:
        return DataWriter(self.participant, Topic(self.participant, "rt" + name, kind), qos)

    def reader(self, name: str, kind: Any, qos: Any) -> Any:
        return DataReader(self.participant, Topic(self.participant, "rt" + name, kind), qos)

    def wait_for_node(self) -> None:
        ends = [writer.get_matched_subscriptions for writer in (self.images, self.info, self.static)]
        for _ in range(300):
            if all(matched() for matched in [*ends, self.poses.get_matched_publications]):
                return time.sleep(0.5)
            time.sleep(0.1)
        raise TimeoutError("the node did not subscribe")

    def picture(self, shot: Shot, seconds: float) -> Any:
        height, width = self.drive.camera["image_height"], self.drive.camera["image_width"]
        if self.raw:
            picture = Image(header(seconds, "optical"), height, width, "rgb8", 0, 3 * width, shot.pixels())
        else:
            picture = Compressed(header(seconds, "optical"), "rgb8; jpeg compressed bgr8", shot.path.read_bytes())
        # Python takes longer to serialize a picture than the node takes to track it, so that is done beforehand.
        wire = picture.serialize(use_version_2=False)
        picture.serialize = lambda *_, **__: wire
        return picture

    def send_odometry(self, seconds: float, pose: Planar) -> None:
        self.clock.write(Clock(*split_time(seconds)))
        self.tf.write(Transforms([Transform(header(seconds, "odom"), "base_link", (*pose[:2], 0), about(2, pose[2]))]))

    def send_info(self, seconds: float) -> None:
        names = ("distortion_coefficients", "camera_matrix", "rectification_matrix", "projection_matrix")
        size = self.drive.camera["image_height"], self.drive.camera["image_width"]
        self.info.write(
            Info(header(seconds, "optical"), *size, "plumb_bob", *map(self.drive.matrix, names), [0] * 6, False)
        )

    def send(self, shot: Shot, picture: Any) -> None:
        self.send_odometry(seconds_of(picture), shot.odometry)
        self.send_info(seconds_of(picture))
        self.images.write(picture)


def taken(reader: Any) -> list[Any]:
    return [sample for sample in reader.take(5000) if sample.sample_info.valid_data]
