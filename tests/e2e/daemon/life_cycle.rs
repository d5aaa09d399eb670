//! How the daemon starts, is replaced and ends.

use std::{fs, process::Child};

use serde_json::json;
use waymark_protocol::{VERSION, paths::may_be_locked};

use crate::support::{DAEMON, Home, SHIM, Shim, place_program, wait_until};

fn run_as_version(home: &Home, version: &str) -> Child {
    let daemon = home.command(DAEMON).args(["--pretend-version", version]).spawn().unwrap();
    wait_until("it runs", || home.daemon_pid() == Some(daemon.id()));
    daemon
}

#[test]
fn status_and_the_shims_opening_start_nothing() {
    let home = Home::new();
    assert!(home.shim(&[]).tool_names().contains(&"remember".to_owned()));
    let status = home.json(&["daemon", "status"]);
    assert_eq!((&status["running"], &status["pid"]), (&json!(false), &json!(null)));
    assert_eq!(home.json(&["daemon", "stop"])["stopped"], false);
    assert!(!home.store().exists());

    let status = home.json(&["daemon", "start"]);
    assert_eq!(
        (&status["version"], &status["records"], &status["pendingEmbeddings"]),
        (&json!(VERSION), &json!(0), &json!(0))
    );
}

#[test]
fn an_open_shim_rides_through_a_restart_and_a_stop() {
    let home = Home::new();
    let mut shim = home.shim(&[]);
    shim.call("remember", json!({"text": "note one"}));
    let before = home.daemon_pid();
    assert_ne!(home.json(&["daemon", "restart"])["pid"], json!(before));
    shim.call("remember", json!({"text": "note two"}));
    home.stop_daemon();
    assert_eq!(
        shim.call("search_memory", json!({"query": "note"}))["results"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn newer_clients_replace_an_older_daemon_once() {
    let home = Home::new();
    let mut old = run_as_version(&home, "0.0.1");
    std::thread::scope(|scope| {
        for note in 0..6 {
            let home = &home;
            scope.spawn(move || home.remember(&format!("note {note}")));
        }
    });
    assert!(old.wait().unwrap().success());
    let status = home.json(&["daemon", "status"]);
    assert_eq!((&status["version"], &status["records"]), (&json!(VERSION), &json!(6)));
    assert_eq!(home.run(&["daemon", "logs"]).ok().matches(" ready ").count(), 2);
}

#[test]
fn an_older_shim_uses_a_newer_daemon_and_leaves_it_running() {
    let home = Home::new();
    let mut newer = run_as_version(&home, "99.0.0");
    home.shim(&[]).call("remember", json!({"text": "from an old shim"}));
    assert_eq!(home.json(&["daemon", "start"])["pid"], newer.id());
    assert!(home.pipe(DAEMON, &[], "").failure().contains("another daemon holds this store"));
    home.stop_daemon();
    assert!(newer.wait().unwrap().success());
}

#[test]
fn a_client_is_told_why_the_daemon_cannot_start() {
    let home = Home::new();
    fs::create_dir_all(home.log()).unwrap();
    let mut shim = home.shim(&[]);
    let error = shim.try_call("remember", json!({"text": "x"})).unwrap_err();
    let message = error["message"].as_str().unwrap();
    assert!(
        message.contains("cannot start the daemon") && message.contains("memory.jsonl"),
        "{message}"
    );
    fs::remove_dir(home.log()).unwrap();
    shim.call("remember", json!({"text": "x"}));
}

#[test]
fn a_daemon_that_still_reads_the_store_is_said_to_be_starting() {
    let home = Home::new();
    home.remember("x");
    let marker = home.store().join("daemon.starting");
    assert!(!marker.exists());
    home.stop_daemon();
    home.write(marker, "");
    assert!(home.run(&["daemon", "status"]).ok().contains("not running"));
    let _lock = waymark_protocol::paths::try_lock(&home.store().join("daemon.lock")).unwrap();
    assert!(home.run(&["daemon", "status"]).ok().contains("is starting"));
}

#[test]
fn a_shim_without_its_daemon_program_says_so() {
    let home = Home::new();
    let alone = home.folder().join(std::path::Path::new(SHIM).file_name().unwrap());
    place_program(SHIM, &alone);
    let mut shim = Shim::spawn(&mut home.command(alone));
    shim.initialize("test");
    let error = shim.try_call("remember", json!({"text": "x"})).unwrap_err();
    assert!(error["hint"].as_str().unwrap().contains("in one folder"), "{error}");
}

#[test]
fn the_address_follows_from_the_store_alone() {
    let home = Home::named(&"long home folder ".repeat(8).trim_end().replace(' ', " ü"));
    home.with("TMPDIR", home.folder())
        .with("XDG_RUNTIME_DIR", home.folder())
        .remember("one daemon");
    let pid = home.daemon_pid();
    let elsewhere = home.at("sub").with("WAYMARK_STORE_DIR", "../sub/../.waymark");
    assert_eq!((elsewhere.search("daemon").len(), elsewhere.daemon_pid()), (1, pid));
    assert!(pid.is_some());
}

#[test]
fn a_daemon_that_a_client_started_ends_when_idle() {
    let home = Home::new();
    home.configure("idle_seconds = 1");
    home.remember("x");
    wait_until("it ends", || !may_be_locked(&home.store().join("daemon.lock")));
    assert!(home.run(&["daemon", "logs"]).ok().contains("idle"));
}

#[test]
fn the_daemons_log_is_rotated_and_still_readable_across_the_border() {
    let home = Home::new();
    let log = home.write(home.store().join("logs/daemon.log"), "an old line\n".repeat(100_000));
    home.remember("x");
    assert!(fs::metadata(&log).unwrap().len() < 1000 && log.with_extension("log.1").exists());
    let shown = home.run(&["daemon", "logs", "-n", "9"]).ok();
    assert!(shown.starts_with("an old line") && shown.contains(" ready "), "{shown}");
}

#[cfg(unix)]
mod unix {
    use std::{
        io::Write,
        os::unix::{fs::PermissionsExt, process::CommandExt},
    };

    use rustix::process::{Pid, Signal, getsid};

    use super::*;
    use crate::support::{files_in, http, signal};

    fn session_of(pid: u32) -> String {
        // In a container the session can be 0, for which rustix has no `Pid`.
        match fs::read_to_string(format!("/proc/{pid}/stat")) {
            Ok(stat) => stat.rsplit_once(") ").unwrap().1.split(' ').nth(3).unwrap().into(),
            Err(_) => format!("{:?}", getsid(Pid::from_raw(pid.cast_signed())).unwrap()),
        }
    }

    #[test]
    fn the_daemon_is_detached_and_keeps_nothing_of_its_starter() {
        let home = Home::new().with("SOME_API_KEY", "made-up");
        let mut shim = home.shim(&[]);
        shim.call("remember", json!({"text": "x"}));
        let pid = home.daemon_pid().unwrap();
        assert_ne!(session_of(pid), session_of(std::process::id()));
        if cfg!(target_os = "linux") {
            let about = |file: &str| format!("/proc/{pid}/{file}");
            assert!(
                !fs::read_to_string(about("status"))
                    .unwrap()
                    .contains(&format!("PPid:\t{}\n", shim.pid()))
            );
            assert!(!fs::read_to_string(about("environ")).unwrap().contains("made-up"));
            for stream in ["fd/0", "fd/1", "fd/2"] {
                wait_until("it lets go", || {
                    fs::read_link(about(stream)).unwrap().ends_with("null")
                });
            }
        }
        drop(shim);
        assert_eq!(home.daemon_pid(), Some(pid));
    }

    #[test]
    fn sigterm_lets_a_request_under_way_finish() {
        let home = Home::new();
        let mut daemon = run_as_version(&home, VERSION);
        let (mut stream, body) = (http::connect(&home), r#"{"text":"just in time"}"#);
        let head = format!(
            "POST /v1/ops/remember HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        stream.write_all(head.as_bytes()).unwrap();
        std::io::Read::read_exact(&mut stream, &mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()])
            .unwrap();
        signal(daemon.id(), Signal::TERM);
        wait_until("it stops listening", || !home.store().join("daemon.sock").exists());
        stream.write_all(body.as_bytes()).unwrap();
        assert_eq!(http::read_reply(&mut stream).0, 200);
        assert!(daemon.wait().unwrap().success());
        assert_eq!(home.search("time"), ["just in time"]);
    }

    #[test]
    fn deleting_the_store_ends_its_daemon_and_an_open_shim_starts_afresh() {
        let home = Home::new();
        let mut daemon = run_as_version(&home, VERSION);
        let mut shim = home.shim(&[]);
        shim.call("remember", json!({"text": "old note"}));
        wait_until("it is gone", || fs::remove_dir_all(home.store()).is_ok());
        wait_until("the daemon ends", || daemon.try_wait().unwrap().is_some());
        assert!(!home.store().exists());
        shim.call("remember", json!({"text": "new note"}));
        assert_eq!(home.search("note"), ["new note"]);
    }

    #[test]
    fn a_daemon_that_a_client_started_gives_way_to_a_managers_socket() {
        let home = Home::new();
        home.remember("x");
        let (new, socket) = (home.store().join("new.sock"), home.store().join("daemon.sock"));
        let _manager = std::os::unix::net::UnixListener::bind(&new).unwrap();
        fs::rename(new, &socket).unwrap();
        wait_until("it ends", || !may_be_locked(&home.store().join("daemon.lock")));
        assert!(socket.exists());
    }

    #[test]
    fn a_socket_with_no_daemon_behind_it_does_not_keep_a_client_waiting() {
        let home = Home::new();
        home.remember("kept");
        home.stop_daemon();
        let _manager =
            std::os::unix::net::UnixListener::bind(home.store().join("daemon.sock")).unwrap();
        assert_eq!(home.search("kept"), ["kept"]);
    }

    #[test]
    fn an_open_shim_starts_the_daemon_after_an_upgrade_removed_its_folder() {
        let home = Home::new();
        let (old, bin) = (home.at("cellar/old"), home.at("bin"));
        let (shim, link) = (old.folder().join("waymark-shim"), bin.folder().join("waymark-shim"));
        place_program(SHIM, &shim);
        std::os::unix::fs::symlink(shim, &link).unwrap();
        let mut shim = Shim::spawn(&mut home.command(link));
        shim.initialize("test");
        fs::remove_dir_all(old.folder()).unwrap();
        std::os::unix::fs::symlink(DAEMON, bin.folder().join("waymarkd")).unwrap();
        shim.call("remember", json!({"text": "after the upgrade"}));
        assert_eq!(home.search("upgrade").len(), 1);
    }

    #[test]
    fn the_store_is_private() {
        let home = Home::new();
        home.remember("x");
        let mode =
            |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        assert_eq!(mode(&home.store()), 0o700);
        for file in files_in(&home.store()).into_iter().chain([home.store().join("daemon.sock")]) {
            assert_eq!(mode(&file), 0o600, "{}", file.display());
        }
    }

    #[test]
    fn what_a_crash_leaves_is_cleared_and_whoever_has_its_process_id_now_is_left_alone() {
        let home = Home::new();
        home.remember("saved before the crash");
        crate::support::kill(home.daemon_pid().unwrap());
        wait_until("it has ended", || !may_be_locked(&home.store().join("daemon.lock")));
        assert!(home.store().join("daemon.sock").exists());
        let mut stranger = home.command("sleep").arg("600").spawn().unwrap();
        home.write(home.store().join("daemon.pid"), stranger.id().to_string());

        assert_eq!(home.daemon_pid(), None);
        home.stop_daemon();
        home.run(&["daemon", "restart"]).ok();
        assert_eq!(home.search("crash").len(), 1);
        let has_ended = stranger.try_wait().unwrap().is_some();
        stranger.kill().unwrap();
        stranger.wait().unwrap();
        assert!(!has_ended);
    }

    #[test]
    fn a_socket_that_cannot_be_opened_is_named_at_once_and_not_taken_for_a_dead_daemon() {
        let home = Home::new();
        home.remember("still served");
        let (pid, socket) = (home.daemon_pid(), home.store().join("daemon.sock"));
        // A daemon that runs would put its socket back.
        crate::support::signal(pid.unwrap(), rustix::process::Signal::STOP);
        // Root is denied nothing, but nobody gets through a link to itself.
        let aside = socket.with_extension("aside");
        fs::rename(&socket, &aside).unwrap();
        std::os::unix::fs::symlink(&socket, &socket).unwrap();
        let ran = home.run(&["search", "served"]);
        fs::rename(&aside, &socket).unwrap();
        crate::support::signal(pid.unwrap(), rustix::process::Signal::CONT);
        let error = ran.failure();
        assert!(error.contains("cannot connect to") && error.contains("sandbox"), "{error}");
        assert_eq!((home.search("served").len(), home.daemon_pid()), (1, pid));
    }

    #[test]
    #[ignore = "needs root; .ci/steps/other-user.sh runs it"]
    fn another_user_is_refused_even_where_the_files_would_let_them_in() {
        let home = Home::new();
        home.remember("private");
        assert_eq!(home.search("private").len(), 1);
        assert!(rustix::process::geteuid().is_root(), "only root can act as two users");
        let program = home.folder().join("waymark");
        fs::copy(crate::support::WAYMARK, &program).unwrap();
        let socket = home.store().join("daemon.sock");
        for path in socket.ancestors().take(4) {
            fs::set_permissions(path, fs::Permissions::from_mode(0o777)).unwrap();
        }
        let mut output = None;
        // A program that was just written may still be open in a process that another test is starting.
        wait_until("the copy runs", || {
            output = home.command(&program).args(["search", "private"]).uid(65534).output().ok();
            output.is_some()
        });
        assert!(output.is_some_and(|output| !output.status.success() && output.stdout.is_empty()));
        assert!(
            home.run(&["daemon", "logs"]).ok().contains("refused a connection from another user")
        );
    }
}

#[cfg(unix)]
#[test]
fn a_daemon_whose_socket_is_deleted_listens_again() {
    // The second store's path is too long for a socket, which then has a folder of its own.
    for (home, has_own_folder) in [(Home::new(), false), (Home::named(&"long".repeat(30)), true)] {
        home.remember("alpha survives");
        let status = home.json(&["daemon", "status"]);
        let socket = std::path::Path::new(status["endpoint"].as_str().unwrap());
        for _ in 0..2 {
            if has_own_folder {
                fs::remove_dir_all(socket.parent().unwrap()).unwrap();
            } else {
                fs::remove_file(socket).unwrap();
            }
            assert_eq!(home.search("alpha"), ["alpha survives"]);
        }
        fs::rename(home.write(socket.with_extension("new"), ""), socket).unwrap();
        assert_eq!(home.search("alpha"), ["alpha survives"]);
        assert_eq!(json!(home.daemon_pid()), status["pid"]);
        home.stop_daemon();
        assert!(!socket.exists());
    }
}
