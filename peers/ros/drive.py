"""A run folder as a robot would send it, and the node as a process. No DDS library is needed here."""

import csv
import math
import os
import signal
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml
from PIL import Image

BINARY = os.environ.get("HEREABOUTS", "target/release/hereabouts")
START_S = 1_800_000_000
OPTICAL = (-0.5, 0.5, -0.5, 0.5)

Planar = tuple[float, float, float]


def require_isolation() -> None:
    """DDS sends multicast, so nothing here may run where that could leave the machine."""
    with open("/proc/self/net/route") as routes:
        routed = {line.split()[0] for line in list(routes)[1:]}
    named = {name for _, name in socket.if_nameindex()}
    if routed - {"lo"} or "lo" not in named:
        raise SystemExit("run this in a network namespace that has only loopback: see peers/ros/run")


@dataclass
class Shot:
    time: float
    path: Path
    truth: Planar
    odometry: Planar

    def pixels(self) -> bytes:
        return Image.open(self.path).convert("RGB").tobytes()


class Drive:
    def __init__(self, folder: Path) -> None:
        self.camera = yaml.safe_load((folder / "camera.yaml").read_text())
        self.mount = yaml.safe_load((folder / "mount.yaml").read_text())
        with open(folder / "frames.csv") as table:
            self.shots = [
                Shot(START_S + float(row["time"]), folder / row["image"], planar(row), planar(row, "odom_"))
                for row in csv.DictReader(table)
            ]

    def matrix(self, name: str) -> list[float]:
        return [float(value) for value in self.camera[name]["data"]]


def planar(row: dict[str, str], prefix: str = "") -> Planar:
    return float(row[prefix + "x"]), float(row[prefix + "y"]), float(row[prefix + "yaw"])


def about(axis: int, angle: float) -> tuple[float, float, float, float]:
    x, y, z = (math.sin(angle / 2) * (axis == other) for other in range(3))
    return x, y, z, math.cos(angle / 2)


def split_time(seconds: float) -> tuple[int, int]:
    return int(seconds), round(seconds % 1 * 1e6) * 1000


class Node:
    """`hereabouts ros`, with its log in a file."""

    def __init__(self, site_map: Path, *ros_args: str, domain: int = 0) -> None:
        require_isolation()
        self.file = Path(tempfile.mkstemp(suffix=".log")[1])
        with open(self.file, "w") as log:
            command = [BINARY, "ros", str(site_map), "--ros-args", *ros_args]
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | {"ROS_DOMAIN_ID": str(domain)})

    def log(self) -> str:
        return self.file.read_text()

    def memory_mb(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6

    def stop(self, how: int = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        self.file.unlink(missing_ok=True)
        return self.process.wait(20)
