//! Run folders, and the files in them.

use hereabouts_core::{Channels, Image, LensModel, Occupancy, PoseKind, Run, Silent, Size, pose};
use hereabouts_recordings::{RunOptions, decode_image, encode_jpeg, open_run, open_runs, write_run};
use tempfile::TempDir;

const TABLE: (&str, &str) = ("frames.csv", "image,time,x,y,yaw,room\na.jpg,0.5,1,2,0.25,hall\nb.jpg,,,,,\n");
const CAMERA: &str = "image_width: 64\nimage_height: 48\ncamera_matrix: {data: [50, 0, 31, 0, 51, 23, 0, 0, 1]}\n";
const FLOOR: &str =
    "image: plan.pgm\nresolution: 0.05\norigin: [1, 2, 0.5]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n";
const PLAN: (&str, &str) = ("plan.pgm", "P2\n3 2\n255\n0 254 205\n254 254 0\n");

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn open(files: &[(&str, &str)]) -> Result<Run, String> {
    open_run(folder(files).path(), &RunOptions::default()).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_refused(file: (&str, &str), cause: &str) {
    let message = open(&[TABLE, PLAN, file]).err().expect("it was taken");
    assert!(message.contains(file.0) && message.contains(cause), "{message}");
}

fn ramp() -> Image {
    Image::new(
        Size { width: 64, height: 48 },
        Channels::Rgb,
        (0..64 * 48).flat_map(|index| [index as u8 % 64 * 4, 90, 30]).collect(),
    )
    .unwrap()
}

#[test]
fn a_table_gives_frames_with_what_each_row_has() {
    let frames = open(&[TABLE]).unwrap().frames;
    assert_eq!((frames[0].time, frames[0].room.as_deref()), (Some(0.5), Some("hall")));
    assert_eq!(frames[0].map_from_base, Some(pose::planar(1.0, 2.0, 0.25)));
    assert_eq!(
        (frames[1].image.as_str(), frames[1].time, frames[1].map_from_base, &frames[1].room),
        ("b.jpg", None, None, &None)
    );
}

#[test]
fn a_table_as_people_save_it_gives_the_same_frames() {
    for text in [
        "\u{feff}image,time,x,y,yaw,room\r\na.jpg,0.5,1,2,0.25,hall\r\nb.jpg,,,,,\r\n",
        "Room, Yaw ,Y,X,Time,Image,note\n\nhall,0.25,2,1,0.5, a.jpg,fine\n,,,,,,\n,,,,,b.jpg,",
        "Drive of Monday\n\nimage;time;x;y;yaw;room\na.jpg;0,5;1;2;0,25;hall\nb.jpg;;;;;\n",
        "image\ttime\tx\ty\tyaw\troom\n\"a.jpg\"\t0.5\t1\t2\t2.5E-1\thall\nb.jpg\t\t\t\t\t\n",
    ] {
        assert_eq!(open(&[("frames.csv", text)]).unwrap().frames, open(&[TABLE]).unwrap().frames, "{text}");
    }
}

#[test]
fn a_bad_table_is_refused_with_the_line_and_the_cause() {
    for (text, cause) in [
        ("", "no frames"),
        ("image,x,y,yaw\n", "no frames"),
        ("file,x,y,yaw\na,1,2,3", "`image` is missing"),
        ("image,x,y\na,1,2", "`yaw` is missing"),
        ("image,x,y,yaw,X\na,1,2,3,4", "`x` appears twice"),
        ("image,x,y,yaw\r\na,1,2,3\r\n\r\nb,1,north,3", "line 4: `y` is \"north\""),
        ("Title\nimage,x,y,yaw\na,NaN,2,3", "line 3: `x` is \"NaN\""),
        ("image,x,y,yaw\na,1,2,inf", "line 2: `yaw` is \"inf\""),
        ("image,room\na,Hall\nb,hall.", "the rooms \"Hall\" and \"hall.\""),
        ("image,x,y,yaw\na,1,,3", "line 2: `y` is empty"),
        ("image,x,y,yaw\na,1,5,2,5,0,1", "line 2 has 7 cells"),
        ("image,x,y,yaw\na,\"1,234\",2,3", "`x` is \"1,234\""),
        ("image;x;y;yaw\na;1.234;2,5;0", "`x` is \"1.234\""),
    ] {
        assert_refused(("frames.csv", text), cause);
    }
}

#[test]
fn each_lens_model_is_read_by_its_name() {
    let lens =
        |rest: &str| open(&[TABLE, ("camera.yaml", &format!("{CAMERA}{rest}"))]).unwrap().calibration.lens.unwrap();
    let with = |model: &str, terms: &str| {
        lens(&format!("distortion_model: {model}\ndistortion_coefficients: {{data: [{terms}]}}"))
    };
    assert_eq!((lens("").focal_px, lens("").centre_px), ([50.0, 51.0], [31.0, 23.0]));
    assert_eq!(with("plumb_bob", "0.1, 0.2, 0.3, 0.4, 0.5").distortion, [0.1, 0.2, 0.3, 0.4, 0.5, 0.0, 0.0, 0.0]);
    assert_eq!(with("plumb_bob", "1, 0, 0, 0, 0, 1, 0, 0").model, LensModel::RationalPolynomial);
    assert_eq!(with("equidistant", "0.1, 0, 0, 0").model, LensModel::Equidistant);
    let zeros = CAMERA.replace("50, 0, 31, 0, 51, 23, 0, 0, 1", "0, 0, 0, 0, 0, 0, 0, 0, 0");
    assert_eq!(open(&[TABLE, ("camera.yaml", &zeros)]).unwrap().calibration.lens, None);
}

#[test]
fn bad_sidecars_are_refused_with_the_cause() {
    assert_refused(("camera.yaml", &format!("{CAMERA}distortion_model: omni")), "must be plumb_bob");
    assert_refused(("camera.yaml", &CAMERA.replace("50", ".nan")), "not a finite number");
    assert_refused(("camera.yaml", "image_width: 64"), "image_height");
    assert_refused(("mount.yaml", "xyz: [0, 0, 880]\nrpy: [0, 0, 0]"), "too large to be in metres");
    assert_refused(("mount.yaml", "xyz: [0, 0, 1]\nrpy: [0, 15, 0]"), "too large to be in radians");
    assert_refused(("rooms.yaml", "hall: [[0, 0], [1, 1]]"), "`hall` has 2 corners");
    assert_refused(("floor.yaml", &FLOOR.replace("0.05", "0")), "`resolution`");
}

#[test]
fn a_floor_plan_follows_its_thresholds() {
    use Occupancy::{Free, Occupied, Unknown};
    let cells = |yaml: &str| open(&[TABLE, PLAN, ("floor.yaml", yaml)]).unwrap().floor_plan.unwrap().cells;
    assert_eq!(cells(FLOOR), [Occupied, Free, Unknown, Free, Free, Occupied]);
    assert_eq!(
        cells(&FLOOR.replace("negate: 0", "negate: true")),
        [Free, Occupied, Occupied, Occupied, Occupied, Free]
    );
}

#[test]
fn seven_scenes_poses_are_the_cameras_own() {
    let frames = [("frame-000001.color.png", ""), ("frame-000001.depth.png", "")];
    let with_pose = |text| open(&[frames[0], frames[1], ("frame-000001.pose.txt", text)]);
    let run = with_pose("0 -1 0 1\n1 0 0 2\n0 0 1 3\n0 0 0 1\n").unwrap();
    assert_eq!((run.pose_kind, run.frames.len()), (PoseKind::Camera, 1));
    let (metres, radians) = pose::gap(
        &run.frames[0].map_from_base.unwrap(),
        &pose::from_xyz_rpy([1.0, 2.0, 3.0], [0.0, 0.0, 90f64.to_radians()]),
    );
    assert!(metres < 1e-9 && radians < 1e-6);
    assert!(
        with_pose("1 0 0 0 0 1 0 0 0 0 1 0 1 2 3 1").err().unwrap().contains("pose.txt: the pose is not a rotation")
    );
    assert!(with_pose("1 0 0").err().unwrap().contains("3 numbers"));
}

#[test]
fn loose_images_make_one_run_and_an_empty_folder_none() {
    let images = folder(&[("b.JPG", ""), ("a.png", ""), ("notes.txt", "")]);
    let runs = open_runs(
        &[images.path().join("b.JPG"), images.path().join("a.png"), images.path().into()],
        &RunOptions::default(),
    )
    .unwrap();
    assert_eq!(runs.iter().map(|run| run.frames.len()).collect::<Vec<_>>(), [2, 2]);
    assert_eq!(runs[1].frames[0].image, "a.png");
    assert!(open(&[]).err().unwrap().contains("not a run"));
}

#[test]
fn a_cut_off_jpeg_is_unreadable_and_a_whole_one_gives_its_grey() {
    let (bytes, mut image, mut expected) = (encode_jpeg(&ramp()).unwrap(), Image::default(), Image::default());
    decode_image(&bytes, Channels::Grey, &mut image).unwrap();
    assert!(
        image
            .pixels()
            .iter()
            .zip(ramp().with_channels(Channels::Grey, &mut expected).pixels())
            .all(|(a, b)| a.abs_diff(*b) < 4)
    );
    let scan = bytes.windows(2).position(|marker| marker == [0xff, 0xda]).unwrap();
    decode_image(&[&bytes[..scan], &[0; 5], &bytes[scan..]].concat(), Channels::Grey, &mut expected).unwrap();
    assert!(image == expected, "padding between headers changes nothing");
    for length in (0..bytes.len() - 20).step_by(7) {
        assert!(decode_image(&bytes[..length], Channels::Grey, &mut image).is_err(), "{length} of {}", bytes.len());
    }
}

#[test]
fn a_written_run_reads_back_and_overwrites_nothing() {
    let sidecars = [
        ("camera.yaml", CAMERA),
        ("floor.yaml", FLOOR),
        ("rooms.yaml", "'a: \"b\"': [[0, 0], [1, 0], [0, 1]]\n101: [[2, 0], [3, 0], [2, 1]]"),
    ];
    let run = Run {
        images: std::sync::Arc::new(vec![ramp(); 2]),
        ..open(&[&[TABLE, PLAN][..], &sidecars].concat()).unwrap()
    };
    let target = TempDir::new().unwrap();
    write_run(&run, target.path(), &Silent).unwrap();
    let read = open_run(target.path(), &RunOptions::default()).unwrap();
    assert_eq!(
        (&read.frames, read.calibration, &read.outlines, &read.floor_plan),
        (&run.frames, run.calibration, &run.outlines, &run.floor_plan)
    );
    assert!(write_run(&run, target.path(), &Silent).unwrap_err().to_string().contains("not empty"));
}
