use std::{
    fmt,
    hash::Hash,
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

fn next_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A handle to an item of a [`Pool`]. It finds nothing once the item is removed.
pub struct Id<T> {
    index: u32,
    generation: u32,
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    /// The item's slot. Slots are filled in order, and reused after a removal.
    pub(crate) fn index(self) -> usize {
        self.index as usize
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        (self.index, self.generation) == (other.index, other.generation)
    }
}

impl<T> Eq for Id<T> {}

impl<T> Hash for Id<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.index, self.generation).hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Id({}v{})", self.index, self.generation)
    }
}

#[derive(Clone, Debug)]
struct Slot<T> {
    generation: u32,
    item: Option<Arc<T>>,
}

/// Items behind stable handles. A clone shares every item until one side changes it.
#[derive(Clone, Debug)]
pub struct Pool<T> {
    slots: Vec<Slot<T>>,
    free: Vec<u32>,
    /// New with each change of any pool, so two with the same stamp have the same items.
    stamp: u64,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new(), stamp: 0 }
    }
}

impl<T: Clone> Pool<T> {
    /// Stores `item`.
    pub fn add(&mut self, item: T) -> Id<T> {
        self.add_shared(Arc::new(item))
    }

    /// Stores an item that other pools may hold too.
    pub(crate) fn add_shared(&mut self, item: Arc<T>) -> Id<T> {
        self.stamp = next_stamp();
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: 0, item: None });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        slot.item = Some(item);
        Id { index, generation: slot.generation, kind: PhantomData }
    }

    /// Removes an item, if it is there.
    pub fn remove(&mut self, id: Id<T>) {
        if self.shared(id).is_some() {
            self.slots[id.index()] = Slot { generation: id.generation.wrapping_add(1), item: None };
            self.free.push(id.index);
            self.stamp = next_stamp();
        }
    }

    /// Puts `item` in the place of another, if that one is there.
    pub fn replace(&mut self, id: Id<T>, item: T) {
        self.replace_shared(id, Arc::new(item));
    }

    pub(crate) fn replace_shared(&mut self, id: Id<T>, item: Arc<T>) {
        if self.shared(id).is_some() {
            self.slots[id.index()].item = Some(item);
            self.stamp = next_stamp();
        }
    }

    /// Looks an item up.
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.shared(id).map(Arc::as_ref)
    }

    /// Looks an item up to change it. Renderers then examine it again, so ask only when needed.
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        let slot = self.slots.get_mut(id.index()).filter(|slot| slot.generation == id.generation)?;
        self.stamp = next_stamp();
        slot.item.as_mut().map(Arc::make_mut)
    }

    /// Every item with its handle.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.slots.iter().zip(0..).filter_map(|(slot, index)| {
            Some((Id { index, generation: slot.generation, kind: PhantomData }, slot.item.as_deref()?))
        })
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether neither pool has been changed since one was cloned from the other. It reads no item.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        self.stamp == other.stamp
    }

    /// Whether this pool and a clone of it still share the item, or both lack it.
    pub(crate) fn shares(&self, other: &Self, id: Id<T>) -> bool {
        self.shared(id).map(Arc::as_ptr) == other.shared(id).map(Arc::as_ptr)
    }

    pub(crate) fn shared(&self, id: Id<T>) -> Option<&Arc<T>> {
        self.slots.get(id.index()).filter(|slot| slot.generation == id.generation)?.item.as_ref()
    }
}
