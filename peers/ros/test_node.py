"""The node against other DDS implementations. Each test has its own domain."""

import itertools
import json
import math
import os
import signal
import subprocess
import time
from pathlib import Path

import cyclone_robot as dds
import pytest
from cyclone_robot import Robot, header, planar_of, seconds_of, taken
from drive import BINARY, Drive, Node, about

DOMAINS = itertools.count(1)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for options in ("--poses lidar --teach site.map", "--drive test --frames 60 -o run"):
        subprocess.run([BINARY, *f"simulate kitchen --seed 1 -q {options}".split()], cwd=folder, check=True)
    return folder


@pytest.fixture
def start(site):
    nodes = []

    def start(*ros_args, **options):
        domain = next(DOMAINS)
        nodes.append(Node(site / "site.map", "-p", "use_sim_time:=true", *ros_args, domain=domain))
        robot = Robot(Drive(site / "run"), domain=domain, **options)
        robot.wait_for_node()
        return nodes[-1], robot

    yield start
    for node in nodes:
        node.stop(signal.SIGKILL)


def play(robot, shots, shift=0.0):
    """Each frame waits a little for its pose, so that a slow machine drops none."""
    poses = []
    for shot in shots:
        robot.send(shot, robot.picture(shot, shot.time + shift))
        for _ in range(60):
            poses += taken(robot.poses)
            if poses and abs(seconds_of(poses[-1]) - shot.time - shift) < 1e-3:
                break
            time.sleep(0.005)
    return poses


def errors(robot, poses, shift=0.0):
    truth = {round(shot.time + shift, 2): shot.truth for shot in robot.drive.shots}
    return [math.dist(planar_of(pose)[:2], truth[round(seconds_of(pose), 2)][:2]) for pose in poses]


def corrections(robot):
    return [one for message in taken(robot.heard_tf) for one in message.transforms if one.header.frame_id == "map"]


def until(condition):
    for _ in range(200):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(("raw", "reliable"), [(False, False), (True, True)])
def test_it_stands_in_for_amcl(start, raw, reliable):
    node, robot = start(raw=raw, reliable=reliable)
    assert play(robot, robot.drive.shots[:1]) == [] and corrections(robot) == []
    poses = play(robot, robot.drive.shots[1:])
    assert len(poses) >= 56 and max(errors(robot, poses)) < 0.05
    assert poses[-1].header.frame_id == "map" and 0 < poses[-1].covariance[0] < 0.01 and poses[-1].covariance[35] > 0
    assert taken(robot.room)[-1].data == "kitchen"

    corrections(robot)
    time.sleep(1)
    repeated, last = corrections(robot), robot.drive.shots[-1]
    assert len(repeated) >= 5 and repeated[-1].child_frame_id == "odom"
    assert seconds_of(repeated[-1]) == pytest.approx(last.time + 1, abs=1e-3)
    x, y, yaw = planar_of(repeated[-1])
    base = complex(x, y) + complex(*last.odometry[:2]) * complex(math.cos(yaw), math.sin(yaw))
    assert abs(base - complex(*last.truth[:2])) < 0.05

    assert node.stop(signal.SIGINT if raw else signal.SIGTERM) == 0


def test_a_late_subscriber_gets_the_last_pose(start):
    _, robot = start()
    del robot.poses
    time.sleep(1)
    for shot in robot.drive.shots[:20]:
        robot.send(shot, robot.picture(shot, shot.time))
        time.sleep(0.1)
    time.sleep(1)
    late = robot.reader("/amcl_pose", dds.Pose, dds.quality(latched=True))
    assert until(lambda: late.read(1))
    assert [seconds_of(pose) for pose in taken(late)] == [pytest.approx(shot.time, abs=1e-3)]


