//! The command line and the MCP server, as people and harnesses meet them.

mod cancelling;
mod command_line;
mod mcp;
mod proxy;
