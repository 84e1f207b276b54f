//! The macros that define a message, for Rust and for C++ at once.
//!
//! A field that a later version of the protocol added names that version, as in
//! `form: Option<u32> => 2`. Bytes of an earlier version lack it, and it reads as its default.

/// Defines a struct whose encoding is its fields, in order.
#[macro_export]
macro_rules! wire_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $ty:ty $(=> $since:literal)?,)*
    }) => {
        $(#[$meta])*
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $ty,)* }

        impl $crate::Wire for $name {
            fn write(&self, out: &mut $crate::Writer) {
                $(out.put(&self.$field);)*
            }
            fn read(input: &mut $crate::Reader<'_>) -> ::std::result::Result<Self, $crate::Malformed> {
                Ok(Self { $($field: $crate::wire_field!(read input $($since)?),)* })
            }
            fn cpp_type(header: &mut $crate::Header) -> String {
                header.structure(stringify!($name), &[$($crate::wire_field!($field: $ty, $($since)?)),*])
            }
        }
    };
}

/// Defines an enum whose encoding is a variant's number and then its fields, in order.
#[macro_export]
macro_rules! wire_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $tag:literal => $variant:ident
            $({ $($(#[$field_meta:meta])* $field:ident: $ty:ty $(=> $since:literal)?),* $(,)? })?,)*
    }) => {
        $(#[$meta])*
        $vis enum $name {
            $($(#[$variant_meta])* $variant $({ $($(#[$field_meta])* $field: $ty,)* })?,)*
        }

        impl $crate::Wire for $name {
            fn write(&self, out: &mut $crate::Writer) {
                match self {
                    $(Self::$variant $({ $($field,)* })? => {
                        out.put::<u32>(&$tag);
                        $($(out.put($field);)*)?
                    })*
                }
            }
            fn read(input: &mut $crate::Reader<'_>) -> ::std::result::Result<Self, $crate::Malformed> {
                match input.number::<u32>()? {
                    $($tag => Ok(Self::$variant $({
                        $($field: $crate::wire_field!(read input $($since)?),)*
                    })?),)*
                    _ => Err($crate::Malformed(concat!("unknown kind of ", stringify!($name)))),
                }
            }
            fn cpp_type(header: &mut $crate::Header) -> String {
                header.enumeration(stringify!($name), &[$((
                    $tag,
                    stringify!($variant),
                    &[$($($crate::wire_field!($field: $ty, $($since)?)),*)?],
                )),*])
            }
        }
    };
}

/// Reads one field, or describes it for the C++ header.
#[doc(hidden)]
#[macro_export]
macro_rules! wire_field {
    (read $input:ident) => {
        $input.get()?
    };
    (read $input:ident $since:literal) => {
        if $input.version >= $since { $input.get()? } else { Default::default() }
    };
    ($field:ident: $ty:ty, $($since:literal)?) => {
        (stringify!($field), [$($since,)? 1][0], <$ty as $crate::Wire>::cpp_type)
    };
}

/// Gives `bitflags` types an encoding: their bits.
#[macro_export]
macro_rules! wire_flags {
    ($($name:ty),*) => {$(
        impl $crate::Wire for $name {
            fn write(&self, out: &mut $crate::Writer) {
                out.number(self.bits());
            }
            fn read(input: &mut $crate::Reader<'_>) -> ::std::result::Result<Self, $crate::Malformed> {
                Self::from_bits(input.number()?).ok_or($crate::Malformed("unknown flags"))
            }
            fn cpp_type(header: &mut $crate::Header) -> String {
                header.flags::<Self>(stringify!($name))
            }
        }
    )*};
}
