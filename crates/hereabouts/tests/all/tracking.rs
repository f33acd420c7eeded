use crate::site::{self, DAY, MAP, camera};
use hereabouts::sim::{DriveOptions, simulate};
use hereabouts::{
    Answer, Bound, Channels, Frame, Image, Refusal, Run, Silent, Tracker, evaluate_tracking, pose, track_run,
};
use std::sync::{Arc, LazyLock};

static DRIVE: LazyLock<(Vec<Frame>, Vec<Image>)> = LazyLock::new(|| {
    let run = site::query(&DAY, &camera());
    (run.frames.clone(), site::images(&run))
});

fn drive(change: impl FnOnce(&mut Vec<Frame>, &mut Vec<Image>)) -> Run {
    let (mut frames, mut images) = DRIVE.clone();
    change(&mut frames, &mut images);
    Run { frames, images: Arc::new(images), ..site::query(&DAY, &camera()) }
}

fn blank() -> Image {
    Image::new(site::SIZE, Channels::Grey, vec![9; site::SIZE.area()]).unwrap()
}

fn error_m(answer: &Answer, frame: &Frame) -> Option<f64> {
    Some(pose::gap(&answer.outcome.as_ref().ok()?.map_from_base, &frame.map_from_base.unwrap()).0)
}

#[test]
fn the_first_fix_waits_for_a_second_and_then_the_robot_is_followed_with_or_without_odometry() {
    for (has_odometry, least) in [(true, 96), (false, 94)] {
        let run = drive(|frames, _| {
            frames.iter_mut().for_each(|frame| frame.odom_from_base = frame.odom_from_base.filter(|_| has_odometry))
        });
        let score = evaluate_tracking(&MAP, &run, Bound::WRONG, &Silent).unwrap();
        assert_eq!(score.answers[0].outcome, Err(Refusal::Unconfirmed));
        assert!(
            score.within[1].frames >= least && score.wrong == 0 && score.inside_95_ellipse >= 90,
            "{:?}",
            score.within
        );
    }
}

#[test]
fn in_the_dark_the_covariance_grows_until_the_robot_is_lost_and_light_brings_it_back() {
    let run = drive(|_, images| images[15..90].fill(blank()));
    let answers = track_run(&MAP, &run, &Silent).unwrap();
    let carried = Vec::from_iter(answers[15..90].iter().map_while(|answer| answer.outcome.as_ref().ok()));
    assert!((10..70).contains(&carried.len()) && answers[89].outcome == Err(Refusal::Lost), "{}", carried.len());
    let [first, last] =
        [0, carried.len() - 1].map(|frame| carried[frame].covariance.fixed_view::<2, 2>(0, 0).trace().sqrt());
    assert!(
        last > 3.0 * first
            && error_m(&answers[14 + carried.len()], &run.frames[14 + carried.len()]).unwrap() < 3.0 * last
    );
    assert!(
        answers[15].image_refused == Some(Refusal::Featureless)
            && error_m(&answers[93], &run.frames[93]).unwrap() < 0.05
    );
}

#[test]
fn carried_elsewhere_it_refuses_and_then_recovers() {
    let run = drive(|frames, images| {
        let joint = frames[29].odom_from_base.unwrap() * frames[59].odom_from_base.unwrap().inverse();
        frames.drain(30..60);
        images.drain(30..60);
        frames[30..].iter_mut().for_each(|frame| {
            (frame.time, frame.odom_from_base) =
                (frame.time.map(|time| time - 10.0), frame.odom_from_base.map(|odom| joint * odom))
        });
    });
    let score = evaluate_tracking(&MAP, &run, Bound::WRONG, &Silent).unwrap();
    assert!(score.answers[30].outcome.is_err() && score.answers[34].outcome.is_ok() && score.wrong == 0);
}

#[test]
fn two_images_of_a_twin_do_not_move_it() {
    let run = drive(|_, images| (images[20], images[21]) = (images[70].clone(), images[71].clone()));
    let score = evaluate_tracking(&MAP, &run, Bound::WRONG, &Silent).unwrap();
    assert_eq!((score.wrong, score.answered, score.answers[22].status()), (0, 97, "ok"));
}

#[test]
fn a_late_image_is_fused_at_its_capture_time() {
    let ((frames, images), mut tracker) = (&*DRIVE, Tracker::new(&MAP, Default::default()));
    for (index, frame) in frames.iter().enumerate().take(40).skip(12) {
        tracker.add_odometry(frame.time.unwrap(), frame.odom_from_base.unwrap());
        if let Some(late) = index.checked_sub(3).filter(|&late| late >= 12) {
            let answer = tracker.track(frames[late].time.unwrap(), &images[late]);
            assert!(late == 12 || error_m(&answer, &frames[late]).unwrap() < 0.03);
        }
    }
    let (now, truth) = (&frames[39], frames[39].map_from_base.unwrap());
    assert!(pose::gap(&tracker.estimate_at(now.time.unwrap()).unwrap().map_from_base, &truth).0 < 0.06);
    assert!(pose::gap(&(tracker.map_from_odom().unwrap() * now.odom_from_base.unwrap()), &truth).0 < 0.06);
    // Odometry that starts again from zero is no motion.
    assert!(
        !tracker.add_odometry(now.time.unwrap() + 0.01, pose::planar(40.0, 0.0, 0.0))
            && tracker.map_from_odom().is_none()
    );
}

#[test]
fn a_fast_camera_is_tracked_too() {
    let run = simulate(&DAY, &camera(), &DriveOptions { rate_hz: 30.0, ..site::test_route() }).unwrap().run;
    assert_eq!(evaluate_tracking(&MAP, &run, Bound::WRONG, &Silent).unwrap().within[1].frames, 99);
}
