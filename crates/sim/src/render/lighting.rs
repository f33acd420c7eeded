//! How much light reaches a point: from the sun, the windows, the lamps and the room around it.

use crate::world::{Window, World};
use glam::{Vec2, Vec3A};
use obvhs::bvh2::Bvh2;
use obvhs::ray::Ray;
use obvhs::triangle::Triangle;
use rand::RngExt;
use std::f32::consts::TAU;

/// Rays toward the room, toward each lamp or window, and toward the sun.
const AMBIENT_RAYS: usize = 16;
const SOURCE_RAYS: usize = 4;
/// Things nearer than this keep the room's own light from a point.
const AMBIENT_REACH_M: f32 = 0.5;
/// Lamps and windows fade out by this distance.
const SOURCE_REACH_M: f32 = 7.0;
const LAMP_RADIUS_M: f32 = 0.2;
/// Rays start this far off their surface.
const LIFT_M: f32 = 0.004;

hereabouts_core::choices! {
    /// The time of day.
    Light {
        /// A high sun and bright windows, with the lamps faint.
        #[default]
        Day = "day",
        /// A low, red sun from another side, with the lamps on.
        Dusk = "dusk",
        /// Lamps only, and dark windows.
        Night = "night",
    }
}

/// Strengths are linear red, green and blue. The sky's are as displayed.
struct Palette {
    ambient: [f32; 3],
    sun: [f32; 3],
    window: [f32; 3],
    lamp: [f32; 3],
    /// The sun's height, and its bearing from where it is by day.
    sun_angles: [f32; 2],
    /// At the horizon, overhead, and below the horizon.
    sky: [[f32; 3]; 3],
    lamp_glow: f32,
}

impl Light {
    fn palette(self) -> Palette {
        match self {
            Self::Day => Palette {
                ambient: [0.46, 0.47, 0.49],
                sun: [2.2, 2.05, 1.7],
                window: [1.0, 1.08, 1.2],
                lamp: [0.7, 0.68, 0.62],
                sun_angles: [0.65, 0.0],
                sky: [[0.97, 0.98, 1.0], [0.62, 0.78, 1.0], [0.72, 0.8, 0.66]],
                lamp_glow: 0.9,
            },
            Self::Dusk => Palette {
                ambient: [0.2, 0.17, 0.16],
                sun: [1.7, 0.8, 0.32],
                window: [0.42, 0.3, 0.3],
                lamp: [1.5, 1.2, 0.8],
                sun_angles: [0.2, -1.0],
                sky: [[0.95, 0.66, 0.45], [0.36, 0.38, 0.58], [0.25, 0.24, 0.2]],
                lamp_glow: 1.0,
            },
            Self::Night => Palette {
                ambient: [0.13, 0.105, 0.075],
                sun: [0.0; 3],
                window: [0.0; 3],
                lamp: [2.3, 1.8, 1.15],
                sun_angles: [0.0; 2],
                sky: [[0.08, 0.09, 0.17], [0.03, 0.04, 0.1], [0.03, 0.03, 0.05]],
                lamp_glow: 1.0,
            },
        }
    }
}

pub struct Lighting {
    palette: Palette,
    toward_sun: Vec3A,
    lamps: Vec<Vec3A>,
    windows: Vec<Window>,
    /// What casts shadows, in the order of the tree's leaves.
    casters: Vec<Triangle>,
    tree: Bvh2,
}

/// The lamps and windows that may reach a patch of surface.
pub struct Sources(Vec<Vec3A>, Vec<Window>);

impl Lighting {
    pub fn new(world: &World, light: Light) -> Self {
        let palette = light.palette();
        let bearing = hereabouts_core::seeded(world.seed).random_range(-2.0..-1.1) + palette.sun_angles[1];
        let (rise, run) = palette.sun_angles[0].sin_cos();
        let opaque = world.triangles.iter().filter(|triangle| !world.materials[triangle.material as usize].glows);
        let casters: Vec<_> =
            opaque.map(|triangle| triangle.corners).map(|[v0, v1, v2]| Triangle { v0, v1, v2 }).collect();
        let tree = obvhs::bvh2::builder::build_bvh2_from_tris(
            &casters,
            obvhs::BvhBuildParams::fast_build(),
            &mut Default::default(),
        );
        Self {
            toward_sun: (Vec2::from_angle(bearing) * run).extend(rise).into(),
            lamps: world.lamps.clone(),
            windows: if light == Light::Night { Vec::new() } else { world.windows.clone() },
            casters: tree.primitive_indices.iter().map(|&index| casters[index as usize]).collect(),
            tree,
            palette,
        }
    }

