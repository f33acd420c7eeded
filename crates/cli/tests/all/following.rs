//! Commands that take frames in order, change a map, or need no poses.

use crate::{SITE, command, edit, json, read, scratch, succeed};
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

fn image(run: &str, frame: usize) -> Vec<u8> {
    fs::read(SITE.join(format!("{run}/images/{frame:06}.jpg"))).unwrap()
}

#[test]
fn track_waits_for_a_second_image_and_bridges_a_missing_one() {
    let folder = scratch();
    fs::remove_file(folder.path().join("query/images/000020.jpg")).unwrap();
    let (out, _) = succeed(&folder, "track site.map query");
    let statuses = Vec::from_iter(out.lines().skip(1).map(|line| line.split(',').nth(2).unwrap()));
    assert_eq!((statuses.len(), statuses[0], statuses[1], statuses[20]), (40, "unconfirmed", "ok", "ok"));
    assert_eq!(
        json(&folder, "evaluate site.map query --track")["answered"],
        statuses.iter().filter(|&&status| status == "ok").count()
    );
}

#[test]
fn a_stream_is_answered_before_it_ends() {
    let mut child =
        command(&*SITE, "locate site.map - --json").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for frame in 0..3 {
        input.write_all(&image("query", frame)).unwrap();
        assert!(lines.next().unwrap().unwrap().contains(r#""status":"ok""#));
    }
    drop(input);
    assert!(child.wait().unwrap().success() && lines.next().is_none());
}

#[test]
fn folders_of_photos_teach_rooms() {
    let folder = tempfile::tempdir().unwrap();
    for (room, first) in [("Ku\u{308}che", 0), ("hall", 200)] {
        let room = folder.path().join("rooms").join(room);
        fs::create_dir_all(&room).unwrap();
        fs::write(room.join("Thumbs.db"), "").unwrap();
        (first..first + 20)
            .for_each(|frame| fs::write(room.join(format!("IMG_{frame}.JPG")), image("teach", frame)).unwrap());
    }
    assert_eq!(json(&folder, "teach rooms -o rooms.map")["map"]["method"], "vlad");
    let answer = json(&folder, "locate rooms.map rooms/Ku\u{308}che/IMG_3.JPG");
    assert!(answer["status"] == "room_only" && answer["room"] == "Küche", "{answer}");
}

#[test]
fn a_drive_without_poses_extends_a_map_and_calibrates_a_camera() {
    let folder = scratch();
    edit(&folder, "teach/frames.csv", |text| text.replacen(",x,y,yaw,", ",a,b,c,", 1));
    assert_eq!(json(&folder, "teach --extend site.map teach -o new.map")["map"]["runs"].as_array().unwrap().len(), 2);
    assert_eq!(fs::read(folder.path().join("site.map")).unwrap(), fs::read(SITE.join("site.map")).unwrap());

    ["camera", "mount"]
        .iter()
        .for_each(|name| fs::remove_file(folder.path().join(format!("teach/{name}.yaml"))).unwrap());
    succeed(&folder, "calibrate site.map teach -o found");
    assert!(read(&folder, "found/camera.yaml").contains("image_width: 320"));
    let score = json(&folder, "evaluate site.map query --camera found/camera.yaml --mount found/mount.yaml");
    assert!(score["within"][1]["frames"].as_u64() >= Some(36), "{score}");
}
