//! The rows that a network is trained on.

/// A table's numbers, row by row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// From 0 to 1 in steps of 1/255, in a quarter of the memory.
    Bytes(Vec<u8>),
    /// Any numbers.
    Floats(Vec<f32>),
}

/// Rows of equal width.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Table {
    pub width: usize,
    pub values: Values,
}

impl Table {
    /// How many rows it has.
    pub fn rows(&self) -> usize {
        let count = match &self.values {
            Values::Bytes(values) => values.len(),
            Values::Floats(values) => values.len(),
        };
        count / self.width.max(1)
    }

    /// Copies a row into `out`.
    #[inline(always)]
    pub fn copy_row(&self, row: usize, out: &mut [f32]) {
        match &self.values {
            Values::Floats(values) => out.copy_from_slice(&values[row * self.width..][..self.width]),
            Values::Bytes(values) => Self::widen(&values[row * self.width..][..self.width], out),
        }
    }

    /// What bytes stand for.
    #[inline(always)]
    pub fn widen(bytes: &[u8], out: &mut [f32]) {
        for (out, &byte) in out.iter_mut().zip(bytes) {
            *out = f32::from(byte) * (1.0 / 255.0);
        }
    }

    /// The chosen rows, one after another.
    pub fn select(&self, rows: impl ExactSizeIterator<Item = usize>) -> Vec<f32> {
        let mut selected = vec![0.0; rows.len() * self.width];
        selected.chunks_exact_mut(self.width).zip(rows).for_each(|(out, row)| self.copy_row(row, out));
        selected
    }
}
