//! Facts, action commands, interfaces and pins: one record for each key, with its history.

use waymark_protocol::{
    Error, Record, Result,
    ops::engineering::{
        ActionConfig, ActionList, Fact, FactList, GivenProvenance, InProject, Interface,
        InterfaceList, ListActionConfigs, ListFacts, ListInterfaces, ListPins, Pin, PinList,
        Provenance, Row, RowQuery, SavedActionConfig, SavedFact, SavedInterface, SavedPin,
        UpsertActionConfig, UpsertFact, UpsertInterface, UpsertPin,
    },
    record::FacetData,
    text,
};

use super::workspace::Workspace;
use crate::{
    call::Call,
    citations::{self, Cited},
    records::pins,
    view,
};

const LISTED: usize = 100;
const LISTED_PINS: usize = 200;

pub(super) fn upsert_fact(call: &Call, given: UpsertFact) -> Result<InProject<SavedFact>> {
    let workspace = Workspace::of(call, given.cwd.as_deref())?;
    // The file that a fact comes from is watched like any cited code.
    let cited = given
        .source_path
        .as_ref()
        .map(|path| citations::take(call, std::slice::from_ref(path), ""));
    let (fact, before) = upsert(call, &workspace, cited, Fact::text, |fact: &mut Fact| {
        fact.category = text::one_line(&given.category);
        fact.fact_key = text::one_line(&given.key);
        fact.fact_value = text::one_line(&given.value);
        set([(&mut fact.source_path, &given.source_path)]);
        fact.verified = given.verified.map_or(fact.verified, u8::from);
        set_provenance(&mut fact.provenance, &given.provenance);
    })?;
    let warnings = still_verified(
        given.verified,
        fact.fields.verified,
        before.fact_value != fact.fields.fact_value,
    );
    Ok(workspace.answer(SavedFact { fact, warnings }))
}

pub(super) fn list_facts(call: &Call, list: ListFacts) -> Result<InProject<FactList>> {
    let workspace = Workspace::of(call, list.query.cwd.as_deref())?;
    let mut facts = rows::<Fact>(call, &workspace)?;
    let root = workspace.checkout.root.display().to_string();
    for (key, value) in
        [("code", &workspace.project.stamp.name), ("memory_slug", &workspace.slug), ("root", &root)]
    {
        let provenance = Provenance {
            source: "auto".into(),
            confidence: "observed".into(),
            notes: String::new(),
        };
        let fields = Fact {
            category: "project".into(),
            fact_key: key.into(),
            fact_value: value.clone(),
            verified: 1,
            provenance,
            ..Fact::default()
        };
        if facts.iter().all(|stored| stored.fields.key() != fields.key()) {
            facts.push(Row::derived(fields, call.now()));
        }
    }
    let category =
        list.category.as_deref().map(text::one_line).filter(|category| !category.is_empty());
    facts.retain(|fact| category.as_ref().is_none_or(|wanted| fact.fields.category == *wanted));
    facts.sort_by_cached_key(|Row { fields, .. }| {
        (fields.category.clone(), fields.fact_key.clone())
    });
    Ok(workspace.answer(FactList { facts: narrowed(facts, &list.query, LISTED, Fact::text) }))
}

