//! The built-in passes, written against the public SDK as any user's would be.

mod identity;

use sidepass_sdk::Server;

/// Every built-in pass.
pub fn server() -> Server {
    Server::new().pass(identity::Identity)
}
