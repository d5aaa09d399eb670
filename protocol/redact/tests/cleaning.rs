//! Private passages, pictures, invisible characters, JSON, and what holds of any text.

use serde_json::json;
use waymark_redact::{clean, invisible, redact, redact_json};

const WALES: &str = "\u{1F3F4}\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}";

#[test]
fn private_passages_go_however_they_are_typed() {
    for (text, expected) in [
        ("a <private>Quokka</private> b", "a [private] b"),
        ("a <PRIVATE>x\ny</Private> b < private >z</ private > c", "a [private] b [private] c"),
        ("a <private>x <private>y</private> z</private> b", "a [private] b"),
        ("a <private reason=\"nda\">x<\\/private> b", "a [private] b"),
        ("a <private>x and the rest", "a [private]"),
        ("a <pri\u{200B}vate>x</private> b", "a [private] b"),
        ("run `login <private>kim</private>` now", "run `login [private]` now"),
        ("`<private>Quokka Ltd</private>`", "`[private]`"),
        ("`a` <private>`b` c</private> d", "`a` [private] d"),
        ("```\n<private>x</private>\n```", "```\n[private]\n```"),
        ("Use `<private>`: <private>x</private> b", "Use `<private>`: [private] b"),
    ] {
        assert_eq!(clean(text), expected);
    }
}

#[test]
fn a_mention_of_the_tag_loses_nothing() {
    for text in [
        "Put it between `<private>` and `</private>` to hide it.",
        "Wrap it as `<private>…</private>` or `<private>text</private>`, always.",
        "The ``<private>`` tag hides text.",
        "ssh -i <private key> <private-ip> takes a PKey<Private> or <private/>.",
    ] {
        assert_eq!(clean(text), text);
    }
}

#[test]
fn encoded_files_go_and_other_long_runs_stay() {
    let line = "Qk2eBwAAAAAAADYAAAAoZm9vYmFy+/9xQk2eBwAAAAAAADYAAAAoZm9vYmFy+/9x";
    let wrapped = format!("{line}\r\n").repeat(20);
    for (text, expected) in [
        (
            format!("![a](data:image/bmp;base64,{line}==) b"),
            "![a](data:image/bmp;base64,[encoded file]) b",
        ),
        (format!("a {} b", line.repeat(20)), "a [encoded file] b"),
        (format!("a\n{wrapped}Qk0=\nthanks"), "a\n[encoded file]\nthanks"),
        (format!("a\n{wrapped}thanks"), "a\n[encoded file]\r\nthanks"),
    ] {
        assert_eq!(clean(&text), expected);
    }
    for text in ["GATTACA".repeat(400), format!("{}\n", "9fceb02d".repeat(8)).repeat(40)] {
        assert_eq!(clean(&text), text);
    }
}

#[test]
fn invisible_characters_stay_only_where_a_script_or_an_emoji_needs_them() {
    for text in ["👨‍👩‍👧 ❤️‍🔥 1️⃣", "می\u{200C}خواهم", "שלום\u{200F}!", WALES]
    {
        assert_eq!(clean(text), text);
        assert!(!invisible::hides_text(text));
    }
    assert_eq!(clean("a\u{200B}b \u{202A}D:\\c\u{AD}d\u{200D}e"), "ab D:\\cde");
    assert_eq!(redact("pass\u{200D}word=ab\u{200B}c1"), "password=[REDACTED]");
    for text in ["a\u{E0041}", "a\u{202E}b", &format!("{WALES}\u{E0061}")] {
        assert!(invisible::hides_text(text));
        assert!(!invisible::hides_text(&clean(text)));
    }
}

#[test]
fn json_is_redacted_by_name_and_by_content() {
    let shaped = |secret: &str| {
        json!({
            "password": secret, "baud": "9600", "pad_token": "<pad>",
            "run": ["x", "--token", secret, format!("TOKEN={secret}")],
            "command": ["mysql", format!("-p{secret}"), "shop"],
            "headers": {"Authorization": format!("Bearer {secret}")},
            "env": [{"name": "DB_PASSWORD", "value": secret}],
        })
    };
    let mut value = shaped("Lumen7x9Qz");
    assert!(redact_json(&mut value));
    assert_eq!(value, shaped("[REDACTED]"));
    assert!(!redact_json(&mut value));
}

/// Pieces that the finders react to.
const PIECES: [&str; 48] = [
    "password",
    "TOKEN",
    "key",
    "密码",
    "是",
    " is ",
    "=",
    ": ",
    ":",
    " ",
    " ",
    "\n",
    "\"",
    "'",
    "`",
    "\\",
    "|",
    ",",
    ";",
    "(",
    ")",
    "<",
    ">",
    "/",
    "@",
    "://",
    "--",
    "-p",
    "mysql ",
    "curl -u ",
    "Cookie: ",
    "Authorization: ",
    "<private>",
    "</private>",
    "\u{200B}",
    "\u{200D}",
    "é",
    "Lumen7x9Qz",
    "a",
    ".",
    "[REDACTED]",
    "ghp_",
    "q8Zr2LmX0vTb5NcK7wYd",
    "-----BEGIN PRIVATE KEY-----",
    "login",
    "**",
    "$",
    "value",
];

#[test]
fn redacting_twice_changes_nothing_more() {
    let mut state = 7_u64;
    let mut piece = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        PIECES[(state >> 33) as usize % PIECES.len()]
    };
    for length in (1..40).cycle().take(20_000) {
        let text: String = (0..length).map(|_| piece()).collect();
        let once = redact(&text);
        assert_eq!(redact(&once), once, "{text:?}");
    }
}
