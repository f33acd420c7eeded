use crate::{image, noiseless, small_camera};
use hereabouts_core::{Image, Run};
use hereabouts_sim::{Drive, DriveOptions, Gait, Light, Scene, World, simulate};

fn run(world: World, light: Light, options: &DriveOptions) -> Run {
    simulate(&Scene::new(world, light), &small_camera(), options).unwrap().run
}

fn mean(values: impl ExactSizeIterator<Item = u8>) -> f64 {
    let count = values.len() as f64;
    values.map(f64::from).sum::<f64>() / count
}

fn difference(a: &Image, b: &Image) -> f64 {
    mean(a.pixels().iter().zip(b.pixels()).map(|(a, b)| a.abs_diff(*b)))
}

#[test]
fn a_frame_depends_on_the_seed_and_not_on_what_was_rendered_before() {
    let [first, again, other] = [3, 3, 4].map(|seed| run(World::kitchen(seed), Light::Day, &DriveOptions::default()));
    assert!(difference(&image(&again, 40), &image(&again, 7)) > 5.0);
    assert!(image(&first, 7) == image(&again, 7) && first.frames == again.frames);
    assert!(difference(&image(&first, 7), &image(&other, 7)) > 5.0);
}

#[test]
fn the_light_fades_from_day_to_night() {
    let [day, dusk, night] = [Light::Day, Light::Dusk, Light::Night].map(|light| {
        let run = run(World::kitchen(0), light, &noiseless(Drive::Survey, Some(19)));
        (0..19).map(|frame| mean(image(&run, frame).pixels().iter().copied())).sum::<f64>() / 19.0
    });
    assert!(day > dusk + 10.0 && dusk > night + 3.0 && night > 40.0, "{day} {dusk} {night}");
}

#[test]
fn noise_has_the_deviation_asked_for_and_walking_changes_the_view() {
    let steady = noiseless(Drive::Test, Some(5));
    let frame = |options: DriveOptions| image(&run(World::kitchen(0), Light::Day, &options), 1);
    // The mean size of a normal value is 0.8 deviations.
    assert!(
        (difference(&frame(steady.clone()), &frame(DriveOptions { noise: 5.0, ..steady.clone() })) - 4.0).abs() < 0.3
    );
    assert!(difference(&frame(steady.clone()), &frame(DriveOptions { gait: Gait::Walking, ..steady })) > 2.0);
}

#[test]
fn moving_furniture_changes_some_of_the_floor_plan() {
    let [before, after] = [World::flat(1), World::flat(1).with_furniture_moved()]
        .map(|world| run(world, Light::Day, &noiseless(Drive::Explore, Some(1))));
    let (before, after) = (before.floor_plan.unwrap().cells, after.floor_plan.unwrap().cells);
    let changed = before.iter().zip(&after).filter(|(a, b)| a != b).count() as f64 / before.len() as f64;
    assert!((0.01..0.2).contains(&changed), "{changed}");
}
