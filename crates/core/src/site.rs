//! What is known of a site apart from its looks.

use crate::Size;
use serde::{Deserialize, Serialize};

/// A room's border.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The room's name.
    pub room: String,
    /// The polygon's x and y in the map frame, in metres.
    pub corners: Vec<[f64; 2]>,
}

impl Outline {
    /// The floor that it encloses.
    pub fn area_m2(&self) -> f64 {
        let sides = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        sides.map(|(from, to)| from[0] * to[1] - to[0] * from[1]).sum::<f64>().abs() / 2.0
    }

    /// A position this near an outline, in a doorway or a wall's thickness, still belongs to it.
    const REACH_M: f64 = 0.3;

    /// The outline that a position is deepest in or just outside, and the signed distance to its border.
    pub fn nearest(outlines: &[Self], position: [f64; 2]) -> Option<(&Self, f64)> {
        let distances = outlines.iter().map(|outline| (outline, outline.signed_distance(position)));
        distances.filter(|&(_, distance)| distance < Self::REACH_M).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The distance in metres from a position to the border: negative inside.
    pub fn signed_distance(&self, [x, y]: [f64; 2]) -> f64 {
        let (mut nearest, mut inside) = (f64::INFINITY, false);
        for (&[ax, ay], &[bx, by]) in self.corners.iter().zip(self.corners.iter().cycle().skip(1)) {
            let (dx, dy) = (bx - ax, by - ay);
            let along = (((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy).max(1e-18)).clamp(0.0, 1.0);
            nearest = nearest.min((x - ax - along * dx).hypot(y - ay - along * dy));
            inside ^= (ay > y) != (by > y) && x < ax + (y - ay) / dy * dx;
        }
        if inside { -nearest } else { nearest }
    }
}

/// What a floor plan's cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupancy {
    /// Open floor.
    Free = 0,
    /// A wall or furniture.
    Occupied = 1,
    /// Never seen.
    Unknown = 2,
}

/// An occupancy grid, as Nav2 uses.
#[derive(Clone, Debug, PartialEq)]
pub struct FloorPlan {
    /// Cells across and down.
    pub size: Size,
    /// A cell's side in metres.
    pub resolution_m: f64,
    /// The x, y and yaw of the bottom left corner in the map frame.
    pub origin: [f64; 3],
    /// Rows from the top down.
    pub cells: Vec<Occupancy>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notch_of_an_l_shaped_room_is_outside() {
        let corners = vec![[0.0, 0.0], [4.0, 0.0], [4.0, 2.0], [2.0, 2.0], [2.0, 4.0], [0.0, 4.0]];
        let outline = Outline { room: "hall".into(), corners };
        assert_eq!(outline.signed_distance([3.0, 0.5]), -0.5);
        assert_eq!(outline.signed_distance([3.0, 3.5]), 1.0);
        assert_eq!(outline.signed_distance([1.0, 2.0]), -1.0);
    }
}
