//! Counts the records and reports what is wrong with the store.

use std::{
    collections::HashSet,
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use waymark_engine::store::{
    Filter, Notice, Snapshot,
    set_aside::{self, Reason},
};
use waymark_protocol::{
    Record, Result, Standing,
    ops::{
        admin::{Counts, Diagnosis, DoctorMemory, Problem, ProblemKind},
        checkpoints::Checkpoint,
    },
    text::counted,
};

use crate::{call::Call, denied};

/// How many line numbers or ids a message lists.
const EXAMPLES: usize = 5;

pub(super) fn diagnose(call: &Call, _: DoctorMemory) -> Result<Diagnosis> {
    call.read(|snapshot| {
        snapshot.check_integrity()?;
        let pending = snapshot
            .matching(&Filter { standings: vec![Standing::Pending], ..Filter::default() })?;
        Ok(Diagnosis {
            counts: counts(call, snapshot)?,
            memory_file: call.daemon.store.paths().log(),
            corrections: pending.iter().filter(|proposal| proposal.meta.said.is_some()).count(),
            open_checkpoints: snapshot.select(&Filter::facet::<Checkpoint>())?.len(),
            problems: of_store(call, snapshot)?,
        })
    })
}

pub(super) fn of_store(call: &Call, snapshot: &Snapshot<'_>) -> Result<Vec<Problem>> {
    let paths = call.daemon.store.paths();
    let denied = denied::paths(&call.daemon);
    let mut problems: Vec<Problem> = denied.iter().map(|path| unreadable(path)).collect();
    problems.extend(malformed(snapshot, paths.log())?);
    problems.extend(shadowed(snapshot, paths.log())?);
    for file in set_aside::list(paths, Reason::Vanished) {
        problems.extend(still_missing(snapshot, file)?);
    }
    problems.extend(set_aside::list(paths, Reason::Unfinished).into_iter().map(|file| Problem {
        kind: ProblemKind::UnfinishedWrite,
        message: "memory.jsonl ended in the middle of a batch of changes, so the batch was taken out".into(),
        fix: "after a crash it was never acknowledged, and the file can be deleted; `waymark import` brings it in".into(),
        file: Some(file),
    }));
    problems.extend(call.daemon.config.current().problems.iter().map(|error| Problem {
        kind: ProblemKind::Settings,
        message: error.message.clone(),
        fix: error.hint.clone().unwrap_or_default(),
        file: Some(paths.config()),
    }));
    problems.extend(waymark_engine::semantic::fault().map(|fault| Problem {
        kind: ProblemKind::Model,
        message: format!("the embedding model cannot be used, so searches go by keywords: {fault}"),
        fix: "run `waymark model install`".into(),
        file: Some(waymark_protocol::model::folder(paths)),
    }));
    if is_on_network_disk(paths.dir()) {
        problems.push(Problem {
            kind: ProblemKind::NetworkDisk,
            message: "the store is on a network disk, where locks and syncs may not hold".into(),
            fix: "move it to a local disk, and keep machines in step with `waymark sync`".into(),
            file: None,
        });
    }
    Ok(problems)
}

pub(crate) fn counts(call: &Call, snapshot: &Snapshot<'_>) -> Result<Counts> {
    let mut counts = Counts {
        invalid_record_count: snapshot.notices(Notice::Malformed)?.len(),
        index_file: call.daemon.store.index_file(),
        ..Counts::default()
    };
    let current = snapshot.select(&Filter::everything())?;
    let groups = snapshot.project_groups()?;
    let mut contents = HashSet::new();
    for doc in current.into_iter().map(|number| snapshot.doc(number)) {
        let standing = doc.standing();
        if standing == Standing::Purged {
            continue;
        }
        counts.total_records += 1;
        if doc.is_deleted() {
            counts.deleted_records += 1;
            continue;
        }
        if !doc.is_active(snapshot.now()) {
            counts.expired_records += 1;
            continue;
        }
        counts.active_records += 1;
        counts.approved_conclusions += usize::from(standing == Standing::Approved);
        counts.pending_conclusions += usize::from(standing == Standing::Pending);
        counts.rejected_conclusions += usize::from(standing == Standing::Rejected);
        let content = (doc.fingerprint, groups[doc.owner as usize], standing);
        counts.exact_duplicate_records +=
            usize::from(standing.is_recallable() && !contents.insert(content));
    }
    counts.conclusions =
        counts.approved_conclusions + counts.pending_conclusions + counts.rejected_conclusions;
    Ok(counts)
}

fn unreadable(path: &Path) -> Problem {
    let fix = if cfg!(target_os = "macos") {
        "allow waymarkd in System Settings under Privacy & Security, or run `waymark service uninstall` \
         and then `waymark daemon restart` in a terminal that may read it"
    } else {
        "check its permissions; if a sandbox started the daemon, run `waymark daemon restart` outside it"
    };
    Problem {
        kind: ProblemKind::Denied,
        message: format!(
            "the daemon is not allowed to read {}, so it may mistake that project for another, and cannot check its code",
            path.display()
        ),
        fix: fix.into(),
        file: Some(path.into()),
    }
}

fn malformed(snapshot: &Snapshot<'_>, log: PathBuf) -> Result<Option<Problem>> {
    let lines = snapshot.notices(Notice::Malformed)?;
    Ok((!lines.is_empty()).then(|| Problem {
        kind: ProblemKind::MalformedLines,
        message: format!(
            "{} of memory.jsonl cannot be read as a record: {}",
            counted(lines.len(), "line"),
            examples(lines.iter().map(|(number, _)| format!("line {number}")))
        ),
        fix: "they are kept as they are; correct or remove them in an editor, or restore a backup"
            .into(),
        file: Some(log),
    }))
}

fn shadowed(snapshot: &Snapshot<'_>, log: PathBuf) -> Result<Option<Problem>> {
    let edits = snapshot.notices(Notice::ShadowedEdit)?;
    let describe =
        |(line, id): &(u64, Vec<u8>)| format!("{} (line {line} wins)", String::from_utf8_lossy(id));
    Ok((!edits.is_empty()).then(|| Problem {
        kind: ProblemKind::ShadowedEdit,
        message: format!(
            "a line was edited by hand, but a later line of the same record shadows the edit: {}",
            examples(edits.iter().map(describe))
        ),
        fix: "make the edit in the record's last line; `waymark compact --apply` leaves one line for each".into(),
        file: Some(log),
    }))
}

/// A file of vanished records stops being a problem once they are all back.
fn still_missing(snapshot: &Snapshot<'_>, file: PathBuf) -> Result<Option<Problem>> {
    let Ok(opened) = File::open(&file) else { return Ok(None) };
    let mut missing = 0;
    for line in BufReader::new(opened).split(b'\n').map_while(Result::ok) {
        let Ok(lost) = Record::parse(&line) else { continue };
        missing += usize::from(
            snapshot.get(&lost.id)?.is_none_or(|kept| kept.updated_at < lost.updated_at),
        );
    }
    Ok((missing > 0).then(|| Problem {
        kind: ProblemKind::SetAside,
        message: format!(
            "memory.jsonl was edited or replaced, and {} that it lost or set back went to {}",
            counted(missing, "record"),
            file.display()
        ),
        fix: "bring them back with `waymark import --merge FILE`, or delete the file if you meant to drop them".into(),
        file: Some(file),
    }))
}

fn examples(all: impl ExactSizeIterator<Item = String>) -> String {
    let more = if all.len() > EXAMPLES { ", …" } else { "" };
    format!("{}{more}", all.take(EXAMPLES).collect::<Vec<_>>().join(", "))
}

#[cfg(target_os = "linux")]
fn is_on_network_disk(dir: &Path) -> bool {
    // NFS, SMB, SMB2, CIFS and 9P, by the numbers in statfs(2).
    const NETWORK: [u32; 5] = [0x6969, 0x517B, 0xFE53_4D42, 0xFF53_4D42, 0x0102_1997];
    rustix::fs::statfs(dir).is_ok_and(|disk| NETWORK.contains(&(disk.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_on_network_disk(dir: &Path) -> bool {
    dir.to_string_lossy().starts_with(r"\\")
}
