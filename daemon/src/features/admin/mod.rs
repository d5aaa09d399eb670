//! The state of the store, its settings, and which folders are one project.

pub(crate) mod doctor;
pub(crate) mod placement;
mod problems;
mod projects;

use waymark_protocol::{
    Result,
    ops::admin::{Config, GetConfig},
    settings::{Reach, Setting},
};
use waymark_redact::redact_in_place;

use crate::{call::Call, operations::Operations};

pub(super) fn register(operations: &mut Operations) {
    operations.add(doctor::diagnose);
    operations.add(problems::list);
    operations.add(get_config);
    operations.add(placement::place_session);
    operations.add(projects::link);
    operations.add(projects::split);
}

fn get_config(call: &Call, _: GetConfig) -> Result<Config> {
    let mut settings = call.settings.clone();
    for secret in [&mut settings.openai_api_key, &mut settings.export_key] {
        *secret = Some(if secret.is_some() { "set" } else { "missing" }.into());
    }
    for may_hold_one in
        [&mut settings.chat_command, &mut settings.rerank_command, &mut settings.openai_base_url]
    {
        may_hold_one.as_mut().map(redact_in_place);
    }
    let names = call.caller.overrides.iter().map(|(name, _)| name);
    let ignored = names
        .filter(|name| Setting::named(name).is_some_and(|setting| setting.reach == Reach::Store));
    let paths = call.daemon.store.paths();
    Ok(Config {
        version: call.daemon.version.clone(),
        store_dir: paths.dir().to_path_buf(),
        memory_file: paths.log(),
        config_file: paths.config(),
        project: call.project.as_ref().map(|project| project.stamp.clone()),
        settings,
        ignored_overrides: ignored.map(str::to_owned).collect(),
    })
}
