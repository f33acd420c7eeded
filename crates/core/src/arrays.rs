//! Named arrays of numbers: the form in which a method hands its data to the map file.

use crate::Choice;
use std::collections::BTreeMap;

/// The number types that an array may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ElementType {
    U8,
    I8,
    U16,
    U32,
    F32,
    F64,
}

/// A number that an array may hold.
pub trait Element: bytemuck::Pod + Into<f64> {
    /// Its tag.
    const TYPE: ElementType;
}

macro_rules! elements {
    ($($number:ty => $tag:ident),*) => {
        $(impl Element for $number { const TYPE: ElementType = ElementType::$tag; })*
    };
}
elements!(u8 => U8, i8 => I8, u16 => U16, u32 => U32, f32 => F32, f64 => F64);

const _: () = assert!(cfg!(target_endian = "little"), "arrays are copied to and from little-endian files as they are");

const DESCRIPTOR_VERSION: &str = "descriptor_version";
/// Stands for an absent index.
const NO_INDEX: u32 = u32::MAX;

/// Rows of equal width.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The type of the numbers.
    pub element: ElementType,
    /// Rows and columns.
    pub shape: [usize; 2],
    /// The numbers, row by row.
    pub bytes: Vec<u8>,
}

/// Why stored arrays do not make a model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ArrayError {
    /// The named array is absent.
    #[error("it lacks the array `{0}`")]
    Missing(String),
    /// The named array has the wrong type, shape or contents.
    #[error("its array `{0}` does not fit the rest")]
    Invalid(String),
    /// The data was made for descriptors that this build does not compute.
    #[error("it was made with version {found} of the image descriptors, but this build has version {supported}")]
    Version {
        /// The version stored.
        found: u32,
        /// The version computed here.
        supported: u32,
    },
}

/// Arrays by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrays(pub BTreeMap<String, Array>);

impl Arrays {
    /// Stores `values` as rows of `width`.
    pub fn put<T: Element>(&mut self, name: &str, width: usize, values: &[T]) {
        let (shape, bytes) = ([values.len() / width.max(1), width], bytemuck::cast_slice(values).to_vec());
        self.0.insert(name.into(), Array { element: T::TYPE, shape, bytes });
    }

    /// The finite numbers of an array with rows of `width`; `rows` is checked where given.
    pub fn get<T: Element>(&self, name: &str, rows: Option<usize>, width: usize) -> Result<Vec<T>, ArrayError> {
        let array = self.0.get(name).ok_or_else(|| ArrayError::Missing(name.into()))?;
        let values: Vec<T> = bytemuck::pod_collect_to_vec(&array.bytes);
        let fits = array.element == T::TYPE
            && array.shape == [rows.unwrap_or(array.shape[0]), width]
            && Some(values.len()) == array.shape[0].checked_mul(width)
            && values.iter().all(|&value| value.into().is_finite());
        if fits { Ok(values) } else { Err(ArrayError::Invalid(name.into())) }
    }

    /// As [`Self::get`], in rows of a fixed width.
    pub fn rows<T: Element, const N: usize>(&self, name: &str, rows: Option<usize>) -> Result<Vec<[T; N]>, ArrayError> {
        Ok(self.get(name, rows, N)?.as_chunks().0.to_vec())
    }

    /// Stores indices that may be absent, one to a row.
    pub fn put_indices(&mut self, name: &str, indices: impl Iterator<Item = Option<usize>>) {
        self.put(name, 1, &indices.map(|index| index.map_or(NO_INDEX, |index| index as u32)).collect::<Vec<_>>());
    }

    /// What [`Self::put_indices`] stored, checked to lie below `count`.
    pub fn indices(&self, name: &str, count: usize) -> Result<Vec<Option<usize>>, ArrayError> {
        let checked = |stored: u32| match stored {
            NO_INDEX => Ok(None),
            index if (index as usize) < count => Ok(Some(index as usize)),
            _ => Err(ArrayError::Invalid(name.into())),
        };
        self.get(name, None, 1)?.into_iter().map(checked).collect()
    }

    /// The number of columns of an array.
    pub fn width(&self, name: &str) -> Result<usize, ArrayError> {
        Ok(self.0.get(name).ok_or_else(|| ArrayError::Missing(name.into()))?.shape[1])
    }

    /// Stores one of a few alternatives.
    pub fn put_choice(&mut self, name: &str, choice: impl Choice) {
        self.put(name, 1, &[choice.index() as u8]);
    }

    /// What [`Self::put_choice`] stored.
    pub fn choice<C: Choice>(&self, name: &str) -> Result<C, ArrayError> {
        let [index]: [u8; 1] = self.row(name)?;
        Ok(C::ALL.get(usize::from(index)).ok_or_else(|| ArrayError::Invalid(name.into()))?.1)
    }

    /// Records the version of the image descriptors that the rest was made from.
    pub fn put_descriptor_version(&mut self, version: u32) {
        self.put(DESCRIPTOR_VERSION, 1, &[version]);
    }

    /// Fails unless [`Self::put_descriptor_version`] stored this version.
    pub fn check_descriptor_version(&self, supported: u32) -> Result<(), ArrayError> {
        let [found] = self.row(DESCRIPTOR_VERSION)?;
        if found == supported { Ok(()) } else { Err(ArrayError::Version { found, supported }) }
    }

    /// The only row of an array.
    pub fn row<T: Element, const N: usize>(&self, name: &str) -> Result<[T; N], ArrayError> {
        Ok(self.rows(name, Some(1))?[0])
    }
}
