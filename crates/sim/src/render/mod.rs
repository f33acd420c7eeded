//! Drawing a world.
//!
//! A rasteriser finds which triangle each of four points of a pixel sees. Each of those triangles is then shaded once,
//! along the pixel's own ray through the real lens. Light is ray-traced onto surfaces the first time that they are seen.

mod exposure;
mod lighting;
mod lightmap;
mod optics;
mod raster;
mod shade;

use crate::world::{World, bounds};
pub use exposure::Exposure;
use glam::Vec3A;
pub use lighting::Light;
use lighting::Lighting;
use lightmap::Lightmaps;
pub use optics::Optics;
pub use shade::Renderer;

/// A world in one light. Drives through the same scene share its lighting, so keep it for as long as it is needed.
pub struct Scene {
    pub(crate) world: World,
    lighting: Lighting,
    lightmaps: Lightmaps,
    /// The centre and the radius of a ball around each object.
    balls: Vec<(Vec3A, f32)>,
    /// Each triangle's texels to a metre.
    texel_densities: Vec<f32>,
}

impl Scene {
    /// Lights a world.
    pub fn new(world: World, light: Light) -> std::sync::Arc<Self> {
        let boxes = world.objects.iter().map(|object| bounds(&world.triangles[object.triangles.clone()]));
        let densities = world.triangles.iter().map(|triangle| {
            let size = world.materials[triangle.material as usize]
                .texture
                .as_ref()
                .map_or_else(Default::default, |texture| texture.size());
            let [a, b, c] = triangle.uvs.map(|uv| uv * size);
            ((b - a).perp_dot(c - a).abs() / triangle.cross().length()).sqrt()
        });
        std::sync::Arc::new(Self {
            lighting: Lighting::new(&world, light),
            lightmaps: Lightmaps::new(&world),
            balls: boxes.map(|[least, most]| ((least + most) / 2.0, least.distance(most) / 2.0)).collect(),
            texel_densities: densities.collect(),
            world,
        })
    }
}
