//! The one list of methods.

use crate::Error;
use hereabouts_core::{Method, Run};
use hereabouts_landmarks::Landmarks;
use hereabouts_regress::{DA_GRAY, DA_HSV, DA_HSV_SIFT, HOG, HSV};
use hereabouts_rooms::{BOW_SIFT, HOUP, VLAD};

static METHODS: &[&dyn Method] = &[
    &Landmarks,
    &HSV,
    &HOG,
    &DA_GRAY,
    &DA_HSV,
    &DA_HSV_SIFT,
    &VLAD,
    &BOW_SIFT,
    &HOUP,
    #[cfg(feature = "surf")]
    &hereabouts_rooms::BOW_SURF,
    #[cfg(feature = "cnn")]
    &hereabouts_cnn::CNN,
    #[cfg(feature = "cnn")]
    &hereabouts_cnn::FineTuning,
];

/// The methods that a build may lack, and the cargo feature that adds each.
const OPTIONAL: [(&str, &str); 3] = [("bow-surf", "surf"), ("cnn", "cnn"), ("cnn-finetune", "cnn")];

/// The names that [`TeachOptions::method`](crate::TeachOptions::method) takes, with those that this build lacks.
pub fn method_names() -> Vec<&'static str> {
    let lacking = OPTIONAL.iter().map(|(name, _)| *name).filter(|name| by_name(name).is_none());
    METHODS.iter().map(|method| method.name()).chain(lacking).collect()
}

pub fn by_name(name: &str) -> Option<&'static dyn Method> {
    METHODS.iter().copied().find(|method| method.name() == name)
}

/// The cargo feature that adds a method.
pub fn feature_for(name: &str) -> Option<&'static str> {
    OPTIONAL.iter().find(|(optional, _)| *optional == name).map(|(_, feature)| *feature)
}

pub fn choose(name: Option<&str>, runs: &[Run]) -> Result<&'static dyn Method, Error> {
    let Some(name) = name else { return Ok(default(runs)) };
    by_name(name).ok_or_else(|| match feature_for(name) {
        Some(feature) => Error::NotBuilt { method: name.into(), feature },
        None => Error::UnknownMethod(name.into()),
    })
}

/// `vlad` for runs with rooms but no poses. Otherwise `landmarks`, which also says what runs with neither lack.
pub fn default(runs: &[Run]) -> &'static dyn Method {
    let frames = || runs.iter().flat_map(|run| &run.frames);
    if frames().all(|frame| frame.map_from_base.is_none()) && frames().any(|frame| frame.room.is_some()) {
        &VLAD
    } else {
        &Landmarks
    }
}
