//! Follows a label to its value through prose.

use crate::{
    PLACEHOLDER, head,
    judge::{self, Link},
    labels::{Kind, Label},
    leading, shape, tail,
    value::{Value, is_unspaced, on_next_line, skip},
    words::is_among,
};

/// Words that come right before the value in a sentence.
const LINKING_WORDS: &str = "is was are be it's to now as becomes remains still just reads ist lautet \
    war auf es era est sera é è e jest to je är er adalah là это теперь будет на هي هو است - – — = -> → =>";
const MOST_WORDS: usize = 9;
/// The furthest that a value may begin after its label.
const REACH: usize = 160;

/// The password in `admin / …`.
pub(crate) fn after_user<'a>(label: Label, text: &'a str) -> Option<Value<'a>> {
    let value = Value::at(Value::at(text).after.strip_prefix(" / ")?);
    let is_login = matches!(label.kind, Kind::Credentials | Kind::Password | Kind::MaybePassword);
    (is_login && judge::secret(Label::PASSWORD, Link::Beside, value).is_some()).then_some(value)
}

/// Reads on, word by word, to the end of the label's sentence.
pub(crate) fn in_sentence(label: Label, sentence: &str) -> Option<Value<'_>> {
    let (mut rest, mut link) = (sentence, Some(Link::Beside));
    for _ in 0..MOST_WORDS {
        if sentence.len() - rest.len() > REACH || rest.starts_with(PLACEHOLDER) {
            return None;
        }
        let unspaced = leading(head(rest, REACH), |c| is_unspaced(c) || c == '：');
        if !unspaced.is_empty() {
            let states = unspaced.ends_with(['是', '为', '為', '成', '：', 'は', '는', '은']);
            let is_particle = unspaced.chars().count() <= 2 && rest.len() == sentence.len();
            link = if states { Some(Link::Stated) } else { is_particle.then_some(Link::Beside) };
            rest = skip(&rest[unspaced.len()..], " 、\u{3000}");
            continue;
        }
        let value = Value::at(if link.is_some() { skip(rest, "(") } else { rest });
        if let Some(link) = link {
            // A name with a colon after it may only say whose password this is.
            let is_subject = link == Link::Beside && value.after.starts_with(": ");
            let secret = if is_subject { None } else { judge::secret(label, link, value) };
            if let Some(value) =
                secret.map(|text| Value { text, ..value }).or_else(|| after_user(label, rest))
            {
                return Some(value);
            }
        }
        let word = leading(head(rest, REACH), |c| !c.is_whitespace() && !is_unspaced(c));
        if word.is_empty()
            || word.ends_with(['.', ';', '!', '?'])
            || word.contains(['。', '，', '[', '<'])
        {
            return None;
        }
        let states = word.ends_with([':', '：']) || is_among(LINKING_WORDS, word);
        link = if states {
            Some(Link::Stated)
        } else {
            (word == "," || label.kind == Kind::Credentials).then_some(Link::Beside)
        };
        // Far from the label, a sentence may be about something else.
        if states && sentence.len() - rest.len() > 48 {
            link = Some(Link::Beside);
        }
        rest = skip(&rest[word.len()..], " \t");
        if word.ends_with(':')
            && let Some(below) = on_next_line(rest)
        {
            let value = Value::at(below);
            let text = judge::secret(label, Link::Beside, value)?;
            return value.ends_line().then_some(Value { text, ..value });
        }
    }
    None
}

/// The secret in "use … as the password".
pub(crate) fn secret_before(label: Label, before: &str) -> Option<&str> {
    let mut words = tail(before, REACH).strip_suffix(' ')?.rsplit(' ');
    let mut between = words.by_ref().take(4);
    between.find(|word| is_among("the my our your a", word))?;
    words.next().filter(|word| is_among("as is", word))?;
    let value = Value::at(words.next()?);
    judge::secret(label, Link::Beside, value).filter(|secret| shape::is_mixed(secret))
}

/// A value soon after the label that is plainly a secret, however the words between them go.
pub(crate) fn nearby(label: Label, after: &str) -> Option<Value<'_>> {
    let shortest = match label.kind {
        Kind::Password => 8,
        Kind::Secret | Kind::Token => 24,
        _ => return None,
    };
    let line = leading(head(after, REACH), |c| c != '\n').split(PLACEHOLDER).next()?;
    // After a name and a colon, a value is that name's.
    let words = line.split(' ').skip(1).take_while(|word| !word.contains([':', '=']));
    let mut values =
        words.map(|word| Value::at(skip(&after[crate::span_of(after, word).start..], "(")));
    values.find(|value| {
        (value.text.len() >= shortest
            || (label.kind == Kind::Secret && !shape::has_random_part(value.text)))
            && shape::is_strong(value.text)
            && judge::secret(label, Link::Beside, *value).is_some()
    })
}

/// A password of several words: a passphrase, a wallet's phrase, or four groups of four letters.
pub(crate) fn drawn_words<'a>(label: Label, name: &str, text: &'a str) -> Option<Value<'a>> {
    let phrase = leading(head(text, 2 * REACH), |c| c.is_ascii_lowercase() || c == ' ').trim_end();
    let words: Vec<&str> = phrase.split(' ').collect();
    let is_wallet = matches!(words.len(), 12 | 24)
        && words.iter().all(|word| (3..=8).contains(&word.len()) && !is_among("the and", word));
    let vowels = phrase.matches(['a', 'e', 'i', 'o', 'u']).count();
    let is_grouped = words.iter().map(|word| word.len()).eq([4; 4]) && vowels <= 4;
    let is_passphrase = name.ends_with("phrase")
        && words.len() >= 3
        && !words.iter().any(|word| is_among(judge::GRAMMAR, word));
    (label.kind == Kind::Password && (is_wallet || is_grouped || is_passphrase)).then(|| Value {
        text: phrase,
        quote: "",
        after: &text[phrase.len()..],
    })
}
