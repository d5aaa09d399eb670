//! What the store holds, and all that is wrong.

use waymark_protocol::{
    Result,
    ops::admin::{Diagnosis, DoctorMemory},
};

use crate::{
    context::Context,
    install::{Checkup, describe_problems},
    output,
};

pub(super) fn run(context: &Context) -> Result<()> {
    let of_store = context.call(&DoctorMemory {})?;
    let diagnosis = Diagnosis { problems: Checkup::run(context).problems, ..of_store };
    context.print_for_scripts(&diagnosis, describe)
}

fn describe(Diagnosis { counts, memory_file, problems, .. }: &Diagnosis) -> String {
    let records = format!(
        "{} active, {} deleted, {} expired",
        counts.active_records, counts.deleted_records, counts.expired_records
    );
    let rules = format!(
        "{} in force, {} proposed, {} rejected",
        counts.approved_conclusions, counts.pending_conclusions, counts.rejected_conclusions
    );
    let table = output::table(&[
        ("log", memory_file.display().to_string()),
        ("records", records),
        ("rules", rules),
        ("duplicates", counts.exact_duplicate_records.to_string()),
    ]);
    format!("{table}\n\n{}", describe_problems(problems))
}
