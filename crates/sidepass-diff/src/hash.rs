//! A hash that is the same on every run and machine, as names and orders come from it.

/// Combines two hashes, in this order. It is SplitMix64's finalizer.
#[inline]
pub fn mix(first: u64, second: u64) -> u64 {
    let mut x = first.rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ second;
    x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

#[inline]
pub fn in_order(seed: u64, hashes: impl IntoIterator<Item = u64>) -> u64 {
    hashes.into_iter().fold(seed, mix)
}

#[inline]
pub fn in_any_order(seed: u64, hashes: impl IntoIterator<Item = u64>) -> u64 {
    mix(seed, hashes.into_iter().map(|hash| mix(1, hash)).fold(0, u64::wrapping_add))
}

pub fn of_text(text: &str) -> u64 {
    let word = |bytes: &[u8]| match bytes.try_into() {
        Ok(whole) => u64::from_be_bytes(whole),
        Err(_) => bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    in_order(text.len() as u64, text.as_bytes().chunks(8).map(word))
}

/// Appends some digits and letters that stand for a hash.
pub fn push_digits(text: &mut String, mut hash: u64, count: u32) {
    for _ in 0..count {
        text.push(b"0123456789abcdefghijklmnopqrstuvwxyz"[(hash % 36) as usize].into());
        hash /= 36;
    }
}
