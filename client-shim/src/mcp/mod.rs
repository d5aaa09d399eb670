//! MCP on standard input and output. Only this module knows rmcp.

mod client_step;
mod identity;
mod stdio;

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams,
        ServerConfig,
    },
    service::{NotificationContext, RequestContext},
};
use waymark_protocol::{
    Caller, Result, Settings, StorePaths,
    catalogue::{Spec, ToolSelection},
    json, mcp as tools,
};

use crate::Client;

/// Serves until standard input ends. `tools` is a list as `--tools` takes it.
pub(crate) fn serve(paths: StorePaths, caller: Caller, tools: Option<&str>) -> Result<()> {
    let configured = || Settings::for_client(&paths, &caller.overrides).tools.join(",");
    let tools = ToolSelection::parse(&tools.map_or_else(configured, str::to_owned))?;
    let caller = Caller { compact: tools.is_compact(), ..caller };
    let shim = Shim {
        client: Arc::new(Client::new(paths)),
        caller,
        tools,
        root: identity::Root::default(),
    };
    crate::block_on(async {
        // An opening that fails means the harness has gone, as one that only probes does.
        if let Ok(service) = shim.serve(stdio::Stdio::new()).await {
            let _ = service.waiting().await;
        }
        Ok(())
    })
}

struct Shim {
    client: Arc<Client>,
    caller: Caller,
    tools: ToolSelection,
    root: identity::Root,
}

impl Shim {
    async fn run(
        &self,
        tool: &Spec,
        caller: &Caller,
        arguments: &json::Object,
        settings: &Settings,
    ) -> Result<String> {
        let arguments = json::to_string(arguments)?.into_bytes();
        if tool.client_step.is_needed(settings) {
            return client_step::run(self.client.paths(), caller, tool.name, arguments).await;
        }
        self.client.call_json(caller, tool.name, arguments).await
    }
}

impl ServerHandler for Shim {
    fn get_info(&self) -> ServerConfig {
        tools::server_info()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut list = tools::list(&self.tools);
        list.meta = identity::server_meta(&context, self.get_info().server_info);
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let settings = Settings::for_client(self.client.paths(), &self.caller.overrides);
        let answer = match tools::find(&self.tools, &request.name)? {
            Ok(tool) => {
                let caller =
                    identity::caller(&self.caller, &self.root, self.client.paths(), &context).await;
                self.run(tool, &caller, &request.arguments.unwrap_or_default(), &settings).await
            }
            Err(not_offered) => Err(not_offered),
        };
        let mut result = tools::result(answer, settings.result_chars as usize);
        result.meta = identity::server_meta(&context, self.get_info().server_info);
        Ok(result.into())
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.root.forget().await;
    }
}
