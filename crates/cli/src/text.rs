//! Results as text for people: a title, then labelled lines.

use hereabouts::{ErrorSpread, Evaluation, Lens, MapSummary, PoseKind, RunSummary, Size, TaughtRun};
use hereabouts_experiments::Demo;
use std::path::Path;

/// Spells out control characters, so that a name cannot break a line or steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().collect() } else { String::from(letter) })
        .collect()
}

struct Block(String);

impl Block {
    fn new(title: impl ToString) -> Self {
        Self(printable(&title.to_string()))
    }

    fn line(&mut self, label: &str, value: impl ToString) {
        self.0 += &format!("\n  {label:18} {}", printable(&value.to_string()));
    }

    fn optional(&mut self, label: &str, value: Option<String>) {
        value.into_iter().for_each(|value| self.line(label, value));
    }

    fn site(&mut self, extent: Option<[[f64; 2]; 2]>, rooms: Vec<String>, outlines: usize, plan: Option<(Size, f64)>) {
        self.optional(
            "extent",
            extent.map(|[[x0, y0], [x1, y1]]| format!("x {x0:.1} to {x1:.1} m, y {y0:.1} to {y1:.1} m")),
        );
        self.line("rooms", if rooms.is_empty() { "none".into() } else { rooms.join(", ") });
        self.optional("outlines", (outlines > 0).then(|| outlines.to_string()));
        self.optional("floor plan", plan.map(|(size, resolution_m)| format!("{size} cells of {resolution_m} m")));
    }
}

pub fn map(path: &Path, map: &MapSummary) -> String {
    let mut block = Block::new(format_args!("Map {}", path.display()));
    block.line("method", map.method);
    block.line("poses of", posed_frame(map.pose_kind));
    map.counts.iter().for_each(|(name, count)| block.line(name, count));
    block.site(map.extent_m, map.rooms.clone(), map.outlines, map.floor_plan);
    for (run, number) in map.runs.iter().zip(1..) {
        block.0 += &format!("\nTaught run {number}");
        taught_run(&mut block, run, map.pose_kind);
    }
    block.0
}

fn taught_run(block: &mut Block, run: &TaughtRun, kind: PoseKind) {
    let TaughtRun { frames, without_pose, unreadable, rejected_poses, .. } = run;
    block.line(
        "frames",
        format_args!(
            "{frames} ({unreadable} unreadable, {without_pose} without a pose, {rejected_poses} poses rejected)"
        ),
    );
    block.optional(
        "pose noise",
        run.pose_noise.map(|(metres, radians)| format!("{:.1} cm, {:.2} deg", 100.0 * metres, radians.to_degrees())),
    );
    run.calibration_lines(kind).into_iter().for_each(|(label, value)| block.line(label, value));
}

pub fn run(run: &RunSummary) -> String {
    let mut block = Block::new(format_args!("Run {}", run.run));
    block.line(
        "frames",
        format_args!("{} ({} with a pose, {} with odometry)", run.frames, run.with_pose, run.with_odometry),
    );
    block.optional("images", run.image_size.map(|size| size.to_string()));
    block.optional("duration", run.duration_s.map(|seconds| format!("{seconds:.1} s")));
    block.optional("poses of", (run.with_pose > 0).then(|| posed_frame(run.pose_kind).into()));
    block.optional("distance", (run.with_pose > 0).then(|| format!("{:.1} m", run.distance_m)));
    let absent = || "not given; teach will find it".into();
    block.line("lens", run.calibration.lens.as_ref().map_or_else(absent, Lens::to_string));
    block.line("mount", run.calibration.mount.map_or_else(absent, |given| given.describe(run.pose_kind)));
    let rooms = run.rooms.iter().map(|(room, frames)| format!("{room} ({frames})")).collect();
    block.site(run.extent_m, rooms, run.outlines, run.floor_plan);
    run.problems.iter().for_each(|problem| block.line("problem", problem));
    block.optional("problems", run.problems.is_empty().then(|| "none found".into()));
    block.0
}

