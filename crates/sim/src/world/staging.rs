//! Works out what an imported world does not say: where its floor is, where lamps go, and what is furniture.

use super::{Floor, World, bounds};
use glam::{Vec2, Vec3A, Vec3Swizzles};
use std::collections::BTreeMap;

/// The largest level surfaces, which are tried as the floor.
const LEVELS_TRIED: usize = 5;
/// The headroom that a floor is judged with.
const ROBOT_HEIGHT_M: f32 = 0.5;
const LAMP_SPACING_M: f32 = 3.5;
const LAMP_HEIGHT_M: f32 = 2.1;
const LAMP_CLEARANCE_M: f32 = 0.6;
/// Furniture stands on the floor, and is within these sizes.
const FURNITURE_M: [Vec3A; 2] = [Vec3A::splat(0.2), Vec3A::new(2.4, 2.4, 1.3)];

/// `None` if there is no floor.
pub fn stage(world: &mut World) -> Option<()> {
    let (level, floor) = find_floor(world)?;
    world.triangles.iter_mut().flat_map(|triangle| &mut triangle.corners).for_each(|corner| corner.z -= level);

    let mut open: Vec<usize> = floor.drivable_cells().collect();
    open.sort_by(|&a, &b| floor.clearance_m[b].total_cmp(&floor.clearance_m[a]));
    let mut spots: Vec<Vec2> = Vec::new();
    for cell in open {
        let at = floor.grid.centre(cell);
        if spots.is_empty()
            || floor.clearance_m[cell] > LAMP_CLEARANCE_M
                && spots.iter().rev().all(|spot| spot.distance(at) > LAMP_SPACING_M)
        {
            spots.push(at);
        }
    }
    world.lamps = spots.iter().map(|spot| spot.extend(LAMP_HEIGHT_M).into()).collect();

    for object in &mut world.objects {
        let [least, most] = bounds(&world.triangles[object.triangles.clone()]);
        object.movable = least.z.abs() < 0.1
            && (most - least).cmpgt(FURNITURE_M[0]).all()
            && (most - least).cmplt(FURNITURE_M[1]).all();
    }
    Some(())
}

/// The lowest level with a good share of the most room to drive. A roof has more room, but lies higher.
fn find_floor(world: &World) -> Option<(f32, Floor)> {
    let mut areas: BTreeMap<i32, (f32, f32)> = BTreeMap::new();
    for triangle in &world.triangles {
        let (cross, z) = (triangle.cross(), triangle.corners[0].z);
        if cross.xy().length() < 0.02 * cross.z.abs() {
            let (area, moment) = areas.entry((z * 200.0).round() as i32).or_default();
            (*area, *moment) = (*area + cross.z.abs(), *moment + cross.z.abs() * z);
        }
    }
    let mut levels: Vec<(f32, f32)> = areas.into_values().collect();
    levels.sort_by(|a, b| b.0.total_cmp(&a.0));
    let floors = levels
        .iter()
        .take(LEVELS_TRIED)
        .map(|(area, moment)| (moment / area, Floor::new(world, moment / area, ROBOT_HEIGHT_M)));
    let mut floors: Vec<_> = floors.collect();
    let needed = floors.iter().map(|(_, floor)| 0.2 * floor.area_m2()).fold(Floor::LEAST_M2, f32::max);
    floors.retain(|(_, floor)| floor.area_m2() >= needed);
    // The underside of a thin slab passes for a floor too, so the top of that slab is taken.
    let lowest = floors.iter().map(|&(level, _)| level).reduce(f32::min)?;
    floors.into_iter().filter(|&(level, _)| level < lowest + 0.05).max_by(|a, b| a.0.total_cmp(&b.0))
}
