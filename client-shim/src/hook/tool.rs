//! Reads a tool call out of a payload. Each harness has its own names and shapes for the same facts.

use serde_json::{Value, value::RawValue};
use waymark_capture::{head_and_tail, replies, wrappers};
use waymark_protocol::{
    Harness, Timestamp,
    harness::{Dialect, Trigger},
    json,
    ops::hooks::ToolCall,
    record::ToolStatus,
    text,
};

use super::{
    payload::{Payload, first_label},
    transcript,
};

/// The names of tools by what they do, in lower case.
const SHELLS: &str = "bash shell powershell run_shell_command exec_command shell_command \
    run_terminal_cmd run_in_terminal exec";
const EDITORS: &str = "edit multiedit write notebookedit apply_patch patch write_file replace \
    strreplace edit_file delete create_file replace_string_in_file";
const READERS: &str = "read read_file read_many_files grep grep_search glob ls list list_directory \
    webfetch web_fetch websearch google_web_search toolsearch";
const FILE_READERS: &str = "read read_file view";
const PATH_ARGUMENTS: [&str; 5] = ["file_path", "filePath", "notebook_path", "target_file", "path"];
const PATCH_HEADINGS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
const OUTPUT_FIELDS: [&str; 8] = [
    "stdout",
    "stderr",
    "output",
    "llmContent",
    "text_result_for_llm",
    "content",
    "text",
    "message",
];

const ARGUMENT_BYTES: usize = 4 << 10;
const TEXT_BYTES: usize = 32 << 10;
const MAX_FILES: usize = 50;
const PATH_CHARS: usize = 500;

pub(super) fn read(payload: &Payload, harness: Harness, at: Timestamp) -> Option<ToolCall> {
    let name = first_label([&payload.tool_name])?;
    let is_one_of = |names: &str| names.split(' ').any(|known| name.eq_ignore_ascii_case(known));
    let (is_shell, is_editor) = (is_one_of(SHELLS), is_one_of(EDITORS));
    let call_id =
        first_label([&payload.tool_use_id, &payload.tool_call_id]).or_else(|| payload.stamp());
    let call_id = call_id.unwrap_or_else(|| at.to_string());
    let mut input = parse(payload.tool_input.as_deref());
    let response = response_of(payload);
    let error = parse(payload.error.as_deref().or(payload.error_message.as_deref()));

    let texts = [&response, &response["error"], &error].map(output_of);
    let mut output =
        wrappers::without_injected(&head_and_tail(texts.join("\n").trim(), TEXT_BYTES));
    if output.is_empty() && !is_shell && !response.is_null() {
        output = head_and_tail(&response.to_string(), TEXT_BYTES).into_owned();
    }
    let has_failed = harness.trigger(payload.name()) == Some(Trigger::ToolFailure)
        || response["isError"] == true
        || response["is_error"] == true
        || response["interrupted"] == true
        || !response["error"].is_null();
    let reported = ["exit_code", "exitCode"].iter().find_map(|field| response[field].as_i64());
    let dialect = harness.facts().dialect?;
    let exit_code = reported.or_else(|| match dialect {
        Dialect::Codex if is_editor => code_in(output.lines().take(1), "Exit code: "),
        _ if !is_shell => None,
        Dialect::Codex => transcript::codex_exit_code(payload.transcript()?, &call_id),
        Dialect::CopilotCli => code_at_end(&output, " with exit code "),
        Dialect::KimiCode if has_failed => code_at_end(&output, "Command failed with exit code: "),
        _ if has_failed => code_in(output.lines().take(1), "Exit code "),
        Dialect::GeminiCli => code_in(output.lines().rev().take(6), "Exit Code: ").or(Some(0)),
        Dialect::ClaudeCode | Dialect::Opencode | Dialect::Cursor | Dialect::KimiCode => None,
    });
    let status = match exit_code {
        _ if has_failed => ToolStatus::Error,
        Some(0) => ToolStatus::Success,
        Some(_) => ToolStatus::Error,
        // These alone have an event of their own for a command that fails.
        None if is_shell && !matches!(harness, Harness::ClaudeCode | Harness::KimiCode) => {
            ToolStatus::Unknown
        }
        None => ToolStatus::Success,
    };

    let command = if is_shell { command_of(&input) } else { String::new() };
    let changed_files = match status {
        ToolStatus::Error => Vec::new(),
        _ if is_editor || command.starts_with("apply_patch") => files_named(&input),
        _ => Vec::new(),
    };
    let files_changed = if is_editor || !changed_files.is_empty() {
        Some(status != ToolStatus::Error)
    } else {
        is_one_of(READERS).then_some(false)
    };
    let has_read = is_one_of(FILE_READERS) && status != ToolStatus::Error;
    let read_file = if has_read { files_named(&input).pop() } else { None };
    // These two pass context on only inside a result, and a tool that threw has none.
    let drops_context = harness.listens_only_at_prompts()
        || (has_failed && matches!(dialect, Dialect::GeminiCli | Dialect::Opencode));
    shorten_strings(&mut input);
    let input = if input.is_null() { String::new() } else { input.to_string() };
    Some(ToolCall {
        name,
        call_id,
        status,
        exit_code,
        duration_ms: payload.duration_ms.or(payload.duration).map(|millis| millis as u64),
        command: head_and_tail(&command, TEXT_BYTES).into_owned(),
        input: head_and_tail(&input, TEXT_BYTES).into_owned(),
        output,
        files_changed,
        changed_files,
        read_file,
        drops_context,
        hashes: None,
    })
}

