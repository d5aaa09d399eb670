//! What every Waymark program agrees on: records, operations, errors, limits and addresses.
//!
//! Start with [`Record`], the one thing that is stored, and [`ops`], everything that can be asked
//! of the daemon. Nothing here knows about SQLite or serves a request.

pub mod caller;
pub mod catalogue;
pub mod control;
mod error;
pub mod facets;
pub mod fit;
pub mod harness;
pub mod health;
pub mod ids;
pub mod json;
pub mod limits;
pub mod mcp;
pub mod model;
mod moment;
mod operation;
pub mod ops;
pub mod paths;
pub mod record;
pub mod remote;
pub mod settings;
pub mod tags;
pub mod text;
mod time;
pub mod view;

pub use caller::{Caller, Channel};
pub use error::{Error, ErrorCode, IoContext, Result};
pub use harness::Harness;
pub use ids::{ProjectId, RecordId, RevisionId, SessionId};
pub use moment::{Moment, Tense};
pub use operation::Operation;
pub use paths::StorePaths;
pub use record::{Kind, Record, Standing};
pub use settings::Settings;
pub use time::{DAY_MILLIS, Timestamp};
pub use view::RecordView;

/// The release that this program belongs to.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
