//! The model as named arrays. `docs/map-format.md` describes them.

use crate::lists::Lists;
use crate::model::{LandmarkMap, MAX_VIEWS, TaughtView};
use crate::scenes::{SCENE_WIDTH, SceneIndex, VLAD_WIDTH, WORDS};
use hereabouts_core::{ArrayError, Arrays, PoseKind};
use hereabouts_learn::Projection;
use hereabouts_vision::{CODE_WIDTH, DESCRIPTOR_VERSION, DESCRIPTOR_WIDTH};

pub fn save(map: &LandmarkMap) -> Arrays {
    let mut arrays = Arrays::default();
    arrays.put("descriptor_version", 1, &[DESCRIPTOR_VERSION]);
    arrays.put("origin", 3, map.origin.as_slice());
    arrays.put("on_floor", 1, &[u8::from(map.pose_kind == PoseKind::Base)]);
    arrays.put("accuracy", 2, &map.accuracy);
    arrays.put("projection.weights", CODE_WIDTH, map.projection.weights.as_flattened());
    arrays.put("projection.offsets", CODE_WIDTH, &map.projection.offsets);
    arrays.put("landmarks.positions", 3, map.positions.as_flattened());
    arrays.put("landmarks.codes", CODE_WIDTH, map.codes.as_flattened());

    // A view's number takes half the bytes of a landmark's, so the lists are stored the other way round.
    let sightings = map.landmarks_of_view.iter().enumerate();
    let sightings =
        sightings.flat_map(|(view, seen)| seen.iter().map(move |&landmark| (landmark as usize, view as u16)));
    let views_of_landmark = Lists::grouped(map.positions.len(), sightings);
    arrays.put("landmarks.view_starts", 1, views_of_landmark.starts());
    arrays.put("landmarks.views", 1, views_of_landmark.items());

    let views = map.views.iter();
    arrays.put("views.centres", 3, &views.clone().flat_map(|view| view.centre.data.0[0]).collect::<Vec<_>>());
    arrays.put("views.forwards", 3, &views.clone().flat_map(|view| view.forward.data.0[0]).collect::<Vec<_>>());
    arrays.put_indices("views.rooms", views.map(|view| view.room));

    arrays.put("scenes.words", CODE_WIDTH, map.scenes.words.as_flattened());
    arrays.put("scenes.axes", VLAD_WIDTH, map.scenes.axes.as_flattened());
    arrays.put("scenes.scaling", 2, map.scenes.scaling.as_flattened());
    arrays.put("scenes.views", SCENE_WIDTH, map.scenes.views.as_flattened());
    arrays
}

/// Checks every index, so that locating can trust them.
pub fn load(arrays: &Arrays, rooms: usize) -> Result<LandmarkMap, ArrayError> {
    let [found] = arrays.row("descriptor_version")?;
    if found != DESCRIPTOR_VERSION {
        return Err(ArrayError::Version { found, supported: DESCRIPTOR_VERSION });
    }
    let positions: Vec<[f32; 3]> = arrays.rows("landmarks.positions", None)?;
    let views = load_views(arrays, rooms)?;
    let starts = arrays.get("landmarks.view_starts", Some(positions.len() + 1), 1)?;
    let views_of_landmark = Lists::<u16>::from_parts(starts, arrays.get("landmarks.views", None, 1)?)
        .filter(|lists| lists.items().iter().all(|&view| usize::from(view) < views.len()))
        .ok_or(ArrayError::Invalid("landmarks.views"))?;
    let sightings = views_of_landmark.iter().enumerate();
    let sightings = sightings.flat_map(|(landmark, seen)| seen.iter().map(move |&view| (view.into(), landmark as u32)));
    let weights = arrays.rows("projection.weights", Some(DESCRIPTOR_WIDTH))?;
    Ok(LandmarkMap {
        origin: arrays.row::<f64, 3>("origin")?.into(),
        pose_kind: if arrays.row::<u8, 1>("on_floor")? == [1] { PoseKind::Base } else { PoseKind::Camera },
        accuracy: arrays.row("accuracy")?,
        projection: Projection {
            weights: weights.try_into().map_err(|_| ArrayError::Invalid("projection.weights"))?,
            offsets: arrays.row("projection.offsets")?,
        },
        codes: arrays.rows("landmarks.codes", Some(positions.len()))?,
        landmarks_of_view: Lists::grouped(views.len(), sightings),
        scenes: load_scenes(arrays, views.len())?,
        positions,
        views,
        rooms,
    })
}

fn load_views(arrays: &Arrays, rooms: usize) -> Result<Vec<TaughtView>, ArrayError> {
    let labels = arrays.indices("views.rooms", rooms)?;
    if !(1..=MAX_VIEWS).contains(&labels.len()) {
        return Err(ArrayError::Invalid("views.rooms"));
    }
    let centres: Vec<[f32; 3]> = arrays.rows("views.centres", Some(labels.len()))?;
    let forwards: Vec<[f32; 3]> = arrays.rows("views.forwards", Some(labels.len()))?;
    let views = labels.into_iter().zip(centres).zip(forwards).map(|((room, centre), forward)| TaughtView {
        centre: centre.into(),
        forward: forward.into(),
        room,
    });
    Ok(views.collect())
}

fn load_scenes(arrays: &Arrays, views: usize) -> Result<SceneIndex, ArrayError> {
    let axes = arrays.rows("scenes.axes", None)?;
    Ok(SceneIndex {
        words: arrays.rows("scenes.words", Some(WORDS))?,
        scaling: arrays.rows("scenes.scaling", Some(axes.len()))?,
        views: arrays.rows("scenes.views", Some(views))?,
        axes,
    })
}
