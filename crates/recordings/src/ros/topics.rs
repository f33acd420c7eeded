//! What the names of camera topics say, by the conventions of image_transport and image_proc.

const STAGES: [&str; 6] = ["image", "image_raw", "image_mono", "image_color", "image_rect", "image_rect_color"];

/// The camera that a topic belongs to.
pub fn namespace(topic: &str) -> &str {
    base(topic).rsplit_once('/').map_or("", |(namespace, _)| namespace)
}

/// Whether image topics are all the same pictures, in other forms or at other stages.
pub fn are_one_camera(topics: &[&str]) -> bool {
    let is_stage = |topic: &str| STAGES.contains(&base(topic).rsplit('/').next().unwrap_or_default());
    topics.windows(2).all(|pair| {
        base(pair[0]) == base(pair[1])
            || namespace(pair[0]) == namespace(pair[1]) && is_stage(pair[0]) && is_stage(pair[1])
    })
}

/// Whether a topic is named as depth images are. A depth camera's colour topic is not.
pub fn is_depth(topic: &str) -> bool {
    let last_two = || base(topic).rsplit('/').take(2);
    topic.ends_with("compressedDepth")
        || last_two().any(|part| {
            part.starts_with("aligned_depth") || ["depth", "depth_image", "depth_registered"].contains(&part)
        })
}

fn base(topic: &str) -> &str {
    topic.strip_suffix("/compressed").unwrap_or(topic)
}
