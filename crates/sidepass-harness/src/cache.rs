//! Keeps what plain compilers produced, which is half the cost of every comparison.
//!
//! Nothing that sidepass touched is ever stored. `cargo clean` empties the cache.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The value of `compute`, which must depend on nothing but `key`.
pub(crate) fn remember<T: Serialize + DeserializeOwned>(
    key: impl Hash,
    compute: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let folder = crate::work_folder("plain")?;
    let entry = folder.join(format!("{:016x}", digest((key, std::any::type_name::<T>()))));
    if let Some(value) = fs::read(&entry).ok().and_then(|json| serde_json::from_slice(&json).ok()) {
        return Ok(value);
    }
    let value = compute()?;
    crate::write_atomically(&entry, &serde_json::to_vec(&value)?)?;
    Ok(value)
}

pub(crate) fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
