//! Images whose names carry the pose, as in COLD: `t1152903982.078005_x2.289920_y-0.274201_a0.002522.jpeg`.
//!
//! COLD keeps them in `std_cam`, and their rooms in `localization/places.lst`. A part such as `_rKT` also names a room.

use super::data_lines;
use crate::error::reading;
use crate::listing::{images_in, name_of};
use crate::{ImageFiles, ReadError};
use hereabouts_core::{Frame, Run, pose};
use std::collections::HashMap;
use std::path::Path;

pub fn open(folder: &Path) -> Result<Option<Run>, ReadError> {
    let home = Some(folder.join("std_cam")).filter(|home| home.is_dir()).unwrap_or(folder.into());
    let found = images_in(&home)?.into_iter().filter_map(|path| Some((frame_of(&name_of(&path))?, path)));
    let (mut frames, paths): (Vec<Frame>, Vec<_>) = found.unzip();
    let list = home.join("../localization/places.lst");
    if !frames.is_empty() && list.exists() {
        let text = reading(&list, || Ok(std::fs::read_to_string(&list)?))?;
        let rooms = HashMap::<&str, &str>::from_iter(
            data_lines(&text).filter_map(|(_, line)| line.split_once(char::is_whitespace)),
        );
        frames.iter_mut().for_each(|frame| frame.room = rooms.get(frame.image.as_str()).map(|room| room.trim().into()));
    }
    Ok((!frames.is_empty()).then(|| Run::new(folder.display().to_string(), frames, ImageFiles(paths))))
}

fn frame_of(name: &str) -> Option<Frame> {
    let part = |letter: char| name.rsplit_once('.')?.0.split('_').find_map(|part| part.strip_prefix(letter));
    let value = |letter| part(letter)?.parse().ok().filter(|value: &f64| value.is_finite());
    let (time, map_from_base) = (Some(value('t')?), Some(pose::planar(value('x')?, value('y')?, value('a')?)));
    Some(Frame { image: name.into(), time, map_from_base, room: part('r').map(String::from), ..Frame::default() })
}
