//! Finds the lights, materials and objects that edits name.

use std::{cell::OnceCell, collections::HashMap};

use voxcone::scene::{Id, Light, Material, Object, Pool};

/// A named part of a scene.
pub trait Part: Clone {
    const KIND: &str;

    fn name(&self) -> &str;

    /// Its name, or for one that has none, its kind and number.
    fn label(&self, id: Id<Self>) -> String {
        if self.name().is_empty() { format!("{} {}", Self::KIND, id.index()) } else { self.name().into() }
    }
}

macro_rules! parts {
    ($($part:ident),*) => {$(
        impl Part for $part {
            const KIND: &str = stringify!($part);

            fn name(&self) -> &str {
                &self.name
            }
        }
    )*};
}
parts!(Light, Material, Object);

/// Looks up any number of a pool's parts, for one pass over the pool.
pub struct Finder<'a, T> {
    pool: &'a Pool<T>,
    /// Made by the first search, since most scenes have no edits.
    tables: OnceCell<Tables<'a, T>>,
}

struct Tables<'a, T> {
    by_index: HashMap<usize, (Id<T>, &'a str)>,
    first_by_name: HashMap<&'a str, Id<T>>,
}

impl<'a, T: Part> Finder<'a, T> {
    pub fn new(pool: &'a Pool<T>) -> Self {
        Self { pool, tables: OnceCell::new() }
    }

    /// The name decides, since parts change places between exports. The index tells namesakes apart.
    pub fn find(&self, name: &str, index: Option<usize>) -> Option<Id<T>> {
        let Tables { by_index, first_by_name } = self.tables.get_or_init(|| {
            let mut tables = Tables { by_index: HashMap::new(), first_by_name: HashMap::new() };
            for (id, part) in self.pool.iter() {
                tables.by_index.insert(id.index(), (id, part.name()));
                tables.first_by_name.entry(part.name()).or_insert(id);
            }
            tables
        });
        match index.and_then(|index| by_index.get(&index)) {
            Some(&(id, found)) if name.is_empty() || found == name => Some(id),
            _ => first_by_name.get(name).copied().filter(|_| !name.is_empty()),
        }
    }

    /// A warning, if there is no such part.
    pub fn missing(&self, name: &str, index: Option<usize>) -> Option<String> {
        self.find(name, index).is_none().then(|| {
            let number = index.map(|index| format!(" (index {index})")).unwrap_or_default();
            // Escaped, or a name with a no-break space would look like one that the scene has.
            format!("the scene has no {} '{}'{number} to change", T::KIND.to_lowercase(), name.escape_debug())
        })
    }
}
