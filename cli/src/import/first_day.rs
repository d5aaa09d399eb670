//! The offer that ends an install: to bring in, at once, all that other programs remember.

use std::path::PathBuf;

use serde::Serialize;
use waymark_protocol::{Error, Result, ops::transfer::Imported, text::counted};

use super::{
    Source,
    example::{Example, Examples},
    import,
    readers::{Found, discover},
};
use crate::{context::Context, locate::shown, output, transfer::UNREADABLE};

/// What this machine holds, Pathmark's store aside, which `install` takes over by itself.
#[derive(Debug, Serialize)]
pub(crate) struct Findings(Vec<Found>);

#[derive(Debug, Serialize)]
pub(crate) struct BroughtIn {
    sources: Vec<Outcome>,
    #[serde(rename = "try")]
    example: Option<Example>,
}

#[derive(Debug, Serialize)]
struct Outcome {
    source: Source,
    #[serde(flatten)]
    summary: Option<Imported>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

impl Findings {
    /// `None` if there is nothing.
    pub(crate) fn here() -> Option<Self> {
        let mut found = discover();
        found.retain(|found| found.source != Source::Pathmark);
        (!found.is_empty()).then_some(Self(found))
    }

    pub(crate) fn describe(&self) -> String {
        let row = |found: &Found| {
            (found.source.to_string(), format!("{:>15}  {}", found.amount(), shown(&found.path)))
        };
        let table = output::table(&self.0.iter().map(row).collect::<Vec<_>>());
        format!("Your agents and other tools remember this already:\n{table}")
    }

    /// One line, for where nobody can be asked.
    pub(crate) fn suggestion(&self) -> String {
        let names: Vec<String> =
            self.by_source().map(|found| found[0].source.to_string()).collect();
        format!(
            "There is memory to bring in from {}: run `waymark import-native` to see it, or `waymark install --import`.",
            names.join(", ")
        )
    }

    /// Each source is saved whole or not at all, and one that fails holds up no other.
    pub(crate) fn bring_in(&self, context: &Context, dry_run: bool) -> BroughtIn {
        let mut examples = Examples::default();
        let outcome = |found: &[Found]| {
            let source = found[0].source;
            let readable = found.iter().filter(|found| found.problem.is_none());
            let places: Vec<PathBuf> = readable.map(|found| found.path.clone()).collect();
            let report = match &found[0].problem {
                Some(problem) if places.is_empty() => Err(Error::invalid(problem.as_str())),
                _ => import(context, source, &places, None, source.options(context, dry_run)),
            };
            match report {
                Ok(report) => {
                    examples.extend(report.examples);
                    Outcome { source, summary: Some(report.summary), error: None }
                }
                Err(error) => Outcome { source, summary: None, error: Some(error) },
            }
        };
        let sources = self.by_source().map(outcome).collect();
        BroughtIn { sources, example: (!dry_run).then(|| examples.that_works(context)).flatten() }
    }

    fn by_source(&self) -> impl Iterator<Item = &[Found]> {
        self.0.chunk_by(|one, next| one.source == next.source)
    }
}

impl BroughtIn {
    /// Fails if no source could be imported.
    pub(crate) fn check(&self) -> Result<()> {
        let has_any = self.sources.iter().any(|outcome| outcome.summary.is_some());
        let failure = self.sources.iter().find_map(|outcome| outcome.error.clone());
        if has_any { Ok(()) } else { failure.map_or(Ok(()), Err) }
    }

    pub(crate) fn describe(&self) -> String {
        let rows: Vec<_> =
            self.sources.iter().map(|one| (one.source.to_string(), one.describe())).collect();
        let parts = [output::table(&rows)].into_iter();
        parts.chain(self.example.as_ref().map(Example::describe)).collect::<Vec<_>>().join("\n\n")
    }
}

impl Outcome {
    fn describe(&self) -> String {
        let details = format!("`waymark import-native {} --dry-run` says more", self.source);
        let Some(summary) = &self.summary else {
            let cause = self.error.as_ref().map_or("", |error| &error.message);
            return format!("not imported: {cause}; {details}");
        };
        let skipped = |reason: &str| -> usize {
            let skips = summary.skipped_because.0.iter();
            skips.filter(|skip| skip.reason.contains(reason)).map(|skip| skip.count).sum()
        };
        let verb = if summary.applied { "imported" } else { "would import" };
        let mut parts = vec![format!("{verb} {}", counted(summary.imported, "record"))];
        for reason in ["already here", "excluded", UNREADABLE] {
            parts.extend((skipped(reason) > 0).then(|| format!("{} {reason}", skipped(reason))));
        }
        parts.extend((skipped(UNREADABLE) > 0).then_some(details));
        parts.join("; ")
    }
}
