//! Worlds from glTF files: triangles, base colours and their textures. Glass is left out, so that light passes it.

use super::{Floor, Material, Object, Texture, Triangle, World, bounds, staging};
use crate::SimError;
use glam::{Affine2, Mat4, Vec2, Vec3A, Vec4};
use gltf::image::Format;
use gltf::mesh::Mode;
use rayon::prelude::*;
use std::path::Path;
use std::sync::Arc;

/// The longest side of a world: its floor is mapped in 5 cm cells.
const MAX_SIDE_M: f32 = 300.0;
const MAX_TRIANGLES: usize = 20_000_000;

pub fn read(path: &Path, seed: u64) -> Result<World, SimError> {
    let name = path.display().to_string();
    let mut world = World { name: name.clone(), seed, ..World::default() };
    // The glTF library indexes with the file's own numbers, and panics on some that are out of range.
    let loaded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| load(path, &mut world)));
    loaded
        .unwrap_or_else(|_| Err("its data is inconsistent".into()))
        .map_err(|cause| SimError::Gltf { path: path.into(), cause })?;
    let [least, most] = bounds(&world.triangles);
    let side_m = (most - least).max_element();
    if side_m > MAX_SIDE_M {
        return Err(SimError::TooLarge { world: name, side_m, limit_m: MAX_SIDE_M });
    }
    staging::stage(&mut world).ok_or(SimError::NoFloor { world: name, needed_m2: Floor::LEAST_M2 })?;
    Ok(world)
}

fn load(path: &Path, world: &mut World) -> Result<(), String> {
    check_attributes(path)?;
    let (document, buffers, images) = gltf::import(path).map_err(|error| error.to_string())?;
    let textures: Vec<_> = images.par_iter().map(|image| Arc::new(texture(image))).collect();
    let materials = document.materials().map(|material| {
        let base = material.pbr_metallic_roughness();
        let texture = base.base_color_texture().and_then(|info| textures.get(info.texture().source().index()).cloned());
        // glTF's factors are linear; ours are as displayed.
        Material {
            colour: Vec3A::from_vec4(base.base_color_factor().into()).max(Vec3A::ZERO).powf(1.0 / 2.2),
            texture,
            glows: false,
        }
    });
    world.materials = materials.chain([Material { colour: Vec3A::splat(0.8), texture: None, glows: false }]).collect();

    let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("it holds no scene")?;
    let map_from_gltf = Mat4::from_cols(Vec4::X, Vec4::Z, -Vec4::Y, Vec4::W);
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, map_from_gltf)).collect();
    let mut visited = vec![false; document.nodes().len()];
    while let Some((node, map_from_parent)) = pending.pop() {
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(format!("node {} has more than one parent", node.index()));
        }
        let (map_from_node, first) =
            (map_from_parent * Mat4::from_cols_array_2d(&node.transform().matrix()), world.triangles.len());
        pending.extend(node.children().map(|child| (child, map_from_node)));
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            add_primitive(world, &primitive, &buffers, map_from_node)?;
        }
        if world.triangles.len() > first {
            world.objects.push(Object { triangles: first..world.triangles.len(), movable: false });
        }
    }
    Ok(())
}

/// The library's own validation follows a mesh's attributes before it has checked that they exist.
fn check_attributes(path: &Path) -> Result<(), String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let file = gltf::Gltf::from_slice_without_validation(&bytes).map_err(|error| error.to_string())?;
    let root = file.document.into_json();
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut attributes = primitives.flat_map(|primitive| primitive.attributes.values());
    match attributes.find(|accessor| accessor.value() >= root.accessors.len()) {
        Some(missing) => Err(format!("a mesh uses accessor {missing}, which does not exist")),
        None => Ok(()),
    }
}

fn add_primitive(
    world: &mut World,
    primitive: &gltf::Primitive,
    buffers: &[gltf::buffer::Data],
    map_from_node: Mat4,
) -> Result<(), String> {
    let (material, reader) =
        (primitive.material(), primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &data.0[..])));
    let base = material.pbr_metallic_roughness();
    let clear = material.alpha_mode() == gltf::material::AlphaMode::Blend && base.base_color_factor()[3] < 0.5;
    if clear || material.transmission().is_some_and(|glass| glass.transmission_factor() > 0.5) {
        return Ok(());
    }
    let positions = reader.read_positions().ok_or("a mesh's positions are missing or cut short")?;
    let positions: Vec<Vec3A> = positions.map(|position| map_from_node.transform_point3a(position.into())).collect();
    let placed = base.base_color_texture().and_then(|info| info.texture_transform());
    let placed = placed.map_or(Affine2::IDENTITY, |by| {
        Affine2::from_scale_angle_translation(by.scale().into(), -by.rotation(), by.offset().into())
    });
    let uvs = reader.read_tex_coords(base.base_color_texture().map_or(0, |info| info.tex_coord()));
    let uvs: Vec<Vec2> =
        uvs.into_iter().flat_map(|uvs| uvs.into_f32()).map(|uv| placed.transform_point2(uv.into())).collect();
    let indices: Vec<u32> = reader
        .read_indices()
        .map_or_else(|| (0..positions.len() as u32).collect(), |indices| indices.into_u32().collect());
    if indices.iter().any(|&index| !positions.get(index as usize).is_some_and(|position| position.is_finite())) {
        return Err("a triangle's corner is missing or not a number".into());
    }
    // Both sides of every triangle are drawn, so their winding does not matter.
    let corners: Vec<[u32; 3]> = match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => indices.windows(3).map(|three| [three[0], three[1], three[2]]).collect(),
        Mode::TriangleFan => indices.windows(3).map(|three| [indices[0], three[1], three[2]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    };
    let material = material.index().unwrap_or(world.materials.len() - 1) as u32;
    let triangles = corners.into_iter().map(|picks| Triangle {
        corners: picks.map(|pick| positions[pick as usize]),
        uvs: picks.map(|pick| uvs.get(pick as usize).copied().unwrap_or_default()),
        material,
    });
    world.triangles.extend(triangles.filter(|triangle| triangle.cross().length_squared() > 0.0));
    if world.triangles.len() > MAX_TRIANGLES {
        Err(format!("it has more than {MAX_TRIANGLES} triangles"))
    } else {
        Ok(())
    }
}

fn texture(image: &gltf::image::Data) -> Texture {
    let (width, height) = (image.width as usize, image.height as usize);
    let (channels, bytes) = match image.format {
        Format::R8 => (1, 1),
        Format::R8G8 => (2, 1),
        Format::R8G8B8 => (3, 1),
        Format::R8G8B8A8 => (4, 1),
        Format::R16 => (1, 2),
        Format::R16G16 => (2, 2),
        Format::R16G16B16 => (3, 2),
        Format::R16G16B16A16 => (4, 2),
        // Only PNG and JPEG are decoded, and neither holds floats.
        Format::R32G32B32FLOAT | Format::R32G32B32A32FLOAT => return Texture::from_fn(1, 1, |_| Vec3A::ONE),
    };
    Texture::from_fn(width, height, |at| {
        let pixel = ((at.y * height as f32) as usize * width + (at.x * width as f32) as usize) * channels;
        // One or two channels are grey, with or without alpha. The last byte of a value is its highest.
        let value = |channel: usize| {
            image
                .pixels
                .get((pixel + if channels < 3 { 0 } else { channel } + 1) * bytes - 1)
                .map_or(0.0, |&byte| f32::from(byte))
        };
        Vec3A::new(value(0), value(1), value(2)) / 255.0
    })
}
