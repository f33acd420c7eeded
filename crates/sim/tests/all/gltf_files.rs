use crate::{image, noiseless};
use hereabouts_core::{Camera, Lens, LensModel, Mount, Size};
use hereabouts_sim::{Drive, Light, Scene, SimError, World, simulate};
use nalgebra::{Point3, Vector2};

/// Four corners in glTF's axes, and whether it is red.
type Quad = ([[f32; 3]; 4], bool);

/// Five metres above the origin, to check that the floor is found.
const FLOOR: Quad = ([[-2.0, 5.0, -2.0], [2.0, 5.0, -2.0], [2.0, 5.0, 2.0], [-2.0, 5.0, 2.0]], false);
/// Centred on the map's (8, 3, 1).
const MARKER: Quad = ([[8.0, 5.8, -3.2], [8.0, 5.8, -2.8], [8.0, 6.2, -2.8], [8.0, 6.2, -3.2]], true);

fn glb(quads: &[Quad]) -> Vec<u8> {
    let data: Vec<u8> = quads.iter().flat_map(|quad| quad.0).flatten().flat_map(f32::to_le_bytes).collect();
    let list = |entry: &dyn Fn(usize) -> String| (0..quads.len()).map(entry).collect::<Vec<_>>().join(",");
    let accessors = list(&|at| {
        format!(
            r#"{{"bufferView":0,"byteOffset":{},"componentType":5126,"count":4,"type":"VEC3","min":[0,0,0],"max":[1,1,1]}}"#,
            48 * at
        )
    });
    let primitives =
        list(&|at| format!(r#"{{"attributes":{{"POSITION":{at}}},"mode":6,"material":{}}}"#, u8::from(quads[at].1)));
    let mut json = format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0}}],"meshes":[{{"primitives":[{primitives}]}}],
        "materials":[{{}},{{"pbrMetallicRoughness":{{"baseColorFactor":[1,0,0,1]}}}}],"accessors":[{accessors}],
        "bufferViews":[{{"buffer":0,"byteLength":{0}}}],"buffers":[{{"byteLength":{0}}}]}}"#,
        data.len()
    );
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let word = |value: usize| (value as u32).to_le_bytes();
    [
        b"glTF",
        &word(2),
        &word(28 + json.len() + data.len()),
        &word(json.len()),
        b"JSON",
        json.as_bytes(),
        &word(data.len()),
        b"BIN\0",
        &data,
    ]
    .concat()
}

fn open(bytes: &[u8]) -> Result<World, SimError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    World::from_gltf(file.path(), 0)
}

#[test]
fn a_marker_appears_where_each_lens_model_projects_it() {
    let scene = Scene::new(open(&glb(&[FLOOR, MARKER])).unwrap(), Light::Day);
    let models = [
        (LensModel::PlumbBob, &[-0.15, 0.02, 0.004][..]),
        (LensModel::RationalPolynomial, &[0.1, 0.0, 0.0, 0.0, 0.0, 0.3]),
        (LensModel::Equidistant, &[0.02]),
    ];
    for (model, terms) in models {
        let lens = Lens::new(Size { width: 320, height: 240 }, [220.0; 2], [163.0, 117.0], model, terms).unwrap();
        let camera = Camera { lens, mount: Mount::from_xyz_rpy([0.1, 0.05, 0.6], [0.1, 0.05, 0.3]) };
        let drive = simulate(&scene, &camera, &noiseless(Drive::Survey, Some(60))).unwrap();
        let in_view = drive.truth.iter().enumerate().filter_map(|(frame, base)| {
            let seen = (base * camera.mount.base_from_optical).inverse() * Point3::new(8.0, 3.0, 1.0);
            (seen.z > 1.8 * seen.x.abs()).then(|| (frame, lens.project(seen.coords.xy() / seen.z).pixel))
        });
        let misses = in_view.map(|(frame, expected)| {
            let (image, mut sum) = (image(&drive.run, frame), nalgebra::Vector3::zeros());
            for (index, pixel) in
                image.pixels().chunks(3).enumerate().filter(|(_, pixel)| pixel[0] > pixel[1].saturating_add(20))
            {
                sum +=
                    Vector2::new((index % 320) as f64, (index / 320) as f64).push(1.0) * f64::from(pixel[0] - pixel[1]);
            }
            (sum.xy() / sum.z - expected).norm()
        });
        let misses: Vec<f64> = misses.collect();
        assert!(misses.len() > 4 && misses.iter().all(|&miss| miss < 0.4), "{model:?} {misses:?}");
    }
}

#[test]
fn a_file_without_a_floor_or_in_millimetres_is_refused() {
    assert!(open(&glb(&[MARKER])).err().unwrap().to_string().contains("no floor to drive on"));
    let huge = (FLOOR.0.map(|corner| corner.map(|metres| metres * 1000.0)), false);
    assert!(open(&glb(&[huge])).err().unwrap().to_string().contains("unit is the metre"));
}

#[test]
fn a_damaged_file_is_refused() {
    let whole = glb(&[FLOOR]);
    let replaced = |from: &str, to: &str| {
        let at = whole.windows(from.len()).position(|text| text == from.as_bytes()).unwrap();
        [&whole[..at], to.as_bytes(), &whole[at + to.len()..]].concat()
    };
    let missing_accessor = open(&replaced("\"POSITION\":0", "\"POSITION\":3")).err().unwrap().to_string();
    assert!(missing_accessor.contains("accessor 3"), "{missing_accessor}");
    let not_a_number = glb(&[([[f32::NAN; 3]; 4], false)]);
    for bytes in [
        &b"solid cube"[..],
        &whole[..whole.len() - 9],
        &whole[..30],
        &replaced("\"count\":4", "\"count\":9"),
        &replaced("\"mesh\":0", "\"mesh\":7"),
        &not_a_number,
    ] {
        assert!(matches!(open(bytes), Err(SimError::Gltf { .. })));
    }
}
