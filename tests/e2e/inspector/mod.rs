//! The listener on loopback and the operations behind the page. The page itself is tested in a
//! browser, in `tests/inspector/`.

mod listener;
mod mcp;
mod overviews;
mod undo;

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::Value;

use crate::support::{Home, PATIENCE};

/// An open inspector.
struct Site {
    authority: String,
    token: String,
    ticket: String,
}

struct Reply {
    status: u16,
    head: String,
    body: String,
}

impl Site {
    fn open(home: &Home, flags: &[&str]) -> Self {
        let access = home.json(&[&["inspect", "--no-open"], flags].concat());
        let text = |field: &str| access[field].as_str().unwrap();
        Self {
            authority: text("baseUrl").strip_prefix("http://").unwrap().into(),
            token: text("token").into(),
            ticket: text("launchUrl").split_once("#ticket=").unwrap().1.into(),
        }
    }

    fn port(&self) -> &str {
        self.authority.split_once(':').unwrap().1
    }

    fn host(&self) -> String {
        format!("Host: {}", self.authority)
    }

    fn bearer(&self) -> String {
        format!("Authorization: Bearer {}", self.token)
    }

    /// Sends exactly these headers, in HTTP/1.0 so that the reply is not chunked.
    fn begin(&self, request: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.authority).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let message =
            format!("{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(message.as_bytes()).unwrap();
        stream
    }

    fn raw(&self, request: &str, headers: &[&str], body: &str) -> Reply {
        let mut reply = String::new();
        let _ = self.begin(request, headers, body).read_to_string(&mut reply);
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Reply {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.into(),
            body: body.into(),
        }
    }

    /// A request with the right host and token.
    fn send(&self, request: &str, headers: &[&str], body: &str) -> Reply {
        self.raw(request, &[&[self.host().as_str(), &self.bearer()], headers].concat(), body)
    }

    /// An operation with the headers that a browser sends from the page, and these.
    fn as_page(&self, operation: &str, headers: &[&str], arguments: Value) -> Reply {
        let origin = format!("Origin: http://{}", self.authority);
        let own = [&origin, "Sec-Fetch-Site: same-origin", "Waymark-Channel: inspector"];
        let request = format!("POST /v1/ops/{operation}");
        self.send(&request, &[&own, headers].concat(), &arguments.to_string())
    }
}

/// Erases words as the person does on the page, or only previews that.
pub fn erase_words(home: &Home, words: &str, confirm: bool) -> Value {
    let arguments = serde_json::json!({ "words": words, "confirm": confirm });
    let folder = format!("Waymark-Folder: {}", home.folder().display());
    Site::open(home, &[]).as_page("erase_text", &[&folder], arguments).json()
}

impl Reply {
    #[track_caller]
    fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}
