//! The token, and the tickets that a browser trades for it.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use tokio::sync::watch;
use waymark_protocol::{IoContext, Result, ids, paths, text};

const SECRET_BYTES: usize = 32;
/// Long enough for a browser's slowest start.
const TICKET_LIFE: Duration = Duration::from_secs(300);

pub(super) struct Credentials {
    token: watch::Sender<String>,
    /// Where the token is kept, if it outlives the listener.
    file: Option<PathBuf>,
    /// Other users of the machine can read a browser's command line, so it gets one of these instead.
    tickets: Mutex<Vec<(String, Instant)>>,
}

impl Credentials {
    /// With a token that ends with the listener.
    pub(super) fn temporary() -> Result<Self> {
        Ok(Self::new(ids::random_hex(SECRET_BYTES)?, None))
    }

    /// With the token in `file`, or a new one if there is no valid token in it.
    pub(super) fn kept_in(file: PathBuf) -> Result<Self> {
        let kept = std::fs::read(&file)
            .map(|bytes| text::decode(&bytes).trim().to_owned())
            .unwrap_or_default();
        let is_valid =
            kept.len() == SECRET_BYTES * 2 && kept.bytes().all(|byte| byte.is_ascii_hexdigit());
        let token = if is_valid { kept } else { new_token(Some(&file))? };
        Ok(Self::new(token, Some(file)))
    }

    fn new(token: String, file: Option<PathBuf>) -> Self {
        Self { token: watch::Sender::new(token), file, tickets: Mutex::default() }
    }

    pub(super) fn token(&self) -> String {
        self.token.borrow().clone()
    }

    pub(super) fn is_token(&self, given: &str) -> bool {
        is_same(&self.token.borrow(), given)
    }

    pub(super) fn renew(&self) -> Result<()> {
        self.token.send_replace(new_token(self.file.as_deref())?);
        self.tickets.lock().clear();
        Ok(())
    }

    /// Changes when the token is renewed.
    pub(super) fn renewals(&self) -> watch::Receiver<String> {
        self.token.subscribe()
    }

    pub(super) fn issue_ticket(&self) -> Result<String> {
        let ticket = ids::random_hex(SECRET_BYTES)?;
        let mut tickets = self.tickets.lock();
        tickets.retain(|(_, issued)| issued.elapsed() < TICKET_LIFE);
        tickets.push((ticket.clone(), Instant::now()));
        Ok(ticket)
    }

    /// Uses up a ticket, and says whether it was valid.
    pub(super) fn redeem(&self, given: &str) -> bool {
        let mut tickets = self.tickets.lock();
        let found = tickets.iter().position(|(ticket, _)| is_same(ticket, given));
        found.is_some_and(|index| tickets.swap_remove(index).1.elapsed() < TICKET_LIFE)
    }
}

fn new_token(file: Option<&Path>) -> Result<String> {
    let token = ids::random_hex(SECRET_BYTES)?;
    if let Some(file) = file {
        let opened = paths::private_file().write(true).create(true).truncate(true).open(file);
        opened.and_then(|mut opened| writeln!(opened, "{token}")).cannot("write", file)?;
    }
    Ok(token)
}

fn is_same(secret: &str, given: &str) -> bool {
    secret.as_bytes().ct_eq(given.as_bytes()).into()
}
