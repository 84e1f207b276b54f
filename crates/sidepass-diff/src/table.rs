//! What is known about the ops of dialects that are not read natively.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

/// How freely an op may move. A later kind includes the limits of an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mobility {
    /// It needs only its operands.
    #[default]
    Free,
    /// It reads memory or may trap, so it stays between the same two fixed ops.
    Anchored,
    /// It has effects, so it keeps its order among the fixed ops.
    Fixed,
}

/// What a table says about one op.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub mobility: Mobility,
    /// Whether it is fixed after all if it has a memref or no result.
    pub needs_tensors: bool,
    pub is_commutative: bool,
}

/// The lists of one dialect.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Lists {
    pure: Vec<String>,
    pure_on_tensors: Vec<String>,
    reads_or_traps: Vec<String>,
    effects: Vec<String>,
    commutative: Vec<String>,
}

type Layer = BTreeMap<String, Lists>;

static SHIPPED: LazyLock<Layer> =
    LazyLock::new(|| toml::from_str(include_str!("ops.toml")).expect("the shipped table is valid"));

/// Says which ops of other dialects are pure or commutative. The default is the shipped table.
#[derive(Clone, Debug, Default)]
pub struct OpTable {
    /// What the user added. A later layer wins.
    layers: Vec<Layer>,
}

/// Why a text is not a table. It shows the place.
#[derive(Debug)]
pub struct TableError(toml::de::Error);

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.to_string().trim_end())
    }
}

impl std::error::Error for TableError {}

impl OpTable {
    /// Adds a table in TOML, as `docs/passes/normalize.md` describes it. It overrides what is
    /// known about the ops that it names.
    pub fn extend(&mut self, toml: &str) -> Result<(), TableError> {
        self.layers.push(toml::from_str(toml).map_err(TableError)?);
        Ok(())
    }

    pub(crate) fn entry(&self, full_name: &str) -> Entry {
        let (dialect, name) = full_name.split_once('.').unwrap_or_default();
        let has = |list: &[String]| {
            let covers =
                |item: &str| item.strip_suffix('*').map_or(item == name, |s| name.starts_with(s));
            // An item may repeat the dialect.
            list.iter().any(|item| covers(item) || item == full_name)
        };
        let layers = self.layers.iter().rev().chain([&*SHIPPED]);
        let mut known = layers.filter_map(|layer| layer.get(dialect));
        let is_commutative = known.clone().any(|lists| has(&lists.commutative));
        let kind = known.find_map(|lists| {
            let kinds = [
                (&lists.effects, (Mobility::Fixed, false)),
                (&lists.reads_or_traps, (Mobility::Anchored, false)),
                (&lists.pure_on_tensors, (Mobility::Free, true)),
                (&lists.pure, (Mobility::Free, false)),
            ];
            kinds.into_iter().find(|(list, _)| has(list)).map(|(_, kind)| kind)
        });
        let (mobility, needs_tensors) = kind.unwrap_or((Mobility::Fixed, false));
        Entry { mobility, needs_tensors, is_commutative }
    }
}
