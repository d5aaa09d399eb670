//! Pictures and other files that were pasted as base64.

use crate::{leading, replace, tail};

const MARKER: &str = "[encoded file]";
/// A shorter run may be a key or a hash, unless it is known for a file.
const SHORTEST_RUN: usize = 1024;
const SHORTEST_FILE: usize = 64;
/// Encoders wrap at 60, 64 or 76 columns.
const SHORTEST_LINE: usize = 60;
/// How PNG, JPEG, GIF and WebP files begin.
const PICTURES: [&str; 4] = ["iVBORw0KGgo", "/9j/4", "R0lGOD", "UklGR"];

pub(crate) fn leave_out(text: &str) -> Option<String> {
    let (mut files, mut from) = (Vec::new(), 0);
    while let Some(found) = text[from..].find(is_base64) {
        let start = from + found;
        from = start + run_length(&text[start..]);
        let (before, run) = (&text[..start], &text[start..from]);
        if run.len() < SHORTEST_FILE {
            continue;
        }
        let is_file = before.ends_with(";base64,") && tail(before, 128).contains("data:")
            || PICTURES.iter().any(|opening| run.starts_with(opening));
        // The parts of a web token have dots between them, and it must stay whole to be found.
        if is_file || (run.len() >= SHORTEST_RUN && is_encoded(run) && !before.ends_with('.')) {
            from += leading(&text[from..], |c| c == '=').len();
            files.push(start..from);
        }
    }
    replace(text, &files, MARKER)
}

fn is_base64(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '+' | '/')
}

/// The length of the base64 at the start of the text, over as many lines as it is wrapped to.
fn run_length(text: &str) -> usize {
    let width = leading(text, is_base64).len();
    let (mut end, mut last) = (width, width);
    while last >= SHORTEST_LINE {
        let breaks = ["\r\n", "\n", "\\r\\n", "\\n"];
        let Some(next) = breaks.iter().find_map(|gap| text[end..].strip_prefix(gap)) else { break };
        let next = next.trim_start_matches(' ');
        let line = leading(next, is_base64);
        // A short line is the file's last only if it is padded, or it could be a word.
        if line.len() < SHORTEST_LINE && (line.is_empty() || !is_last_line(line, next)) {
            break;
        }
        (end, last) = (crate::span_of(text, line).end, line.len());
    }
    end
}

fn is_last_line(line: &str, onwards: &str) -> bool {
    let after = &onwards[line.len()..];
    let padding = leading(after, |c| c == '=');
    !after[padding.len()..].starts_with(|c: char| c.is_alphanumeric() || c == ' ')
        && (!padding.is_empty() || crate::shape::is_random(line))
}

/// Lists of hashes, gene sequences and paths use only a part of the alphabet, or use it unevenly.
fn is_encoded(run: &str) -> bool {
    let share =
        |is_of_kind: fn(&u8) -> bool| run.bytes().filter(is_of_kind).count() * 100 / run.len();
    share(u8::is_ascii_uppercase) >= 20
        && share(u8::is_ascii_lowercase) >= 5
        && run.contains(|c: char| c.is_ascii_digit())
}
