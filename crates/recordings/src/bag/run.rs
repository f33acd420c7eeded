//! Makes a run of one camera's pictures.

use super::contents::Kept;
use super::motion::Motion;
use super::store::Store;
use super::walk::Place;
use super::{Bag, camera};
use crate::decode::unreadable;
use crate::ros::{Wire, messages};
use crate::{Problem, RunOptions};
use hereabouts_core::timeline::seconds;
use hereabouts_core::{Channels, Frame, Image, ImageError, ImageSource, Run};
use std::sync::Arc;

struct BagImages {
    store: Arc<Store>,
    places: Vec<Place>,
    wire: Wire,
    compressed: bool,
}

pub fn assemble(bag: &Bag, options: &RunOptions) -> Result<Run, Problem> {
    let (stream, pictures) = camera::choose(&bag.contents, options.image_topic.as_deref())?;
    let (mut shots, mut warnings) = (pictures.shots.clone(), bag.contents.warnings.clone());
    if shots.iter().all(|shot| shot.0 == 0) {
        warnings.push(format!(
            "the images on {} have no stamps, so the times at which they were received are used",
            stream.name
        ));
        shots.iter_mut().for_each(|shot| shot.0 = shot.1);
    }
    shots.sort_by_key(|shot| shot.0);
    let frame = |(index, shot): (usize, &(i64, i64, Place))| Frame {
        image: format!("{}/{index:06}", stream.name),
        time: Some(seconds(shot.0)),
        ..Frame::default()
    };
    let images = BagImages {
        store: bag.store.clone(),
        places: shots.iter().map(|shot| shot.2).collect(),
        wire: stream.wire,
        compressed: pictures.compressed,
    };
    let mut run = Run::new(bag.path.display().to_string(), shots.iter().enumerate().map(frame).collect(), images);
    run.notes.push((
        "images",
        format!("{}, in {}", stream.name, if pictures.frame.is_empty() { "no frame" } else { &pictures.frame }),
    ));

    if let Some((topic, info)) =
        camera::calibration(&bag.contents, &stream.name, &pictures.frame).filter(|_| options.camera.is_none())
    {
        let lens = info.lens(&stream.name).map_err(|problem| Problem::Syntax(format!("{topic}: {problem}")))?;
        // A driver that scales its pictures often leaves the calibration as it was.
        let size = run.usual_size();
        run.calibration.lens =
            lens.map(|lens| size.filter(|size| size.has_shape_of(lens.size)).map_or(lens, |size| lens.resized(size)));
        run.lens_source = format!("{}: {topic}", run.name);
        run.notes.push((
            "calibration",
            if lens.is_some() { topic.into() } else { format!("{topic} holds zeros, so the camera is not calibrated") },
        ));
    }
    let mut grids = bag.contents.streams.iter().filter_map(|stream| match &stream.kept {
        Kept::Grid(Some(plan)) => Some((&stream.name, plan)),
        _ => None,
    });
    if let Some((topic, plan)) = grids.next() {
        run.notes.push(("floor plan", topic.clone()));
        run.floor_plan = Some(plan.clone());
    }

    let mut motion = Motion::find(&bag.contents, options, &pictures.frame)?;
    run.notes.append(&mut motion.notes);
    warnings.append(&mut motion.warnings);
    run.why_no_poses = Some(match motion.odometry_alone() {
        Some(odom) => format!(
            "it has odometry, which drifts, but nothing in a map frame; record /tf while AMCL or SLAM runs, or give \
             `--map-frame`, which may be {odom} to take odometry all the same"
        ),
        None => {
            "it has no map frame on /tf and no topic with poses in one; see `--map-frame` and `--pose-topic`".into()
        }
    });
    let (mount_note, range) = (format!("/tf, {} to {}", motion.base(), pictures.frame), motion.range());
    run.pose_kind = motion.kind;
    run.follow(Arc::new(motion));
    if run.calibration.mount.is_some() {
        let moves = if run.frames.iter().any(|frame| frame.mount.is_some()) { ", which moves" } else { "" };
        run.notes.push(("mount", mount_note + moves));
    }
    if let Some(range) = range {
        run.why_no_poses = Some(crate::datasets::clocks_differ(&run, range));
    }
    run.warnings = warnings;
    Ok(run)
}

impl ImageSource for BagImages {
    fn read(&self, index: usize, wanted: Channels, image: &mut Image) -> Result<(), ImageError> {
        let decode = |bytes: &[u8]| {
            let malformed = |cause| unreadable(format!("the message is malformed: {cause}"));
            match self.compressed {
                true => self
                    .wire
                    .decode::<messages::CompressedImage<&[u8]>>(bytes)
                    .map_err(malformed)?
                    .decode(wanted, image),
                false => self.wire.decode::<messages::Image<&[u8]>>(bytes).map_err(malformed)?.decode(wanted, image),
            }
        };
        self.store
            .read(*self.places.get(index).ok_or_else(|| unreadable("the run has no such frame"))?, decode)
            .map_err(unreadable)?
    }
}
