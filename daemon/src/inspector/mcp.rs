//! MCP over streamable HTTP. It keeps no sessions: each request says who is calling.

use std::sync::Arc;

use axum::http::{HeaderMap, header, request::Parts};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
        ServerConfig,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
    },
};
use waymark_protocol::{Caller, Channel, Error, catalogue::ToolSelection, json, limits, mcp};

use crate::{
    daemon::Daemon,
    operations::{self, Request},
};

pub(super) fn service(daemon: &Arc<Daemon>) -> StreamableHttpService<Tools, NeverSessionManager> {
    let daemon = Arc::clone(daemon);
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(limits::REQUEST_BYTES);
    StreamableHttpService::new(move || Ok(Tools(Arc::clone(&daemon))), Arc::default(), config)
}

pub(super) struct Tools(Arc<Daemon>);

struct Client {
    caller: Caller,
    offered: ToolSelection,
    result_chars: usize,
}

impl Tools {
    fn client(&self, context: &RequestContext<RoleServer>) -> Result<Client, ErrorData> {
        let refuse = |error: Error| {
            let hint = error.hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            ErrorData::invalid_request(format!("{}{hint}", error.message), None)
        };
        let none = HeaderMap::new();
        let headers = context.extensions.get::<Parts>().map_or(&none, |parts| &parts.headers);
        let mut caller =
            Caller { channel: Channel::Mcp, ..Caller::from_headers(headers).map_err(refuse)? };
        // Older revisions name the client only in the handshake, which is another request.
        let named = context.meta.client_info().map(|client| mcp::harness_name(&client.name));
        caller.harness = caller.harness.or(named).or_else(|| user_agent(headers));
        let mut settings = self.0.config.current().settings.clone();
        settings.apply(&caller.overrides);
        let offered = ToolSelection::parse(&settings.tools.join(",")).map_err(refuse)?;
        caller.compact = offered.is_compact();
        Ok(Client { caller, offered, result_chars: settings.result_chars as usize })
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        mcp::server_info()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(mcp::list(&self.client(&context)?.offered))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Client { caller, offered, result_chars } = self.client(&context)?;
        let tool = mcp::find(&offered, &request.name)?;
        let answer = async {
            let body = json::to_string(&request.arguments.unwrap_or_default())?.into();
            let operation = tool?.name.to_owned();
            operations::answer(&self.0, Request { operation, caller, id: None, body }).await
        };
        Ok(mcp::result(answer.await, result_chars).into())
    }
}

fn user_agent(headers: &HeaderMap) -> Option<String> {
    let product = headers.get(header::USER_AGENT)?.to_str().ok()?.split(['/', ' ']).next()?;
    Some(mcp::harness_name(waymark_protocol::text::first_chars(product, 64)))
        .filter(|name| !name.is_empty())
}
