use super::*;

fn is_same(logged: &str, seen: &str) -> bool {
    Signature::of(logged).seen_in(&Sighting::of(seen)).is_some()
}

#[test]
fn the_same_error_elsewhere_is_recognised() {
    for (logged, seen) in [
        (
            "thread 'main' panicked at src/rate.rs:10:5: index out of bounds: the len is 3 but the index is 7",
            "running\nthread 'tests::b' (81) panicked at /w/lib/x.rs:99:1:\nindex out of bounds: the len is 0 but the index is 1\nnote: run with `RUST_BACKTRACE=1`",
        ),
        (
            "Traceback (most recent call last):\n  File \"/a/b.py\", line 3, in f\n    raise KeyError(name) from None\nKeyError: 'user_id'",
            "Traceback (most recent call last):\n  File \"C:\\x\\y.py\", line 80, in g\nKeyError: 'user_id'",
        ),
        (
            "Segmentation fault at 0x7ffd1234 in parse_frame (uart.c:88)",
            "Segmentation fault at 0xdeadbeef in parse_frame (main/serial.c:12)",
        ),
        (
            "`npm start` dies with Error: listen EADDRINUSE: address already in use :::3000",
            "\x1b[31mError\x1b[0m: listen EADDRINUSE: address already in use 127.0.0.1:8080",
        ),
        (
            "job a1b2c3d4-e5f6-4a7b-8c9d-0e1f2a3b4c5d timed out after 30s",
            "job ffb2c3d4-e5f6-4a7b-8c9d-0e1f2a3b4c00 timed out after 45s",
        ),
        (
            "The importer dies with ModuleNotFoundError: No module named 'yaml' in a fresh `venv`",
            "why do I get No module named 'yaml' when I run it?",
        ),
        ("pytest can't find the mocker fixture", "E       fixture 'mocker' not found"),
        (
            "The dev server stops with ECONNREFUSED because the database is down",
            "Error: connect ECONNREFUSED 127.0.0.1:5432",
        ),
        ("error[E0382]: use of moved value: `rows`", "error[E0382]: use of moved value: `items`"),
        (
            "fatal: Unable to create '/a/.git/index.lock': File exists.",
            "fatal: Unable to create 'C:/b/.git/index.lock': File exists.",
        ),
        ("TypeError: rows.map is not a function", "TypeError: this.items.map is not a function"),
        (
            "The server build throws because self is not defined",
            "ReferenceError: self is not defined",
        ),
        ("Node can't find module canvas in the image", "Error: Cannot find module 'canvas'"),
        (
            "Deploys abort: API_HOST is an unbound variable",
            "run.sh: line 3: API_HOST: unbound variable",
        ),
        ("串口校验失败", "为什么串口校验失败了"),
    ] {
        assert!(is_same(logged, seen), "{logged}");
    }
}

#[test]
fn a_different_error_in_the_same_words_is_not() {
    for (logged, seen) in [
        (
            "ModuleNotFoundError: No module named 'yaml'",
            "ModuleNotFoundError: No module named 'requests'",
        ),
        ("Error: Cannot find module './config.js'", "Error: Cannot find module 'express'"),
        (
            "Request to the billing service has failed with the status code 404",
            "Request to the billing service has failed with the status code 500",
        ),
        (
            "error[E0502]: cannot borrow\nerror: could not compile `a` due to 1 previous error",
            "error[E0308]: mismatched types\nerror: could not compile `a` due to 1 previous error",
        ),
        (
            "thread 'main' panicked at a.rs:1:1:\nattempt to divide by zero",
            "thread 'main' panicked at a.rs:1:1:\nindex out of bounds",
        ),
        ("Upload stops with an error in production", "there is an error in production"),
        ("bash: cargo: command not found", "bash: line 1: rustup: command not found"),
        ("python3: No module named pytest", "python3: No module named pip"),
        ("E   assert 401 == 200", "E   assert 500 == 200"),
        ("No such file or directory", "fatal error: zlib.h: No such file or directory"),
        (
            "Startup fails with ENOENT",
            "npm error code ENOENT\nnpm error ENOENT: cannot open 'a.tgz'",
        ),
        ("TypeError when saving", "TypeError: save is not a function"),
        (
            "TypeError: 'NoneType' object is not callable",
            "TypeError: 'NoneType' object is not iterable",
        ),
        (
            "A.java:3: error: cannot find symbol\n  symbol:   class List",
            "B.java:9: error: cannot find symbol\n  symbol:   class Instant",
        ),
        ("OperationalError: no such table: orders", "OperationalError: no such table: users"),
        ("Login fails with a timeout in staging", "the upload fails with a timeout in production"),
        ("Docker build failed with exit code 1 on arm", "error: Command failed with exit code 1."),
        (
            "ValueError: could not convert string to float: ''",
            "ValueError: could not convert string to float: '1,5'",
        ),
        (
            "The server build throws because self is not defined",
            "ReferenceError: URL is not defined",
        ),
        ("Node can't find module canvas in the image", "Error: Cannot find module 'express'"),
        ("build failed", "the build failed"),
    ] {
        assert!(!is_same(logged, seen), "{logged}");
    }
}