/// What the person answered, if the call asked them something.
pub(super) fn persons_answers(payload: &Payload) -> Option<String> {
    payload.tool_name.as_deref().filter(|name| replies::is_asking_tool(name))?;
    replies::to_questions(&parse(payload.tool_input.as_deref()), &response_of(payload))
}

fn response_of(payload: &Payload) -> Value {
    let fields = [&payload.tool_response, &payload.tool_output, &payload.tool_result];
    parse(fields.into_iter().find_map(Option::as_deref))
}

/// Cursor sends an object as a string that holds its JSON.
fn parse(raw: Option<&RawValue>) -> Value {
    let Some(raw) = raw else { return Value::Null };
    let value = serde_json::from_str(raw.get()).or_else(|_| json::parse(raw.get().as_bytes()));
    match value.unwrap_or_else(|_| raw.get().into()) {
        Value::String(text) if text.starts_with('{') => {
            let object = serde_json::from_str(&text).ok();
            let is_result = |object: &Value| {
                ["command", "exitCode"]
                    .iter()
                    .chain(&PATH_ARGUMENTS)
                    .any(|f| object.get(f).is_some())
            };
            object.filter(is_result).unwrap_or(Value::String(text))
        }
        value => value,
    }
}

/// The text in a result, without the JSON around it.
fn output_of(result: &Value) -> String {
    let parts: Vec<String> = match result {
        Value::String(text) => {
            vec![text.replace("<untrusted_context>", "").replace("</untrusted_context>", "")]
        }
        Value::Array(items) => items.iter().map(output_of).collect(),
        Value::Object(_) => OUTPUT_FIELDS.iter().map(|field| output_of(&result[field])).collect(),
        _ => Vec::new(),
    };
    let parts: Vec<&str> =
        parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

fn code_in<'a>(mut lines: impl Iterator<Item = &'a str>, lead: &str) -> Option<i64> {
    lines.find_map(|line| line.strip_prefix(lead)?.trim().parse().ok())
}

fn code_at_end(output: &str, lead: &str) -> Option<i64> {
    output.lines().last()?.rsplit_once(lead)?.1.trim_end_matches(['.', '>']).parse().ok()
}

fn command_of(input: &Value) -> String {
    match input.get("command").or(input.get("cmd")).unwrap_or(input) {
        Value::String(line) => line.clone(),
        Value::Array(words) => words.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
        _ => String::new(),
    }
}

/// The file that an editing tool was given, or else those in the headings of its patch.
fn files_named(input: &Value) -> Vec<String> {
    let arguments = input.as_object().into_iter().flat_map(|arguments| arguments.values());
    let lines = arguments.chain([input]).filter_map(Value::as_str).flat_map(str::lines);
    let patched = lines
        .filter_map(|line| PATCH_HEADINGS.iter().find_map(|heading| line.strip_prefix(heading)));
    let files = match PATH_ARGUMENTS.iter().find_map(|argument| input[argument].as_str()) {
        Some(given) => vec![given],
        None => patched.take(MAX_FILES).collect(),
    };
    files.iter().map(|file| text::shorten(file.trim(), PATH_CHARS).into_owned()).collect()
}

/// Keeps the arguments whole as JSON, in which a secret can be told by its name.
fn shorten_strings(value: &mut Value) {
    match value {
        Value::String(text) if text.len() > ARGUMENT_BYTES => {
            *text = head_and_tail(text, ARGUMENT_BYTES).into_owned();
        }
        Value::Array(items) => items.iter_mut().for_each(shorten_strings),
        Value::Object(members) => members.values_mut().for_each(shorten_strings),
        _ => {}
    }
}
