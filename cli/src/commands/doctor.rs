//! The store's health.

use waymark_protocol::{
    Result,
    ops::admin::{Diagnosis, DoctorMemory},
};

use crate::{context::Context, output};

pub(super) fn run(context: &Context) -> Result<()> {
    context.print_for_scripts(&context.call(&DoctorMemory {})?, describe)
}

fn describe(Diagnosis { counts, memory_file, problems, .. }: &Diagnosis) -> String {
    let records = format!(
        "{} active, {} deleted, {} expired",
        counts.active_records, counts.deleted_records, counts.expired_records
    );
    let conclusions = format!(
        "{} approved, {} pending, {} rejected",
        counts.approved_conclusions, counts.pending_conclusions, counts.rejected_conclusions
    );
    let mut parts = vec![output::table(&[
        ("log", memory_file.display().to_string()),
        ("records", records),
        ("conclusions", conclusions),
        ("duplicates", counts.exact_duplicate_records.to_string()),
    ])];
    parts.extend(problems.iter().map(|problem| {
        let file = problem.file.as_ref().map(|file| format!("\n  file: {}", file.display()));
        output::problem(&(problem.message.clone() + &file.unwrap_or_default()), &problem.fix)
    }));
    parts.extend(problems.is_empty().then(|| "No problems found.".to_owned()));
    parts.join("\n\n")
}
