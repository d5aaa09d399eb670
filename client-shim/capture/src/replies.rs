//! What a person says through a tool: answers to an agent's questions, and reasons for a refusal.
//!
//! A question is the agent's, so it is kept as a quotation above its answer.

use serde_json::Value;

/// The tools with which an agent asks the person, and waits.
const ASKING_TOOLS: [&str; 4] = ["AskUserQuestion", "ask_user", "request_user_input", "question"];
/// The fields in which harnesses nest a tool's result.
const RESULT_FIELDS: [&str; 8] = [
    "metadata",
    "functionResponse",
    "response",
    "llmContent",
    "text_result_for_llm",
    "output",
    "content",
    "text",
];
/// How Copilot CLI, whose tool takes one question, words the answer.
const ANSWER_OPENINGS: [&str; 2] = ["User responded: ", "User selected: "];
/// How the result of a refused call begins, and what comes before the person's reason.
const REFUSALS: [(&str, &str); 5] = [
    ("The user doesn't want to proceed with this tool use", "the user said:"),
    ("The user doesn't want to proceed with this tool use", "reason for the rejection:"),
    ("The user rejected permission to use this specific tool call", "following feedback:"),
    ("The user rejected this tool call.", "User feedback:"),
    ("Tool \"", "the user rejected the approval request. Reason:"),
];
/// Codex sends the answers to a question that did not wait as a prompt, in this element.
const LATE_REPLY: &str = "send_user_message_question_reply";

pub fn is_asking_tool(name: &str) -> bool {
    ASKING_TOOLS.contains(&name)
}

/// The person's answers, given the arguments and the result of an asking tool.
pub fn to_questions(arguments: &Value, result: &Value) -> Option<String> {
    let answers = answers_in(result)?;
    let questions =
        arguments["questions"].as_array().map_or(std::slice::from_ref(arguments), Vec::as_slice);
    let answered = questions.iter().enumerate().filter_map(|(index, asked)| {
        let question = asked["question"].as_str()?;
        if asked["isSecret"] == true {
            return None;
        }
        // Each harness has its own key for a question.
        let keys = [question, asked["id"].as_str().unwrap_or(question), &index.to_string()];
        let answer = keys.iter().find_map(|key| answers.get(key)).or(answers.get(index))?;
        exchange(question, answer)
    });
    joined(answered)
}

/// What the person told the agent to do instead, if this is the result of a call that they refused.
pub fn to_refusal(result: &str) -> Option<&str> {
    let (_, reason) = REFUSALS
        .iter()
        .find_map(|(opening, lead)| result.strip_prefix(opening)?.split_once(lead))?;
    // Claude Code adds a note to some reasons, and words others itself.
    let reason = reason.split("\n\nNote: The user's next message").next()?.trim();
    (!reason.is_empty() && !reason.starts_with("The user ")).then_some(reason)
}

pub(crate) fn in_prompt(prompt: &str) -> Option<String> {
    let list = prompt.strip_prefix('<')?.strip_prefix(LATE_REPLY)?.strip_prefix('>')?;
    let replies = leading_json(list)?;
    let exchanges = replies.as_array()?.iter();
    joined(exchanges.filter_map(|reply| exchange(reply["question"].as_str()?, &reply["answer"])))
}

fn answers_in(result: &Value) -> Option<Value> {
    match result {
        Value::String(text) => {
            match ANSWER_OPENINGS.iter().find_map(|opening| text.strip_prefix(opening)) {
                Some(answer) => Some(vec![answer].into()),
                None => leading_json(&text[text.find('{')?..])?.get("answers").cloned(),
            }
        }
        Value::Array(parts) => parts.iter().find_map(answers_in),
        Value::Object(fields) => (fields.get("answers").cloned())
            .or_else(|| RESULT_FIELDS.iter().find_map(|name| answers_in(fields.get(*name)?))),
        _ => None,
    }
}

fn leading_json(text: &str) -> Option<Value> {
    serde_json::Deserializer::from_str(text).into_iter().next()?.ok()
}

fn exchange(question: &str, answer: &Value) -> Option<String> {
    let answer = answer.get("answers").unwrap_or(answer);
    let choices = answer.as_array().map_or(std::slice::from_ref(answer), Vec::as_slice);
    let choices: Vec<&str> = (choices.iter().filter_map(Value::as_str))
        .map(|choice| choice.trim_start_matches("user_note: ").trim())
        .filter(|choice| !choice.is_empty())
        .collect();
    let question = waymark_protocol::text::one_line(question);
    (!choices.is_empty()).then(|| format!("> {question}\n{}", choices.join("; ")))
}

fn joined(exchanges: impl Iterator<Item = String>) -> Option<String> {
    exchanges.reduce(|all, next| format!("{all}\n\n{next}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_harnesss_answers_read_alike() {
        let asked = json!({"questions": [{"id": "store", "question": "Which store?"}]});
        for result in [
            json!({"answers": {"Which store?": "SQLite"}}),
            json!(r#"{"answers":{"store":{"answers":["user_note: SQLite"]}}}"#),
            json!([{"functionResponse": {"response": {"output": "<a>{\"answers\":{\"0\":\"SQLite\"}}</a>"}}}]),
            json!({"metadata": {"answers": [["SQLite"]]}, "output": "User has answered"}),
            json!({"text_result_for_llm": "User responded: SQLite"}),
        ] {
            assert_eq!(
                to_questions(&asked, &result).unwrap(),
                "> Which store?\nSQLite",
                "{result}"
            );
        }
        let late = format!(
            "<{LATE_REPLY}>\n[{{\"question\":\"Which store?\",\"answer\":\"SQLite\"}}]\n</{LATE_REPLY}>"
        );
        assert_eq!(in_prompt(&late).unwrap(), "> Which store?\nSQLite");
    }

    #[test]
    fn a_secret_or_missing_answer_is_not_kept() {
        let asked =
            json!({"questions": [{"question": "Key?", "isSecret": true}, {"question": "Why?"}]});
        assert_eq!(to_questions(&asked, &json!({"answers": [["hunter2"], []]})), None);
    }

    #[test]
    fn output_that_only_quotes_a_refusal_is_none() {
        let refusal = "The user rejected this tool call. User feedback: use pnpm";
        assert_eq!(to_refusal(refusal), Some("use pnpm"));
        assert_eq!(to_refusal(&format!("Exit code 1\n{refusal}")), None);
    }
}
