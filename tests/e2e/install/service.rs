//! The service, under stand-ins for `systemctl` and `launchctl`. tests/service/ has systemd itself.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use super::{home, install, snapshot, text};
use crate::{
    hooks::Session,
    support::{DAEMON, Home, each},
};

const SOCKET_UNIT: &str = ".config/systemd/user/waymark.socket";
const AGENT: &str = "Library/LaunchAgents/dev.waymark.daemon.plist";

const SYSTEMCTL: &str = r#"
case "$*" in
*show-environment) echo "HOME=${MANAGER_HOME:-$HOME}" ;;
*UnitPath) echo "\"$HOME/${MANAGER_CONFIG:-.config}/systemd/user.control\" /etc/systemd/user" ;;
*UnitFileState) has loaded && echo enabled || echo disabled ;;
*MainPID) echo "${pid:-0}" ;;
*" enable "*) echo yes >"$state/loaded" ;;
*" restart "*) has broken && { echo 'the unit failed' >&2; exit 1; }; start ;;
esac"#;

/// As launchd is known to: `kickstart` needs a loaded agent, `bootstrap` starts nothing and fails
/// just after `bootout`, and a program that was replaced since `bootstrap` is killed.
const LAUNCHCTL: &str = r#"
case "$*" in
"print gui/"*/*) has loaded && printf '\tstate = running\n\tpid = %s\n' "$pid" ;;
bootout*) has loaded && : >"$state/loaded" && echo yes >"$state/leaving" ;;
bootstrap*)
  if has loaded || has leaving || has disabled; then : >"$state/leaving"; exit 5; fi
  echo yes >"$state/loaded"; : >"$state/replaced" ;;
kickstart*) has loaded || exit 113; has replaced || start ;;
esac"#;

/// A manager that notes its commands, and whose condition is a set of files that are empty or not.
fn home_with_manager(program: &str, commands: &str) -> Home {
    let home = home();
    let common = format!(
        r#"state=$HOME/manager
has() {{ [ -s "$state/$1" ]; }}
start() {{
  has idle && return
  '{DAEMON}' --detach --store "$HOME/.waymark" | read -r report
  read -r pid <"$HOME/.waymark/daemon.pid"; echo "$pid" >"$state/pid"
}}
has away && {{ echo 'Failed to connect to bus' >&2; exit 1; }}
has pid && read -r pid <"$state/pid"
echo "$*" >>"$state/log""#
    );
    let account = r#"echo "dev:*:501:20::0:0:Dev:${MANAGER_HOME:-$HOME}:/bin/zsh""#;
    for (name, script) in [(program, common + commands), ("id", account.into())] {
        let file = home.write(format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
    }
    set(&home, "log", false);
    home
}

fn systemd() -> Home {
    home_with_manager("systemctl", SYSTEMCTL)
}

fn launchd() -> Home {
    home_with_manager("launchctl", LAUNCHCTL)
}

fn set(home: &Home, condition: &str, holds: bool) {
    home.write(format!("manager/{condition}"), if holds { "yes" } else { "" });
}

fn count_commands(home: &Home, command: &str) -> usize {
    text(home, "manager/log").matches(command).count()
}

fn install_service(home: &Home) -> bool {
    home.json(&["service", "install"])["changed"] == true
}

/// Whether the service runs the daemon, and the problems.
fn health(home: &Home) -> (bool, String) {
    let status = home.json(&["status"]);
    (status["startedByService"] == true, each(&status["problems"], "message").concat())
}

#[test]
fn a_manager_that_works_is_the_one_to_start_the_daemon() {
    let home = systemd();
    home.remember("Saved before the service.");
    let unmanaged = home.daemon_pid();
    assert_eq!(install(&home, &["--json"]).json()["service"]["changed"], true);
    assert_ne!(home.daemon_pid(), unmanaged);
    let listens = format!("ListenStream={}/daemon.sock\n", home.store().display());
    assert!(text(&home, SOCKET_UNIT).contains(&listens));

    assert_eq!(install(&home, &["--json"]).json()["service"]["changed"], false);
    assert_eq!(count_commands(&home, "--user enable waymark.socket"), 1);

    // As under a harness that hides the `PATH` from its servers.
    let client = home.with("PATH", "");
    client.stop_daemon();
    assert_eq!(client.search("before").len(), 1);
    assert_eq!(health(&home), (true, String::new()));
}

#[test]
fn memory_works_whatever_becomes_of_the_manager() {
    for (home, condition, problem) in [
        (systemd(), "away", ""),
        (systemd(), "broken", "The service did not start the daemon, so a client did."),
        (launchd(), "away", ""),
        (launchd(), "disabled", "The service is turned off."),
        (launchd(), "idle", "The service did not start the daemon, so a client did."),
    ] {
        install_service(&home);
        home.run(&["remember", "We sign releases with minisign."]).ok();
        home.stop_daemon();
        set(&home, condition, true);
        assert!(Session::new(&home, "claude-code", "s").start("startup").contains("minisign"));
        assert_eq!(health(&home), (false, problem.into()), "{condition}");

        set(&home, condition, false);
        assert!(install_service(&home));
        assert_eq!(health(&home), (true, String::new()), "{condition}");
    }
}

#[test]
fn a_service_that_does_not_work_is_removed_and_the_install_goes_on() {
    for (condition, cause) in [("broken", "the unit failed"), ("idle", "does not start the daemon")]
    {
        let home = systemd();
        set(&home, condition, true);
        let report = install(&home, &[]).ok();
        assert!(
            report.contains(cause) && report.contains("the service was removed again"),
            "{report}"
        );
        assert!(home.daemon_pid().is_some() && !home.path().join(SOCKET_UNIT).exists());
    }
}

#[test]
fn a_store_that_cannot_be_read_is_named_and_the_service_stays() {
    let home = systemd();
    install_service(&home);
    home.stop_daemon();
    fs::remove_file(home.log()).ok();
    fs::create_dir(home.log()).unwrap();
    let error = home.run(&["search", "anything"]).failure();
    assert!(error.contains("cannot start the daemon") && error.contains("memory.jsonl"), "{error}");
    assert!(home.path().join(SOCKET_UNIT).exists());
}

#[test]
fn a_disabled_service_is_reported_and_enabled_again() {
    let home = systemd();
    install_service(&home);
    set(&home, "loaded", false);
    assert_eq!(health(&home).1, "The service is turned off.");
    assert!(install_service(&home));
    assert_eq!(health(&home), (true, String::new()));
}

#[test]
fn another_home_leaves_the_real_service_alone() {
    for home in [systemd(), launchd()] {
        let trial = home.with("MANAGER_HOME", "/home/real");
        assert_eq!(install(&trial, &["--json"]).json()["service"], json!(null));
        assert!(trial.run(&["service", "install"]).failure().contains("/home/real"));
        trial.run(&["uninstall"]).ok();
        let log = text(&home, "manager/log");
        assert!(!log.is_empty() && !log.contains("waymark"), "{log}");
    }
}

#[test]
fn units_go_where_the_manager_looks_and_not_where_the_shell_says() {
    let home = systemd();
    let home =
        home.with("XDG_CONFIG_HOME", home.path().join("shell")).with("MANAGER_CONFIG", "own");
    install_service(&home);
    assert!(home.path().join("own/systemd/user/waymark.socket").exists());
    assert!(!home.path().join("shell").exists());
}

#[test]
fn uninstall_leaves_no_link_without_a_manager() {
    let home = systemd();
    install_service(&home);
    let link = home.at(".config/systemd/user/sockets.target.wants").folder().join("waymark.socket");
    std::os::unix::fs::symlink(home.path().join(SOCKET_UNIT), &link).unwrap();
    set(&home, "away", true);
    home.run(&["service", "uninstall"]).ok();
    assert!(!link.is_symlink() && !home.path().join(SOCKET_UNIT).exists());
}

#[test]
fn units_that_outlive_their_store_are_reported() {
    let home = systemd();
    install_service(&home);
    home.stop_daemon();
    fs::remove_dir_all(home.store()).unwrap();
    assert_eq!(health(&home), (false, "The service is left from a store that was deleted.".into()));
    home.run(&["service", "uninstall"]).ok();
    assert_eq!(health(&home), (false, String::new()));
}

#[test]
fn launchd_gets_an_agent_only_on_request_and_uninstall_removes_it() {
    let home = launchd();
    install(&home, &[]).ok();
    assert!(!snapshot(&home).contains_key(&home.path().join(AGENT)));

    install_service(&home);
    let agent = text(&home, AGENT);
    assert!(agent.contains(&format!("<string>{}</string>", home.store().display())));
    assert!(!agent.contains("<key>KeepAlive"), "a start that fails would be repeated for ever");
    home.write(AGENT, "from an earlier release");
    install(&home, &[]).ok();
    assert_eq!(text(&home, AGENT), agent);

    home.run(&["uninstall"]).ok();
    assert!(!home.path().join(AGENT).exists() && home.daemon_pid().is_none());
}

#[test]
fn launchd_starts_a_program_that_was_upgraded_in_place() {
    let home = launchd();
    install_service(&home);
    set(&home, "replaced", true);
    home.run(&["daemon", "restart"]).ok();
    assert_eq!(health(&home), (true, String::new()));
}

#[test]
fn without_a_manager_the_service_cannot_be_installed() {
    assert!(home().run(&["service", "install"]).failure().contains("clients start the daemon"));
}
