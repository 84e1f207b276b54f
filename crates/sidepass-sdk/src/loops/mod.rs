//! What a loop does while it keeps to one path, and how to skip such iterations.
//!
//! ```c
//! while (s->pos < s->end) {
//!     char c = s->text[s->pos++];
//!     if (c == '"') break;
//!     if (c == '\n') new_line(s);
//! }
//! ```
//!
//! [`Function::runs`](crate::Function::runs) finds one [`Run`] here. Its stream starts at
//! `s->text + s->pos`, its test is `e != '"' && e != '\n'`, and it may go on for `s->end - s->pos`
//! iterations, or until the stream comes to `s->pos` itself. A pass builds the run's guards, finds
//! out in its own way how many elements pass the test, and has the run skip that many iterations.
//!
//! Each step of the analysis has a file: `paths` writes down each way round the loop as [`Term`]s,
//! `motion` sees how they change, `steady` keeps the paths that can repeat, `conditions` joins
//! those that do the same, `counts` and `overlap` say how far they can go, and `runs` sums it up.

mod build;
mod conditions;
mod counts;
mod fold;
mod motion;
mod overlap;
mod paths;
mod runs;
mod steady;
mod steps;
mod streams;
mod tables;
mod term;

pub use build::{FirstTest, Scope};
pub use counts::Limit;
pub use runs::Run;
pub use streams::Transfer;
pub use tables::Table;
pub use term::{Expr, Term};
