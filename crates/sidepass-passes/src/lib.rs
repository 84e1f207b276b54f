//! The built-in passes, written against the public SDK as any user's would be.

mod affine;
mod identity;
mod inline_summary;
mod licm;
mod locals_summary;
mod loop_head;
mod loop_profile;
mod loop_summary;
mod prefetch;
pub mod profile;
mod wide_loads;
mod widen_compare;
mod widen_search;
mod wording;

use sidepass_sdk::Server;

/// Every built-in pass but `normalize`, which needs the command's formats.
pub fn server() -> Server {
    Server::new()
        .pass(identity::Identity)
        .pass(widen_compare::WidenCompare::default())
        .pass(widen_search::WidenSearch::default())
        .pass(prefetch::Prefetch::default())
        .pass(loop_profile::LoopProfile)
        .pass(licm::Licm)
        .pass(loop_summary::LoopSummary)
        .pass(inline_summary::InlineSummary::default())
        .pass(locals_summary::LocalsSummary)
        .pass(sidepass_layout::StructSummary::default())
        .pass(sidepass_layout::StructFacts::default())
        .pass(sidepass_layout::StructProfile::default())
        .pass(sidepass_layout::StructReorder::default())
        .pass(sidepass_tile::passes::TileLatency)
        .pass(sidepass_tile::passes::TileDce)
        .pass(sidepass_tile::passes::TileCse)
        .pass(affine::AffineSimplify)
        .pass(affine::AffineSplit)
        .pass(affine::LowerAffine)
}