pub fn evaluation(score: &Evaluation) -> String {
    let share = |count: usize, of: usize| {
        (of > 0).then(|| format!("{:.1}% ({count} of {of})", 100.0 * count as f64 / of as f64))
    };
    let spread = |errors: &Option<ErrorSpread>, scale: f64, unit: &str| {
        let [median, high, worst] = errors
            .as_ref()
            .map(|errors| [errors.median, errors.percentile_99, errors.worst].map(|error| error * scale))?;
        Some(format!("median {median:.2} {unit}, 99th percentile {high:.2}, worst {worst:.2}"))
    };
    let mut block = Block::new(format_args!("Run {}", score.run));
    block.optional("answered", share(score.answered, score.frames));
    for within in &score.within {
        block.optional(
            &format!("{} cm, {} deg", 100.0 * within.bound.metres, within.bound.degrees),
            share(within.frames, score.with_pose),
        );
    }
    let (wrong, beyond) = (score.wrong, score.wrong_beyond);
    block.optional(
        "wrong",
        (score.with_pose > 0).then(|| format!("{wrong} (beyond {} m or {} deg)", beyond.metres, beyond.degrees)),
    );
    block.optional("position error", spread(&score.error_m, 100.0, "cm"));
    block.optional("rotation error", spread(&score.error_degrees, 1.0, "deg"));
    block.optional("in 95% ellipse", share(score.inside_95_ellipse, score.compared));
    block.optional("room right", share(score.room_right, score.with_room));
    score.refusals.iter().for_each(|(status, count)| block.line("refused", format_args!("{count} {status}")));
    block.0
}

pub fn simulation(folder: &Path, frames: usize) -> String {
    Block::new(format_args!("Wrote {frames} frames to {}", folder.display())).0
}

pub fn demo(demo: &Demo) -> String {
    let mut lines = vec![
        format!(
            "Taught a simulated flat from {} frames in {:.1} s. On another drive:",
            demo.taught_frames,
            demo.teaching.as_secs_f64()
        ),
        String::new(),
        "  light   answered   within 10 cm   median error   wrong   room right   frames a second".into(),
    ];
    for (path, score, took) in &demo.queries {
        let (light, share) =
            (path.file_name().unwrap_or_default().display(), |count: usize| 100.0 * count as f64 / score.frames as f64);
        let near = score.within.iter().find(|within| within.bound.metres == 0.1).map_or(0, |within| within.frames);
        let median_cm = score.error_m.as_ref().map_or(f64::NAN, |errors| 100.0 * errors.median);
        let ([answered, near, room], rate) =
            ([score.answered, near, score.room_right].map(share), score.frames as f64 / took.as_secs_f64());
        lines.push(format!(
            "  {light:5}{answered:10.1}%{near:14.1}%{median_cm:12.1} cm{:8}{room:12.1}%{rate:18.0}",
            score.wrong
        ));
    }
    lines.extend([
        String::new(),
        format!("Open {} and {} in a browser. Then try:", demo.report.display(), demo.map_report.display()),
        String::new(),
    ]);
    lines.extend(next_commands(demo).iter().map(|words| {
        let quoted = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        format!(
            "  {} {quoted}",
            if std::env::var_os("CARGO").is_some() { "cargo run --release --" } else { "hereabouts" }
        )
    }));
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

fn next_commands(demo: &Demo) -> [Vec<String>; 4] {
    // A relative path starts with `./`, so that it cannot be taken for an option.
    let path = |name: &str| Path::new(".").join(demo.map.with_file_name(name)).display().to_string();
    let words = |line: &str| line.split(' ').map(|word| word.strip_prefix('@').map_or(word.into(), path)).collect();
    [
        "locate @flat.map @day/images/000000.jpg",
        &format!("simulate flat --seed {} --drive test --light dusk --moved --gait walking -o @walker", demo.seed),
        "evaluate @flat.map @walker --report @walker.html",
        "export @flat.map -o @flat.ply",
    ]
    .map(words)
}

pub fn export(path: &Path, points: usize) -> String {
    Block::new(format_args!("Wrote {points} points to {}", path.display())).0
}

fn posed_frame(kind: PoseKind) -> &'static str {
    match kind {
        PoseKind::Base => "the robot's base",
        PoseKind::Camera => "the camera, in optical axes",
    }
}
