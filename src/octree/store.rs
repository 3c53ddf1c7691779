//! Storage that hands out ranges, takes them back, and remembers what the GPU has not seen yet.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

/// Best-fit allocation of ranges, with freed neighbours joined.
#[derive(Clone, Debug, Default)]
pub struct Allocator {
    /// Start to end.
    free: BTreeMap<u32, u32>,
    /// The same ranges, as length and start.
    by_length: BTreeSet<(u32, u32)>,
    end: u32,
}

impl Allocator {
    pub fn allocate(&mut self, count: usize) -> Range<u32> {
        let count = count as u32;
        if count == 0 {
            return 0..0;
        }
        let Some(&(length, start)) = self.by_length.range((count, 0)..).next() else {
            self.end += count;
            return self.end - count..self.end;
        };
        self.take(start);
        if count < length {
            self.put(start + count..start + length);
        }
        start..start + count
    }

    pub fn release(&mut self, range: Range<u32>) {
        if range.is_empty() {
            return;
        }
        let before = self.free.range(..range.start).next_back().filter(|&(_, &end)| end == range.start);
        let start = before.map_or(range.start, |(&start, _)| start);
        self.take(start);
        let end = self.take(range.end).unwrap_or(range.end);
        if end == self.end {
            self.end = start;
        } else {
            self.put(start..end);
        }
    }

    /// Where the last range in use ends.
    pub fn end(&self) -> u32 {
        self.end
    }

    fn put(&mut self, range: Range<u32>) {
        self.free.insert(range.start, range.end);
        self.by_length.insert((range.end - range.start, range.start));
    }

    /// Removes the free range that begins at `start`, and gives its end.
    fn take(&mut self, start: u32) -> Option<u32> {
        self.free.remove(&start).inspect(|end| _ = self.by_length.remove(&(end - start, start)))
    }
}

/// An array that is mirrored on the GPU.
#[derive(Clone, Debug, Default)]
pub struct Store<T> {
    items: Vec<T>,
    dirty: Vec<Range<u32>>,
}

impl<T: Clone + Default + PartialEq> Store<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The items of `range`, to be overwritten. The array grows to hold them.
    pub fn edit(&mut self, range: Range<u32>) -> &mut [T] {
        if range.end as usize > self.items.len() {
            self.items.resize(range.end as usize, T::default());
        }
        match self.dirty.last_mut() {
            Some(last) if (last.start..=last.end).contains(&range.start) => {
                last.end = last.end.max(range.end)
            }
            _ => self.dirty.push(range.clone()),
        }
        &mut self.items[range.start as usize..range.end as usize]
    }

    fn write(&mut self, start: u32, items: &[T]) {
        let range = start..start + items.len() as u32;
        if start as usize == self.items.len() {
            self.items.extend_from_slice(items);
            self.edit(range);
        } else {
            self.edit(range).clone_from_slice(items);
        }
    }

    /// Writes `parts`, each to its range, with one allocation at most.
    pub fn write_all<'a>(&mut self, parts: impl Iterator<Item = (&'a Range<u32>, &'a Vec<T>)> + Clone)
    where
        T: 'a,
    {
        let end = parts.clone().map(|(range, _)| range.end as usize).max().unwrap_or(0);
        self.items.reserve(end.saturating_sub(self.items.len()));
        parts.for_each(|(range, items)| self.write(range.start, items));
    }

    /// Keeps `length` items, and counts all of them as written.
    pub fn restart(&mut self, length: u32) {
        self.items.truncate(length as usize);
        self.dirty.clear();
        self.dirty.push(0..self.items.len() as u32);
    }

    /// Writes one item, unless it is there already.
    pub fn set(&mut self, index: u32, item: T) {
        if self.items.get(index as usize) != Some(&item) {
            self.edit(index..index + 1)[0] = item;
        }
    }

    /// The ranges written since the last call, in order, with close ones joined.
    pub fn take_dirty(&mut self) -> Vec<Range<usize>> {
        /// Copying this many unchanged items costs less than starting another copy.
        const BRIDGE: usize = 64;
        self.dirty.sort_unstable_by_key(|range| range.start);
        let mut joined: Vec<Range<usize>> = Vec::new();
        for range in self.dirty.drain(..).filter(|range| !range.is_empty()) {
            let (start, end) = (range.start as usize, range.end as usize);
            match joined.last_mut() {
                Some(last) if start <= last.end + BRIDGE => last.end = last.end.max(end),
                _ => joined.push(start..end),
            }
        }
        joined
    }
}
