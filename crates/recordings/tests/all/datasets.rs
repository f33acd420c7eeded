//! Other tools' layouts, folders of rooms, and units.

use crate::bag_writer::open_files;
use hereabouts_core::{PoseKind, Run, pose};
use hereabouts_recordings::RunOptions;

fn open(files: &[(&str, &str)]) -> Result<Run, String> {
    open_files(&Vec::from_iter(files.iter().map(|(name, text)| (*name, text.as_bytes()))), &RunOptions::default())
        .map(|(run, _)| run)
}

fn xs(run: &Run) -> Vec<Option<f64>> {
    run.frames
        .iter()
        .map(|frame| frame.map_from_base.map(|pose| (pose.translation.x * 1000.0).round() / 1000.0))
        .collect()
}

#[test]
fn a_tum_folder_gives_camera_poses_at_its_images_times() {
    let truth =
        "# time x y z qx qy qz qw\n1305031102.1 0 0 1 0.7071 0 0 0.7071\n1305031102.3 0.2 0 1 0.7071 0 0 0.7071\n";
    let run =
        open(&[("rgb.txt", "# colour\n1305031102.15 rgb/a.png\n1305031109 rgb/b.png\n"), ("groundtruth.txt", truth)])
            .unwrap();
    assert_eq!((xs(&run), run.pose_kind), (vec![Some(0.05), None], PoseKind::Camera));
}

#[test]
fn a_trajectory_as_people_save_it_is_matched_by_names_or_by_order() {
    let poses = ("drive.tum", "\u{feff}t,x,y,z,qx,qy,qz,qw\r\n10.0, 1,0,0, 0,0,0,1 \r\n\r\n11.0\t2 0 0 0 0 0 1  \r\n");
    let run = open(&[poses, ("10.25.png", ""), ("10.5.png", "")]).unwrap();
    assert_eq!((xs(&run), run.pose_kind), (vec![Some(1.25), Some(1.5)], PoseKind::Base));
    let run = open(&[poses, ("images/10.png", ""), ("images/9.png", "")]).unwrap();
    assert_eq!((xs(&run), run.frames[0].image.as_str()), (vec![Some(1.0), Some(2.0)], "9.png"));
    for (text, cause) in [
        ("2 0 0 0 0 0 0 1\n1 0 0 0 0 0 0 1", "line 2: time goes back"),
        ("# a\n1 0 0 0 0 0 1", "line 2 has 7 cells"),
        ("1 0 0 0 0 0 0 9", "line 1: the last four"),
        ("1 0 0 0 0 0 0 1\n2 0 0 0 0 0 0 1", "2 poses for 1 images"),
    ] {
        assert!(open(&[("poses.txt", text), ("a.png", "")]).err().unwrap().contains(cause), "{cause}");
    }
}

#[test]
fn a_colmap_model_is_inverted_and_its_centre_moved_half_a_pixel() {
    let images = "# a\n2 1 0 0 0 -2 0 0 1 b 2.jpg\n\n1 0 0 0 1 1 0 0 1 a.jpg\n1 2 3 4 5 6 7 8 9 10 11 12\n";
    let run =
        open(&[("sparse/0/cameras.txt", "1 SIMPLE_RADIAL 64 48 50 32 24 0.1\n"), ("sparse/0/images.txt", images)])
            .unwrap();
    let lens = run.calibration.lens.unwrap();
    assert_eq!((xs(&run), run.frames[1].image.as_str()), (vec![Some(1.0), Some(2.0)], "b 2.jpg"));
    assert_eq!((lens.focal_px, lens.centre_px, lens.distortion[0]), ([50.0; 2], [31.5, 23.5], 0.1));
}

#[test]
fn cold_names_carry_the_pose_and_its_list_the_room() {
    let name = "t1152903982.078005_x2.5_y-0.25_a0.5.jpeg";
    let frame = &open(&[(&format!("std_cam/{name}"), ""), ("localization/places.lst", &format!("{name} CR-A\n"))])
        .unwrap()
        .frames[0];
    assert_eq!((frame.map_from_base, frame.room.as_deref()), (Some(pose::planar(2.5, -0.25, 0.5)), Some("CR-A")));
}

#[test]
fn a_folder_of_rooms_passes_over_stray_files() {
    let names = [
        "hall/A.JPG",
        "hall/._A.JPG",
        "hall/Thumbs.db",
        "küche/day/b.png",
        "küche/c.HEIC",
        "plan.png",
        "empty/notes.txt",
        "__MACOSX/hall/A.JPG",
    ];
    let frames = open(&names.map(|name| (name, ""))).unwrap().frames;
    let found = Vec::from_iter(frames.iter().map(|frame| (frame.image.as_str(), frame.room.as_deref().unwrap())));
    assert_eq!(found, [("hall/A.JPG", "hall"), ("küche/c.HEIC", "küche"), ("küche/day/b.png", "küche")]);
}

#[test]
fn degrees_and_millimetres_are_converted_if_named_and_refused_if_not() {
    // Twice round a circle, with a heading that is never wrapped.
    let table = |header: &str, metre: f64, radian: f64| {
        let row = |step: i32| {
            let turn = f64::from(step) * 0.1;
            format!("a.jpg,{step},{},{},{}\n", metre * 2.0 * turn.sin(), metre * -2.0 * turn.cos(), radian * turn)
        };
        open(&[("frames.csv", &format!("image,time,{header}\n{}", (0..125).map(row).collect::<String>()))])
    };
    let (clean, degree) = (table("x,y,yaw", 1.0, 1.0).unwrap(), 1f64.to_degrees());
    let named = table("X (mm),y_mm,Yaw [deg]", 1000.0, degree).unwrap();
    let same = |(a, b): (&hereabouts_core::Frame, &hereabouts_core::Frame)| matches!(pose::gap(&a.map_from_base.unwrap(), &b.map_from_base.unwrap()), (m, r) if m.max(r) < 1e-6);
    assert!(clean.frames.iter().zip(&named.frames).all(same));
    assert!(table("x,y,yaw", 1.0, degree).err().unwrap().contains("looks like degrees"));
    assert!(table("odom_x,odom_y,odom_yaw", 1.0, degree).err().unwrap().contains("odom_yaw_deg"));
    assert!(
        [100.0, 1000.0]
            .iter()
            .all(|&metre| table("x,y,yaw", metre, 1.0).err().unwrap().contains("millimetres or centimetres"))
    );
}
