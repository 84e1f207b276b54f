//! The encoding of every message: LEB128 numbers, and strings and lists that start with a length.

use std::fmt;
use std::path::PathBuf;
use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use crate::{Header, PROTOCOL_VERSION};

/// Bytes that do not follow the protocol. It holds what was wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed(pub &'static str);

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "malformed sidepass message: {}", self.0)
    }
}

impl std::error::Error for Malformed {}

/// Builds a message.
#[derive(Clone, Debug, Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    /// Appends a number.
    pub fn number(&mut self, number: impl Into<u128>) -> &mut Self {
        let mut rest = number.into();
        while rest >= 0x80 {
            self.0.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        self.0.push(rest as u8);
        self
    }

    /// Appends a length and that many bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.put(&bytes.len()).0.extend_from_slice(bytes);
        self
    }

    /// Appends anything that has an encoding.
    pub fn put<T: Wire>(&mut self, value: &T) -> &mut Self {
        value.write(self);
        self
    }
}

/// Takes a message apart. It never reads past the end, and never trusts a length.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    depth: u32,
    /// The version of the protocol that wrote the bytes. Later fields get their defaults.
    pub version: u64,
}

/// How deep lists may nest. Only initialisers nest at all, and the shims cut those off sooner.
const MAX_DEPTH: u32 = 200;

impl<'a> Reader<'a> {
    /// Starts at the first of these bytes.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::of_version(bytes, PROTOCOL_VERSION)
    }

    /// Starts at the first of the bytes that an earlier version may have written.
    pub fn of_version(bytes: &'a [u8], version: u64) -> Self {
        Self { rest: bytes, depth: 0, version }
    }

    /// Reads a number that must fit `T`.
    #[inline]
    pub fn number<T: TryFrom<u128>>(&mut self) -> Result<T, Malformed> {
        let mut number = 0u128;
        for shift in (0..128).step_by(7) {
            let (&byte, rest) = self.rest.split_first().ok_or(Malformed("it ends early"))?;
            self.rest = rest;
            number |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return T::try_from(number).map_err(|_| Malformed("a number is out of range"));
            }
        }
        Err(Malformed("a number is too long"))
    }

    /// Reads the length of a list whose elements take at least a byte each.
    pub fn count(&mut self) -> Result<usize, Malformed> {
        let count: usize = self.number()?;
        if count > self.rest.len() {
            Err(Malformed("a list is longer than the message"))
        } else {
            Ok(count)
        }
    }

    /// Reads a length and that many bytes.
    pub fn bytes(&mut self) -> Result<&'a [u8], Malformed> {
        let count = self.count()?;
        let (bytes, rest) = self.rest.split_at(count);
        self.rest = rest;
        Ok(bytes)
    }

    /// Reads anything that has an encoding.
    #[inline]
    pub fn get<T: Wire>(&mut self) -> Result<T, Malformed> {
        T::read(self)
    }
}

/// A type with an encoding.
pub trait Wire: Sized {
    /// Appends the encoding.
    fn write(&self, out: &mut Writer);
    /// Reads the encoding.
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed>;
    /// Names the C++ type with the same encoding, and defines it in the header if need be.
    fn cpp_type(header: &mut Header) -> String;
}

macro_rules! wire_numbers {
    ($($ty:ty),*) => {$(
        impl Wire for $ty {
            fn write(&self, out: &mut Writer) {
                out.number(*self as u128);
            }
            #[inline]
            fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
                input.number()
            }
            fn cpp_type(_: &mut Header) -> String {
                stringify!($ty).replace("size", "64")
            }
        }
    )*};
}
wire_numbers!(u8, u32, u64, u128, usize);

/// Zigzag: small numbers of either sign are short.
impl Wire for i128 {
    fn write(&self, out: &mut Writer) {
        out.number((self << 1 ^ self >> 127) as u128);
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        input.number::<u128>().map(|n| (n >> 1) as i128 ^ -((n & 1) as i128))
    }
    fn cpp_type(_: &mut Header) -> String {
        "i128".into()
    }
}

impl Wire for () {
    fn write(&self, _: &mut Writer) {}
    fn read(_: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(())
    }
    fn cpp_type(_: &mut Header) -> String {
        "Nothing".into()
    }
}

/// Bytes that need not be text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl Wire for Bytes {
    fn write(&self, out: &mut Writer) {
        out.bytes(&self.0);
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(Bytes(input.bytes()?.to_vec()))
    }
    fn cpp_type(_: &mut Header) -> String {
        "std::string".into()
    }
}

/// An answer. A shim throws its refusal, so in C++ it is just the `T`.
impl<T: Wire> Wire for Result<T, String> {
    fn write(&self, out: &mut Writer) {
        match self {
            Ok(value) => out.put(&true).put(value),
            Err(reason) => out.put(&false).put(reason),
        };
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(if input.get()? { Ok(input.get()?) } else { Err(input.get()?) })
    }
    fn cpp_type(header: &mut Header) -> String {
        T::cpp_type(header)
    }
}

impl Wire for bool {
    fn write(&self, out: &mut Writer) {
        out.number(*self);
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(input.number::<u8>()? != 0)
    }
    fn cpp_type(_: &mut Header) -> String {
        "bool".into()
    }
}

/// Compilers pass on whatever bytes the source had, so text that is not UTF-8 is repaired.
impl Wire for String {
    fn write(&self, out: &mut Writer) {
        out.bytes(self.as_bytes());
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(String::from_utf8_lossy(input.bytes()?).into_owned())
    }
    fn cpp_type(_: &mut Header) -> String {
        "std::string".into()
    }
}

impl Wire for PathBuf {
    fn write(&self, out: &mut Writer) {
        out.bytes(self.as_os_str().as_bytes());
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok(OsStr::from_bytes(input.bytes()?).into())
    }
    fn cpp_type(_: &mut Header) -> String {
        "std::string".into()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn write(&self, out: &mut Writer) {
        out.put(&self.len());
        self.iter().for_each(|element| element.write(out));
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        let count = input.count()?;
        if input.depth == MAX_DEPTH {
            return Err(Malformed("lists nest too deeply"));
        }
        input.depth += 1;
        let mut list = Vec::with_capacity(count.min(4096));
        for _ in 0..count {
            list.push(input.get()?);
        }
        input.depth -= 1;
        Ok(list)
    }
    fn cpp_type(header: &mut Header) -> String {
        format!("std::vector<{}>", T::cpp_type(header))
    }
}

impl<T: Wire> Wire for Option<T> {
    fn write(&self, out: &mut Writer) {
        out.put(&self.is_some());
        self.iter().for_each(|value| value.write(out));
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        input.get::<bool>()?.then(|| input.get()).transpose()
    }
    fn cpp_type(header: &mut Header) -> String {
        format!("std::optional<{}>", T::cpp_type(header))
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn write(&self, out: &mut Writer) {
        out.put(&self.0).put(&self.1);
    }
    fn read(input: &mut Reader<'_>) -> Result<Self, Malformed> {
        Ok((input.get()?, input.get()?))
    }
    fn cpp_type(header: &mut Header) -> String {
        format!("std::pair<{}, {}>", A::cpp_type(header), B::cpp_type(header))
    }
}
