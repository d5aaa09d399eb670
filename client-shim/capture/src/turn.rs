//! From something said in a session to its record.
//!
//! The id follows from the session, the speaker and the text, so a hook and an import of the same
//! session's transcript arrive at one record. It is the redacted text, because a hash of the rest
//! would let a short secret be guessed. An import therefore also brings the ids that other rules of
//! redaction gave the turn, and the daemon looks for those.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap},
};

use waymark_protocol::{
    Channel, Harness, Record, RecordId, Timestamp, ids, limits, record::Origin, tags,
};
use waymark_redact::{former, invisible, private};

use crate::wrappers;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
}

/// A prompt or a final answer, as the harness reports it.
#[derive(Debug, Clone, Copy)]
pub struct Turn<'a> {
    pub harness: &'a str,
    pub session: &'a str,
    pub role: Role,
    pub text: &'a str,
    pub at: Timestamp,
}

/// Makes the records of turns that are read in order, giving each repeat of a text its own id.
#[derive(Debug, Default)]
pub struct Turns {
    times_said: HashMap<String, u32>,
}

impl Role {
    pub fn tag(self) -> &'static str {
        match self {
            Self::User => tags::ROLE_USER,
            Self::Assistant => tags::ROLE_ASSISTANT,
        }
    }
}

impl Turn<'_> {
    /// The record of the first time that this was said in its session, redacted, and not yet in any
    /// project. `None` if it holds nothing but wrappers, private text or an acknowledgement.
    pub fn record(&self) -> Option<Record> {
        let said = wrappers::strip(&self.unquoted());
        let cleaned = waymark_redact::clean(&said);
        if is_acknowledgement(&cleaned) || private::is_all_there_was(&cleaned) {
            return None;
        }
        let mut tags = vec![self.role.tag().to_owned(), tags::session(self.session)];
        let text = within_limit(&cleaned, waymark_redact::redact);
        if invisible::hides_text(&said) {
            tags.push(tags::QUARANTINED.to_owned());
        }
        if text.contains(waymark_redact::PLACEHOLDER) {
            tags.push(tags::REDACTED.to_owned());
        }
        let mut record = Record {
            id: self.id_of(&text).into(),
            text,
            tags,
            source: self.harness.to_owned(),
            created_at: self.at,
            updated_at: self.at,
            ..Record::default()
        };
        record.meta.origin = Some(Origin {
            channel: Channel::Cli,
            harness: Some(self.harness.to_owned()),
            session: Some(self.session.into()),
            ..Origin::default()
        });
        Some(record)
    }

    fn id_of(&self, text: &str) -> String {
        let identity = ["turn", &tags::session(self.session), self.role.tag()];
        ids::derived_id(identity.into_iter().chain(text.split_whitespace()))
    }

    /// The ids that release 0.1.0, or any rules that found fewer secrets, gave the turn.
    fn former_ids(&self) -> BTreeSet<String> {
        let said = wrappers::strip(&self.unquoted());
        let cleaned = waymark_redact::clean(&said);
        let mut texts =
            former::with_fewer_secrets_found(&without_middle(&cleaned, limits::TEXT_BYTES));
        texts.push(within_limit(&said, former::release_0_1::redact));
        // That release left most envelopes around a prompt.
        let enveloped = wrappers::without_injected(&self.unquoted());
        if enveloped != said && !enveloped.is_empty() {
            texts.push(within_limit(&enveloped, former::release_0_1::redact));
        }
        texts.iter().map(|text| self.id_of(text)).collect()
    }

    /// `opencode run` puts quotation marks around a prompt that has spaces.
    fn unquoted(&self) -> Cow<'_, str> {
        let quoted = self.text.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let may_be_quoted = self.role == Role::User && self.harness == Harness::Opencode.name();
        match quoted {
            Some(inner) if may_be_quoted && !inner.replace("\\\"", "").contains('"') => {
                inner.replace("\\\"", "\"").into()
            }
            _ => self.text.into(),
        }
    }
}

impl Turns {
    pub fn record(&mut self, turn: Turn<'_>) -> Option<Record> {
        let mut record = turn.record()?;
        let mut former_ids = turn.former_ids();
        former_ids.remove(record.id.as_str());
        record.meta.former_ids = former_ids.into_iter().map(|id| self.next_id(id)).collect();
        record.id = self.next_id(record.id.into());
        Some(record)
    }

    fn next_id(&mut self, first_id: String) -> RecordId {
        let times_said = self.times_said.entry(first_id.clone()).or_default();
        *times_said += 1;
        repeat_id(&first_id, *times_said - 1)
    }
}

/// The text redacted, and cut both before and after, since a placeholder can be longer than a secret.
fn within_limit(text: &str, redact: fn(&str) -> Cow<'_, str>) -> String {
    let cut = without_middle(text, limits::TEXT_BYTES);
    without_middle(&redact(&cut), limits::TEXT_BYTES).into_owned()
}