pub(super) fn upsert_action(
    call: &Call,
    given: UpsertActionConfig,
) -> Result<InProject<SavedActionConfig>> {
    if given.command.iter().any(|word| word.trim().is_empty()) {
        return Err(Error::invalid("`command` holds a blank entry")
            .hint(r#"give the program and its arguments, as in ["idf.py", "build"]"#));
    }
    let workspace = Workspace::of(call, given.cwd.as_deref())?;
    let (action_config, before) =
        upsert(call, &workspace, None, ActionConfig::text, |config: &mut ActionConfig| {
            (config.action, config.command) = (given.action, given.command.clone());
            set([
                (&mut config.cwd, &given.action_cwd),
                (&mut config.device_id, &given.device_id),
                (&mut config.framework, &given.framework),
                (&mut config.config_path, &given.config_path),
                (&mut config.risk, &given.risk),
            ]);
            config.timeout_ms = given.timeout_ms.or(config.timeout_ms);
            config.verified = given.verified.map_or(config.verified, u8::from);
            set_provenance(&mut config.provenance, &given.provenance);
        })?;
    let warnings = still_verified(
        given.verified,
        action_config.fields.verified,
        before.command != action_config.fields.command,
    );
    Ok(workspace.answer(SavedActionConfig { action_config, warnings }))
}

pub(super) fn list_actions(call: &Call, list: ListActionConfigs) -> Result<InProject<ActionList>> {
    let workspace = Workspace::of(call, list.query.cwd.as_deref())?;
    let mut actions = rows::<ActionConfig>(call, &workspace)?;
    actions.retain(|config| list.action.is_none_or(|wanted| config.fields.action == wanted));
    actions.sort_by_cached_key(|Row { fields, .. }| {
        (fields.action, fields.device_id.clone(), fields.cwd.clone())
    });
    Ok(workspace
        .answer(ActionList { actions: narrowed(actions, &list.query, LISTED, ActionConfig::text) }))
}

pub(super) fn upsert_interface(
    call: &Call,
    given: UpsertInterface,
) -> Result<InProject<SavedInterface>> {
    let workspace = Workspace::of(call, given.cwd.as_deref())?;
    let (interface, _) =
        upsert(call, &workspace, None, Interface::text, |interface: &mut Interface| {
            interface.name = text::one_line(&given.name);
            set([
                (&mut interface.interface_type, &given.interface_type),
                (&mut interface.uart_no, &given.uart_no),
                (&mut interface.baud_rate, &given.baud_rate),
                (&mut interface.tx_pin, &given.tx_pin),
                (&mut interface.rx_pin, &given.rx_pin),
                (&mut interface.protocol, &given.protocol),
            ]);
            if let Some(settings) = &given.settings {
                interface.settings.clone_from(settings);
            }
            set_provenance(&mut interface.provenance, &given.provenance);
        })?;
    Ok(workspace.answer(SavedInterface { interface }))
}

pub(super) fn list_interfaces(
    call: &Call,
    list: ListInterfaces,
) -> Result<InProject<InterfaceList>> {
    let workspace = Workspace::of(call, list.query.cwd.as_deref())?;
    let mut interfaces = rows::<Interface>(call, &workspace)?;
    interfaces.sort_by_cached_key(|Row { fields, .. }| {
        (fields.interface_type.clone(), fields.name.clone())
    });
    Ok(workspace.answer(InterfaceList {
        interfaces: narrowed(interfaces, &list.query, LISTED, Interface::text),
    }))
}

pub(super) fn upsert_pin(call: &Call, given: UpsertPin) -> Result<InProject<SavedPin>> {
    let workspace = Workspace::of(call, given.cwd.as_deref())?;
    let (pin, before) = upsert(call, &workspace, None, Pin::text, |pin: &mut Pin| {
        pin.peripheral = text::one_line(&given.peripheral);
        pin.signal = text::one_line(&given.signal);
        set([
            (&mut pin.gpio, &given.gpio),
            (&mut pin.board, &given.board),
            (&mut pin.net_name, &given.net_name),
            (&mut pin.connector, &given.connector),
            (&mut pin.direction, &given.direction),
            (&mut pin.level, &given.level),
            (&mut pin.pull, &given.pull),
        ]);
        pin.verified = given.verified.map_or(pin.verified, u8::from);
        set_provenance(&mut pin.provenance, &given.provenance);
    })?;
    let mut on_its_pin = rows::<Pin>(call, &workspace)?;
    on_its_pin.retain(|other| pins::position(&other.fields) == pins::position(&pin.fields));
    let mut warnings = pins::clashes(on_its_pin.iter().map(|row| &row.fields));
    warnings.extend(still_verified(
        given.verified,
        pin.fields.verified,
        before.gpio != pin.fields.gpio,
    ));
    Ok(workspace.answer(SavedPin { pin, warnings }))
}

pub(super) fn list_pins(call: &Call, list: ListPins) -> Result<InProject<PinList>> {
    let workspace = Workspace::of(call, list.query.cwd.as_deref())?;
    let mut pins = rows::<Pin>(call, &workspace)?;
    pins.sort_by_cached_key(|Row { fields, .. }| {
        (fields.peripheral.clone(), fields.signal.clone(), fields.gpio.clone())
    });
    let warnings = pins::clashes(pins.iter().map(|row| &row.fields));
    Ok(workspace
        .answer(PinList { pins: narrowed(pins, &list.query, LISTED_PINS, Pin::text), warnings }))
}

/// All the project's rows of one kind, the one changed last first.
pub(super) fn rows<F: FacetData>(call: &Call, workspace: &Workspace) -> Result<Vec<Row<F>>> {
    Ok(workspace
        .records::<F>(call, usize::MAX)?
        .into_iter()
        .filter_map(|record| row(call, record))
        .collect())
}

pub(super) fn row<F: FacetData>(call: &Call, record: Record) -> Option<Row<F>> {
    let fields = record.facet()?;
    let quarantined = record.is_quarantined();
    let view = view::record(call, record);
    Some(Row {
        id: Some(view.id),
        fields,
        created_at: view.created_at,
        updated_at: view.updated_at,
        quarantined,
        checks: view.checks,
    })
}

pub(super) fn saved_row<F: FacetData>(call: &Call, record: Record) -> Result<Row<F>> {
    row(call, record).ok_or_else(|| Error::internal("a saved row cannot be read back"))
}

pub(super) fn narrowed<F>(
    mut rows: Vec<Row<F>>,
    query: &RowQuery,
    limit: usize,
    text: fn(&F) -> String,
) -> Vec<Row<F>> {
    rows.retain(|row| holds_every_word(&text(&row.fields), &query.query));
    rows.truncate(query.limit.unwrap_or(limit));
    rows
}

pub(super) fn holds_every_word(text: &str, query: &str) -> bool {
    let text = text.to_lowercase();
    query.split_whitespace().all(|word| text.contains(&word.to_lowercase()))
}

/// Applies `edit` to the row that has the key which `edit` sets, or to a new one. Also gives the row
/// as it was.
fn upsert<F: FacetData + Default + Clone>(
    call: &Call,
    workspace: &Workspace,
    cited: Option<Cited>,
    text: fn(&F) -> String,
    edit: impl Fn(&mut F),
) -> Result<(Row<F>, F)> {
    let (record, before) = call.write(|changes| {
        let mut fields = F::default();
        edit(&mut fields);
        let beside = workspace.draft(changes, text(&fields))?;
        let known =
            changes.by_key::<F>(&fields.key().unwrap_or_default(), &changes.beside(&beside)?)?;
        let before = known.and_then(|record| record.facet()).unwrap_or(fields);
        let mut fields = before.clone();
        edit(&mut fields);
        let (mut record, mut has_changed) = workspace.keyed(changes, &fields, &text(&fields))?;
        let cited_before = record.meta.citations.clone();
        if let Some(cited) = &cited {
            cited.attach(&mut record);
        }
        has_changed |= record.meta.citations != cited_before;
        Ok((if has_changed { changes.put(record)? } else { record }, before))
    })?;
    Ok((saved_row(call, record)?, before))
}

fn set<const N: usize>(fields: [(&mut String, &Option<String>); N]) {
    for (field, given) in fields {
        if let Some(given) = given {
            *field = text::one_line(given);
        }
    }
}

fn set_provenance(provenance: &mut Provenance, given: &GivenProvenance) {
    set([
        (&mut provenance.source, &given.source),
        (&mut provenance.confidence, &given.confidence),
        (&mut provenance.notes, &given.notes),
    ]);
    if provenance.confidence.is_empty() {
        provenance.confidence = "observed".into();
    }
}

fn still_verified(given: Option<bool>, verified: u8, has_changed: bool) -> Vec<String> {
    let warning = "The row changed and is still marked verified. Save it with `verified` false unless the new value was checked.";
    Vec::from_iter((given.is_none() && verified != 0 && has_changed).then(|| warning.into()))
}
