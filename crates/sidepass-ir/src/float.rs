//! The floating-point formats, and conversion between their bits and `f64`.

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is named after its type in MLIR")]
pub enum FloatKind {
    F32,
    F64,
    F16,
    BF16,
    TF32,
    F80,
    F128,
    F8E5M2,
    F8E4M3,
    F8E3M4,
    F8E4M3FN,
    F8E5M2FNUZ,
    F8E4M3FNUZ,
    F8E4M3B11FNUZ,
    F8E8M0FNU,
    F6E2M3FN,
    F6E3M2FN,
    F4E2M1FN,
}

/// Which bit patterns are not numbers.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// The highest exponent holds the infinities and NaNs.
    Ieee,
    /// All ones is NaN.
    AllOnes,
    /// Negative zero is NaN.
    NegativeZero,
    None,
}

struct Format {
    kind: FloatKind,
    name: &'static str,
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

const fn format(
    kind: FloatKind,
    name: &'static str,
    (exponent_bits, fraction_bits, bias): (u32, u32, i32),
    specials: Specials,
) -> Format {
    Format { kind, name, exponent_bits, fraction_bits, bias, specials }
}

/// In the order of [`FloatKind`].
static FORMATS: [Format; 18] = [
    format(FloatKind::F32, "f32", (8, 23, 127), Specials::Ieee),
    format(FloatKind::F64, "f64", (11, 52, 1023), Specials::Ieee),
    format(FloatKind::F16, "f16", (5, 10, 15), Specials::Ieee),
    format(FloatKind::BF16, "bf16", (8, 7, 127), Specials::Ieee),
    format(FloatKind::TF32, "tf32", (8, 10, 127), Specials::Ieee),
    format(FloatKind::F80, "f80", (15, 63, 16383), Specials::Ieee),
    format(FloatKind::F128, "f128", (15, 112, 16383), Specials::Ieee),
    format(FloatKind::F8E5M2, "f8E5M2", (5, 2, 15), Specials::Ieee),
    format(FloatKind::F8E4M3, "f8E4M3", (4, 3, 7), Specials::Ieee),
    format(FloatKind::F8E3M4, "f8E3M4", (3, 4, 3), Specials::Ieee),
    format(FloatKind::F8E4M3FN, "f8E4M3FN", (4, 3, 7), Specials::AllOnes),
    format(FloatKind::F8E5M2FNUZ, "f8E5M2FNUZ", (5, 2, 16), Specials::NegativeZero),
    format(FloatKind::F8E4M3FNUZ, "f8E4M3FNUZ", (4, 3, 8), Specials::NegativeZero),
    format(FloatKind::F8E4M3B11FNUZ, "f8E4M3B11FNUZ", (4, 3, 11), Specials::NegativeZero),
    format(FloatKind::F8E8M0FNU, "f8E8M0FNU", (8, 0, 127), Specials::AllOnes),
    format(FloatKind::F6E2M3FN, "f6E2M3FN", (2, 3, 1), Specials::None),
    format(FloatKind::F6E3M2FN, "f6E3M2FN", (3, 2, 3), Specials::None),
    format(FloatKind::F4E2M1FN, "f4E2M1FN", (2, 1, 1), Specials::None),
];

impl Format {
    fn sign_bit(&self) -> u128 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn largest(&self) -> u128 {
        match self.specials {
            Specials::Ieee => self.sign_bit() - (1 << self.fraction_bits) - 1,
            Specials::AllOnes => self.sign_bit() - 2,
            Specials::NegativeZero | Specials::None => self.sign_bit() - 1,
        }
    }

