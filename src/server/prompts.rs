//! The registry's answers in MCP's terms, for prompts and tools alike.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rmcp::model::{
    CompleteResult, CompletionInfo, ContentBlock, ErrorCode, ErrorData, GetPromptResult,
    ProtocolVersion,
};

use super::Server;
use super::call::Sender;
use super::pool::{JOBS_PER_SOURCE, PoolError};
use crate::access::Caller;
use crate::registry::{Refusal, RefusalKind, Snapshot, Values};
use crate::state::activity::Outcome;
use crate::template::Effort;

/// JSON-RPC leaves this code to servers. Ours means "slow down".
pub const LIMITED: ErrorCode = ErrorCode(-32000);

/// What the client is told, and what the owner's log is told.
pub struct Failure {
    pub error: ErrorData,
    pub outcome: Outcome,
}

impl Failure {
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        let code = match outcome {
            Outcome::Failed | Outcome::Cancelled => ErrorCode::INTERNAL_ERROR,
            Outcome::Limited => LIMITED,
            _ => ErrorCode::INVALID_PARAMS,
        };
        let error = ErrorData::new(code, message.into(), None);
        Self { error, outcome }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let outcome = match refusal.kind {
            RefusalKind::Unknown => Outcome::Unknown,
            RefusalKind::BadArgument => Outcome::BadArgument,
            RefusalKind::Failed | RefusalKind::NeedsFullEffort => Outcome::Failed,
        };
        Self::new(outcome, refusal.message)
    }
}

impl From<PoolError> for Failure {
    fn from(error: PoolError) -> Self {
        match error {
            PoolError::Busy => Self::new(
                Outcome::Limited,
                format!(
                    "you have reached the limit of {JOBS_PER_SOURCE} slow requests at once; try again shortly"
                ),
            ),
            PoolError::Lost => {
                Self::new(Outcome::Failed, "the server could not finish this request")
            }
        }
    }
}

/// A request for one prompt.
pub struct Get {
    pub name: String,
    pub values: Values,
    pub revision: ProtocolVersion,
}

impl Get {
    /// `None` where it needs more effort.
    pub fn attempt(
        &self,
        snapshot: &Snapshot,
        caller: &Caller,
        effort: Effort,
    ) -> Option<Result<GetPromptResult, Failure>> {
        let get = AssertUnwindSafe(|| snapshot.get(caller, &self.name, &self.values, effort));
        let Ok(reply) = catch_unwind(get) else {
            return Some(Err(PoolError::Lost.into()));
        };
        Some(match reply.result {
            Ok(rendered) => {
                let mut result = GetPromptResult::new(rendered.messages);
                result.description = rendered.description;
                self.fits_revision(&result).map(|()| result)
            }
            Err(refusal) if refusal.kind == RefusalKind::NeedsFullEffort => return None,
            Err(refusal) => {
                let mut failure = Failure::from(refusal);
                if reply
                    .trace
                    .decision
                    .is_some_and(|decision| !decision.allowed)
                {
                    failure.outcome = Outcome::Hidden;
                }
                Err(failure)
            }
        })
    }

    /// A client would reject or drop content that its revision lacks, and say little about why.
    fn fits_revision(&self, result: &GetPromptResult) -> Result<(), Failure> {
        for message in &result.messages {
            let (content, since) = match message.content {
                ContentBlock::Audio(_) => ("audio", ProtocolVersion::V_2025_03_26),
                ContentBlock::ResourceLink(_) => ("resource_link", ProtocolVersion::V_2025_06_18),
                _ => continue,
            };
            let Self { name, revision, .. } = self;
            if *revision < since {
                let message = format!(
                    "prompt {name} holds {content} content, which needs MCP protocol revision {since} or later; this client speaks {revision}"
                );
                return Err(Failure::new(Outcome::Invalid, message));
            }
        }
        Ok(())
    }
}

/// Appends the caller's prompts as a JSON array.
pub fn write_list(snapshot: &Snapshot, caller: &Caller, out: &mut Vec<u8>) {
    let listings: Vec<&str> = snapshot
        .list(caller)
        .map(|listing| listing.json())
        .collect();
    out.reserve(listings.iter().map(|json| json.len() + 1).sum::<usize>() + 8);
    out.push(b'[');
    for (index, json) in listings.into_iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        out.extend_from_slice(json.as_bytes());
    }
    out.push(b']');
}

impl Server {
    /// Renders here if that is quick, and on the pool if not.
    pub(super) async fn get(&self, sender: &Sender, get: Get) -> Result<GetPromptResult, Failure> {
        if let Some(result) =
            get.attempt(&self.0.library.snapshot(), sender.caller(), Effort::Quick)
        {
            return result;
        }
        let (library, client) = (self.0.library.clone(), Arc::clone(&sender.client));
        let job = move || get.attempt(&library.snapshot(), &client.caller, Effort::Full);
        let result = self.0.renders.run(sender.source(), job).await?;
        result.ok_or(PoolError::Lost)?
    }

    /// Always on a pool, since it may scan a collection or call the embedding program.
    pub(super) async fn complete(
        &self,
        sender: &Sender,
        name: String,
        argument: String,
        typed: String,
    ) -> Result<CompleteResult, Failure> {
        let (library, client) = (self.0.library.clone(), Arc::clone(&sender.client));
        let job = move || (library.snapshot()).complete(&client.caller, &name, &argument, &typed);
        let found = self.0.completions.run(sender.source(), job).await??;
        let mut completion = CompletionInfo::default();
        completion.has_more = Some(found.total > found.values.len());
        completion.total = u32::try_from(found.total).ok();
        completion.values = found.values;
        Ok(CompleteResult::new(completion))
    }
}
