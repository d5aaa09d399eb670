//! Reads an entry of `files`.

use std::{fmt, sync::LazyLock};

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

/// `name`, `Owner.name` or `Owner::name`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Symbol<'a> {
    pub(super) owner: Option<&'a str>,
    pub(super) name: &'a str,
}

impl<'a> Symbol<'a> {
    pub(super) fn parse(symbol: &'a str) -> Self {
        let symbol = symbol.trim_end_matches("()");
        let mut parts = symbol.rsplit(['.', ':', '#']).filter(|part| !part.is_empty());
        let name = parts.next().unwrap_or(symbol);
        Self { owner: parts.next(), name }
    }
}

impl fmt::Display for Symbol<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.owner.iter().try_for_each(|owner| write!(formatter, "{owner}."))?;
        formatter.write_str(self.name)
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
