//! Asking, consolidating, and measuring recall.

use console::style;
use waymark_protocol::{
    Result,
    ops::{
        activity::{Audit, AuditMemory, RateRecall},
        answers::{Answer, AskMemory, RetrievalMode},
        consolidation::{ConsolidateMemory, Consolidation, ConsolidationStatus},
        search::Within,
    },
    text::{self, counted},
};

use super::{KindFlag, ScopeFlags, ids, label};
use crate::{client_step::perform, context::Context, output};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Ask a question of the rules and notes (also `ask`)
    #[command(visible_alias = "ask")]
    Chat {
        /// The question
        #[arg(required = true)]
        question: Vec<String>,
        #[command(flatten)]
        scope: ScopeFlags,
        /// The most records to draw on
        #[arg(long)]
        limit: Option<usize>,
        /// Only rules, or only all else, which includes sessions
        #[arg(long)]
        kind: Option<KindFlag>,
    },
    /// Propose rules from turns that no rule cites yet
    Consolidate {
        #[command(flatten)]
        scope: ScopeFlags,
        /// How far back to look; 0 for no limit [default: 90]
        #[arg(long)]
        days: Option<u32>,
        /// How many turns to take [default: 24]
        #[arg(long)]
        limit: Option<usize>,
        /// Go on from where an earlier run ended
        #[arg(long)]
        cursor: Option<String>,
        /// The most rules to propose [default: 5]
        #[arg(long, value_name = "COUNT")]
        max_proposals: Option<usize>,
        /// Put them up for approval; without this it only previews
        #[arg(long)]
        apply: bool,
    },
    /// Measure what is stored, recalled and rated
    Audit {
        #[command(flatten)]
        scope: ScopeFlags,
        /// How far back to look; 0 for no limit [default: 30]
        #[arg(long)]
        days: Option<u32>,
    },
    /// Say which records of a recall were relevant
    Feedback {
        /// The recall's id, as `chat` prints it
        #[arg(long, value_name = "ID")]
        recall_id: String,
        /// A record that helped; repeat it, or part ids by commas
        #[arg(long, value_name = "ID", value_delimiter = ',')]
        relevant: Vec<String>,
        /// A record that did not
        #[arg(long, value_name = "ID", value_delimiter = ',')]
        irrelevant: Vec<String>,
        /// Why
        #[arg(long)]
        note: Option<String>,
    },
}

impl Command {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Chat { question, scope, limit, kind } => {
                let within =
                    Within { scope: scope.into(), kind: kind.map(Into::into), ..Within::default() };
                let ask = AskMemory { question: question.join(" "), limit, within };
                context.print_for_scripts(&perform(context, &ask)?, describe_answer)
            }
            Self::Consolidate { scope, days, limit, cursor, max_proposals, apply } => {
                let request = ConsolidateMemory {
                    scope: scope.into(),
                    days,
                    evidence_limit: limit,
                    max_proposals,
                    cursor,
                    apply,
                };
                context.print_for_scripts(&perform(context, &request)?, describe_consolidation)
            }
            Self::Audit { scope, days } => context.print_for_scripts(
                &context.call(&AuditMemory { days, scope: scope.into() })?,
                describe_audit,
            ),
            Self::Feedback { recall_id, relevant, irrelevant, note } => {
                let expand_all = |given: Vec<String>| {
                    given.into_iter().map(|id| ids::expand(context, id)).collect::<Result<_>>()
                };
                let rating = RateRecall {
                    recall_id: ids::expand(context, recall_id)?,
                    relevant_ids: expand_all(relevant)?,
                    irrelevant_ids: expand_all(irrelevant)?,
                    note,
                };
                context.print_for_scripts(&context.call(&rating)?, |_| {
                    "Saved. `waymark audit` shows the precision.".into()
                })
            }
        }
    }
}

