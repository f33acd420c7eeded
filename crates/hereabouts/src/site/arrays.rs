//! The route and the floor plan, as arrays in the map file.

use super::{Site, Waypoint};
use hereabouts_core::{ArrayError, Arrays, FloorPlan, Occupancy, Size};

const CELLS: &str = "site.floor_plan.cells";
const PLACEMENT: &str = "site.floor_plan.placement";
const POSITIONS: &str = "site.route.positions";
const ROOMS: &str = "site.route.rooms";

impl Site {
    pub fn save_arrays(&self, arrays: &mut Arrays) {
        let route = self.route.iter();
        arrays.put(POSITIONS, 3, &route.clone().flat_map(|waypoint| waypoint.position).collect::<Vec<_>>());
        arrays.put_indices(ROOMS, route.map(|waypoint| waypoint.room));
        if let Some(FloorPlan { size, resolution_m, origin: [x, y, yaw], cells }) = &self.floor_plan {
            arrays.put(PLACEMENT, 4, &[*resolution_m, *x, *y, *yaw]);
            arrays.put(CELLS, size.width, &cells.iter().map(|&cell| cell as u8).collect::<Vec<_>>());
        }
    }

    pub fn load_arrays(&mut self, arrays: &Arrays) -> Result<(), ArrayError> {
        let rooms = arrays.indices(ROOMS, self.rooms.len())?;
        let waypoint = |(position, room)| Waypoint { position, room };
        self.route = arrays.rows(POSITIONS, Some(rooms.len()))?.into_iter().zip(rooms).map(waypoint).collect();
        if let Some([height, width]) = arrays.0.get(CELLS).map(|cells| cells.shape) {
            let [resolution_m, x, y, yaw] = arrays.row(PLACEMENT)?;
            let occupancy =
                |stored: u8| [Occupancy::Free, Occupancy::Occupied].into_iter().find(|&cell| cell as u8 == stored);
            let cells =
                arrays.get(CELLS, None, width)?.into_iter().map(|cell| occupancy(cell).unwrap_or(Occupancy::Unknown));
            self.floor_plan = Some(FloorPlan {
                size: Size { width, height },
                resolution_m,
                origin: [x, y, yaw],
                cells: cells.collect(),
            });
        }
        Ok(())
    }
}
