//! The requests that rmcp answers: the handshake, discovery and subscriptions.

use std::sync::{Arc, Mutex};

use rmcp::model::{
    DiscoverResult, Implementation, InitializeRequestParams, ServerCapabilities, ServerConfig,
    SubscriptionFilter, SubscriptionsListenRequestParams, ToolsCapability,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::changes::Subscription;
use super::failure::Failure;
use super::message::Message;
use crate::mutex::lock;

pub const INITIALIZE: &str = "initialize";
pub const DISCOVER: &str = "server/discover";
pub const LISTEN: &str = "subscriptions/listen";

/// Whether a request is for rmcp. It is validated here, because rmcp reports a known method with
/// invalid params as an unknown one.
pub fn is_for_rmcp(message: &Message) -> Result<bool, Failure> {
    let is_stateless = || message.revision(None).is_ok_and(|it| !it.has_initialize());
    match &*message.method {
        INITIALIZE => match message.parse_params::<InitializeRequestParams>() {
            Err(_) if is_stateless() => Ok(false),
            parsed => parsed.map(|_| true),
        },
        DISCOVER => message.revision(None).map(|_| true),
        LISTEN if is_stateless() => {
            message.parse_params::<SubscriptionsListenRequestParams>()?;
            Ok(true)
        }
        _ => Ok(false),
    }
}

/// Carries a subscription to [`Lifecycle::listen`] in a request's extensions. The transport opens
/// it before rmcp acknowledges the request, so no change after the acknowledgement is missed.
#[derive(Clone)]
pub struct SubscriptionSlot(Arc<Mutex<Option<Subscription>>>);

impl From<Subscription> for SubscriptionSlot {
    fn from(subscription: Subscription) -> Self {
        Self(Arc::new(Mutex::new(Some(subscription))))
    }
}

#[derive(Clone, Copy)]
pub struct Lifecycle {
    pub tools: bool,
}

impl ServerHandler for Lifecycle {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_prompts_list_changed()
            .enable_completions()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_skills_with_directory_read()
            .build();
        capabilities.tools = self.tools.then(ToolsCapability::default);
        let info = Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"));
        ServerConfig::new(capabilities).with_server_info(info)
    }

    /// Always declares tools: in this revision, a server may answer `tools/list` only if it does.
    async fn discover(&self, _: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        let revisions = self.supported_protocol_versions().into_owned();
        let info = Self { tools: true }.get_info();
        Ok(DiscoverResult::from_server_info(revisions, info))
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::new();
        accepted.prompts_list_changed = requested.prompts_list_changed;
        accepted.resources_list_changed = requested.resources_list_changed;
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let request = context.request_context();
        // stdio attaches the slot to the message, and HTTP to the request that carried it.
        let slot = match request.extensions.get::<::http::request::Parts>() {
            Some(head) => head.extensions.get::<SubscriptionSlot>(),
            None => request.extensions.get(),
        };
        let subscription = slot.and_then(|slot| lock(&slot.0).take());
        let mut subscription = subscription.ok_or_else(|| Failure::internal().error)?;
        let notify = async {
            while let Some(change) = subscription.next().await {
                // Each fails if the client did not subscribe to changes of that list.
                if change.prompts {
                    let _ = context.sink().notify_prompt_list_changed().await;
                }
                if change.resources {
                    let _ = context.sink().notify_resource_list_changed().await;
                }
            }
        };
        request.ct.run_until_cancelled(notify).await;
        Ok(())
    }
}
