//! The question that ends an install.

use waymark_protocol::{Channel, Result};

use super::{InstallOptions, changes::Backups, report::Report};
use crate::{context::Context, files, import::first_day::Findings, output, terminal::confirm};

const QUESTION: &str = "Import it now? Secrets are redacted, and excluded folders are left out.";
const LATER: &str = "Nothing was imported. When you want it: waymark install --import";

/// Prints the report, and imports what other programs remember if the person wants that.
pub(super) fn report_and_import(
    context: &Context,
    options: &InstallOptions,
    mut report: Report,
) -> Result<()> {
    // An import that is interrupted leaves no mark, so it is offered again.
    let answered = Backups::of(context.paths()).dir.join("import-offered");
    let may_import = !options.no_import && (options.import || !answered.exists());
    let is_working = options.dry_run || report.has_daemon();
    let Some(findings) = (may_import && is_working).then(Findings::here).flatten() else {
        return report.print(context);
    };
    let bring_in = || -> Result<_> {
        let brought = findings.bring_in(context, options.dry_run);
        if !options.dry_run && brought.check().is_ok() {
            files::replace(&answered, b"")?;
        }
        Ok(brought)
    };
    if !options.import && !can_ask(context, options) {
        report.next_steps.push(findings.suggestion());
        return report.print(context);
    }
    if context.json {
        let brought = bring_in()?;
        brought.check()?;
        report.imported = Some(brought);
        return report.print(context);
    }
    // The agents are connected whatever becomes of the import, so that is said first.
    let installed = report.print(context);
    output::text(&format!("\n{}", findings.describe()))?;
    let answer = if options.import { Some(true) } else { confirm(&format!("\n{QUESTION}"), true)? };
    if answer == Some(true) {
        let brought = bring_in()?;
        output::text(&format!("\n{}", brought.describe()))?;
        return installed.and(brought.check());
    }
    if answer.is_some() {
        files::replace(&answered, b"")?;
    }
    output::text(LATER).and(installed)
}

pub(super) fn can_ask(context: &Context, options: &InstallOptions) -> bool {
    context.caller.channel == Channel::Terminal && !options.dry_run && !context.json
}
