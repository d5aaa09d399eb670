//! The store of Pathmark's predecessor. Ids, tags and sources are those that Pathmark's own import
//! gives, so that nothing comes in twice for someone who has run that.

use std::path::Path;

use waymark_protocol::{Error, Kind, Record, Result, Timestamp, tags};

use super::{
    entry::{Entry, pathmark_id},
    fields::Fields,
    files,
    sink::Sink,
};

pub(super) fn read(dir: &Path, sink: &mut Sink<'_, '_>) -> Result<()> {
    let conclusions = files::below(&dir.join("conclusions.jsonl"), &[]);
    let sessions = files::below(&dir.join("sessions"), &["jsonl"]);
    if conclusions.is_empty() && sessions.is_empty() {
        return Err(Error::not_found(format!(
            "{} has no conclusions.jsonl and no sessions",
            dir.display()
        ))
        .hint("give the folder that holds them"));
    }
    sink.expect_files(conclusions.iter().chain(&sessions));
    for file in &conclusions {
        sink.import_json(file, |_, line| Ok(vec![conclusion(&line, files::modified(file))?]))?;
    }
    for file in &sessions {
        sink.import_json(file, |index, line| Ok(vec![turn(&line, index, file)?]))?;
    }
    Ok(())
}

/// Like every conclusion from before approvals existed, it counts as approved.
fn conclusion(line: &Fields, modified: Timestamp) -> Result<Entry> {
    let text = line.required("text")?;
    let key = format!("legacy:conclusion:{}", line.text("id").as_ref().unwrap_or(&text));
    let record = Record {
        kind: Kind::Conclusion,
        tags: tags::normalise(["legacy-conclusion", "legacy-import"]),
        source: "legacy:conclusions".into(),
        ..record(&key, text, line.time("createdAt")?.unwrap_or(modified))
    };
    Ok(record.into())
}

fn turn(line: &Fields, index: usize, file: &Path) -> Result<Entry> {
    let text = line.required("text")?;
    let session = line.text("session").unwrap_or_else(|| files::name(&file.with_extension("")));
    let role = tags::slug(&line.text("role").unwrap_or_else(|| "unknown".into()));
    // Any other role would pass for something that was saved on purpose.
    let role_tag = [tags::ROLE_USER, tags::ROLE_ASSISTANT]
        .into_iter()
        .find(|tag| tag.strip_prefix("role-") == Some(&role));
    let key = format!("legacy:session:{session}:{index}:{role}:{text}");
    let record = Record {
        tags: tags::normalise([
            "legacy-import",
            "legacy-session",
            role_tag.unwrap_or(tags::ROLE_TOOL),
            &tags::session(&session),
        ]),
        source: format!("legacy:session:{session}"),
        ..record(&key, text, line.time("at")?.unwrap_or_else(|| files::modified(file)))
    };
    Ok(Entry::from(record).said_in(Some(session), None))
}

fn record(key: &str, text: String, at: Timestamp) -> Record {
    Record {
        id: pathmark_id(&[key]).into(),
        text,
        created_at: at,
        updated_at: at,
        ..Record::default()
    }
}
