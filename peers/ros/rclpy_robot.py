"""A camera on rclpy and Fast DDS, which sends each raw frame and prints the node's poses and its place in the graph.

usage: rclpy_robot.py RUN. It has no tf2 messages, so it sends no odometry.
"""

import json
import sys
import time
from array import array
from pathlib import Path
from typing import Any

import rclpy
from drive import Drive, require_isolation, split_time
from geometry_msgs.msg import PoseWithCovarianceStamped
from rcl_interfaces.srv import GetParameters
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import Image


def main(drive: Drive) -> None:
    require_isolation()
    rclpy.init()
    node = rclpy.create_node("robot")
    poses: list[Any] = []
    latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(PoseWithCovarianceStamped, "amcl_pose", poses.append, latched)
    camera = node.create_publisher(Image, "image", qos_profile_sensor_data)
    parameters = node.create_client(GetParameters, "/hereabouts/get_parameters")

    def spin(seconds: float) -> None:
        end = time.time() + seconds
        while time.time() < end:
            rclpy.spin_once(node, timeout_sec=0.005)

    for _ in range(300):
        if camera.get_subscription_count() == 0 or not parameters.service_is_ready():
            spin(0.1)
    spin(1)
    asked = parameters.call_async(GetParameters.Request(names=["transform_tolerance"]))
    height, width = drive.camera["image_height"], drive.camera["image_width"]
    for shot in drive.shots:
        image = Image(height=height, width=width, encoding="rgb8", step=3 * width, data=array("B", shot.pixels()))
        image.header.stamp.sec, image.header.stamp.nanosec = split_time(shot.time)
        camera.publish(image)
        spin(0.05)
    spin(0.5)
    found = [(pose.header.stamp, pose.pose.pose.position) for pose in poses]
    result = {
        "poses": [[stamp.sec + stamp.nanosec / 1e9, at.x, at.y] for stamp, at in found],
        "nodes": node.get_node_names(),
        "tolerance": asked.result().values[0].double_value if asked.done() else None,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(Drive(Path(sys.argv[1])))
