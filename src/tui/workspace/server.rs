//! What the workbench knows of its HTTP server, and of every server's traffic.

use crate::access::Caller;
use crate::registry::Snapshot;
use crate::state::activity::Traffic;

#[derive(Default)]
pub struct Server {
    pub url: Option<String>,
    /// The setting that the running server started with, which later edits don't change.
    pub(super) require_auth: Option<bool>,
    pub traffic: Traffic,
}

impl Server {
    /// Says how many of the prompts an anonymous caller gets.
    pub fn public_summary(&self, snapshot: &Snapshot) -> String {
        let all = snapshot.entries().len();
        let configured = snapshot.settings().server.require_auth;
        if self.require_auth.unwrap_or(configured) {
            return format!("anonymous callers get 401, and see 0 of {all}");
        }
        let public = snapshot.list(&Caller::public()).count();
        format!("public sees {public} of {all}")
    }
}
