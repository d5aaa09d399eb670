//! The list of commands in `--help`: in groups, the daily ones first.

use std::fmt::Write;

/// A command that is named nowhere joins the last group.
const GROUPS: [(&str, &[&str]); 5] = [
    (
        "Every day",
        &["remember", "list", "show", "edit", "forget", "review", "search", "why", "sessions"],
    ),
    ("Set up and check", &["install", "status", "config", "inspect", "uninstall"]),
    ("Move memory", &["sync", "import-native", "import", "export", "backup"]),
    ("Mend and tidy", &["restore", "confirm", "purge", "compact", "project", "doctor"]),
    ("Less often", &[]),
];

/// Clap has one heading for all commands, so its list gives way to ours.
pub(crate) fn grouped(mut root: clap::Command) -> clap::Command {
    let named = GROUPS.iter().flat_map(|(_, names)| names.iter());
    let order = |name: &str| named.clone().position(|own| *own == name).unwrap_or(usize::MAX);
    root = root.mut_subcommands(|command| {
        let place = order(command.get_name());
        command.display_order(place)
    });
    let mut commands: Vec<_> = root.get_subcommands().filter(|own| !own.is_hide_set()).collect();
    commands.sort_by_key(|command| command.get_display_order());
    let width = commands.iter().map(|command| command.get_name().len()).max().unwrap_or(0);
    let (header, literal) = (root.get_styles().get_header(), root.get_styles().get_literal());

    let mut list = String::new();
    let mut commands = commands.into_iter();
    for (heading, names) in GROUPS {
        let _ = writeln!(list, "{header}{heading}:{header:#}");
        let count = if names.is_empty() { usize::MAX } else { names.len() };
        for command in commands.by_ref().take(count) {
            let name = command.get_name();
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(list, "  {literal}{name:width$}{literal:#}  {about}");
        }
        list.push('\n');
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    root.help_template(template)
}
