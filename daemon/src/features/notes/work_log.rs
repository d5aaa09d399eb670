//! The work log: when a person worked on each day, and what came of it in all their projects.

use jiff::{ToSpan, civil::Date, tz::TimeZone};
use waymark_engine::{
    project::{Checkout, Project},
    store::{Filter, Namespace},
};
use waymark_project_files::{TextFile, WORK_LOG};
use waymark_protocol::{
    Error, Moment, Record, Result, Tense, Timestamp, json,
    ops::{
        issues::{Issue, ListOpenIssues},
        notes::{
            CheckIn, CheckOut, CheckedIn, CheckedOut, CloseWorkDay, Commit, GetStandup, Harvest,
            InitiativeStatus, ListProjects, Note, SavedEntry, Segment, Standup, WorkDay,
        },
    },
    paths, text,
};
use waymark_redact::redact;

use super::{initiatives, projects};
use crate::{
    call::Call,
    features::issues,
    gate::NewRecord,
    project_files::{Folder, Site, is_in_file, of_facet, screened},
};

const LOOSE_ENDS: usize = 8;

pub(super) fn check_in(call: &Call, _: CheckIn) -> Result<CheckedIn> {
    let log = Log::of(call);
    let today = local_date(call.now());
    let mut past = log.days()?;
    past.retain(|(date, _)| *date < today);
    let oldest_kept =
        today.saturating_sub(i64::from(call.settings.worklog_keep_days.clamp(2, 36_500)).days());
    let mut standup = None;
    for (date, mut day) in past {
        if day.segments.iter().any(|segment| segment.end.is_none()) {
            let harvest = harvest(call, date)?;
            day = log.edit(date, |day| {
                for segment in day.segments.iter_mut().filter(|segment| segment.end.is_none()) {
                    (segment.end, segment.implicit) = (Some(time_on(date, 23, 59, 59)), true);
                }
                day.harvest = Harvest { wip: day.harvest.wip.clone(), ..harvest.clone() };
                day.reconstructed = true;
            })?;
        }
        if date < oldest_kept {
            log.remove(date)?;
        }
        standup = Some(day);
    }
    let day = log.edit(today, |day| {
        if day.segments.last().is_none_or(|last| last.end.is_some()) {
            day.segments.push(Segment { start: local_time(call.now()), ..Segment::default() });
        }
    })?;
    let mut open_initiatives = initiatives::summaries(call, &call.visible()?)?;
    open_initiatives.retain(|summary| {
        summary.status == InitiativeStatus::Active && summary.done < summary.total
    });
    open_initiatives.truncate(LOOSE_ENDS);
    let limit = Some(LOOSE_ENDS - open_initiatives.len());
    let open_issues = issues::list_open(call, ListOpenIssues { project: None, limit })?.issues;
    let since = day.segments.last().map(|open| open.start.clone()).unwrap_or_default();
    Ok(CheckedIn { date: day.date, since, standup, open_initiatives, open_issues })
}

pub(super) fn check_out(call: &Call, check_out: CheckOut) -> Result<CheckedOut> {
    close_day(call, CloseWorkDay { check_out, wip: Vec::new() })
}

pub(super) fn close_day(call: &Call, close: CloseWorkDay) -> Result<CheckedOut> {
    let today = local_date(call.now());
    let summary = close.check_out.summary.filter(|summary| !summary.trim().is_empty());
    let summary =
        summary.map(|summary| screened(call, &summary)).transpose()?.map(|record| record.text);
    let harvest = Harvest { wip: close.wip, ..harvest(call, today)? };
    let day = Log::of(call).edit(today, |day| {
        if day.segments.is_empty() {
            day.segments.push(Segment {
                start: time_on(today, 0, 0, 0),
                end: None,
                implicit: true,
            });
        }
        for segment in &mut day.segments {
            segment.end.get_or_insert_with(|| local_time(call.now()));
        }
        day.harvest.clone_from(&harvest);
        day.summary = summary.clone().or(day.summary.take());
    })?;
    let next = summary
        .is_none()
        .then(|| "Call check_out again with a `summary` of this in 3 to 6 bullets.".into());
    Ok(CheckedOut { day, next })
}

pub(super) fn standup(call: &Call, get: GetStandup) -> Result<Standup> {
    let days = Log::of(call).days()?;
    let today = local_date(call.now());
    let wanted = match get.date.filter(|date| !date.trim().is_empty()) {
        Some(date) => Moment::parse(&date, Tense::Past, call.now(), &TimeZone::system())?.day,
        None => days.iter().map(|(date, _)| *date).rfind(|date| *date < today).unwrap_or(today),
    };
    let recorded = days.into_iter().find(|(date, _)| *date == wanted).map(|(_, day)| day);
    let mut day =
        recorded.unwrap_or_else(|| WorkDay { date: wanted.to_string(), ..WorkDay::default() });
    if day.segments.last().is_none_or(|last| last.end.is_none()) {
        (day.harvest, day.reconstructed) = (harvest(call, wanted)?, true);
    }
    Ok(Standup { day })
}

