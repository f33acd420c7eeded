//! The command, as a user runs it.

mod commands;
mod following;
mod mistakes;
mod reports;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{fs, io};

/// A folder with the runs `teach` and `query`, and `site.map` taught from the first.
static SITE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("site");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    succeed(&folder, "simulate kitchen --seed 1 --size 320x240 --poses lidar -o teach");
    succeed(&folder, "simulate kitchen --seed 1 --size 320x240 --drive test --frames 40 -o query");
    succeed(&folder, "teach teach -o site.map");
    folder
});

/// A copy of [`SITE`] that a test may change.
fn scratch() -> tempfile::TempDir {
    fn copy(from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir_all(to)?;
        from.read_dir()?.try_for_each(|entry| {
            let (from, to) = entry.map(|entry| (entry.path(), to.join(entry.file_name())))?;
            if from.is_dir() { copy(&from, &to) } else { fs::copy(from, to).map(drop) }
        })
    }
    let folder = tempfile::tempdir().unwrap();
    copy(&SITE, folder.path()).unwrap();
    folder
}

fn command(folder: impl AsRef<Path>, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hereabouts"));
    command.current_dir(folder).args(shlex::split(line).unwrap());
    command
}

/// Standard output and standard error.
#[track_caller]
fn succeed(folder: impl AsRef<Path>, line: &str) -> (String, String) {
    let Output { status, stdout, stderr } = command(folder, line).output().unwrap();
    let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{line}: {err}");
    (out, err)
}

#[track_caller]
fn json(folder: impl AsRef<Path>, line: &str) -> serde_json::Value {
    serde_json::from_str(&succeed(folder, &format!("{line} --json")).0).unwrap()
}

fn read(folder: impl AsRef<Path>, name: &str) -> String {
    fs::read_to_string(folder.as_ref().join(name)).unwrap()
}

fn edit(folder: impl AsRef<Path>, name: &str, change: impl FnOnce(String) -> String) {
    fs::write(folder.as_ref().join(name), change(read(&folder, name))).unwrap();
}
