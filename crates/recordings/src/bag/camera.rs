//! Finds a bag's camera: its pictures and its calibration.

use super::contents::{Contents, Kept, Pictures, Stream};
use crate::Problem;
use crate::ros::frame_name;
use crate::ros::messages::CameraInfo;
use crate::ros::topics::{are_one_camera, namespace};

/// The topic that is asked for, or the only camera's best one.
pub fn choose<'a>(contents: &'a Contents, asked: Option<&str>) -> Result<(&'a Stream, &'a Pictures), Problem> {
    let all = Vec::from_iter(contents.streams.iter().filter_map(|stream| match &stream.kept {
        Kept::Pictures(pictures) if !pictures.shots.is_empty() => Some((stream, pictures)),
        _ => None,
    }));
    let names = |topics: &[(&Stream, &Pictures)]| {
        Vec::from_iter(topics.iter().map(|(stream, _)| stream.name.as_str())).join(", ")
    };
    let (depths, cameras): (Vec<_>, Vec<_>) = all.iter().partition(|(_, pictures)| pictures.is_depth);
    if let Some(asked) = asked.filter(|_| !all.is_empty()) {
        let found = all.iter().find(|(stream, _)| frame_name(&stream.name) == frame_name(asked));
        return found.copied().ok_or_else(|| {
            Problem::Syntax(format!("it has no images on {asked}; its image topics are {}", names(&all)))
        });
    }
    // Of one camera's topics: one with about all its frames, then one that is not rectified, then one that is not lossy.
    let most = cameras.iter().map(|(_, pictures)| pictures.shots.len()).max().unwrap_or(0);
    let worth = |(stream, pictures): &&(&Stream, &Pictures)| {
        (10 * pictures.shots.len() >= 9 * most, !stream.name.contains("rect"), !pictures.compressed)
    };
    match cameras.iter().max_by_key(worth) {
        None if depths.is_empty() => Err(Problem::NoCamera(String::new())),
        None => Err(Problem::NoCamera(format!(", only depth images, on {}", names(&depths)))),
        Some(&best) if are_one_camera(&Vec::from_iter(cameras.iter().map(|(stream, _)| stream.name.as_str()))) => {
            Ok(best)
        }
        Some(_) => Err(Problem::Choice { what: "cameras", candidates: names(&cameras), option: "image-topic" }),
    }
}

/// The calibration beside the images' topic, or else the only one of their frame.
pub fn calibration<'a>(contents: &'a Contents, topic: &str, frame: &str) -> Option<(&'a str, &'a CameraInfo)> {
    let all = contents.streams.iter().filter_map(|stream| match &stream.kept {
        Kept::Calibration(Some(info)) => Some((stream.name.as_str(), &**info)),
        _ => None,
    });
    let only = |found: Vec<_>| <[_; 1]>::try_from(found).ok().map(|[only]| only);
    let beside = all.clone().filter(|(name, _)| namespace(name) == namespace(topic));
    let of_frame = all.filter(|(_, info)| !frame.is_empty() && frame_name(&info.header.frame_id) == frame);
    only(beside.collect()).or_else(|| only(of_frame.collect()))
}
