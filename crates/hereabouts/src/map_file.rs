//! The map file's container: a fixed preamble, then safetensors. `docs/map-format.md` describes it.

use crate::MapProblem;
use hereabouts_core::{Array, Arrays, ElementType};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use std::io::{self, Read, Write};

/// The newest version of the map file that this build reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = 1;

const MAGIC: [u8; 16] = *b"HEREABOUTS MAP\n\0";
const HEADER_KEY: &str = "hereabouts";
const TYPES: [(ElementType, Dtype); 6] = [
    (ElementType::U8, Dtype::U8),
    (ElementType::I8, Dtype::I8),
    (ElementType::U16, Dtype::U16),
    (ElementType::U32, Dtype::U32),
    (ElementType::F32, Dtype::F32),
    (ElementType::F64, Dtype::F64),
];

pub fn write(out: &mut dyn Write, header: String, arrays: &Arrays) -> io::Result<()> {
    let tensors = arrays.0.iter().map(|(name, array)| {
        let stored = TYPES.iter().find(|(element, _)| *element == array.element).map_or(Dtype::U8, |types| types.1);
        Ok((name, TensorView::new(stored, array.shape.to_vec(), &array.bytes).map_err(io::Error::other)?))
    });
    let tensors = tensors.collect::<io::Result<Vec<_>>>()?;
    let body = safetensors::serialize(tensors, Some([(HEADER_KEY.into(), header)].into())).map_err(io::Error::other)?;
    let (checksum, length) = (crc32fast::hash(&body).to_le_bytes(), (body.len() as u64).to_le_bytes());
    [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &checksum, &length, &body]
        .iter()
        .try_for_each(|part| out.write_all(part))
}

/// The header and the arrays. A foreign file is refused by its first bytes, however large it is.
pub fn read(mut file: impl Read) -> Result<(String, Arrays), MapProblem> {
    if next(&mut file)? != Some(MAGIC) {
        return Err(MapProblem::Foreign);
    }
    let (Some(version), Some(checksum), Some(length)) = (next(&mut file)?, next(&mut file)?, next(&mut file)?) else {
        return Err(damaged("it is cut short"));
    };
    match u32::from_le_bytes(version) {
        0 => return Err(damaged("its format version is 0")),
        1..=FORMAT_VERSION => {}
        newer => return Err(MapProblem::Newer(newer)),
    }
    let (mut body, length) = (Vec::new(), u64::from_le_bytes(length));
    file.read_to_end(&mut body)?;
    match (body.len() as u64).cmp(&length) {
        std::cmp::Ordering::Less => Err(damaged(format!("it is cut short, at {} of {length} bytes", body.len()))),
        std::cmp::Ordering::Greater => Err(damaged("it runs on past its stated length")),
        _ if crc32fast::hash(&body) != u32::from_le_bytes(checksum) => Err(damaged("its checksum does not match")),
        _ => unpack(&body),
    }
}

fn unpack(body: &[u8]) -> Result<(String, Arrays), MapProblem> {
    let (_, listing) = SafeTensors::read_metadata(body).map_err(damaged)?;
    let header = listing.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY)).ok_or(MapProblem::Foreign)?;
    let mut arrays = Arrays::default();
    for (name, tensor) in SafeTensors::deserialize(body).map_err(damaged)?.iter() {
        let element = TYPES.iter().find(|(_, stored)| *stored == tensor.dtype());
        let (Some(&(element, _)), Ok(shape)) = (element, tensor.shape().try_into()) else {
            return Err(damaged(format!("the array {name:?} has an unknown type or shape")));
        };
        arrays.0.insert(name.into(), Array { element, shape, bytes: tensor.data().to_vec() });
    }
    Ok((header.clone(), arrays))
}

/// `None` at the end of the file.
fn next<const N: usize>(file: &mut impl Read) -> io::Result<Option<[u8; N]>> {
    let mut bytes = Vec::new();
    file.take(N as u64).read_to_end(&mut bytes)?;
    Ok(bytes.try_into().ok())
}

pub fn damaged(cause: impl ToString) -> MapProblem {
    MapProblem::Damaged(cause.to_string())
}
