//! One HTTP request, and what is known so far about who sent it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use http::request::Parts;

use super::identity::Identity;
use super::policy::Policy;
use super::session_id;
use crate::access::Caller;
use crate::server::requester::Requester;

pub struct RequestContext {
    pub head: Parts,
    pub policy: Arc<Policy>,
    pub identity: Option<Arc<Identity>>,
    pub address: IpAddr,
    pub started: Instant,
}

impl RequestContext {
    /// `name` is the client's name, if its message gives one.
    pub fn requester(&self, name: Option<&str>) -> Requester {
        let name = name.map_or_else(|| session_id::client_name(&self.head.headers), Into::into);
        let (caller, credential) = match &self.identity {
            Some(identity) => (identity.caller.clone(), Some(identity.label.clone())),
            None => (Caller::public(), None),
        };
        Requester::new(&name, caller, credential, Some(self.address))
    }
}
