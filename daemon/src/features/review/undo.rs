//! Taking a decision back: every record and file that it changed, or none.

use waymark_protocol::{
    Error, Record, Result,
    ops::review::{Done, UndoDecision},
};

use crate::{
    call::Call,
    gate::{
        Changes,
        journal::{self, Step},
    },
    project_files::{self, Site},
    records::approval,
};

pub(super) fn undo(call: &Call, UndoDecision { key }: UndoDecision) -> Result<Done> {
    approval::check_may_decide(call)?;
    let steps = journal::steps_of(&call.daemon, &key).ok_or_else(|| {
        Error::not_found("that can no longer be undone").hint(
            "each record's history has its earlier wording, and a deleted one can be restored",
        )
    })?;
    let mut edited = Vec::new();
    let reverted = undo_everywhere(call, &steps, &mut edited);
    // Only the log has transactions, so after a failure the files are put as they were.
    if reverted.is_err() {
        edited.into_iter().rev().try_for_each(|step| edit_file(call, step, Way::Forward))?;
    }
    for (undone, restored) in reverted? {
        project_files::mirror_change(call, undone, &restored)?;
    }
    Ok(Done {})
}

#[derive(Clone, Copy)]
enum Way {
    Back,
    Forward,
}

fn undo_everywhere<'a>(
    call: &Call,
    steps: &'a [Step],
    edited: &mut Vec<&'a Step>,
) -> Result<Vec<(Record, Record)>> {
    for step in steps.iter().rev() {
        edit_file(call, step, Way::Back)?;
        edited.push(step);
    }
    call.write(|changes| {
        let each = steps.iter().rev().map(|step| undo_in_log(changes, step));
        each.filter_map(Result::transpose).collect()
    })
}

/// Gives the state that is undone, and the one that takes its place.
fn undo_in_log(changes: &mut Changes<'_, '_>, step: &Step) -> Result<Option<(Record, Record)>> {
    let Step::Record { before, after } = step else { return Ok(None) };
    let Some(present) = changes.get(&after.id)?.filter(|present| is_same(present, after)) else {
        return Err(changed_since());
    };
    let restored = match before {
        Some(before) => changes.put_back(Record::clone(before))?,
        None => {
            let mut removed = Record { deleted_at: Some(changes.now()), ..present.clone() };
            removed.meta.undone = true;
            changes.put(removed)?
        }
    };
    Ok(Some((present, restored)))
}

/// Revisions cannot tell: undoing a later decision gives the same state a new one.
fn is_same(one: &Record, other: &Record) -> bool {
    let bare = |record: &Record| {
        let mut record = Record { history: Vec::new(), ..record.clone() };
        (record.meta.revision, record.meta.write, record.meta.tidied) = (None, None, None);
        record
    };
    bare(one) == bare(other)
}

fn edit_file(call: &Call, step: &Step, way: Way) -> Result<()> {
    let Step::File { folder, name, before, after } = step else { return Ok(()) };
    let (from, to) = match way {
        Way::Back => (after, before),
        Way::Forward => (before, after),
    };
    let sites = Site::in_every_checkout(call)?;
    let site = sites.iter().find(|site| site.folder.root() == folder).ok_or_else(changed_since)?;
    site.folder.edit(name, |file| {
        if file.text() != from.text() {
            return Err(changed_since());
        }
        file.clone_from(to);
        Ok(())
    })
}

fn changed_since() -> Error {
    Error::conflict("it has been changed again since, so nothing was undone")
        .hint("open it, and change it as it is now")
}
