//! Reads an entry of `files`.

use std::sync::LazyLock;

use regex::Regex;

/// `:10`, `:10-24`, `:10:5` as compilers print it, and `#L10-L24` as code hosts link it.
static LINES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.+?)(?::L?|#L)([0-9]{1,9})(?:(?:-|–|\.\.)L?([0-9]{1,9})|:[0-9]+)?$")
        .expect("the pattern is constant")
});

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Reference<'a> {
    pub(super) path: &'a str,
    pub(super) lines: Option<[u32; 2]>,
    pub(super) symbol: Option<&'a str>,
}

impl<'a> Reference<'a> {
    pub(super) fn file(path: &'a str) -> Self {
        Self { path, ..Self::default() }
    }

    pub(super) fn parse(entry: &'a str) -> Self {
        let by_lines = LINES.captures(entry).and_then(|parts| {
            let number = |group| parts.get(group)?.as_str().parse::<u32>().ok();
            let (first, last) = (number(2)?, number(3).or(number(2))?);
            let lines = Some([first.min(last), first.max(last)]);
            Some(Self { lines, ..Self::file(parts.get(1)?.as_str()) })
        });
        by_lines.unwrap_or_else(|| match entry.rsplit_once('#') {
            Some((path, symbol)) if !path.is_empty() && !symbol.contains(['/', '\\']) => {
                let symbol = Some(symbol.trim()).filter(|symbol| !symbol.is_empty());
                Self { symbol, ..Self::file(path) }
            }
            _ => Self::file(entry),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_as_people_and_tools_write_them() {
        for (entry, lines) in [
            ("a.rs:10-24", [10, 24]),
            ("a.rs#L10-L24", [10, 24]),
            ("a.rs:24-10", [10, 24]),
            ("a.rs:10", [10, 10]),
            ("a.rs:10:5", [10, 10]),
        ] {
            let expected = Reference { lines: Some(lines), ..Reference::file("a.rs") };
            assert_eq!(Reference::parse(entry), expected, "{entry}");
        }
        assert_eq!(Reference::parse("a.rs#Limiter::new").symbol, Some("Limiter::new"));
        assert_eq!(Reference::parse(r"C:\c#\a.cs"), Reference::file(r"C:\c#\a.cs"));
    }
}
