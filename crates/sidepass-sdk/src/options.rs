//! Typed options of a pass. The command checks the user's values before the compile starts.

use std::path::PathBuf;

use sidepass_wire::OptionInfo;

/// An option whose value is a `T`.
///
/// ```
/// # use sidepass_sdk::prelude::*;
/// const LIMIT: Opt<i64> = Opt::integer("limit", 8, "The most copies to make");
/// const INFO: Info = Info::new("unroll").options(&[LIMIT.spec()]);
/// # fn hook(cx: &mut Context) {
/// let limit = cx.option(&LIMIT);
/// # }
/// ```
#[derive(Debug)]
pub struct Opt<T> {
    spec: OptSpec,
    parse: fn(&str) -> T,
}

/// An option without its Rust type, for [`Info::options`](crate::Info::options).
#[derive(Clone, Copy, Debug)]
pub struct OptSpec {
    name: &'static str,
    /// Whether the name is a field's, whose `_` the user writes as `-`.
    is_field: bool,
    help: &'static str,
    kind: Kind,
}

/// The kind of value, with the default.
#[derive(Clone, Copy, Debug)]
enum Kind {
    Flag(bool),
    Integer(i64),
    Text(&'static str),
    Choice(&'static [&'static str]),
    Path,
}

impl Opt<bool> {
    /// An option that is `true` or `false`.
    pub const fn flag(name: &'static str, default: bool, help: &'static str) -> Self {
        Self::new(name, help, Kind::Flag(default), |text| text == "true")
    }
}

impl Opt<i64> {
    /// An option that is a whole number.
    pub const fn integer(name: &'static str, default: i64, help: &'static str) -> Self {
        Self::new(name, help, Kind::Integer(default), |text| {
            text.parse().unwrap_or_else(|_| panic!("'{text}' is not an integer"))
        })
    }
}

impl Opt<String> {
    /// An option that is any text.
    pub const fn text(name: &'static str, default: &'static str, help: &'static str) -> Self {
        Self::new(name, help, Kind::Text(default), str::to_owned)
    }

    /// An option that is one of two or more words. The first is the default.
    pub const fn choice(
        name: &'static str,
        choices: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        assert!(choices.len() > 1, "a choice needs two or more words");
        Self::new(name, help, Kind::Choice(choices), str::to_owned)
    }
}

impl Opt<Option<PathBuf>> {
    /// An option that names a file or a folder. The pass gets an absolute path, and ccache sees
    /// a change to the file.
    pub const fn path(name: &'static str, help: &'static str) -> Self {
        Self::new(name, help, Kind::Path, |text| (!text.is_empty()).then(|| text.into()))
    }
}

impl<T> Opt<T> {
    const fn new(name: &'static str, help: &'static str, kind: Kind, parse: fn(&str) -> T) -> Self {
        Self { spec: OptSpec { name, is_field: false, help, kind }, parse }
    }

    /// The option, for [`Info::options`](crate::Info::options).
    pub const fn spec(&self) -> OptSpec {
        self.spec
    }

    pub(crate) fn parse(&self, text: &str) -> T {
        (self.parse)(text)
    }

    const fn of_field(mut self) -> Self {
        self.spec.is_field = true;
        self
    }
}

impl OptSpec {
    pub(crate) fn name(self) -> String {
        if self.is_field { self.name.replace('_', "-") } else { self.name.into() }
    }

    pub(crate) fn to_wire(self) -> OptionInfo {
        let (kind, default) = match self.kind {
            Kind::Flag(default) => ("bool".into(), default.to_string()),
            Kind::Integer(default) => ("integer".into(), default.to_string()),
            Kind::Text(default) => ("text".into(), default.into()),
            Kind::Choice(choices) => (choices.join("|"), choices[0].into()),
            Kind::Path => ("path".into(), String::new()),
        };
        OptionInfo { name: self.name(), kind, default, help: self.help.trim().into() }
    }
}

macro_rules! field_options {
    ($($ty:ty, $maker:ident($($default:ident: $default_type:ty)?);)*) => {$(
        impl Opt<$ty> {
            #[doc(hidden)]
            pub const fn field(name: &'static str, $($default: $default_type,)? help: &'static str) -> Self {
                Self::$maker(name, $($default,)? help).of_field()
            }
        }
    )*};
}

field_options! {
    bool, flag(default: bool);
    i64, integer(default: i64);
    String, text(default: &'static str);
    Option<PathBuf>, path();
}

/// Declares a pass's options in one place: each with its help, its type and its default.
///
/// ```
/// # use sidepass_sdk::prelude::*;
/// options! {
///     struct Options {
///         /// The most copies to make
///         max_copies: i64 = 8,
///         /// Where to read counts from
///         profile: Option<std::path::PathBuf>,
///     }
/// }
/// const INFO: Info = Info::new("unroll").options(Options::ALL); // -p unroll:max-copies=4
/// # fn hook(cx: &mut Context) {
/// let Options { max_copies, profile } = Options::of(cx);
/// # }
/// ```
#[macro_export]
macro_rules! options {
    ($vis:vis struct $name:ident {
        $($(#[doc = $help:literal])+ $field:ident: $ty:ty $(= $default:expr)?),* $(,)?
    }) => {
        $vis struct $name { $($(#[doc = $help])+ $vis $field: $ty,)* }

        impl $name {
            $vis const ALL: &'static [$crate::OptSpec] = &[$(
                $crate::Opt::<$ty>::field(stringify!($field), $($default,)? concat!($($help),+)).spec()
            ),*];

            $vis fn of(cx: &$crate::Context) -> Self {
                Self { $($field: cx.option(&$crate::Opt::<$ty>::field(stringify!($field), $($default,)? "")),)* }
            }
        }
    };
}
