//! The model as named arrays. `docs/map-format.md` describes them.

use crate::lists::Lists;
use crate::model::{LandmarkMap, MAX_VIEWS, TaughtView};
use hereabouts_core::{ArrayError, Arrays, PoseKind};
use hereabouts_learn::Projection;
use hereabouts_scenes::{SCENE_WIDTH, SceneIndex, VLAD_WIDTH, WORDS};
use hereabouts_vision::{CODE_WIDTH, DESCRIPTOR_VERSION};

/// Only a map that has been extended has this.
const LAYERS: &str = "views.layers";

pub fn save(map: &LandmarkMap) -> Arrays {
    let mut arrays = Arrays::default();
    arrays.put_descriptor_version(DESCRIPTOR_VERSION);
    arrays.put("origin", 3, map.origin.as_slice());
    arrays.put("on_floor", 1, &[u8::from(map.pose_kind == PoseKind::Base)]);
    arrays.put("accuracy", 2, &map.accuracy);
    map.projection.save(&mut arrays);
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
    if map.views.iter().any(|view| view.layer > 0) {
        arrays.put(LAYERS, 1, &views.clone().map(|view| view.layer).collect::<Vec<_>>());
    }
    arrays.put_indices("views.rooms", views.map(|view| view.room));

    arrays.put("scenes.words", CODE_WIDTH, map.scenes.words.as_flattened());
    arrays.put("scenes.axes", VLAD_WIDTH, map.scenes.axes.as_flattened());
    arrays.put("scenes.scaling", 2, map.scenes.scaling.as_flattened());
    arrays.put("scenes.views", SCENE_WIDTH, map.scenes.views.as_flattened());
    arrays
}

/// Checks every index, so that locating can trust them.
pub fn load(arrays: &Arrays, rooms: usize) -> Result<LandmarkMap, ArrayError> {
    arrays.check_descriptor_version(DESCRIPTOR_VERSION)?;
    let positions: Vec<[f32; 3]> = arrays.rows("landmarks.positions", None)?;
    let views = load_views(arrays, rooms)?;
    let starts = arrays.get("landmarks.view_starts", Some(positions.len() + 1), 1)?;
    let views_of_landmark = Lists::<u16>::from_parts(starts, arrays.get("landmarks.views", None, 1)?)
        .filter(|lists| lists.items().iter().all(|&view| usize::from(view) < views.len()))
        .ok_or(ArrayError::Invalid("landmarks.views".into()))?;
    let sightings = views_of_landmark.iter().enumerate();
    let sightings = sightings.flat_map(|(landmark, seen)| seen.iter().map(move |&view| (view.into(), landmark as u32)));
    Ok(LandmarkMap {
        origin: arrays.row::<f64, 3>("origin")?.into(),
        pose_kind: if arrays.row::<u8, 1>("on_floor")? == [1] { PoseKind::Base } else { PoseKind::Camera },
        accuracy: arrays.row("accuracy")?,
        projection: Projection::load(arrays)?,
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
        return Err(ArrayError::Invalid("views.rooms".into()));
    }
    let centres: Vec<[f32; 3]> = arrays.rows("views.centres", Some(labels.len()))?;
    let forwards: Vec<[f32; 3]> = arrays.rows("views.forwards", Some(labels.len()))?;
    let layers =
        if arrays.0.contains_key(LAYERS) { arrays.get(LAYERS, Some(labels.len()), 1)? } else { vec![0; labels.len()] };
    let views = labels.into_iter().zip(centres).zip(forwards).zip(layers).map(|(((room, centre), forward), layer)| {
        TaughtView { layer, centre: centre.into(), forward: forward.into(), room }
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
