//! Calls the tools with no transport, for tests that try many libraries.

use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};

use super::call::{Call, Context};
use super::tools;
use crate::access::Caller;
use crate::registry::Snapshot;
use crate::server::json::ObjectWriter;
use crate::server::message::Message;
use crate::server::requester::Requester;
use crate::state::activity::Outcome;
use crate::template::Effort;

/// The JSON of the tool's result.
pub fn call_tool(snapshot: &Snapshot, caller: &Caller, name: &str, arguments: Value) -> String {
    let params = json!({"name": name, "arguments": arguments});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let request = request.to_string();
    let message = Message::parse(request.as_bytes()).ok().flatten();
    let message = message.expect("a request");
    let context = Context {
        requester: Requester::new("test", caller.clone(), None, None),
        revision: ProtocolVersion::default(),
        tools: true,
    };
    let mut out = Vec::new();
    let mut call = Call {
        message: &message,
        context: &context,
        snapshot,
        effort: Effort::Full,
        result: ObjectWriter::new(&mut out),
        prompt: None,
        outcome: Outcome::Ok,
    };
    assert!(tools::call(&mut call).is_ok(), "{request}");
    call.result.end();
    String::from_utf8_lossy(&out).into_owned()
}
