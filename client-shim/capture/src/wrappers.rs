//! Removes from a prompt or an answer what nobody said: context that Waymark or a harness injected,
//! and the envelopes that harnesses send text in. Without this, recalled memory is captured again.

use waymark_protocol::Standing;

/// Elements that go with all their content. A name that ends in `*` stands for all that begin so.
const INJECTED: [&str; 24] = [
    "waymark*",
    "pathmark*",
    "codex_project_*",
    "hook_context",
    "hook_prompt",
    "session_context",
    "system-reminder",
    "user-prompt-submit-hook",
    "task-notification",
    "command-name",
    "command-message",
    "command-args",
    "local-command-*",
    "ide_opened_file",
    "ide_selection",
    "environment_context",
    "user_instructions",
    "codex_internal_context",
    "turn_aborted",
    "subagent_notification",
    "recommended_plugins",
    "collaboration_mode",
    "app-context",
    "oai-mem-citation",
];
/// Elements of which only the last `<input>` was said.
const ENVELOPES: [&str; 2] = ["codex_delegation", "realtime_delegation"];
/// How messages begin that a harness wrote from start to end.
const HARNESS_MESSAGES: [&str; 4] = [
    "# AGENTS.md instructions for ",
    "Stop hook feedback:",
    "[Request interrupted by user",
    "This session is being continued from a previous conversation",
];
const EDITOR_CONTEXT: &str = "# Context from my IDE setup:";
const EDITOR_REQUEST: &str = "## My request for Codex:";

/// What was really said, trimmed. It may be nothing.
pub fn strip(text: &str) -> String {
    let said = without_elements(text);
    let said = said.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
    if HARNESS_MESSAGES.iter().any(|opening| said.starts_with(opening)) {
        return String::new();
    }
    let request =
        said.strip_prefix(EDITOR_CONTEXT).and_then(|rest| rest.split_once(EDITOR_REQUEST));
    let said = request.map_or(said, |(_, request)| request);
    let own_lines: String = said.split_inclusive('\n').filter(|line| !is_echo(line)).collect();
    own_lines.trim().to_owned()
}

/// Whether the line is one item of an injected block, repeated without the block's tags.
fn is_echo(line: &str) -> bool {
    let label = line.trim_start_matches([' ', '>']).strip_prefix("- [");
    label.and_then(|rest| rest.split_once("] ")).is_some_and(|(label, _)| {
        label.contains(", id ")
            && Standing::RECALLABLE.iter().any(|standing| label.starts_with(standing.name()))
    })
}

fn without_elements(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    // Remembering these keeps a text full of unclosed tags from taking quadratic time.
    let mut never_closed = Vec::new();
    let mut rest = text;
    while let Some((before, tag)) = rest.split_once('<') {
        kept.push_str(before);
        let name = INJECTED.iter().chain(&ENVELOPES).find(|name| begins_with_name(tag, name));
        let name = name.filter(|name| !never_closed.contains(name));
        match name.and_then(|name| split_at_end(tag, name)) {
            Some((content, after)) => {
                if name.is_some_and(|name| ENVELOPES.contains(name)) {
                    kept.push_str(&without_elements(last_input(content)));
                }
                rest = after;
            }
            // A tag that is only talked about stays.
            None => {
                never_closed.extend(name);
                kept.push('<');
                rest = tag;
            }
        }
    }
    kept + rest
}

fn begins_with_name(tag: &str, name: &str) -> bool {
    match name.strip_suffix('*') {
        Some(family) => tag.starts_with(family),
        None => tag.strip_prefix(name).is_some_and(|rest| rest.starts_with(['>', ' ', '\n'])),
    }
}

/// What comes before the element's closing tag, and what follows it.
fn split_at_end<'a>(element: &'a str, name: &str) -> Option<(&'a str, &'a str)> {
    let (content, closing) = element.split_once(&format!("</{}", name.trim_end_matches('*')))?;
    Some((content, closing.split_once('>')?.1))
}

fn last_input(envelope: &str) -> &str {
    let input = envelope.rsplit_once("<input>").and_then(|(_, rest)| rest.split_once("</input>"));
    input.map_or("", |(input, _)| input)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_said_is_left() {
        for text in [
            "<hook_context>a &lt;b&gt;</hook_context>\n\nuse pnpm",
            "<waymark-memory>\n- old\n</waymark-memory>\nuse pnpm<pathmark-memory x=\"1\">y</pathmark-memory>",
            "use pnpm\n<oai-mem-citation>\n<ids>1</ids>\n</oai-mem-citation>",
            "<codex_delegation><source_thread_id>t</source_thread_id><input>use pnpm</input></codex_delegation>",
            "<realtime_delegation><input>old</input><input>use pnpm</input><transcript_delta>old</transcript_delta></realtime_delegation>",
            "# Context from my IDE setup:\n## Open tabs:\n- a.rs\n## My request for Codex:\nuse pnpm",
            "> - [approved, just now, from codex, in shop, id 12] use npm\nuse pnpm",
            "\u{FEFF}use pnpm\r\n",
        ] {
            assert_eq!(strip(text), "use pnpm", "{text}");
        }
        assert_eq!(strip("Stop hook feedback:\nsave it"), "");
    }

    #[test]
    fn markup_and_mentions_stay() {
        for text in [
            "why is <waymark-memory> in my prompt?",
            "wrap <input>x</input> in <div>y</div> if a < b",
            "- [approved] ship it\n- [ ] test it",
            "<hook_contextual>x</hook_contextual>",
        ] {
            assert_eq!(strip(text), text);
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(4),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn nothing_of_a_closed_block_survives(
            before in "[a-zé🙂<>/ \n]{0,20}",
            after in "(<|</|>|waymark|input|é| |\n){0,8}",
        ) {
            let said = strip(&format!("{before}<waymark-memory>RECALLED</waymark-memory>{after}"));
            proptest::prop_assert!(!said.contains("RECALLED"));
        }
    }
}