def test_a_camera_that_stops_is_named_and_the_transform_ends_when_the_robot_is_lost(start):
    node, robot = start()
    last = robot.drive.shots[9]
    assert play(robot, robot.drive.shots[:10])
    for step in range(1, 40):
        robot.send_odometry(last.time + step, (last.odometry[0] + 0.4 * step, *last.odometry[1:]))
        robot.send_info(last.time + step)
        time.sleep(0.07)
    assert max(map(seconds_of, corrections(robot))) < last.time + 25
    assert until(lambda: "no images come on /camera/image_raw/compressed" in node.log())
    assert "rmem_max" in node.log()
    assert until(lambda: any(message.status[0].level == 2 for message in taken(robot.diagnostics)))


def test_bad_messages_a_clock_that_jumps_back_and_a_restarted_publisher_are_survived(start):
    node, robot = start()
    shots = robot.drive.shots
    assert play(robot, shots[:10])
    robot.images.write(dds.Compressed(header(shots[9].time + 0.01, "optical"), "jpeg", b"\xff\xd8 no picture"))
    robot.send_odometry(shots[9].time + 0.02, (math.nan, 0, 0))
    short = dds.message("tf2_msgs/TFMessage", count=dds.uint32)
    stranger = Robot.__new__(Robot)
    stranger.participant = dds.DomainParticipant(robot.domain)
    writer = stranger.writer("/tf_static", short, dds.quality(latched=True))
    writer.write(short(1_000_000))
    for trouble in ("an image cannot be used", "holds NaN", "a message on /tf_static is malformed"):
        assert until(lambda trouble=trouble: trouble in node.log()), node.log()

    taken(robot.poses)
    poses = play(robot, shots[30:45], shift=-500)
    assert len(poses) >= 12 and max(errors(robot, poses, -500)) < 0.05 and "clock jumped back" in node.log()

    restarted = Robot(robot.drive, reliable=True, domain=robot.domain)
    del robot, stranger, writer
    restarted.wait_for_node()
    taken(restarted.poses)
    poses = play(restarted, shots[45:], shift=-500)
    assert len(poses) >= 10 and max(errors(restarted, poses, -500)) < 0.05


def test_a_namespace_a_parameter_file_and_one_initial_pose(start, tmp_path):
    file = tmp_path / "params.yaml"
    file.write_text("/**/eye:\n  ros__parameters: {tf_broadcast: false, send_initial_pose: true}\n")
    remaps = ["-r", "__ns:=/one", "-r", "__node:=eye", "-r", "image:=camera/image_raw"]
    _, robot = start(*remaps, "--params-file", str(file), namespace="/one")
    initial = robot.reader("/one/initialpose", dds.Pose, dds.quality())
    assert until(initial.get_matched_publications)
    assert len(play(robot, robot.drive.shots[:20])) >= 18
    sent = taken(initial)
    assert len(sent) == 1 and errors(robot, sent)[0] < 0.05 and corrections(robot) == []


def test_a_hint_gives_a_pose_from_the_first_image_only_if_it_is_right(start):
    _, robot = start()
    hints, shot = robot.writer("/initialpose", dds.Pose, dds.quality()), robot.drive.shots[0]
    assert until(hints.get_matched_subscriptions)
    time.sleep(0.5)
    for off_m, count in ((30, 0), (0.2, 1)):
        hints.write(
            dds.Pose(header(0, "map"), (shot.truth[0] + off_m, shot.truth[1], 0), about(2, shot.truth[2]), [0] * 36)
        )
        time.sleep(0.3)
        assert len(play(robot, [shot], shift=off_m % 1)) == count


def test_rclpy_gets_poses_and_sees_the_node(site):
    domain = next(DOMAINS)
    node = Node(site / "site.map", domain=domain)
    try:
        command = [os.environ["RCLPY_PYTHON"], Path(__file__).with_name("rclpy_robot.py"), site / "run"]
        environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
        found = json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)
    finally:
        node.stop()
    truth = {round(shot.time, 2): shot.truth for shot in Drive(site / "run").shots}
    assert "hereabouts" in found["nodes"] and found["tolerance"] == 1 and len(found["poses"]) >= 30
    assert max(math.dist(at, truth[round(seconds, 2)][:2]) for seconds, *at in found["poses"]) < 0.05