    pub fn lamp_glow(&self) -> f32 {
        self.palette.lamp_glow
    }

    /// The colour of what lies beyond the world.
    #[inline]
    pub fn sky(&self, direction: Vec3A) -> Vec3A {
        let [horizon, zenith, ground] = self.palette.sky.map(Vec3A::from);
        if direction.z > 0.0 {
            horizon.lerp(zenith, direction.z.sqrt())
        } else {
            horizon.lerp(ground, (-8.0 * direction.z).min(1.0))
        }
    }

    pub fn sources_near(&self, centre: Vec3A, radius_m: f32) -> Sources {
        let near = |source: Vec3A| source.distance(centre) < SOURCE_REACH_M + radius_m;
        Sources(
            self.lamps.iter().copied().filter(|&lamp| near(lamp)).collect(),
            self.windows.iter().copied().filter(|window| near(window.centre)).collect(),
        )
    }

    /// What a colour at this point is multiplied by for display. The sun's edge is averaged over the two `spans`.
    ///
    /// Every point uses the same pattern of rays, since noise would add detail that no real wall has.
    pub fn brightness(&self, sources: &Sources, point: Vec3A, normal: Vec3A, spans: [Vec3A; 2]) -> Vec3A {
        let (point, (across, along)) = (point + normal * LIFT_M, normal.any_orthonormal_pair());
        let open = share_open(AMBIENT_RAYS, |disc| {
            self.is_clear(
                point,
                across * disc.x + along * disc.y + normal * (1.0 - disc.length_squared()).sqrt(),
                AMBIENT_REACH_M,
            )
        });
        // Surfaces that face different ways must differ even in shade, or edges would vanish.
        let mut light =
            Vec3A::from(self.palette.ambient) * (0.35 + 0.65 * open) * (1.0 + normal.dot(Vec3A::new(0.1, 0.05, 0.08)));
        if self.palette.sun[0] > 0.0 && normal.dot(self.toward_sun) > 0.0 {
            let lit = share_open(SOURCE_RAYS, |disc| {
                self.is_clear(point + (spans[0] * disc.x + spans[1] * disc.y) * 0.7, self.toward_sun, f32::MAX)
            });
            light += Vec3A::from(self.palette.sun) * normal.dot(self.toward_sun) * lit;
        }
        for &lamp in &sources.0 {
            light += Vec3A::from(self.palette.lamp)
                * self.arriving(point, normal, lamp, [Vec3A::X, Vec3A::Y].map(|axis| axis * LAMP_RADIUS_M));
        }
        for &Window { centre, inward, size } in &sources.1 {
            let facing = (point - centre).normalize_or_zero().dot(inward);
            if facing > 0.0 {
                let spans = [inward.cross(Vec3A::Z) * size.x / 2.0, Vec3A::Z * size.y / 2.0];
                light += Vec3A::from(self.palette.window)
                    * facing
                    * size.element_product()
                    * self.arriving(point, normal, centre, spans);
            }
        }
        // A camera's shoulder, then its gamma.
        (1.6 * light / (0.85 + light)).powf(1.0 / 2.0)
    }

    /// The share of a unit source that falls on a point.
    fn arriving(&self, point: Vec3A, normal: Vec3A, source: Vec3A, spans: [Vec3A; 2]) -> f32 {
        let (direction, distance) = (source - point).normalize_and_length();
        let unshaded =
            normal.dot(direction) * (1.0 - (distance / SOURCE_REACH_M).powi(4)).max(0.0) / (distance * distance + 1.0);
        if unshaded <= 0.0 {
            return 0.0;
        }
        let lit = share_open(SOURCE_RAYS, |disc| {
            let (direction, distance) = (source + spans[0] * disc.x + spans[1] * disc.y - point).normalize_and_length();
            self.is_clear(point, direction, distance)
        });
        unshaded * lit
    }

    fn is_clear(&self, from: Vec3A, direction: Vec3A, distance: f32) -> bool {
        self.tree.ray_traverse_miss(Ray::new(from, direction, 0.0, distance), |ray, index| {
            self.casters[index].intersect(ray)
        })
    }
}

/// The share of `count` points, spread over the unit disc in a sunflower's spiral, that pass `test`.
fn share_open(count: usize, test: impl Fn(Vec2) -> bool) -> f32 {
    let turns =
        std::iter::successors(Some(Vec2::from_angle(0.4)), |turn| Some(turn.rotate(Vec2::from_angle(TAU * 0.381_966))));
    let points = turns.take(count).enumerate().map(|(index, turn)| turn * ((index as f32 + 0.5) / count as f32).sqrt());
    points.filter(|&point| test(point)).count() as f32 / count as f32
}
