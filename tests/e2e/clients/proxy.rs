//! What leaves the machine goes through the proxy that the person has set.

use std::{
    io::{BufRead, BufReader, Read},
    net::TcpListener,
    thread::{self, JoinHandle},
};

use crate::support::Home;

fn home() -> Home {
    Home::new().with("HF_ENDPOINT", "https://hub.invalid")
}

/// The address of a server on loopback, and the first bytes that it is sent.
fn server(bytes: usize) -> (String, JoinHandle<Vec<u8>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let heard = thread::spawn(move || {
        let (mut heard, stream) = (Vec::new(), listener.accept().unwrap().0);
        BufReader::new(stream.take(bytes as u64)).read_until(b'\n', &mut heard).unwrap();
        heard
    });
    (address, heard)
}

#[test]
fn an_https_proxy_is_used_beside_a_socks_proxy() {
    let ((proxy, heard), unused) = (server(200), TcpListener::bind("127.0.0.1:0").unwrap());
    let socks = format!("socks5h://{}", unused.local_addr().unwrap());
    let home = home().with("all_proxy", socks).with("https_proxy", &proxy);
    let error = home.run(&["model", "install"]).failure();
    assert!(error.contains(&format!("through the proxy {proxy}")), "{error}");
    assert_eq!(heard.join().unwrap(), b"CONNECT hub.invalid:443 HTTP/1.1\r\n");
}

#[test]
fn a_socks_proxy_is_used() {
    let (proxy, heard) = server(1);
    let error =
        home().with("ALL_PROXY", format!("socks5h://{proxy}")).run(&["model", "install"]).failure();
    assert!(error.contains(&format!("through the proxy {proxy}")), "{error}");
    assert_eq!(heard.join().unwrap(), [5]);
}

#[test]
fn a_proxy_that_cannot_be_understood_is_not_bypassed() {
    let error = home()
        .with("https_proxy", "htp://me:hunter2@proxy.invalid")
        .run(&["model", "install"])
        .failure();
    assert!(error.contains("https_proxy is not") && !error.contains("hunter2"), "{error}");
}

#[test]
fn the_model_is_asked_for_at_one_commit() {
    let (hub, heard) = server(200);
    Home::new().with("HF_ENDPOINT", format!("http://{hub}")).run(&["model", "install"]).failure();
    let request = String::from_utf8(heard.join().unwrap()).unwrap();
    let revision = request.split('/').nth(4).unwrap();
    assert!(
        revision.len() == 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit()),
        "{request}"
    );
}
