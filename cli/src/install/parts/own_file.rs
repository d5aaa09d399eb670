//! The files that Waymark writes whole into a harness's folder.

use serde_json::Value;
use waymark_protocol::Harness;

use crate::install::launch::{Launch, SERVER_NAME};

const MARK: &str = "Written by `waymark install`";
const PLUGIN: &str = include_str!("../opencode-plugin.ts");
const PLUGIN_COMMAND: &str = r#"["waymark-shim", "hook", "opencode"]"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::install) enum OwnFile {
    GeminiPolicy,
    OpencodePlugin,
}

impl OwnFile {
    pub(in crate::install) fn text(self, launch: &Launch) -> String {
        match self {
            Self::GeminiPolicy => format!(
                "# {MARK}, which replaces this file; `waymark uninstall` removes it.\n\
                 # To overrule it, give a rule in another file a higher priority.\n{}{}",
                gemini_rule(launch.allowed(), "allow"),
                gemini_rule(launch.needing_consent(), "ask_user"),
            ),
            Self::OpencodePlugin => {
                let command = Value::from(launch.hook_words(Harness::Opencode));
                PLUGIN.replacen(PLUGIN_COMMAND, &command.to_string(), 1)
            }
        }
    }

    pub(in crate::install) fn is_ours(bytes: &[u8]) -> bool {
        waymark_protocol::text::decode(bytes).lines().next().is_some_and(|line| line.contains(MARK))
    }
}

/// The lowest priority of the person's tier still outranks Gemini CLI's own rules, YOLO mode's too.
fn gemini_rule(tools: impl Iterator<Item = &'static str>, decision: &str) -> String {
    let tools: String = tools.map(|tool| format!("  \"{tool}\",\n")).collect();
    if tools.is_empty() {
        return tools;
    }
    format!(
        "\n[[rule]]\nmcpName = \"{SERVER_NAME}\"\ntoolName = [\n{tools}]\ndecision = \"{decision}\"\npriority = 0\n"
    )
}
