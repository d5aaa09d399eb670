//! The offer to take Pathmark's place.

use waymark_protocol::{Harness, Result, ops::transfer::Imported};

use super::{
    InstallOptions,
    changes::Backups,
    document::Table,
    offer::can_ask,
    pathmark::Pathmark,
    report::{Report, TakenOver},
    store_settings, stored_tools,
};
use crate::{context::Context, files, locate::shown, terminal::confirm, transfer};

/// If the person agrees, imports Pathmark's records and adds its settings to `settings`. True means
/// that its servers and hooks can go, since nothing is lost with them.
pub(super) fn offer(
    context: &Context,
    harnesses: &[Harness],
    options: &InstallOptions,
    settings: &mut Table,
    report: &mut Report,
) -> Result<bool> {
    let mut found = Pathmark::find(harnesses)?;
    found.logs.remove(&context.paths().log());
    // Pathmark's store remains after a take-over, so finding only the store does not repeat the question.
    let done_mark = Backups::of(context.paths()).dir.join("pathmark-taken-over");
    let should_offer = !found.harnesses.is_empty()
        || (!found.logs.is_empty() && (options.take_over || !done_mark.exists()));
    if !should_offer || options.no_take_over {
        return Ok(false);
    }
    let can_ask = can_ask(context, options) && !options.take_over;
    let places = found.harnesses.iter().map(|harness| harness.title().to_owned());
    let places: Vec<_> = places.chain(found.logs.iter().map(|log| shown(log))).collect();
    let finding = format!("Pathmark is here ({}).", places.join(", "));
    let question =
        format!("{finding}\nImport its memory and settings, and remove its servers and hooks?");
    if !(options.take_over || can_ask && confirm(&question, false)? == Some(true)) {
        report.next_steps.push(format!(
            "{finding} To move its memory over and disconnect it: waymark install --take-over"
        ));
        return Ok(false);
    }

    let carried = found.settings();
    let stored = store_settings::read(context.paths())?;
    let imported = if options.dry_run { None } else { Some(import(context, &found)?) };
    let mut names = Vec::new();
    for (name, value) in carried.values.into_iter().filter(|(name, _)| !stored.contains_key(name)) {
        names.push(name.clone());
        settings.insert(name, value);
    }
    if !stored.contains_key("strict_recall") {
        names.push("strict_recall".into());
        settings.insert("strict_recall".into(), true.into());
    }
    if !carried.unclear.is_empty() {
        report.next_steps.push(format!(
            "Pathmark had no single plain value for {}; if you need them, set them in {}.",
            carried.unclear.join(", "),
            shown(&context.paths().config())
        ));
    }
    let tools = stored_tools(context).join(",");
    let lacks_its_tools = !tools.split([',', ' ']).any(|set| matches!(set, "pathmark" | "all"));
    if options.tools.is_none()
        && lacks_its_tools
        && (!can_ask
            || confirm("Offer your agents all of Pathmark's tools too?", false)? == Some(true))
    {
        settings.insert("tools".into(), format!("{tools},pathmark").into());
    }
    if !options.dry_run {
        files::replace(&done_mark, b"")?;
    }
    report.pathmark =
        Some(TakenOver { logs: found.logs.into_iter().collect(), imported, settings: names });
    Ok(true)
}

/// Merging carries over what was approved or deleted in Pathmark since an earlier import.
fn import(context: &Context, found: &Pathmark) -> Result<Imported> {
    let options = transfer::Options {
        merge: true,
        importer: Some(crate::import::PATHMARK),
        ..transfer::Options::default()
    };
    let mut import = transfer::Import::begin(context, options)?;
    found.logs.iter().try_for_each(|log| transfer::import_file(&mut import, log))?;
    import.finish()
}
