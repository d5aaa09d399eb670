//! A project's profile: what a look at its files says about how it is laid out, built and tested.

mod build;
mod layout;
mod systems;
mod tree;

use waymark_engine::project::Project;
use waymark_protocol::{Record, Result, ops::engineering::Profile};

use self::tree::Tree;
use super::workspace::Workspace;
use crate::{
    call::Call,
    gate::aside,
    screening::{Redaction, screen},
};

pub(super) const SCAN: &str = "profile";
/// How long prompts, and the engineering context, make do with the last scan.
pub(super) const RESCAN_SECONDS: u32 = 3600;
const MAX_LISTED: usize = 12;

/// Scans the checkout, and saves the profile if that differs from the stored one.
pub(super) fn refresh(call: &Call, workspace: &Workspace) -> Result<Record> {
    let profile = of(&Tree::scan(&workspace.checkout.root));
    let mut unsaved = Record { updated_at: call.now(), ..Record::default() };
    unsaved.set_facet(&profile)?;
    let place = workspace.clone();
    let saved = aside::write(call, aside::TIMEOUT, move |changes| {
        match place.keyed(changes, &profile, &profile.headline())? {
            (record, true) => changes.put(record),
            (record, false) => Ok(record),
        }
    })?;
    Ok(saved.unwrap_or_else(|| {
        Project::assign(Some(&workspace.project), &mut unsaved);
        screen(&mut unsaved, Redaction::On);
        unsaved
    }))
}

fn of(tree: &Tree) -> Profile {
    let build = build::Build::of(tree);
    let mut profile = Profile {
        scanned_files: tree.files.len(),
        scan_truncated: tree.is_truncated,
        entry_files: layout::entry_files(tree),
        main_modules: layout::main_modules(tree),
        driver_directories: layout::driver_directories(tree),
        config_files: layout::config_files(tree),
        flash_methods: build.flash_methods(tree),
        test_methods: build.test_methods(tree),
        build_systems: build.systems.iter().map(|system| (*system).into()).collect(),
        project_type: build.project_type.into(),
        risks: Vec::new(),
    };
    let vendored = layout::vendored(tree);
    let risks = [
        (tree.is_truncated, "The scan was cut short, so these lists may be incomplete.".into()),
        (build.systems.is_empty(), "No build system was found.".into()),
        (build.has_rivals(), "There are several build systems; check which one is in use.".into()),
        (
            build.is_embedded && profile.flash_methods.is_empty(),
            "No way to flash was found.".into(),
        ),
        (profile.test_methods.is_empty(), "No way to test was found.".into()),
        (
            !vendored.is_empty(),
            format!("Third-party code, which an update may overwrite: {}.", vendored.join(", ")),
        ),
        (
            build.systems.contains(&systems::ESP_IDF),
            "Check the target chip, the serial port and the partition table before flashing."
                .into(),
        ),
        (
            build.systems.contains(&systems::KEIL),
            "Check the selected target, device and flash algorithm before downloading.".into(),
        ),
    ];
    profile.risks =
        risks.into_iter().filter(|(applies, _)| *applies).map(|(_, risk)| risk).collect();
    profile
}

/// The first few distinct ones.
fn listed(items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).take(MAX_LISTED).collect()
}
