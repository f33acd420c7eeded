//! Results as text for people: a title, then labelled lines.

use hereabouts::{
    Camera, ErrorSpread, Evaluation, Lens, MapSummary, PoseKind, Quality, RecordingSummary, Refusal, RoomScores,
    RunSummary, Size, TaughtRun, Topic,
};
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
    block.optional("keyframes", run.keyframes.filter(|kept| kept < frames).map(|kept| kept.to_string()));
    time_offset(block, run.time_offset_s);
    block.optional(
        "pose noise",
        run.pose_noise.map(|(metres, radians)| format!("{:.1} cm, {:.2} deg", 100.0 * metres, radians.to_degrees())),
    );
    run.calibration_lines(kind).into_iter().for_each(|(label, value)| block.line(label, value));
}

pub fn quality(quality: &Quality) -> String {
    let (Quality { held_out, agreeing, wrong, .. }, mut block) = (quality, Block::new("Quality"));
    let spot = |[x, y]: [f64; 2]| format!("({x:.1}, {y:.1})");
    block.line(
        "held out",
        format_args!("{agreeing} of {held_out} frames agree with their poses, and {wrong} are wrong"),
    );
    block.optional("median distance", quality.median_m.map(|metres| format!("{:.1} cm", 100.0 * metres)));
    block.optional("coverage", quality.coverage().map(|share| format!("{:.0}% of places and headings", 100.0 * share)));
    let twins = quality.twins.iter().take(5).map(|pair| pair.map(spot).join(" with "));
    block.line("twins", Vec::from_iter([quality.twins.len().to_string()].into_iter().chain(twins)).join("; "));
    let spots = Vec::from_iter(quality.drive_again.iter().copied().map(spot));
    block.optional("drive again", (!spots.is_empty()).then(|| format!("turn round at {}", spots.join(", "))));
    block.0
}

pub fn calibration(folder: &Path, camera: &Camera) -> String {
    let mut block = Block::new(format_args!("Wrote camera.yaml and mount.yaml to {}", folder.display()));
    block.line("lens", camera.lens);
    block.line("mount", camera.mount.describe(PoseKind::Base));
    block.0
}

pub fn recording(path: &Path, recording: &RecordingSummary) -> String {
    let mut block = Block::new(format_args!("Run {}", path.display()));
    let widest = recording.topics.iter().map(|topic| topic.name.chars().count()).max().unwrap_or(0);
    for Topic { name, kind, messages, rate_hz, longest_gap_s, stamped_s, .. } in &recording.topics {
        let rate = rate_hz.map(|rate| format!(", {rate:.1} Hz, gaps up to {longest_gap_s:.2} s")).unwrap_or_default();
        let stamps = stamped_s.map(|[first, last]| format!(", stamped {first:.3} to {last:.3}")).unwrap_or_default();
        block.line("topic", format_args!("{name:widest$} {messages:7}  {kind}{rate}{stamps}"));
    }
    let received =
        recording.topics.iter().filter_map(|topic| topic.received_s).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    block.optional("received", received.map(|[first, last]| format!("{first:.3} to {last:.3} s")));
    recording.run.iter().for_each(|summary| run(&mut block, summary));
    recording.problems.iter().for_each(|problem| block.line("problem", problem));
    block.optional("problems", recording.problems.is_empty().then(|| "none found".into()));
    block.0
}

fn time_offset(block: &mut Block, offset_s: Option<f64>) {
    let late = |offset_s: f64| if offset_s < 0.0 { "late" } else { "early" };
    block.optional(
        "time offset",
        offset_s.map(|offset_s| {
            format!("{offset_s:+.3} s: the images are stamped {:.0} ms {}", 1000.0 * offset_s.abs(), late(offset_s))
        }),
    );
}

fn run(block: &mut Block, run: &RunSummary) {
    run.sources.iter().for_each(|(label, source)| block.line(&format!("{label} from"), source));
    block.line(
        "frames",
        format_args!("{} ({} with a pose, {} with odometry)", run.frames, run.with_pose, run.with_odometry),
    );
    block.optional(
        "images",
        run.image_size.map(|size| format!("{size}, {:.0}% of them blurred", 100.0 * run.blurred_share)),
    );
    time_offset(block, run.time_offset_s);
    block.optional("duration", run.duration_s.map(|seconds| format!("{seconds:.1} s")));
    block.optional("poses of", (run.with_pose > 0).then(|| posed_frame(run.pose_kind).into()));
    block.optional("distance", (run.with_pose > 0).then(|| format!("{:.1} m", run.distance_m)));
    let absent = || "not given; teach will find it".into();
    block.line("lens", run.calibration.lens.as_ref().map_or_else(absent, Lens::to_string));
    block.line("mount", run.calibration.mount.map_or_else(absent, |given| given.describe(run.pose_kind)));
    let rooms = run.rooms.iter().map(|(room, frames)| format!("{room} ({frames})")).collect();
    block.site(run.extent_m, rooms, run.outlines, run.floor_plan);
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
    let room_only = score.refusals.contains_key(Refusal::RoomOnly.status());
    block.optional("answered", share(score.answered, score.frames).filter(|_| !room_only));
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
    let refusals = score.refusals.iter().filter(|(status, _)| **status != Refusal::RoomOnly.status());
    refusals.for_each(|(status, count)| block.line("refused", format_args!("{count} {status}")));
    score.rooms.iter().filter(|scores| scores.rooms.len() > 1).for_each(|scores| rooms(&mut block, scores));
    block.0
}

fn rooms(block: &mut Block, scores: &RoomScores) {
    let [diagonal, precision, recall, f1] =
        [scores.mean_diagonal, scores.precision, scores.recall, scores.f1].map(|share| 100.0 * share);
    block.line("mean of diagonal", format_args!("{diagonal:.1}%"));
    block.line("macro average", format_args!("precision {precision:.1}%, recall {recall:.1}%, F1 {f1:.1}%"));
    let numbers: String = (1..=scores.rooms.len()).map(|number| format!("{number:5}")).collect();
    block.line("true \\ named", format_args!("{numbers} none"));
    for ((room, row), number) in scores.rooms.iter().zip(&scores.confusion).zip(1..) {
        block.line(
            &format!("{number:2} {:.15}", printable(room)),
            row.iter().map(|count| format!("{count:5}")).collect::<String>(),
        );
    }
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
