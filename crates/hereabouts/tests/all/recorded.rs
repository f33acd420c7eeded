//! Runs as robots record them: fast, on two clocks, from a moving head, or in another convention.

use crate::site::{self, DAY, assert_locates, camera, query};
use hereabouts::sim::{DriveOptions, RobotCamera, simulate};
use hereabouts::timeline::{Reach, Timeline, nanoseconds};
use hereabouts::{
    Mount, Placement, Pose, Run, Silent, Size, TeachOptions, Trajectory, pose, summarise_run, synchronise,
};
use std::sync::Arc;

struct Recorded(Timeline);

impl Trajectory for Recorded {
    fn at(&self, time: i64) -> Placement {
        Placement { map_from_base: self.0.at(time, Reach::MOTION), ..Placement::default() }
    }
}

fn stamped_late(mut run: Run, delay_s: f64) -> Run {
    let poses =
        run.frames.iter().map(|frame| (nanoseconds(frame.time.unwrap()), frame.map_from_base.unwrap())).collect();
    run.frames
        .iter_mut()
        .for_each(|frame| (frame.time, frame.odom_from_base) = (frame.time.map(|time| time + delay_s), None));
    run.follow(Arc::new(Recorded(poses)));
    run
}

#[test]
fn the_time_offset_is_found_with_or_without_a_calibration_and_corrected() {
    for (run, delay_s) in [(site::tour(), 0.12), (site::uncalibrated(site::tour()), -0.87)] {
        let found = synchronise(&stamped_late(run, delay_s), &Silent).time_offset_s.unwrap();
        assert!((found + delay_s).abs() < 0.015, "{found}");
    }
    let map = site::teach(stamped_late(site::tour(), 0.3)).unwrap();
    assert!((map.runs()[0].time_offset_s.unwrap() + 0.3).abs() < 0.015);
    assert_locates(&map, &query(&DAY, &camera()), 95, 1.5);
    let short = summarise_run(&stamped_late(site::tour().select((0..12).collect()), 0.3), &Silent);
    assert!(short.problems[0].contains("cannot be measured"), "{:?}", short.problems);
}

#[test]
fn a_fast_run_is_taught_from_its_keyframes() {
    let small = RobotCamera { size: Size { width: 320, height: 240 }, ..RobotCamera::default() }.camera().unwrap();
    let map =
        site::teach(simulate(&DAY, &small, &DriveOptions { rate_hz: 30.0, ..DriveOptions::default() }).unwrap().run)
            .unwrap();
    assert!(4 * map.runs()[0].keyframes.unwrap() < map.runs()[0].frames);
    assert_locates(&map, &query(&DAY, &small), 95, 1.5);
}

#[test]
fn a_camera_on_a_moving_head_teaches_and_is_located() {
    // The same pictures, as if the base had turned one way while the head turned the other.
    let swivelled = |mut run: Run| {
        for (frame, step) in run.frames.iter_mut().zip(0..) {
            let pan = pose::planar(0.0, 0.0, 0.6 * (f64::from(step) / 3.0).sin());
            frame.map_from_base = frame.map_from_base.map(|base| base * pan.inverse());
            frame.mount = Some(Mount { base_from_optical: pan * camera().mount.base_from_optical });
        }
        run
    };
    assert_locates(&site::teach(swivelled(site::tour())).unwrap(), &swivelled(query(&DAY, &camera())), 95, 1.2);
}

#[test]
fn poses_in_another_convention_are_refused_with_the_one_that_would_fit() {
    let negated: fn(Pose) -> Pose = |pose| pose::planar(pose.translation.x, pose.translation.y, -pose::rpy(&pose)[2]);
    for (change, advice) in [(negated, "sign of yaw"), (|pose| pose.inverse(), "if inverted")] {
        let mut run = site::tour();
        run.frames.iter_mut().for_each(|frame| frame.map_from_base = frame.map_from_base.map(change));
        let message = hereabouts::teach(&[run], &TeachOptions::default(), &Silent).unwrap_err().to_string();
        assert!(message.contains(advice), "{message}");
    }
}
