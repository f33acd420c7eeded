use crate::{SITE, edit, json, read, scratch, succeed};
use std::fs;

#[test]
fn the_demo_meets_its_promise_and_the_commands_that_it_suggests_work() {
    let folder = tempfile::tempdir().unwrap();
    let (out, _) = succeed(&folder, "demo -o 'my demo'");
    let day: Vec<&str> = out.lines().find(|line| line.starts_with("  day")).unwrap().split_whitespace().collect();
    assert!(day[2].trim_end_matches('%').parse::<f64>().unwrap() >= 95.0 && day[5] == "0", "{out}");
    assert!(
        read(&folder, "my demo/report.html").contains("night")
            && read(&folder, "my demo/map.html").contains("landmarks")
    );
    let suggested: Vec<&str> = out
        .lines()
        .filter_map(|line| line.strip_prefix("  cargo run --release -- ").or(line.strip_prefix("  hereabouts ")))
        .collect();
    assert_eq!(suggested.len(), 4);
    suggested.iter().for_each(|line| _ = succeed(&folder, line));
}

#[test]
fn locate_writes_a_row_for_each_frame_even_an_unreadable_one() {
    let folder = scratch();
    fs::write(folder.path().join("query/images/000001.jpg"), "broken").unwrap();
    let (out, err) = succeed(&folder, "locate site.map query");
    let rows: Vec<Vec<&str>> = out.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        rows[0].join(","),
        "image,time,status,x,y,yaw,z,roll,pitch,cov_xx,cov_xy,cov_yy,cov_yaw,room,room_confidence,inliers"
    );
    assert_eq!((rows.len(), rows[1][2], rows[1][13]), (41, "ok", "kitchen"));
    assert_eq!(rows[2].join(","), "images/000001.jpg,0.333333,unreadable,,,,,,,,,,,,,");
    assert!(err.contains("images/000001.jpg: it is not a JPEG"), "{err}");

    let truth = read(&folder, "query/frames.csv");
    let truth: Vec<&str> = truth.lines().nth(1).unwrap().split(',').collect();
    assert!(
        (0..3)
            .all(|axis| (rows[1][3 + axis].parse::<f64>().unwrap() - truth[2 + axis].parse::<f64>().unwrap()).abs()
                < 0.05)
    );
    succeed(&folder, "locate site.map query -o out.csv --threads 1");
    assert_eq!(read(&folder, "out.csv"), out);
    succeed(&folder, "locate site.map query -o out.tum");
    assert!(read(&folder, "out.tum").starts_with(&format!("0.000000 {:.5} ", rows[1][3].parse::<f64>().unwrap())));
    assert_eq!(read(&folder, "out.tum").lines().count(), rows.iter().filter(|row| row[2] == "ok").count());
    assert_eq!(json(&folder, "locate site.map query/images/000000.jpg")["x"], rows[1][3].parse::<f64>().unwrap());
}

#[test]
fn teach_finds_and_prints_the_camera_and_counts_what_it_skips() {
    let folder = scratch();
    for name in ["camera.yaml", "mount.yaml", "images/000009.jpg", "rooms.yaml"] {
        fs::remove_file(folder.path().join("teach").join(name)).unwrap();
    }
    edit(&folder, "teach/frames.csv", |text| text.replace("kitchen", "=1+1"));
    let (out, err) = succeed(&folder, "teach teach -o site.map");
    let focal_px: f64 = out.split("fx ").nth(1).unwrap()[..5].parse().unwrap();
    assert!(
        out.contains("(1 unreadable") && (focal_px - 228.5).abs() < 1.5 && out.contains("found from the images"),
        "{out}"
    );
    assert!(err.contains("Finding corners") && err.contains("images/000009.jpg"), "{err}");
    assert!(succeed(&folder, "locate site.map query").0.contains(",'=1+1,"));
}

#[test]
fn evaluate_inspect_and_export_agree_on_what_there_is() {
    let folder = scratch();
    let score = json(&folder, "evaluate site.map query");
    assert!(
        score["frames"] == 40 && score["wrong"] == 0 && score["within"][1]["frames"].as_u64() >= Some(38),
        "{score}"
    );
    assert_eq!(json(&folder, "evaluate site.map query --wrong 0.00001 1")["wrong"], score["answered"]);

    let landmarks = json(&folder, "inspect site.map")["counts"]["landmarks"].as_u64().unwrap();
    succeed(&folder, "export site.map -o site.ply");
    let ply = read(&folder, "site.ply");
    let points: Vec<Vec<f64>> = ply
        .split("end_header\n")
        .nth(1)
        .unwrap()
        .lines()
        .map(|line| line.split(' ').flat_map(str::parse).collect())
        .collect();
    assert!(ply.contains(&format!("element vertex {landmarks}\n")) && points.len() as u64 == landmarks);
    let indoors =
        points.iter().filter(|point| point.iter().zip([5.0, 7.0, 2.6]).all(|(&at, side)| at > -0.1 && at < side + 0.1));
    assert!(indoors.count() * 100 > points.len() * 95);

    assert!(succeed(&folder, "inspect query").0.contains("none found"));
    fs::remove_file(folder.path().join("query/images/000005.jpg")).unwrap();
    assert!(json(&folder, "inspect query")["problems"][0].as_str().unwrap().contains("images/000005.jpg"));
}

#[test]
fn frames_can_stream_into_teaching_with_no_run_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    succeed(&folder, "simulate kitchen --seed 1 --size 320x240 --teach site.map");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    let query = shlex::try_quote(SITE.join("query").to_str().unwrap()).unwrap().into_owned();
    assert!(json(&folder, &format!("evaluate site.map {query}"))["within"][1]["frames"].as_u64() >= Some(38));
}

#[test]
fn the_readme_s_commands_work() {
    let folder = scratch();
    for (from, to) in [("teach", "drive"), ("query", "another-drive")] {
        fs::rename(folder.path().join(from), folder.path().join(to)).unwrap();
    }
    fs::copy(SITE.join("query/images/000000.jpg"), folder.path().join("photo.jpg")).unwrap();
    fs::remove_file(folder.path().join("site.map")).unwrap();
    // The node has its own tests, in a network of their own.
    let lines = include_str!("../../../../README.md").lines().filter_map(|line| line.strip_prefix("hereabouts "));
    let printed: String = lines.filter(|line| !line.starts_with("ros")).map(|line| succeed(&folder, line).0).collect();
    assert!(printed.contains("photo.jpg,,ok,") && folder.path().join("report.html").exists());
}

#[test]
fn completions_name_the_commands_and_their_choices() {
    let (script, _) = succeed(&*SITE, "completions bash");
    assert!(script.contains("cross-validate") && script.contains("da-hsv"));
}