fn describe_answer(answer: &Answer) -> String {
    let opening = match (&answer.answer, answer.retrieval_mode) {
        (Some(said), _) => output::plain(&text::unquote(said)),
        (None, RetrievalMode::Memory) => "These memories match:".into(),
        (None, _) => "No rule matches. These memories do:".into(),
    };
    let chars = if answer.answer.is_some() { 80 } else { 600 };
    let mut parts = vec![opening];
    parts.extend(answer.records.iter().map(|record| label::summary(record, chars)));
    parts.extend(answer.recall_id.iter().map(|id| {
        let id = ids::short(id);
        style(format!("To rate this: waymark feedback --recall-id {id} --relevant ID"))
            .dim()
            .to_string()
    }));
    parts
        .push(style("`waymark search` also looks through sessions and commits.").dim().to_string());
    parts.join("\n\n")
}

fn describe_consolidation(result: &Consolidation) -> String {
    let batch =
        format!("{} of {}", result.evidence.len(), counted(result.backlog_count, "waiting turn"));
    let mut lines = Vec::new();
    let next = match result.status {
        ConsolidationStatus::ScopeRequired => {
            "No captured turn waits in this project. --tag or --namespace looks elsewhere."
        }
        ConsolidationStatus::NoEvidence => "No captured turn waits in this scope.",
        ConsolidationStatus::ClientSynthesisRequired => {
            lines.push(format!("{batch}:"));
            for turn in &result.evidence {
                lines.push(format!("  {}: {}", turn.role, text::preview(&turn.text, 160)));
            }
            "To draw rules from them, ask your agent to consolidate memory, or set `synthesis_provider`."
        }
        ConsolidationStatus::Preview | ConsolidationStatus::StagedPendingApproval => {
            let submitted = &result.submitted;
            lines.push(format!(
                "{} from {batch}.",
                counted(submitted.proposals.len(), "proposed rule")
            ));
            lines.extend(submitted.proposals.iter().map(|proposal| format!("  {}", proposal.text)));
            for left in &submitted.discarded {
                lines.push(format!("  Left out, as {}: {}", left.reason, left.text));
            }
            match result.status {
                ConsolidationStatus::Preview => {
                    "Nothing was saved. Add --apply to put them up for approval."
                }
                _ => "Decide on them with `waymark review`.",
            }
        }
    };
    lines.push(next.into());
    lines.extend(
        result.next_cursor.iter().map(|cursor| format!("For earlier turns: --cursor {cursor}")),
    );
    output::plain(&lines.join("\n"))
}

fn describe_audit(Audit { window, inventory, recall, synthesis, precision, .. }: &Audit) -> String {
    let percent = |share: f64| format!("{:.0}%", share * 100.0);
    let period = if window.days == 0 {
        "so far".into()
    } else {
        format!("in {}", counted(window.days, "day"))
    };
    let rated = counted(precision.labeled_references, "rated record");
    let (raw, duplicates) = (inventory.raw_evidence_records, inventory.exact_duplicate_records);
    let rules = format!(
        "{} in force, {} proposed, {} rejected",
        inventory.approved_conclusions,
        inventory.pending_conclusions,
        inventory.rejected_conclusions
    );
    let (recalled, unrecalled) = (recall.unique_recalled_records, recall.not_recalled_in_window);
    let mut rows = vec![
        ("memories", format!("{raw}, {}", counted(duplicates, "exact duplicate"))),
        ("rules", rules),
        ("recalls", format!("{} {period}", recall.events)),
        ("records", format!("{recalled} recalled, {unrecalled} not")),
    ];
    if let Some((median, p95)) = recall.age_days.median.zip(recall.age_days.p95) {
        rows.push(("age at recall", format!("median {median:.1} days, 95th percentile {p95:.1}")));
    }
    if let Some(share) = synthesis.raw_evidence_conclusion_coverage {
        rows.push(("turns cited", percent(share)));
    }
    let precision = match precision.value {
        Some(value) => format!("{} of {rated}", percent(value)),
        None => "unknown: rate recalls with `waymark feedback`".into(),
    };
    rows.push(("precision", precision));
    output::table(&rows)
}
