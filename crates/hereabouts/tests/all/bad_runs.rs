use crate::site::{self, DAY, assert_locates, camera, query};
use hereabouts::{Channels, Image, Lens, Mount, Pose, Run, Silent, Size, TeachOptions, pose};

/// The tour, with each pose made from its frame's number and all the recorded poses.
fn with_poses(change: impl Fn(usize, &[Pose]) -> Option<Pose>) -> Run {
    let mut run = site::tour();
    let poses: Vec<Pose> = run.frames.iter().filter_map(|frame| frame.map_from_base).collect();
    run.frames.iter_mut().enumerate().for_each(|(index, frame)| frame.map_from_base = change(index, &poses));
    run
}

fn scaled(position: f64, yaw: f64) -> Run {
    with_poses(|index, poses| {
        Some(pose::planar(
            position * poses[index].translation.x,
            position * poses[index].translation.y,
            yaw * pose::rpy(&poses[index])[2],
        ))
    })
}

#[track_caller]
fn assert_refused(run: Run, cause: &str) {
    let message = site::teach(run).unwrap_err().to_string();
    assert!(message.contains("the simulated kitchen") && message.contains(cause), "{message}");
}

#[test]
fn runs_that_cannot_show_depth_are_refused() {
    assert_refused(site::tour().unlabelled(), "no frame has a pose");
    assert_refused(with_poses(|_, _| None), "at least two rooms");
    assert_refused(with_poses(|index, poses| (index < 5).then(|| poses[index])), "only 5 frames");
    assert_refused(scaled(0.01, 1.0), "never moved");
    let blank = Image::new(site::SIZE, Channels::Grey, vec![80; site::SIZE.area()]).unwrap();
    assert_refused(
        Run { images: std::sync::Arc::new(vec![blank; site::tour().frames.len()]), ..site::tour() },
        "too few images share detail",
    );
}

#[test]
fn poses_that_do_not_fit_the_images_are_refused_with_or_without_a_calibration() {
    let faults: [&dyn Fn() -> Run; 5] = [
        &|| with_poses(|index, poses| Some(poses[index * 37 % poses.len()])),
        &|| with_poses(|index, poses| Some(poses[(index + 45) % poses.len()])),
        &|| scaled(1.0, 180.0 / std::f64::consts::PI),
        &|| scaled(1.0, -1.0),
        &|| scaled(1000.0, 1.0),
    ];
    for fault in faults {
        assert_refused(fault(), "the poses do not fit the images");
        assert_refused(site::uncalibrated(fault()), "the poses do not fit the images");
    }
}

#[test]
fn a_mount_in_optical_axes_is_refused_with_the_one_that_would_fit() {
    let mut run = site::tour();
    run.calibration.mount = Some(Mount::from_xyz_rpy([0.1, 0.0, 0.8], [-1.57, 0.0, -1.57]));
    assert_refused(run, "they would fit a mount with rpy");
}

#[test]
fn a_calibration_for_another_size_is_refused() {
    let mut run = site::tour();
    run.calibration.lens = Some(Lens::pinhole(Size { width: 960, height: 720 }, 700.0));
    let message = "the calibration is for 960x720 images, but those of the simulated kitchen are 480x360";
    assert!(hereabouts::locate_run(&site::MAP, &run, &Silent).unwrap_err().to_string().contains(message));
    assert_refused(run, message);
}

#[test]
fn a_few_bad_poses_and_images_are_named_and_do_no_harm() {
    let is_bad = |index: usize| index % 20 == 7;
    let mut run = with_poses(|index, poses| {
        Some(if is_bad(index) { pose::planar(1.2, -0.9, 0.0) * poses[index] } else { poses[index] })
    });
    let mut images = site::images(&run);
    images[3] = Image::new(Size { width: 4, height: 4 }, Channels::Grey, vec![0; 16]).unwrap();
    images.pop();
    let frames = run.frames.len();
    run.images = std::sync::Arc::new(images);
    let taught = hereabouts::teach(&[run], &TeachOptions::default(), &Silent).unwrap();
    let left_out = &taught.left_out[0];
    assert_eq!(left_out.unreadable.iter().map(|entry| entry.frame).collect::<Vec<_>>(), [3, frames - 1]);
    // A frame of the plain wall cannot contradict anything.
    let caught = left_out.rejected_poses.iter().filter(|entry| is_bad(entry.frame)).count();
    assert!(
        caught * 10 >= frames / 20 * 7 && left_out.rejected_poses.len() <= caught + 2,
        "{caught} of {frames}: {left_out:?}"
    );
    assert_locates(&taught.map, &query(&DAY, &camera()), 95, 1.2);
}