/// The id of a turn whose text was said `times_before` times already in its session.
pub fn repeat_id(first_id: &str, times_before: u32) -> RecordId {
    match times_before {
        0 => first_id.into(),
        _ => ids::derived_id([first_id, &times_before.to_string()]).into(),
    }
}

/// The text within `max_bytes`, its middle left out if need be. It is cleaned before it is cut,
/// since the tag that makes its end private may be in the middle.
pub fn head_and_tail(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return Cow::Borrowed(text);
    }
    Cow::Owned(without_middle(&waymark_redact::clean(text), max_bytes).into_owned())
}

fn without_middle(text: &str, max_bytes: usize) -> Cow<'_, str> {
    const NOTE_BYTES: usize = 64;
    /// A cut moves this far to fall between words: half a secret would pass redaction.
    const LONGEST_WORD: usize = 512;
    if text.len() <= max_bytes {
        return Cow::Borrowed(text);
    }
    let half = max_bytes.saturating_sub(NOTE_BYTES) / 2;
    let head = &text[..text.floor_char_boundary(half)];
    let tail = &text[text.ceil_char_boundary(text.len() - half)..];
    let head = match head.rsplit_once(char::is_whitespace) {
        Some((whole, part)) if part.len() <= LONGEST_WORD => whole,
        _ => head,
    };
    let tail = match tail.split_once(char::is_whitespace) {
        Some((part, whole)) if part.len() <= LONGEST_WORD => whole,
        _ => tail,
    };
    let left_out = text.len() - head.len() - tail.len();
    Cow::Owned(format!("{head}\n[… {left_out} bytes left out …]\n{tail}"))
}

/// Whether the text says no more than "ok", "thanks" or "go on".
fn is_acknowledgement(text: &str) -> bool {
    const MAX_BYTES: usize = 48;
    const WORDS: &str = "ok okay k kk yes yep yeah yup y no nope n sure thanks thank you thx ty \
        please pls go ahead on continue proceed done saved noted got it do great good cool nice \
        perfect awesome lgtm sounds looks fine right alright understood re welcome a lot very much \
        好 好的 是 是的 嗯 行 可以 继续 谢谢 收到 はい 了解 ありがとう 네 да нет ок спасибо \
        продолжай danke ja merci oui gracias sí si vale";
    let is_filler = |word: &str| word.is_empty() || WORDS.split(' ').any(|known| known == word);
    text.len() <= MAX_BYTES
        && text.to_lowercase().split(|c: char| !c.is_alphanumeric()).all(is_filler)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prompt(text: &str) -> Turn<'_> {
        Turn { harness: "codex", session: "S1", role: Role::User, text, at: Timestamp::default() }
    }

    #[test]
    fn wrappers_spacing_and_redaction_leave_the_id_alone() {
        let id = |text| prompt(text).record().unwrap().id;
        let plain = id("Set DB_PASSWORD=made-up-value\nin staging");
        assert_eq!(
            plain,
            id("<hook_context>x</hook_context> Set DB_PASSWORD=[REDACTED]\r\nin staging")
        );
        assert_ne!(plain, id("Set DB_PASSWORD=made-up-value in production"));
    }

    #[test]
    fn a_repeat_is_a_turn_of_its_own() {
        let mut turns = Turns::default();
        let mut id = || turns.record(prompt("run the tests")).unwrap().id;
        let (first, second) = (id(), id());
        assert_eq!(first, prompt("run the tests").record().unwrap().id);
        assert_eq!(second, repeat_id(&first, 1));
        assert_ne!(first, second);
    }

    #[test]
    fn acknowledgements_are_skipped_and_short_statements_kept() {
        for text in ["", "OK, thanks!", "go ahead", "👍", "好的，谢谢", "You're welcome."] {
            assert!(prompt(text).record().is_none(), "{text}");
        }
        for text in ["no, use pnpm", "8080", "关闭缓存"] {
            assert_eq!(prompt(text).record().unwrap().text, text);
        }
    }

    #[test]
    fn only_the_quotes_that_opencode_adds_are_removed() {
        let text = |text| Turn { harness: "opencode", ..prompt(text) }.record().unwrap().text;
        assert_eq!(text(r#""name it \"gw\" here""#), r#"name it "gw" here"#);
        assert_eq!(text(r#""left" or "right""#), r#""left" or "right""#);
    }

    #[test]
    fn a_cut_does_not_take_away_the_tag_that_makes_the_end_private() {
        let text = format!("{0}<private>{0}Quokka", "word ".repeat(100));
        assert!(head_and_tail(&text, 200).ends_with("word [private]"));
    }

    #[test]
    fn a_long_text_keeps_both_ends_and_whole_words() {
        let text = format!("first {} last", "héllo🙂 ".repeat(500));
        for max_bytes in 200..220 {
            let cut = head_and_tail(&text, max_bytes);
            assert!(cut.len() <= max_bytes && cut.starts_with("first") && cut.ends_with("last"));
            assert!(cut.contains("héllo🙂\n[…") && cut.contains("…]\nhéllo🙂"), "{cut}");
        }
    }
}
