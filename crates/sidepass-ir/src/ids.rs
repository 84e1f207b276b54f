//! Typed indices into the arenas, and side tables keyed by them.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A small id that indexes an arena.
pub trait Id: Copy {
    /// The id's position in its arena. Ids are handed out in order and never reused.
    fn index(self) -> usize;
    /// The id at a position.
    fn from_index(index: usize) -> Self;
}

/// Stores `index + 1`, so that an `Option` of an id is four bytes too.
macro_rules! define_id {
    ($(#[$doc:meta])* $vis:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(std::num::NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) const fn at(index: usize) -> Self {
                assert!(index < u32::MAX as usize, "an arena holds fewer than 2^32 entries");
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl $crate::ids::Id for $name {
            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
            #[inline]
            fn from_index(index: usize) -> Self {
                Self::at(index)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{}{}", stringify!($name), self.0.get() - 1)
            }
        }
    };
}
pub(crate) use define_id;

define_id! {
    /// An operation.
    pub Op
}
define_id! {
    /// An SSA value: the result of an op, or the argument of a block.
    pub Value
}
define_id! {
    /// A list of ops with arguments.
    pub Block
}
define_id! {
    /// A list of blocks inside an op.
    pub Region
}
define_id! {
    /// An interned string.
    pub Name
}

/// A dense side table. A key that was never written reads as the default.
#[derive(Clone, Debug)]
pub struct IdMap<K, V> {
    entries: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

impl<K, V: Default> Default for IdMap<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), default: V::default(), key: PhantomData }
    }
}

impl<K: Id, V> Index<K> for IdMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.entries.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: Id, V: Default> IndexMut<K> for IdMap<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.entries.len() {
            self.entries.resize_with(key.index() + 1, V::default);
        }
        &mut self.entries[key.index()]
    }
}
