//! Working memory for kernels that write all that they later read.

use std::ops::{Deref, DerefMut, Range};

const CACHE_LINE: usize = 64;

/// Starts on a cache line, since a vector across two lines takes twice as long to store.
#[derive(Default)]
pub struct Buffer<T> {
    held: Vec<T>,
    used: Range<usize>,
}

impl<T: Copy + Default> Buffer<T> {
    /// Its values are then left over from any earlier use. Clearing them for each pyramid level costs too much.
    pub fn set_len(&mut self, len: usize) {
        if self.held.len() < len + CACHE_LINE {
            self.held = vec![T::default(); len + CACHE_LINE];
        }
        let start = self.held.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        self.used = start..start + len;
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.held[self.used.clone()]
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.held[self.used.clone()]
    }
}