    /// The exponent and fraction fields nearest to a magnitude, with ties to even.
    fn round(&self, magnitude: f64) -> u128 {
        // A format with no fraction has no zero and no subnormals: its lowest field is normal.
        let no_zero = i32::from(self.fraction_bits == 0);
        let (field, fraction) = (magnitude.to_bits() >> 52, magnitude.to_bits() & ((1 << 52) - 1));
        let digits = u128::from(fraction | u64::from(field != 0) << 52);
        let Some(top) = digits.checked_ilog2() else { return 0 };
        if magnitude.is_infinite() {
            return self.sign_bit();
        }
        let unit = field.max(1) as i32 - 1075;
        let bias = self.bias + no_zero;
        let field = (unit + top as i32 + bias).max(1);
        let excess = field - bias - self.fraction_bits as i32 - unit;
        let kept = match excess {
            ..=0 => digits << -excess,
            1..64 => (digits + (1 << (excess - 1)) - 1 + (digits >> excess & 1)) >> excess,
            _ => 0,
        };
        (((field as u128 - 1) << self.fraction_bits) + kept).saturating_sub(no_zero as u128)
    }
}

impl FloatKind {
    fn format(self) -> &'static Format {
        &FORMATS[self as usize]
    }

    /// The format that has this name in MLIR.
    pub fn from_name(name: &str) -> Option<Self> {
        FORMATS.iter().find(|format| format.name == name).map(|format| format.kind)
    }

    /// Its name in MLIR.
    pub fn name(self) -> &'static str {
        self.format().name
    }

    /// Its width in bits.
    pub fn width(self) -> u32 {
        match self {
            Self::F80 => 80,
            Self::F8E8M0FNU => 8,
            _ => 1 + self.format().exponent_bits + self.format().fraction_bits,
        }
    }

    /// The bits nearest to a number. One that is too large becomes infinity, else NaN, else the
    /// largest value, whichever the format has.
    pub fn encode(self, value: f64) -> u128 {
        let format = self.format();
        let mut magnitude = format.round(value.abs());
        if magnitude > format.largest() {
            magnitude = format.largest() + u128::from(format.specials != Specials::None);
        }
        let is_unsigned =
            self == Self::F8E8M0FNU || format.specials == Specials::NegativeZero && magnitude == 0;
        let sign = if value.is_sign_negative() && !is_unsigned { format.sign_bit() } else { 0 };
        let bits = sign | magnitude;
        match self {
            // It stores the leading one.
            Self::F80 => {
                bits >> 63 << 64 | u128::from(magnitude >> 63 != 0) << 63 | (bits % (1 << 63))
            }
            _ => bits,
        }
    }

    /// The value of these bits, if it is finite and an `f64` holds it exactly.
    pub fn decode(self, bits: u128) -> Option<f64> {
        let format = self.format();
        let plain = if self == Self::F80 { (bits >> 64 << 63) | (bits % (1 << 63)) } else { bits };
        let magnitude = Some(plain % format.sign_bit()).filter(|&m| m <= format.largest())?;
        let (field, one) = ((magnitude >> format.fraction_bits) as i32, 1 << format.fraction_bits);
        let (field, digits) = match field {
            0 if format.fraction_bits > 0 => (1, magnitude),
            _ => (field, one + magnitude % one),
        };
        let scale = field - format.bias - format.fraction_bits as i32;
        // In two steps, as the whole power may be out of range.
        let value = digits as f64 * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2);
        let value = if plain & format.sign_bit() == 0 { value } else { -value };
        (value.is_finite() && self.encode(value) == bits).then_some(value)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn formats_are_in_the_order_of_their_kinds() {
        assert!(FORMATS.iter().enumerate().all(|(index, format)| format.kind as usize == index));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn rounding_agrees_with_the_processor(bits: u64, narrow: u32, nudge in 0..4u64) {
            let halfway = f64::from(f32::from_bits(narrow)).to_bits() + (nudge << 27);
            for value in [bits, halfway].map(f64::from_bits).into_iter().filter(|v| v.is_finite()) {
                prop_assert_eq!(FloatKind::F32.encode(value), (value as f32).to_bits().into());
                for wide in [FloatKind::F64, FloatKind::F80, FloatKind::F128] {
                    prop_assert_eq!(wide.decode(wide.encode(value)), Some(value));
                }
            }
        }
    }
}
