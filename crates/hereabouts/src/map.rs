//! A taught site.

use crate::site::{Site, TaughtRun};
use crate::{Error, MapProblem, map_file, methods, write_atomically};
use hereabouts_core::{FloorPlan, Method, Model, PoseKind};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

/// All that is needed to locate at one site. Cloning is cheap, and threads may share it.
#[derive(Clone)]
pub struct Map {
    pub(crate) method: &'static dyn Method,
    pub(crate) site: Arc<Site>,
    pub(crate) model: Arc<dyn Model>,
}

#[derive(Serialize, Deserialize)]
struct Header<S> {
    method: String,
    site: S,
}

impl Map {
    /// Reads a map file, and checks all of it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::read(path).map_err(|problem| Error::Map { path: path.into(), problem })
    }

    fn read(path: &Path) -> Result<Self, MapProblem> {
        let (header, arrays) = map_file::read(File::open(path)?)?;
        let Header::<Site> { method, mut site } = serde_json::from_str(&header).map_err(map_file::damaged)?;
        let method = methods::by_name(&method).ok_or(MapProblem::UnknownMethod(method))?;
        site.load_arrays(&arrays)?;
        Ok(Self { method, model: method.load(&arrays, site.rooms.len())?, site: Arc::new(site) })
    }

    /// Writes the map. Whatever happens, `path` then holds its old contents or the whole map.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let mut arrays = self.model.save();
        self.site.save_arrays(&mut arrays);
        let header = Header { method: self.method().into(), site: &*self.site };
        write_atomically(path.as_ref(), |out| map_file::write(out, serde_json::to_string(&header)?, &arrays))
    }

    /// The name of the method that made it.
    pub fn method(&self) -> &'static str {
        self.method.name()
    }

    /// Whether it gives poses. If not, it names rooms.
    pub fn gives_poses(&self) -> bool {
        self.method.gives_poses()
    }

    /// Whose poses it was taught from, and so answers with.
    pub fn pose_kind(&self) -> PoseKind {
        self.site.pose_kind
    }

    /// The runs that it was taught from, with their cameras.
    pub fn runs(&self) -> &[TaughtRun] {
        &self.site.runs
    }

    /// The names of its rooms, sorted.
    pub fn rooms(&self) -> &[String] {
        &self.site.rooms
    }

    /// The floor plan that it was given.
    pub fn floor_plan(&self) -> Option<&FloorPlan> {
        self.site.floor_plan.as_ref()
    }
}

impl std::fmt::Debug for Map {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Map").field("method", &self.method()).field("rooms", &self.rooms()).finish_non_exhaustive()
    }
}
