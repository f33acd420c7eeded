"""Plays a run to the node at 30 Hz with its own stamps, and compares the poses with `hereabouts track`'s.

usage: peers/ros/run python replay.py MAP RUN [--raw] [--reliable] [--laps N]
"""

import argparse
import csv
import json
import math
import statistics
import subprocess
import time
from pathlib import Path

from cyclone_robot import Robot, planar_of, seconds_of, taken
from drive import BINARY, Drive, Node, planar


def replay(site_map: Path, run: Path, raw: bool, reliable: bool, laps: int) -> dict[str, object]:
    drive = Drive(run)
    table = subprocess.run([BINARY, "track", site_map, run, "-q"], check=True, capture_output=True, text=True).stdout
    tracked = {index: planar(row) for index, row in enumerate(csv.DictReader(table.splitlines())) if row["x"]}
    node, robot = Node(site_map, "-p", "use_sim_time:=true"), Robot(drive, raw, reliable)
    try:
        robot.wait_for_node()
        pictures = [robot.picture(shot, shot.time) for shot in drive.shots]
        frame_at = {round(seconds_of(picture), 3): index for index, picture in enumerate(pictures)}
        errors, delays, memory, answered = [], [], [], 0
        for _ in range(laps):
            sent, due = {}, time.perf_counter()
            for index, (shot, picture) in enumerate(zip(drive.shots, pictures, strict=True)):
                sent[index], due = time.perf_counter(), due + 1 / 30
                robot.send(shot, picture)
                while time.perf_counter() < due + 0.3 * (index == len(pictures) - 1):
                    for pose in taken(robot.poses):
                        frame = frame_at[round(seconds_of(pose), 3)]
                        answered += frame in tracked
                        errors.append(math.dist(planar_of(pose)[:2], drive.shots[frame].truth[:2]))
                        delays.append(time.perf_counter() - sent[frame])
                    time.sleep(0.001)
            memory.append(round(node.memory_mb(), 1))
    finally:
        node.stop()
    own = [math.dist(pose[:2], drive.shots[index].truth[:2]) for index, pose in tracked.items()]
    return {
        "share_of_track": answered / (laps * len(tracked)),
        "median_cm": [100 * statistics.median(values) for values in (errors, own)],
        "worst_cm": [100 * max(values) for values in (errors, own)],
        "median_delay_ms": 1000 * statistics.median(delays),
        "memory_mb": memory,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--raw", action="store_true")
    parser.add_argument("--reliable", action="store_true")
    parser.add_argument("--laps", type=int, default=1)
    args = parser.parse_args()
    print(json.dumps(replay(args.map, args.run, args.raw, args.reliable, args.laps)))
