//! Many short lists in one allocation.

use rayon::prelude::*;

/// List `i` is `items[starts[i]..starts[i + 1]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    /// `None` unless `starts` rises from 0 to the number of items.
    pub fn from_parts(starts: Vec<u32>, items: Vec<T>) -> Option<Self> {
        let sound = starts.first() == Some(&0) && starts.last() == Some(&(items.len() as u32)) && starts.is_sorted();
        sound.then_some(Self { starts, items })
    }

    /// Sorts `(list, item)` pairs into `count` lists, keeping their order.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self
    where
        T: Clone + Default,
    {
        let mut starts = vec![0u32; count + 2];
        pairs.clone().for_each(|(list, _)| starts[list + 2] += 1);
        (2..starts.len()).for_each(|list| starts[list] += starts[list - 1]);
        let mut items = vec![T::default(); starts[count + 1] as usize];
        // Filling a list moves its cursor, one place to the right of its start, to the next list's start.
        pairs.for_each(|(list, item)| {
            items[starts[list + 1] as usize] = item;
            starts[list + 1] += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// The same lists with each item changed, on all threads.
    pub fn map<U: Send>(&self, change: impl Fn(&T) -> U + Send + Sync) -> Lists<U>
    where
        T: Sync,
    {
        Lists { starts: self.starts.clone(), items: self.items.par_iter().map(change).collect() }
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|list| &self[list])
    }
}

impl<T> std::ops::Index<usize> for Lists<T> {
    type Output = [T];

    fn index(&self, list: usize) -> &[T] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = Self::default();
        lists.into_iter().for_each(|list| all.push(list));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_keeps_order_and_empty_lists() {
        let lists = Lists::grouped(4, [(2, 'a'), (0, 'b'), (2, 'c')].into_iter());
        assert_eq!(lists, [vec!['b'], vec![], vec!['a', 'c'], vec![]].into_iter().collect());
        assert_eq!(Lists::from_parts(vec![0, 2, 1], vec!['a']), None);
    }
}
