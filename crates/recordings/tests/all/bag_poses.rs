//! Finding a bag's camera, frames and poses.

use crate::bag_writer::*;
use hereabouts_core::{LensModel, Occupancy, Pose, Run, pose};
use hereabouts_recordings::RunOptions;
use hereabouts_recordings::ros::messages::{self, PoseStamped};

fn plain(messages: &[Message]) -> Run {
    open(messages, &RunOptions::default()).unwrap()
}

fn with(mut messages: Vec<Message>, more: impl IntoIterator<Item = Message>) -> Vec<Message> {
    messages.extend(more);
    messages
}

#[track_caller]
fn assert_poses(run: &Run, expected: impl Fn(f64) -> Pose) {
    assert_eq!(run.frames.len(), 10);
    for frame in &run.frames {
        let (metres, radians) = pose::gap(&frame.map_from_base.unwrap(), &expected(frame.time.unwrap() - START_S));
        assert!(metres < 1e-4 && radians < 1e-4, "{frame:?}");
    }
}

fn sparse_poses(topic: &str) -> [Message; 3] {
    [0.0, 1.7, 4.0].map(|at| {
        message(
            topic,
            "geometry_msgs/msg/PoseStamped",
            at,
            &PoseStamped { header: header(at, "map"), pose: (&truth(at)).into() },
        )
    })
}

#[test]
fn a_correction_stamped_ahead_meets_odometry_at_its_own_time_whatever_the_recorders_clock() {
    let run = plain(&localized());
    assert_poses(&run, truth);
    assert!(pose::gap(&run.calibration.mount.unwrap().base_from_optical, &mount()).0 < 1e-9);
    assert_poses(
        &plain(&Vec::from_iter(
            localized().into_iter().map(|message| Message { received_s: message.received_s - 5e8, ..message }),
        )),
        truth,
    );
    assert_poses(&run.retimed(0.1), |seconds| truth(seconds + 0.1));
}

#[test]
fn sparse_poses_are_filled_in_by_odometry_from_either_source() {
    let messages = with(robot(), sparse_poses("/amcl_pose").into_iter().chain(sparse_poses("/goal_pose")));
    assert_poses(&plain(&messages), truth);
    let on_topic = |message: Message| match message.topic.as_str() {
        // An odometry message starts as a transform does.
        "/tf" => {
            let transforms: messages::TfMessage = hereabouts_recordings::ros::Wire::Cdr.decode(&message.bytes).unwrap();
            crate::bag_writer::message("/odom", "nav_msgs/msg/Odometry", message.received_s, &transforms.transforms[0])
        }
        _ => message,
    };
    assert_poses(&plain(&Vec::from_iter(messages.into_iter().map(on_topic))), truth);
}

#[test]
fn odometry_is_taken_for_poses_only_when_the_user_says_so() {
    let run = plain(&robot());
    assert!(run.frames.iter().all(|frame| frame.map_from_base.is_none() && frame.odom_from_base.is_some()));
    assert!(run.lacks_poses("landmarks").to_string().contains("--map-frame"));
    let told = open(&robot(), &RunOptions { map_frame: Some("odom".into()), ..RunOptions::default() }).unwrap();
    assert_poses(&told, |seconds| map_from_odom(seconds).inv_mul(&truth(seconds)));
}

#[test]
fn a_real_choice_lists_the_candidates_and_the_option() {
    let cameras = with(localized(), [picture("/rear/image_raw", 1.0, 0)]);
    let message = open(&cameras, &RunOptions::default()).err().unwrap();
    assert!(message.contains("/camera/image_raw, /rear/image_raw") && message.contains("--image-topic"), "{message}");
    assert_eq!(
        open(&cameras, &RunOptions { image_topic: Some("rear/image_raw".into()), ..RunOptions::default() })
            .unwrap()
            .frames
            .len(),
        1
    );
    assert_poses(
        &plain(&with(localized(), [picture("/camera/image_rect", 1.0, 0), picture("/camera/depth/image_raw", 1.0, 0)])),
        truth,
    );

    let localizers = with(robot(), sparse_poses("/amcl_pose").into_iter().chain(sparse_poses("/mocap")));
    assert!(
        open(&localizers, &RunOptions::default())
            .err()
            .unwrap()
            .contains("/amcl_pose, /mocap; choose one with `--pose-topic`")
    );
    assert_poses(
        &open(
            &with(localized(), sparse_poses("/mocap")),
            &RunOptions { pose_topic: Some("/mocap".into()), ..RunOptions::default() },
        )
        .unwrap(),
        truth,
    );
    assert!(open(&sparse_poses("/amcl_pose"), &RunOptions::default()).err().unwrap().contains("it has no camera"));
}

