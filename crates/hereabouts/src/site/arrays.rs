//! The route and the floor plan, as arrays in the map file.

use super::{Site, Waypoint};
use hereabouts_core::{ArrayError, Arrays, FloorPlan, Occupancy, Size};

const NO_ROOM: u32 = u32::MAX;
const CELLS: &str = "site.floor_plan.cells";
const PLACEMENT: &str = "site.floor_plan.placement";
const POSITIONS: &str = "site.route.positions";
const ROOMS: &str = "site.route.rooms";

impl Site {
    pub fn save_arrays(&self, arrays: &mut Arrays) {
        let route = self.route.iter();
        arrays.put(POSITIONS, 3, &route.clone().flat_map(|waypoint| waypoint.position).collect::<Vec<_>>());
        arrays.put(
            ROOMS,
            1,
            &route.map(|waypoint| waypoint.room.map_or(NO_ROOM, |room| room as u32)).collect::<Vec<_>>(),
        );
        if let Some(FloorPlan { size, resolution_m, origin: [x, y, yaw], cells }) = &self.floor_plan {
            arrays.put(PLACEMENT, 4, &[*resolution_m, *x, *y, *yaw]);
            arrays.put(CELLS, size.width, &cells.iter().map(|&cell| cell as u8).collect::<Vec<_>>());
        }
    }

    pub fn load_arrays(&mut self, arrays: &Arrays) -> Result<(), ArrayError> {
        let rooms: Vec<u32> = arrays.get(ROOMS, None, 1)?;
        if rooms.iter().any(|&room| room != NO_ROOM && room as usize >= self.rooms.len()) {
            return Err(ArrayError::Invalid(ROOMS));
        }
        let waypoint = |(position, room)| Waypoint { position, room: (room != NO_ROOM).then_some(room as usize) };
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
