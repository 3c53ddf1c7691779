//! Numbered storage that remembers what changed, for undo and for views.

use std::{collections::BTreeSet, ops::Index};

/// Slots that share a stamp, so that a search for changes skips the quiet ones.
const PAGE: usize = 256;

/// The earlier contents of some slots.
pub type Journal<T> = Vec<(u32, Option<T>)>;

/// The lowest free slot is always filled first, so what happens next depends on the contents
/// alone, and not on whether they came from strokes, an undo or a file.
#[derive(Clone)]
pub struct Slots<T> {
    items: Vec<Option<T>>,
    free: BTreeSet<u32>,
    clock: u64,
    stamps: Vec<u64>,
    page_stamps: Vec<u64>,
    journal: Journal<T>,
    journal_start: u64,
}

impl<T: Copy> Slots<T> {
    pub fn new() -> Self {
        Self {
            items: Vec::new(),
            free: BTreeSet::new(),
            clock: 0,
            stamps: Vec::new(),
            page_stamps: Vec::new(),
            journal: Vec::new(),
            journal_start: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.items.len() - self.free.len()
    }

    pub fn get(&self, id: u32) -> Option<&T> {
        self.items.get(id as usize)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        (0..).zip(&self.items).filter_map(|(id, item)| Some((id, item.as_ref()?)))
    }

    /// The slot to fill next.
    pub fn vacancy(&self) -> u32 {
        self.free.first().copied().unwrap_or(self.items.len() as u32)
    }

    /// Fills or empties a slot, and returns what it held.
    pub fn put(&mut self, id: u32, item: Option<T>) -> Option<T> {
        let index = id as usize;
        if index >= self.items.len() {
            self.free.extend(self.items.len() as u32..=id);
            self.items.resize(index + 1, None);
            self.stamps.resize(index + 1, 0);
            self.page_stamps.resize(index / PAGE + 1, 0);
        }
        let old = std::mem::replace(&mut self.items[index], item);
        match (&old, &item) {
            (None, Some(_)) => _ = self.free.remove(&id),
            (Some(_), None) => _ = self.free.insert(id),
            _ => {}
        }
        if self.stamps[index] <= self.journal_start {
            self.journal.push((id, old));
        }
        self.clock += 1;
        self.stamps[index] = self.clock;
        self.page_stamps[index / PAGE] = self.clock;
        old
    }

    /// What the slots changed since the last call held at that time.
    pub fn take_journal(&mut self) -> Journal<T> {
        self.journal_start = self.clock;
        std::mem::take(&mut self.journal)
    }

    /// A time to give to [`Self::changed_since`] later. Zero is before everything.
    pub fn clock(&self) -> u64 {
        self.clock
    }

    pub fn changed_since(&self, clock: u64) -> impl Iterator<Item = u32> {
        let pages = self.stamps.chunks(PAGE).zip(&self.page_stamps).enumerate();
        pages.filter(move |(_, (_, stamp))| **stamp > clock).flat_map(move |(page, (stamps, _))| {
            ((page * PAGE) as u32..).zip(stamps).filter(move |(_, stamp)| **stamp > clock).map(|(id, _)| id)
        })
    }
}

impl<T: Copy> Index<u32> for Slots<T> {
    type Output = T;

    fn index(&self, id: u32) -> &T {
        self.get(id).expect("only filled slots are referred to")
    }
}

/// A set of slot numbers whose cost follows its size, not the largest number.
#[derive(Clone, Default)]
pub struct SlotSet {
    marks: Vec<bool>,
    members: Vec<u32>,
}

impl SlotSet {
    pub fn insert(&mut self, id: u32) {
        if !std::mem::replace(entry(&mut self.marks, id), true) {
            self.members.push(id);
        }
    }

    pub fn contains(&self, id: u32) -> bool {
        self.marks.get(id as usize) == Some(&true)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Empties the set, and returns its members in order.
    pub fn take(&mut self) -> Vec<u32> {
        let mut members = std::mem::take(&mut self.members);
        members.iter().for_each(|&id| self.marks[id as usize] = false);
        members.sort_unstable();
        members
    }
}

impl Extend<u32> for SlotSet {
    fn extend<I: IntoIterator<Item = u32>>(&mut self, ids: I) {
        ids.into_iter().for_each(|id| self.insert(id));
    }
}

/// A slot's entry in a table kept beside the slots, which grows to hold it.
pub fn entry<T: Default>(table: &mut Vec<T>, id: u32) -> &mut T {
    if table.len() <= id as usize {
        table.resize_with(id as usize + 1, T::default);
    }
    &mut table[id as usize]
}