fn harvest(call: &Call, date: Date) -> Result<Harvest> {
    let everywhere = call.visible()?;
    let mut harvest = Harvest::default();
    let mut seen = std::collections::HashSet::new();
    for project in projects::list(call, ListProjects {})?.projects {
        let repository = project.folder.and_then(|folder| Checkout::find(&folder)?.repository);
        let made =
            repository.iter().flat_map(|git| git.commits_made(|time| local_date(time) == date));
        let commits = made.map(|commit| Commit {
            project: project.name.clone(),
            sha: text::first_chars(&commit.name, 7).into(),
            msg: text::preview(&redact(&commit.subject), 200),
        });
        // Projects that are folders of one repository share its commits.
        harvest.commits.extend(commits.filter(|commit| seen.insert(commit.sha.clone())));
    }
    // A file dates its entries by the day alone; an undated one has the time of the file's last change.
    let is_of_day = |record: &Record| {
        [record.created_at, record.updated_at].into_iter().any(|time| match is_in_file(record) {
            true => date.to_string().parse() == Ok(time),
            false => local_date(time) == date,
        })
    };
    for record in [of_facet::<Issue>(call, &everywhere)?, of_facet::<Note>(call, &everywhere)?]
        .concat()
        .into_iter()
        .filter(is_of_day)
    {
        let (kind, text) = match (Issue::of(&record), record.facet::<Note>()) {
            (Some(issue), _) => {
                let status = if issue.is_resolved() { "resolved" } else { "open" };
                ("issue", format!("[{}] ({status}) {}", record.id, issue.symptom))
            }
            (None, note) => (note.map_or("note", |note| note.section.name()), record.text.clone()),
        };
        let project = record.project_name().unwrap_or("global").into();
        harvest.memory.push(SavedEntry {
            project,
            kind: kind.into(),
            text: text::preview(&text, 300),
        });
    }
    harvest.initiatives = initiatives::summaries(call, &everywhere)?;
    harvest.initiatives.retain(|summary| summary.updated == date.to_string());
    Ok(harvest)
}

/// The days: in the projects root if there is one, else in the store.
struct Log<'a> {
    call: &'a Call,
    root: Option<Folder>,
}

impl<'a> Log<'a> {
    fn of(call: &'a Call) -> Self {
        Self { call, root: Site::root(call).map(|root| root.folder) }
    }

    /// Oldest first.
    fn days(&self) -> Result<Vec<(Date, WorkDay)>> {
        let days: Vec<WorkDay> = match &self.root {
            Some(root) => {
                let mut days = Vec::new();
                for stem in root.stems(WORK_LOG, ".json") {
                    let Ok(date) = stem.parse() else { continue };
                    if let Some(file) = root.read(&file_of(date))? {
                        days.extend(day_in(root, date, &file)?);
                    }
                }
                days
            }
            None => of_facet::<WorkDay>(self.call, &self.filter()?)?
                .iter()
                .filter_map(Record::facet)
                .collect(),
        };
        let mut days: Vec<(Date, WorkDay)> =
            days.into_iter().filter_map(|day| Some((day.date.parse().ok()?, day))).collect();
        days.sort_by_key(|(date, _)| *date);
        Ok(days)
    }

    fn edit(&self, date: Date, change: impl Fn(&mut WorkDay)) -> Result<WorkDay> {
        let changed = |day: Option<WorkDay>| {
            let mut day = WorkDay { date: date.to_string(), ..day.unwrap_or_default() };
            change(&mut day);
            day
        };
        if let Some(root) = &self.root {
            return root.edit(&file_of(date), |file| {
                let day = changed(day_in(root, date, file)?);
                *file = TextFile::from(
                    &*(serde_json::to_string_pretty(&day).map_err(Error::internal)? + "\n"),
                );
                Ok(day)
            });
        }
        let filter = self.filter()?;
        self.call.write(|changes| {
            let known = changes.by_key::<WorkDay>(&date.to_string(), &filter)?;
            let day = changed(known.as_ref().and_then(Record::facet));
            let mut record = known.map_or_else(
                || changes.draft(NewRecord { text: day.text(), ..NewRecord::default() }),
                Ok,
            )?;
            if record.facet().as_ref() != Some(&day) {
                Project::assign(None, &mut record);
                record.set_facet(&day)?;
                changes.put(record)?;
            }
            Ok(day)
        })
    }

    fn remove(&self, date: Date) -> Result<()> {
        if let Some(root) = &self.root {
            return paths::remove_if_present(&root.resolve(WORK_LOG)?.join(format!("{date}.json")));
        }
        let filter = self.filter()?;
        self.call.write(|changes| match changes.by_key::<WorkDay>(&date.to_string(), &filter)? {
            Some(record) => {
                changes.put(Record { deleted_at: Some(changes.now()), ..record }).map(drop)
            }
            None => Ok(()),
        })
    }

    fn filter(&self) -> Result<Filter> {
        Ok(Filter {
            namespace: Namespace::Exactly(self.call.own_namespace()?),
            ..Filter::facet::<WorkDay>()
        })
    }
}

fn file_of(date: Date) -> String {
    format!("{WORK_LOG}/{date}.json")
}

fn local_date(time: Timestamp) -> Date {
    TimeZone::system().to_datetime(time.to_jiff()).date()
}

fn local_time(time: Timestamp) -> String {
    let time = time.to_jiff();
    format!("{:.0}", time.display_with_offset(TimeZone::system().to_offset(time)))
}

fn time_on(date: Date, hour: i8, minute: i8, second: i8) -> String {
    let time =
        TimeZone::system().to_timestamp(date.at(hour, minute, second, 0)).unwrap_or_default();
    local_time(Timestamp::from_millis(time.as_millisecond()))
}

/// What a day's file holds. An empty file holds no day.
fn day_in(root: &Folder, date: Date, file: &TextFile) -> Result<Option<WorkDay>> {
    let text = file.text();
    if text.trim().is_empty() {
        return Ok(None);
    }
    let day = json::parse(text.as_bytes()).map_err(|error| {
        error.hint(format!("correct or remove {}", root.root().join(file_of(date)).display()))
    })?;
    Ok(Some(WorkDay { date: date.to_string(), ..day }))
}
