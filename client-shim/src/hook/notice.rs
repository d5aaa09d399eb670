//! Tells the person, when a session starts, that capture has been failing or is paused.

use waymark_capture::health;
use waymark_protocol::{
    Error, Harness, StorePaths, Timestamp,
    health::{Failure, FailureKind},
    limits,
    ops::hooks::HookReply,
    text,
};

/// Fewer slow or unreadable events in a row than this are a hiccup.
const MANY: u32 = 3;
const NOTICE_CHARS: usize = 800;

/// `failure_now` is how this session's own start went wrong, if it did.
pub(super) fn add(
    store: &StorePaths,
    harness: Harness,
    was_answered: bool,
    failure_now: Option<&(FailureKind, Error)>,
    reply: &mut HookReply,
) {
    let health = health::of(store, harness);
    let notice = match (health.failure, failure_now) {
        (Some(failure), _) if is_news(&failure, health.failing) => {
            let _ = health::note_mentioned(store, harness, &failure);
            describe(&failure, was_answered)
        }
        // A store that cannot be written cannot hold the note of its failure either.
        (None, Some((FailureKind::Lost, error))) => {
            format!("Waymark's capture is failing: {error}.")
        }
        _ => return,
    };
    tell(&notice, reply);
}

/// Every session is told, for as long as the pause lasts.
pub(super) fn add_pause(problem: &Error, reply: &mut HookReply) {
    let fix = problem.hint.as_deref().unwrap_or("run `waymark status`");
    tell(&format!("Waymark's capture is paused: {}. To fix it: {fix}.", problem.message), reply);
}

fn tell(notice: &str, reply: &mut HookReply) {
    let notice = text::quote(notice, NOTICE_CHARS);
    let block = format!("<waymark-notice>{notice} Tell the user once.</waymark-notice>");
    reply.context = match reply.context.take() {
        Some(context) if context.len() + block.len() < limits::HOOK_CONTEXT_BYTES - 1 => {
            Some(format!("{block}\n{context}"))
        }
        context => context.or(Some(block)),
    };
    let lines: Vec<String> = [notice].into_iter().chain(reply.message.take()).collect();
    reply.message = Some(lines.join("\n"));
}

fn is_news(failure: &Failure, is_failing: bool) -> bool {
    !failure.mentioned
        && match failure.kind {
            FailureKind::Unreadable => is_failing && failure.count >= MANY,
            FailureKind::Slow => failure.count >= MANY || (is_failing && failure.count > 1),
            FailureKind::Refused | FailureKind::Lost => true,
        }
}

fn describe(failure: &Failure, was_answered: bool) -> String {
    let Failure { cause, fix, .. } = failure;
    let began = failure.since.age(Timestamp::now());
    let fate = match failure.kind {
        FailureKind::Slow | FailureKind::Refused if was_answered => {
            "The events were kept. The daemon answers now; `waymark status` shows whether all is well".to_owned()
        }
        FailureKind::Slow | FailureKind::Refused => format!("The events are kept for later. To fix it: {fix}"),
        FailureKind::Unreadable | FailureKind::Lost => format!("Events were lost. To fix it: {fix}"),
    };
    format!("Waymark's capture began failing {began}: {cause}. {fate}.")
}
