use crate::{SITE, command, edit, read, scratch};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

/// Exit status 1, nothing on standard output, and a single line that holds `cause`.
#[track_caller]
fn assert_fails(folder: impl AsRef<Path>, line: &str, cause: &str) {
    let output = command(folder, line).arg("--quiet").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{line}: {message}");
    assert!(
        message.starts_with("error: ") && message.lines().count() == 1 && message.contains(cause),
        "{line}: {message}"
    );
}

fn map_is_untouched(folder: &Path) -> bool {
    fs::read(folder.join("site.map")).unwrap() == fs::read(SITE.join("site.map")).unwrap()
}

#[test]
fn a_failed_teach_says_why_and_leaves_the_old_map() {
    let folder = scratch();
    let table = read(&folder, "teach/frames.csv");
    for (from, to, cause) in [
        (",yaw,", ",theta,", "teach/frames.csv: the column `yaw` is missing"),
        ("0.000000,", "0.000000,x", "teach/frames.csv: line 2: `x` is"),
        (",x,y,", ",y,x,", "teach/frames.csv: the poses do not fit the images"),
        ("images/", "pictures/", "teach/frames.csv: no image can be read"),
    ] {
        edit(&folder, "teach/frames.csv", |_| table.replace(from, to));
        assert_fails(&folder, "teach teach -o site.map", cause);
    }
    assert!(map_is_untouched(folder.path()));
}

#[test]
fn a_killed_teach_leaves_the_old_map() {
    let folder = scratch();
    let mut child =
        command(&folder, "teach teach -o site.map --seed 9 --threads 1").stderr(Stdio::piped()).spawn().unwrap();
    assert!(BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap().contains("Finding corners"));
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success() && map_is_untouched(folder.path()));
}

#[test]
fn wrong_files_are_named() {
    let folder = scratch();
    assert_fails(&folder, "teach nowhere -o new.map", "nowhere: ");
    assert_fails(&folder, "teach teach -o nowhere/new.map", "nowhere/new.map: cannot be written");
    assert_fails(&folder, "locate teach/floor.yaml query", "teach/floor.yaml: this is not a Hereabouts map");
    assert_fails(&folder, "evaluate site.map query/images", "nothing to compare with");
    assert_fails(&folder, "simulate castle -o new", "castle: this is neither a glTF file nor a built-in world");
    assert_fails(&folder, "simulate site.map -o new", "site.map: this cannot be read as glTF");
    assert_fails(&folder, "simulate --height 30 -o new", "height in metres is 30");
    edit(&folder, "query/camera.yaml", |text| text.replace("image_width: 320", "image_width: 640"));
    assert_fails(&folder, "locate site.map query", "query/camera.yaml: the calibration is for 640x240 images");
    assert_fails(
        &folder,
        "teach teach --camera query/camera.yaml -o new.map",
        "query/camera.yaml: the calibration is for 640x240",
    );
}

#[test]
fn no_command_overwrites_its_input_or_a_folder_in_use() {
    let folder = scratch();
    assert_fails(&folder, "locate site.map query -o query/frames.csv", "is an input");
    assert_fails(&folder, "export site.map -o ./site.map", "is an input");
    assert_fails(&folder, "evaluate site.map query --report site.map", "is an input");
    assert_fails(&folder, "teach teach -o new.map --report new.map", "cannot be the same file");
    assert_fails(&folder, "simulate kitchen -o query", "not empty");
    assert_fails(&folder, "demo -o .", "holds other things");
    assert!(map_is_untouched(folder.path()) && read(&folder, "query/frames.csv") == read(&*SITE, "query/frames.csv"));
}
