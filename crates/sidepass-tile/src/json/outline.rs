//! The first step of reading: the lists of a dump, with the value of each key left as text.
//!
//! Most of a dump is the same few values over and over, so the reader parses each distinct text once.

use std::borrow::Cow;
use std::fmt;

use crate::dialect::Entity;
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// One object of a dump.
#[derive(Default)]
pub(super) struct Object<'a> {
    pub fields: Vec<(Cow<'a, str>, &'a str)>,
    pub lists: Vec<(Entity, Vec<Object<'a>>)>,
}

impl<'a> Object<'a> {
    pub fn parse(text: &'a str, entity: Entity) -> serde_json::Result<Self> {
        let mut deserializer = serde_json::Deserializer::from_str(text);
        let object = One(entity).deserialize(&mut deserializer)?;
        deserializer.end().map(|()| object)
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.fields.iter().find(|field| field.0 == key).map(|field| field.1)
    }

    pub fn list(&self, entity: Entity) -> Option<&[Object<'a>]> {
        self.lists.iter().find(|list| list.0 == entity).map(|list| &list.1[..])
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct One(Entity);

impl<'a> DeserializeSeed<'a> for One {
    type Value = Object<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Object<'a>, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for One {
    type Value = Object<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a PyPTO {}, which is an object", self.0.noun())
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Object<'a>, M::Error> {
        let mut object = Object::default();
        while let Some(Key(key)) = map.next_key()? {
            match self.0.children().iter().find(|child| child.list_key() == key) {
                Some(&child) if object.list(child).is_some() => {
                    return Err(serde::de::Error::duplicate_field(child.list_key()));
                }
                Some(&child) => object.lists.push((child, map.next_value_seed(Many(child))?)),
                None => object.fields.push((key, map.next_value::<&RawValue>()?.get())),
            }
        }
        Ok(object)
    }
}

struct Many(Entity);

impl<'a> DeserializeSeed<'a> for Many {
    type Value = Vec<Object<'a>>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for Many {
    type Value = Vec<Object<'a>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of PyPTO {}s", self.0.noun())
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<Self::Value, S::Error> {
        std::iter::from_fn(|| items.next_element_seed(One(self.0)).transpose()).collect()
    }
}