#[test]
fn jumps_are_reported_and_nans_dropped_and_counted() {
    let late = |pose| Message { received_s: 2.1, ..tf("/tf", 3.1, "map", "odom", pose) };
    let run = plain(&with(localized(), [late(pose::planar(f64::NAN, 0.0, 0.0))]));
    assert_poses(&run, truth);
    assert!(run.warnings[0].starts_with("1 transforms or poses hold NaN"));
    assert!(plain(&with(localized(), [late(pose::planar(5.0, 1.0, 0.0))])).warnings[0].contains("jumps 2 times"));
}

#[test]
fn clocks_that_do_not_overlap_are_both_printed_and_an_offset_joins_them() {
    let messages = with(
        Vec::from_iter(localized().into_iter().filter(|message| message.topic != "/camera/image_raw")),
        [picture("/camera/image_raw", 501.0, 0)],
    );
    let message = plain(&messages).lacks_poses("landmarks").to_string();
    assert!(
        message.contains("from 1800000501.000") && message.contains("from 1800000000.000 to 1800000004.000"),
        "{message}"
    );
    let joined = open(&messages, &RunOptions { time_offset_s: Some(-500.0), ..RunOptions::default() }).unwrap();
    assert!(pose::gap(&joined.frames[0].map_from_base.unwrap(), &truth(1.0)).0 < 1e-4);
}

#[test]
fn a_moving_head_gives_each_frame_its_own_mount() {
    let head = |seconds: f64| pose::planar(0.0, 0.0, 0.2 * seconds) * mount();
    let turns = (0..=40)
        .map(|tick| f64::from(tick) / 10.0)
        .map(|seconds| tf("/tf", seconds, "base_link", "optical", head(seconds)));
    let run =
        plain(&with(Vec::from_iter(localized().into_iter().filter(|message| message.topic != "/tf_static")), turns));
    for frame in &run.frames {
        let (seconds, usual) = (frame.time.unwrap() - START_S, run.calibration.mount.unwrap());
        let camera = frame.rigid_pose(Some(usual)).unwrap() * usual.base_from_optical;
        assert!(
            matches!(pose::gap(&camera, &(truth(seconds) * head(seconds))), (metres, radians) if metres.max(radians) < 1e-3)
        );
    }
}

#[test]
fn every_lens_model_is_read_and_zeros_mean_none() {
    let lens = |info: Message| plain(&[info, picture("/camera/image_raw", 0.0, 0)]).calibration.lens;
    assert_eq!(lens(info(|info| info.d = vec![0.01; 8])).unwrap().model, LensModel::RationalPolynomial);
    assert_eq!(
        lens(info(|info| (info.distortion_model, info.d) = ("equidistant".into(), vec![0.01; 4]))).unwrap().model,
        LensModel::Equidistant
    );
    assert_eq!(lens(info(|info| *info = Default::default())), None);
    assert_eq!(
        lens(info(|info| (info.width, info.height, info.binning) = (128, 96, [2, 2]))).unwrap().focal_px,
        [25.0; 2]
    );
    assert_eq!(
        lens(info(|info| (info.width, info.height, info.roi) = (99, 99, [10, 3, 48, 64]))).unwrap().centre_px,
        [21.0, 20.0]
    );
}

#[test]
fn the_grid_on_map_becomes_the_floor_plan_top_row_first() {
    let (header, origin, data) = (header(0.0, "map"), (&pose::planar(1.0, 2.0, 0.0)).into(), vec![0u8, 0, 100, 255]);
    let grid = messages::OccupancyGrid {
        header,
        map_load_time: Default::default(),
        resolution: 0.05,
        width: 2,
        height: 2,
        origin,
        data,
    };
    let plan =
        plain(&with(localized(), [message("/map", "nav_msgs/msg/OccupancyGrid", 0.0, &grid)])).floor_plan.unwrap();
    assert_eq!((plan.resolution_m, plan.origin), (0.05, [1.0, 2.0, 0.0]));
    assert_eq!(plan.cells, [Occupancy::Occupied, Occupancy::Unknown, Occupancy::Free, Occupancy::Free]);
}
