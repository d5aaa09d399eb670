//! Characters that show nothing. Most come along with a paste and mean no harm, but they can split
//! a secret or a phrase, and some can spell out text that only a model sees.

const BLACK_FLAG: char = '\u{1F3F4}';
const END_OF_FLAG: char = '\u{E007F}';
/// The flags that are drawn: England, Scotland and Wales.
const REGIONS: [&str; 3] = ["gbeng", "gbsct", "gbwls"];

/// Whether the character shows nothing by itself.
pub fn is_invisible(character: char) -> bool {
    shapes_neighbours(character)
        || matches!(character,
            '\u{AD}' | '\u{34F}' | '\u{200B}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}'
            | '\u{3164}' | '\u{FEFF}' | '\u{FFA0}' | '\u{E0000}'..='\u{E007F}')
}

/// Whether the text spells something in tag characters, or is shown in another order than it is read.
pub fn hides_text(text: &str) -> bool {
    let is_override = |c| matches!(c, '\u{202D}' | '\u{202E}');
    let spells = |(index, piece): (usize, &str)| {
        let flag = if index == 0 { "" } else { flag_tags(piece) };
        piece[flag.len()..].contains(is_tag)
    };
    !text.is_ascii()
        && (text.contains(is_override) || text.split(BLACK_FLAG).enumerate().any(spells))
}

/// The text with only those invisible characters that its script or its emoji need.
pub(crate) fn strip(text: &str) -> Option<String> {
    if text.is_ascii() || !text.contains(is_invisible) {
        return None;
    }
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(is_invisible) {
        kept.push_str(&rest[..start]);
        let run = crate::leading(&rest[start..], is_invisible);
        rest = &rest[start + run.len()..];
        let flag = flag_tags(run);
        let spelled = || flag.chars().filter(|c| *c != END_OF_FLAG).map(|c| u32::from(c) & 0x7F);
        let is_foreign = |c: char| !c.is_ascii();
        if kept.ends_with(BLACK_FLAG)
            && REGIONS.iter().any(|region| spelled().eq(region.chars().map(u32::from)))
        {
            kept.push_str(flag);
        } else if kept.ends_with(is_foreign) || rest.starts_with(is_foreign) {
            // No script needs more than two in a row, and a longer run can encode a message.
            kept.extend(run.chars().filter(|c| shapes_neighbours(*c)).take(2));
        }
    }
    kept.push_str(rest);
    (kept.len() < text.len()).then_some(kept)
}

/// Joiners, direction marks and variation selectors.
fn shapes_neighbours(character: char) -> bool {
    matches!(character,
        '\u{61C}' | '\u{180B}'..='\u{180F}' | '\u{200C}'..='\u{200F}' | '\u{FE00}'..='\u{FE0F}'
        | '\u{E0100}'..='\u{E01EF}')
}

fn is_tag(character: char) -> bool {
    matches!(character, '\u{E0000}'..='\u{E007F}')
}

/// The tags at the start of the text, if they are a region's code and its end mark.
fn flag_tags(text: &str) -> &str {
    let code = crate::leading(
        text,
        |c| matches!(c, '\u{E0030}'..='\u{E0039}' | '\u{E0061}'..='\u{E007A}'),
    );
    if (3..=6).contains(&code.chars().count()) && text[code.len()..].starts_with(END_OF_FLAG) {
        &text[..code.len() + END_OF_FLAG.len_utf8()]
    } else {
        ""
    }
}
