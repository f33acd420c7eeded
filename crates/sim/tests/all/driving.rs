use crate::{noiseless, small_camera};
use hereabouts_core::{FloorPlan, Occupancy, Pose, pose, stats};
use hereabouts_sim::{Drive, DriveOptions, Light, PoseSource, Scene, Simulated, World, simulate};
use std::collections::BTreeSet;

fn drive(world: World, options: &DriveOptions) -> Simulated {
    simulate(&Scene::new(world, Light::Day), &small_camera(), options).unwrap()
}

fn is_free(plan: &FloorPlan, x: f64, y: f64) -> bool {
    let [column, row] = [x - plan.origin[0], y - plan.origin[1]].map(|metres| (metres / plan.resolution_m) as usize);
    plan.cells[(plan.size.height - 1 - row) * plan.size.width + column] == Occupancy::Free
}

/// Each spot that the robot stood at, and how far it turned there in all.
fn turns(truth: &[Pose]) -> Vec<(Pose, f64)> {
    let stays = truth.chunk_by(|a, b| pose::gap(a, b).0 < 1e-5);
    stays.map(|stay| (stay[0], stay.windows(2).map(|pair| pose::gap(&pair[0], &pair[1]).1).sum())).collect()
}

#[test]
fn every_drive_keeps_clear_of_obstacles_and_never_slides_sideways() {
    for (kind, seed) in [Drive::Tour, Drive::Survey, Drive::Explore, Drive::Test].into_iter().zip(0..) {
        let Simulated { run, truth } = drive(World::flat(seed).with_furniture_moved(), &noiseless(kind, Some(700)));
        assert_eq!(truth.len(), 700);
        for (dx, dy) in [(0.0, 0.0), (0.2, 0.0), (-0.2, 0.0), (0.0, 0.2), (0.0, -0.2)] {
            assert!(
                truth.iter().all(|at| is_free(
                    run.floor_plan.as_ref().unwrap(),
                    at.translation.x + dx,
                    at.translation.y + dy
                )),
                "{kind:?}"
            );
        }
        for step in truth.windows(2).map(|pair| pair[0].inv_mul(&pair[1]).translation) {
            assert!((-1e-4..0.51).contains(&step.x) && step.y.abs() < 0.06, "{kind:?} {step:?}");
        }
    }
}

#[test]
fn a_tour_enters_every_room() {
    let worlds = (0..4)
        .map(|seed| (World::flat(seed), 5))
        .chain([1, 3, 16].map(|rooms| (World::building(rooms, 2).unwrap(), rooms + 1)));
    for (world, rooms) in worlds {
        let run = drive(world, &noiseless(Drive::Tour, None)).run;
        assert_eq!(run.frames.iter().map(|frame| frame.room.clone().unwrap()).collect::<BTreeSet<_>>().len(), rooms);
    }
    assert!(World::building(0, 0).is_err());
}

#[test]
fn a_survey_turns_fully_after_each_step_and_the_test_route_keeps_off_it() {
    let survey = drive(World::kitchen(1), &noiseless(Drive::Survey, None)).truth;
    let spots: Vec<Pose> =
        turns(&survey).into_iter().filter(|turn| turn.1.to_degrees() > 359.0).map(|turn| turn.0).collect();
    assert!(spots.len() > 10 && spots.windows(2).all(|pair| (0.5..=1.5).contains(&pose::gap(&pair[0], &pair[1]).0)));
    let overlap = |route: &[Pose]| {
        route.iter().filter(|at| survey.iter().any(|other| pose::gap(at, other).0 < 0.15)).count() as f64
            / route.len() as f64
    };
    let [test, tour] =
        [Drive::Test, Drive::Tour].map(|kind| overlap(&drive(World::kitchen(1), &noiseless(kind, Some(600))).truth));
    assert!(test < 0.15 && test < tour / 2.0, "{test} {tour}");
}

#[test]
fn exploring_sweeps_five_degrees_each_way() {
    for sweep in drive(World::kitchen(0), &noiseless(Drive::Explore, Some(501))).truth[1..].chunks(5) {
        let (metres, radians) = pose::gap(&sweep[0], &sweep[4]);
        assert!(metres < 1e-5 && (radians.to_degrees() - 10.0).abs() < 0.01);
    }
}

#[test]
fn lidar_poses_jitter_and_odometry_drifts() {
    let Simulated { run, truth } =
        drive(World::flat(0), &DriveOptions { poses: PoseSource::Lidar, ..DriveOptions::default() });
    let jitter = stats::median(
        run.frames.iter().zip(&truth).map(|(frame, truth)| pose::gap(&frame.map_from_base.unwrap(), truth).0),
    );
    assert!((0.02..0.027).contains(&jitter.unwrap()));
    let drift = |from: usize, to: usize| {
        let odometry = run.frames[from].odom_from_base.unwrap().inv_mul(&run.frames[to].odom_from_base.unwrap());
        pose::gap(&odometry, &truth[from].inv_mul(&truth[to])).0
    };
    assert!((1..truth.len()).all(|to| drift(to - 1, to) < 0.03) && drift(0, truth.len() - 1) > 0.1);
}
