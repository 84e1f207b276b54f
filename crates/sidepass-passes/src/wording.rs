//! Words that several passes put in their remarks.

/// `1 loop`, `2 loops`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
