//! Colours each pixel.

use super::optics::PixelRay;
use super::raster::{Canvas, NOTHING};
use super::{Exposure, Optics, Scene};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};
use hereabouts_core::{Channels, Image, ImageError, Pose};

/// Working memory for one thread.
#[derive(Default)]
pub struct Renderer {
    canvas: Canvas,
    colours: Vec<Vec3A>,
}

impl Renderer {
    /// Draws what a camera sees, in colour.
    pub fn render(
        &mut self,
        scene: &Scene,
        optics: &Optics,
        map_from_optical: &Pose,
        exposure: &Exposure,
        image: &mut Image,
    ) -> Result<(), ImageError> {
        let pose = map_from_optical.cast::<f32>();
        let turn = Quat::from_array(pose.rotation.coords.into());
        self.canvas.draw(
            scene,
            optics,
            Affine3A::from_rotation_translation(turn, Vec3::from_array(pose.translation.vector.into())).inverse(),
        );
        let (canvas, map_from_optical) = (&self.canvas, Mat3A::from_quat(turn));
        self.colours.clear();
        self.colours.extend(optics.rays.iter().map(|ray| {
            let seen = ray.samples.map(|sample| canvas.nearest[sample as usize]);
            let mut colour = Vec3A::ZERO;
            for (place, &facet) in seen.iter().enumerate().filter(|_| ray.spread > 0.0) {
                if !seen[..place].contains(&facet) {
                    let count = seen.iter().filter(|&&other| other == facet).count();
                    colour += shade(scene, canvas, facet, ray, &map_from_optical) * (count as f32 / 4.0);
                    if count == 4 {
                        break;
                    }
                }
            }
            colour
        }));
        exposure.develop(&self.colours, optics.size, image.reshape(optics.size, Channels::Rgb)?);
        Ok(())
    }
}

#[inline]
fn shade(scene: &Scene, canvas: &Canvas, facet: u32, ray: &PixelRay, map_from_optical: &Mat3A) -> Vec3A {
    let direction = Vec3A::from(ray.point.extend(1.0));
    if facet == NOTHING {
        return scene.lighting.sky(*map_from_optical * direction.normalize());
    }
    let facet = &canvas.facets[facet as usize];
    let triangle = &scene.world.triangles[facet.triangle as usize];
    let material = &scene.world.materials[triangle.material as usize];
    if material.glows {
        return material.colour * scene.lighting.lamp_glow();
    }
    // At an edge the pixel's centre may miss the triangle, and then takes a point on its border.
    let scaled = (facet.weights * direction).max(Vec3A::splat(1e-9));
    let depth = scaled.element_sum().recip();
    let weights = scaled * depth;
    let colour =
        material.colour * scene.lightmaps.at(&scene.lighting, facet.triangle as usize, triangle, facet.back, weights);
    let Some(texture) = &material.texture else { return colour };
    // A slanted surface stretches the pixel one way; the mean of the two lengths trades blur against shimmer.
    let range = depth * direction.length();
    let footprint =
        ray.spread * range * (range / facet.distance).sqrt() * scene.texel_densities[facet.triangle as usize];
    colour
        * texture
            .sample(triangle.uvs[0] * weights.x + triangle.uvs[1] * weights.y + triangle.uvs[2] * weights.z, footprint)
}
