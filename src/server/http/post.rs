//! Answers a POST whose Host, Origin and credentials have been checked.

use bytes::Bytes;
use http::header::ACCEPT;
use http::{HeaderValue, Request, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use rmcp::model::{ErrorCode, ProtocolVersion};

use super::context::RequestContext;
use super::endpoint::Endpoint;
use super::response::{self, EVENT_STREAM, JSON, Refused, Response};
use super::{headers, session_id};
use crate::server::failure::Failure;
use crate::server::lifecycle::{self, INITIALIZE, LISTEN, SubscriptionSlot};
use crate::server::message::Message;
use crate::server::methods::{Answer, Batch, COMPLETE, Context};
use crate::server::requester::{Requester, truncate};
use crate::server::shared::Summary;
use crate::state::activity::Outcome;

impl Endpoint {
    pub async fn post(
        &self,
        context: &RequestContext,
        incoming: &mut Incoming,
    ) -> Result<Response, Refused> {
        headers::check_content_type(&context.head.headers)?;
        let body = self.bodies.read(incoming).await?;
        if Batch::is_batch(&body) {
            return Box::pin(self.handle_batch(context, &body)).await;
        }
        let message = Message::parse(&body)?.ok_or_else(|| {
            Failure::invalid_request("this server sends no requests, so it takes no responses")
        })?;
        let response = self.handle_message(context, &message).await;
        response.map_err(|refused| refused.answering(&message))
    }

    async fn handle_message(
        &self,
        context: &RequestContext,
        message: &Message<'_>,
    ) -> Result<Response, Refused> {
        let headers = &context.head.headers;
        if message.id.is_none() {
            headers::check_against(headers, message)?;
            tracing::debug!("notified of {:?}", truncate(&message.method));
            return Ok(response::empty(StatusCode::ACCEPTED));
        }
        let is_subscription = message.method == LISTEN;
        headers::check_accept(headers, if is_subscription { EVENT_STREAM } else { JSON })?;
        let requester = context.requester(message.client_name().as_deref());
        let is_for_rmcp = lifecycle::is_for_rmcp(message);
        if let Ok(true) = is_for_rmcp {
            // Boxed, so that other requests don't pay to move this large future.
            return Box::pin(self.forward(context, message, requester)).await;
        }

        let in_header = headers::check_against(headers, message)?;
        let handshake = Some(in_header).filter(ProtocolVersion::has_initialize);
        // Older clients read an error only from a 200.
        let status = if handshake.is_some() {
            StatusCode::OK
        } else {
            StatusCode::BAD_REQUEST
        };
        let revision = is_for_rmcp
            .and_then(|_| message.revision(handshake))
            .map_err(|failure| Refused::with_status(status, failure))?;
        self.count_completion(message, &requester)?;

        let (mut body, mut status) = (Vec::with_capacity(2048), StatusCode::OK);
        let (tools, is_stateless) = (context.policy.settings.tools, !revision.has_initialize());
        let call = Context {
            requester,
            revision,
            tools,
        };
        match self
            .server
            .answer(message, call, context.started, &mut body)
        {
            Answer::Written(Some(ErrorCode::METHOD_NOT_FOUND)) if is_stateless => {
                status = StatusCode::NOT_FOUND
            }
            Answer::Written(_) => {}
            Answer::Deferred(request) => body = Box::pin(request.finish()).await,
        }
        let mut response = response::json(self.bodies.track_response(body.into())?);
        *response.status_mut() = status;
        // Lets other waiting requests be answered first. Responses that are sent together wake
        // their readers less often, and keep the processor's caches warm.
        tokio::task::yield_now().await;
        Ok(response)
    }

    async fn handle_batch(
        &self,
        context: &RequestContext,
        body: &[u8],
    ) -> Result<Response, Refused> {
        headers::check_accept(&context.head.headers, JSON)?;
        let requester = context.requester(None);
        let batch = Batch::parse(
            body,
            Context {
                requester: requester.clone(),
                revision: headers::revision(&context.head.headers)?,
                tools: context.policy.settings.tools,
            },
        )?;
        let admit = |message: &Message| {
            let counted = self.count_completion(message, &requester);
            counted.map_err(|refused| refused.rejection.failure)
        };
        Ok(match batch.answer(&self.server, admit).await {
            Some(responses) => response::json(self.bodies.track_response(responses.into())?),
            None => response::empty(StatusCode::ACCEPTED),
        })
    }

    fn count_completion(&self, message: &Message, requester: &Requester) -> Result<(), Refused> {
        if message.method != COMPLETE {
            return Ok(());
        }
        self.completions
            .acquire(requester.limit_key())
            .map_err(|wait| {
                let why = "you are over the rate limit for completions; slow down";
                Refused::limited(StatusCode::TOO_MANY_REQUESTS, why, wait)
            })
    }

    async fn forward(
        &self,
        context: &RequestContext,
        message: &Message<'_>,
        requester: Requester,
    ) -> Result<Response, Refused> {
        let body = Full::new(Bytes::from(message.text.to_owned()));
        let mut request = Request::from_parts(context.head.clone(), body);
        // rmcp requires both types, whichever it will send.
        let accept = HeaderValue::from_static(headers::ACCEPT_BOTH);
        request.headers_mut().insert(ACCEPT, accept);
        if message.method == LISTEN {
            let slot = SubscriptionSlot::from(self.subscribe(context, &requester)?);
            request.extensions_mut().insert(slot);
        }
        let mut response = context.policy.rmcp.handle(request).await;
        let succeeded = response.status().is_success();
        if succeeded && message.method == INITIALIZE {
            response
                .headers_mut()
                .extend(session_id::header_for(message));
        }
        let summary = Summary::new(requester, &message.method, context.started);
        self.server.record(
            summary,
            if succeeded {
                Outcome::Ok
            } else {
                Outcome::Invalid
            },
        );
        Ok(response.map(BodyExt::boxed_unsync))
    }
}
