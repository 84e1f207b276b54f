//! What `loop-profile` has measured: its file, and what that says about each loop's gain.

mod file;
mod gain;
mod guide;
pub(crate) mod identity;

pub(crate) use file::{Description, RunDescription};
pub use file::{MeasuredLoop, MeasuredRun, MeasuredSite, Profile};
pub use gain::DEFAULT_DISTANCE;
pub(crate) use gain::{Costs, DESCENT};
pub(crate) use guide::{Advice, Guide, PROFILE, STALE};
