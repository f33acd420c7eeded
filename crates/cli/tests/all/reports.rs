use crate::{edit, read, scratch, succeed};
use std::fs;
use std::process::Command;
use tempfile::TempDir;

const MARKUP: &str = "<blink>&amp;";
const ESCAPED: &str = "&lt;blink&gt;&amp;amp;";

/// Writes `teach.html` and `query.html` for a site with markup in its names, a bad pose, a wrong truth and a lost image.
fn reports() -> TempDir {
    let folder = scratch();
    let far_off = |text: String, frame: usize| {
        let row = text.lines().nth(1 + frame).unwrap();
        let mut cells: Vec<String> = row.split(',').map(String::from).collect();
        cells[2] = (cells[2].parse::<f64>().unwrap() + 1.5).to_string();
        text.replace(row, &cells.join(","))
    };
    for (run, frame) in [("teach", 100), ("query", 10)] {
        edit(&folder, &format!("{run}/frames.csv"), |text| {
            far_off(text, frame).replace("kitchen", MARKUP).replace("000003.jpg", MARKUP)
        });
        edit(&folder, &format!("{run}/rooms.yaml"), |text| text.replace("kitchen", MARKUP));
    }
    succeed(&folder, "teach teach -o site.map --report teach.html");
    succeed(&folder, "evaluate site.map query --report query.html");
    folder
}

#[test]
fn reports_hold_their_parts_escape_names_and_need_nothing_else() {
    let folder = reports();
    let (teach, query) = (read(&folder, "teach.html"), read(&folder, "query.html"));
    for part in [
        "Landmarks and route",
        "320x240, fx 22",
        "images/000100.jpg",
        "the images contradict its pose",
        "data:image/png",
    ] {
        assert!(teach.contains(part), "{part}");
    }
    for part in [
        "99th percentile",
        "<dd>1</dd>",
        "<polyline",
        "the image could not be read",
        "class=\"confusion\"",
        "images/000010.jpg",
        "data:image/jpeg",
    ] {
        assert!(query.contains(part), "{part}");
    }
    for page in [teach, query] {
        assert!(
            page.contains(&format!("images/{ESCAPED}"))
                && page.contains(&format!(">{ESCAPED}</text>"))
                && !page.contains("<blink")
        );
        assert!(
            ["src=\"", "href=\""].iter().all(|link| page.split(link).skip(1).all(|target| target.starts_with("data:")))
        );
    }
}

#[test]
#[ignore = "needs chromium on the PATH"]
fn reports_render_in_a_browser() {
    let folder = reports();
    let root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let browse = |page: &str, action: &str| {
        let mut chromium = Command::new("chromium");
        chromium.args([
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
        ]);
        chromium.args([
            "--disable-quic",
            "--disable-sync",
            "--window-size=1250,1500",
            "--user-data-dir=profile",
            action,
        ]);
        let output = chromium
            .args(root.then_some("--no-sandbox"))
            .arg(folder.path().join(page))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    for page in ["teach.html", "query.html"] {
        let parsed = browse(page, "--dump-dom");
        assert!(parsed.contains(&format!(">{ESCAPED}</text>")) && !parsed.contains("<blink>&amp;</"));
        browse(page, "--screenshot=page.png");
        let (mut shot, wanted) = (hereabouts::Image::default(), hereabouts::Channels::Rgb);
        hereabouts_recordings::decode_image(&fs::read(folder.path().join("page.png")).unwrap(), wanted, &mut shot)
            .unwrap();
        let count = |colour: [u8; 3]| shot.pixels().chunks(3).filter(|pixel| *pixel == colour).count();
        // The floor plan's walls, the route or the good answers, and the rejected or the wrong one.
        assert!(count([130; 3]) > 2000 && count([0x1f, 0x6f, 0xb2]) > 100 && count([0xd1, 0x20, 0x2f]) > 10, "{page}");
    }
}
