use std::{fmt, hash::Hash, marker::PhantomData, sync::Arc};

/// Slots that are copied together when a shared one changes, and skipped together when pools are compared.
const CHUNK: usize = 64;

/// A handle to an item of a [`Pool`]. It finds nothing once the item is removed.
pub struct Id<T> {
    index: u32,
    generation: u32,
    kind: PhantomData<fn() -> T>,
}

impl<T> Id<T> {
    /// The item's slot. Slots are filled in order, and reused after a removal.
    pub fn index(self) -> usize {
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

/// Items behind stable handles. A clone takes constant time, and shares every item until one side changes it.
#[derive(Clone, Debug)]
pub struct Pool<T> {
    chunks: Arc<Vec<Arc<Vec<Slot<T>>>>>,
    free: Arc<Vec<u32>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { chunks: Arc::default(), free: Arc::default() }
    }
}

impl<T: Clone> Pool<T> {
    /// Stores `item`.
    pub fn add(&mut self, item: T) -> Id<T> {
        self.add_shared(Arc::new(item))
    }

    /// Stores an item that other pools may hold too.
    pub fn add_shared(&mut self, item: Arc<T>) -> Id<T> {
        let index = Arc::make_mut(&mut self.free).pop().unwrap_or_else(|| {
            let (index, chunks) = (self.slot_count(), Arc::make_mut(&mut self.chunks));
            chunks.resize_with(index / CHUNK + 1, Arc::default);
            Arc::make_mut(&mut chunks[index / CHUNK]).push(Slot { generation: 0, item: None });
            index as u32
        });
        let slot = self.slot_mut(index as usize);
        slot.item = Some(item);
        Id { index, generation: slot.generation, kind: PhantomData }
    }

    /// Removes an item, if it is there.
    pub fn remove(&mut self, id: Id<T>) {
        if self.shared(id).is_some() {
            *self.slot_mut(id.index()) = Slot { generation: id.generation.wrapping_add(1), item: None };
            Arc::make_mut(&mut self.free).push(id.index);
        }
    }

    /// Puts `item` in the place of another, if that one is there.
    pub fn replace(&mut self, id: Id<T>, item: T) {
        self.replace_shared(id, Arc::new(item));
    }

    /// Like [`Self::replace`], with an item that other pools may hold too.
    pub fn replace_shared(&mut self, id: Id<T>, item: Arc<T>) {
        if self.shared(id).is_some() {
            self.slot_mut(id.index()).item = Some(item);
        }
    }

    /// Looks an item up.
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        self.shared(id).map(Arc::as_ref)
    }

    /// Looks an item up to change it. Renderers then examine it again, so ask only when needed.
    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        self.shared(id)?;
        self.slot_mut(id.index()).item.as_mut().map(Arc::make_mut)
    }

    fn slot_mut(&mut self, index: usize) -> &mut Slot<T> {
        &mut Arc::make_mut(&mut Arc::make_mut(&mut self.chunks)[index / CHUNK])[index % CHUNK]
    }

    /// Every item with its handle.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.chunks.iter().flat_map(|chunk| chunk.iter()).zip(0..).filter_map(|(slot, index)| {
            Some((Id { index, generation: slot.generation, kind: PhantomData }, slot.item.as_deref()?))
        })
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.slot_count() - self.free.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Those that hold an item, and those that have.
    pub(crate) fn slot_count(&self) -> usize {
        self.chunks.last().map_or(0, |last| (self.chunks.len() - 1) * CHUNK + last.len())
    }

    /// What a slot holds.
    pub fn at(&self, index: usize) -> Option<(Id<T>, &Arc<T>)> {
        let slot = self.chunks.get(index / CHUNK)?.get(index % CHUNK)?;
        Some((
            Id { index: index as u32, generation: slot.generation, kind: PhantomData },
            slot.item.as_ref()?,
        ))
    }

    /// Whether neither pool has been changed since one was cloned from the other. It reads no item.
    pub(crate) fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.chunks, &other.chunks) || (self.chunks.is_empty() && other.chunks.is_empty())
    }

    /// The slots, ascending, whose item this pool does not share with `old`. It looks only into the chunks that
    /// have been changed since one was cloned from the other.
    pub fn changed_slots<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let chunks = if self.is_clone_of(old) { 0 } else { self.chunks.len().max(old.chunks.len()) };
        let [ours, theirs] =
            [self, old].map(|pool| move |chunk: usize| pool.chunks.get(chunk).map(Arc::as_ptr));
        let slots = (0..chunks)
            .filter(move |&chunk| ours(chunk) != theirs(chunk))
            .flat_map(|chunk| chunk * CHUNK..(chunk + 1) * CHUNK);
        let item = |pool: &Self, slot| pool.at(slot).map(|(id, item)| (id, Arc::as_ptr(item)));
        slots.filter(move |&slot| item(self, slot) != item(old, slot))
    }

    /// Whether this pool and a clone of it still share the item, or both lack it.
    pub(crate) fn shares(&self, other: &Self, id: Id<T>) -> bool {
        self.shared(id).map(Arc::as_ptr) == other.shared(id).map(Arc::as_ptr)
    }

    pub(crate) fn shared(&self, id: Id<T>) -> Option<&Arc<T>> {
        self.at(id.index()).filter(|&(found, _)| found == id).map(|(_, item)| item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Random;

    #[test]
    fn a_clone_keeps_its_items_and_tells_exactly_which_slots_differ() {
        let (mut pool, mut random) = (Pool::default(), Random::new(1));
        let mut ids: Vec<_> = (0..300).map(|item| pool.add(item)).collect();
        for round in 0..50 {
            let (old, before): (_, Vec<_>) =
                (pool.clone(), pool.iter().map(|(id, &item)| (id, item)).collect());
            assert!(pool.is_clone_of(&old));
            for step in 0..3 {
                let (id, fresh) = (ids[random.bits() as usize % ids.len()], 1000 + 3 * round + step);
                match random.bits() % 3 {
                    0 => pool.remove(id),
                    1 => ids.push(pool.add(fresh)),
                    _ => pool.get_mut(id).into_iter().for_each(|item| *item = fresh),
                }
            }
            assert_eq!(old.iter().map(|(id, &item)| (id, item)).collect::<Vec<_>>(), before);
            let differing = (0..pool.slot_count()).filter(|&slot| pool.at(slot) != old.at(slot));
            assert_eq!(pool.changed_slots(&old).collect::<Vec<_>>(), differing.collect::<Vec<_>>());
            assert_eq!(pool.len(), pool.iter().count());
        }
    }
}
