//! The local endpoint, which admits this user alone.

#[cfg(unix)]
mod socket_file;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(super) use self::unix::{Inherited, Listener, bind};
#[cfg(windows)]
pub(super) use self::windows::{Inherited, Listener, bind};

/// A pause after a failed accept, which mostly means that there are no file handles left.
const ACCEPT_PAUSE: std::time::Duration = std::time::Duration::from_millis(50);
