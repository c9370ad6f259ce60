//! The rmcp handler. It keeps nothing about a client: each request brings its [`Call`].

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CompleteRequestParams, CompleteResult,
    ContentBlock, CustomRequest, CustomResult, ErrorCode, GetPromptRequestParams,
    GetPromptResponse, Implementation, InitializeRequestParams, ListPromptsResult, ListToolsResult,
    PaginatedRequestParams, ProtocolVersion, Reference, ServerCapabilities, ServerConfig,
    SubscriptionFilter, SubscriptionsListenRequestParams, ToolsCapability,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::call::Call;
use super::message::{method, misfit, unknown_method};
use super::prompts::{Failure, Get};
use super::{Server, tools};
use crate::state::activity::Outcome;

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Handler {
    pub server: Server,
    pub tools: bool,
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_completions()
            .build();
        capabilities.tools = self.tools.then(ToolsCapability::default);
        let info = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities).with_server_info(info)
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        let (call, snapshot) = (call_of(&context)?, self.server.0.library.snapshot());
        let listings = snapshot.list(call.sender.caller());
        let prompts = listings.map(|listing| listing.wire()).collect();
        call.end(Outcome::Ok);
        Ok(ListPromptsResult::with_all_items(prompts))
    }

    async fn get_prompt(
        &self,
        params: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let call = call_of(&context)?;
        let get = Get {
            name: params.name,
            values: params.arguments.unwrap_or_default(),
            revision: revision_of(&context),
        };
        let result = finish(call, &context, self.server.get(&call.sender, get)).await;
        result.map(Into::into)
    }

    async fn complete(
        &self,
        params: CompleteRequestParams,
        context: Context,
    ) -> Result<CompleteResult, ErrorData> {
        let call = call_of(&context)?;
        let Reference::Prompt(prompt) = params.r#ref else {
            let message = "this server has no resources; it completes the arguments of prompts";
            return Err(ErrorData::invalid_params(message, None));
        };
        let (argument, typed) = (params.argument.name, params.argument.value);
        let work = (self.server).complete(&call.sender, prompt.name, argument, typed);
        finish(call, &context, work).await
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        self.require_tools()?;
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        self.require_tools()?;
        let call = call_of(&context)?;
        let result = match &*params.name {
            tools::LIST => tools::list(&self.server, &call.sender),
            tools::GET => {
                let input = params.arguments.unwrap_or_default();
                let work = tools::get(&self.server, &call.sender, input, revision_of(&context));
                // As a result, not a protocol error, so that the model reads it and can try again.
                let refused = |error: ErrorData| {
                    CallToolResult::error(vec![ContentBlock::text(error.message)])
                };
                finish(call, &context, work).await.unwrap_or_else(refused)
            }
            _ => {
                let message = format!("unknown tool; there are {} and {}", tools::LIST, tools::GET);
                return Err(ErrorData::invalid_params(message, None));
            }
        };
        Ok(result.into())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::new();
        accepted.prompts_list_changed = requested.prompts_list_changed;
        Some(accepted)
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let call = call_of(subscription.request_context())?;
        call.end(Outcome::Ok);
        let mut changes = call.take_changes().ok_or_else(unrouted)?;
        let notify = async {
            while changes.next().await.is_some() {
                // The sink turns down what was not subscribed to.
                let _ = subscription.sink().notify_prompt_list_changed().await;
            }
        };
        (subscription.request_context().ct)
            .run_until_cancelled(notify)
            .await;
        Ok(())
    }

    /// rmcp also sends a method that it knows here, when the params don't fit it.
    async fn on_custom_request(
        &self,
        request: CustomRequest,
        context: Context,
    ) -> Result<CustomResult, ErrorData> {
        let CustomRequest { method, params, .. } = request;
        Err(match &*method {
            method::GET => misfit::<GetPromptRequestParams>(&method, params),
            method::LIST => misfit::<PaginatedRequestParams>(&method, params),
            method::COMPLETE => misfit::<CompleteRequestParams>(&method, params),
            method::INITIALIZE if revision_of(&context).has_initialize() => {
                misfit::<InitializeRequestParams>(&method, params)
            }
            method::LISTEN => misfit::<SubscriptionsListenRequestParams>(&method, params),
            _ => unknown_method(&method),
        })
    }
}

impl Handler {
    fn require_tools(&self) -> Result<(), ErrorData> {
        let message = "this server's tools are off; `--tools` or `server.tools` turns them on";
        (self.tools.then_some(()))
            .ok_or_else(|| ErrorData::new(ErrorCode::METHOD_NOT_FOUND, message, None))
    }
}

/// stdio attaches it to the message, and HTTP to the request that carried the message.
fn call_of(context: &Context) -> Result<&Arc<Call>, ErrorData> {
    let from_http = || {
        context
            .extensions
            .get::<::http::request::Parts>()?
            .extensions
            .get()
    };
    context
        .extensions
        .get()
        .or_else(from_http)
        .ok_or_else(unrouted)
}

fn unrouted() -> ErrorData {
    ErrorData::internal_error("the request came by no transport", None)
}

fn revision_of(context: &Context) -> ProtocolVersion {
    context.protocol_version().unwrap_or_default()
}

/// Does `work` unless the client gives up first, and records how it went.
async fn finish<T>(
    call: &Call,
    context: &Context,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, ErrorData> {
    let result = (context.ct.run_until_cancelled(work).await)
        .unwrap_or_else(|| Err(Failure::new(Outcome::Cancelled, "cancelled")));
    call.end(
        result
            .as_ref()
            .map_or_else(|failure| failure.outcome, |_| Outcome::Ok),
    );
    result.map_err(|failure| failure.error)
}
