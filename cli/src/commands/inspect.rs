//! Opening the inspector.

use std::process::{Command, Stdio};

use waymark_protocol::{
    Result,
    ops::inspector::{CloseInspector, OpenInspector},
};

use crate::{context::Context, install::Checkup, locate, output};

/// Open a page to see and correct what agents remember
#[derive(Debug, clap::Args)]
pub(crate) struct Inspect {
    /// Print the address and the token without opening a browser
    #[arg(long)]
    no_open: bool,
    /// The port on loopback; 0 takes a free one [default: the `inspector_port` setting]
    #[arg(long)]
    port: Option<u16>,
    /// Make a new token; the old one stops working
    #[arg(long)]
    new_token: bool,
    /// Stop serving the page, the JSON API and MCP over HTTP
    #[arg(long, conflicts_with_all = ["port", "new_token"])]
    close: bool,
}

impl Inspect {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        if self.close {
            return context.print(&context.call(&CloseInspector {})?, |closed| {
                if closed.was_open {
                    "The inspector is closed."
                } else {
                    "The inspector was not open."
                }
                .into()
            });
        }
        let access = context.call(&OpenInspector { port: self.port, new_token: self.new_token })?;
        // The page's Health lists what only a client can check.
        Checkup::run(context);
        let is_opening = !self.no_open && open_browser(&access.launch_url);
        context.print(&access, |access| {
            let lead = match is_opening {
                true => "Opening the inspector. If no browser appears, open the page yourself.",
                false => "The inspector is ready. Open the page in a browser.",
            };
            let rows = [
                ("page", access.url.clone()),
                ("JSON API", format!("{}/v1/openapi.json", access.base_url)),
                ("MCP", format!("{}/mcp", access.base_url)),
                ("token", access.token.clone()),
            ];
            format!("{lead}\n\n{}", output::table(&rows))
        })
    }
}

/// Starts `$BROWSER`, else the system's opener, and leaves it running.
fn open_browser(url: &str) -> bool {
    let system: &[&[&str]] = if cfg!(target_os = "macos") {
        &[&["open"]]
    } else if cfg!(windows) {
        &[&["cmd", "/c", "start", ""]]
    } else {
        &[&["wslview"], &["xdg-open"]]
    };
    let system = system.iter().map(|words| words.iter().map(|word| (*word).to_owned()).collect());
    let chosen = std::env::var("BROWSER").ok().map(|line| locate::command_words(&line));
    chosen.into_iter().chain(system).any(|words: Vec<String>| {
        let Some((program, arguments)) = words.split_first() else { return false };
        let mut command = Command::new(program);
        command.args(arguments.iter().filter(|word| *word != "%s")).arg(url);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().is_ok()
    })
}
