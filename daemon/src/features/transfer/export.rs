//! The daemon's half of an export: a plain file in the store, which the client step takes away.

use waymark_engine::store::{Filter, Life, Sessions};
use waymark_protocol::{
    Result,
    ops::transfer::{ExportMemory, Exported},
};

use crate::{
    call::Call,
    features::upkeep::{EXPORTS, new_file},
};

pub(super) fn export(call: &Call, export: ExportMemory) -> Result<Exported> {
    let filter = Filter {
        standings: Vec::new(),
        life: if export.include_deleted { Life::Any } else { Life::Active },
        sessions: Sessions::All,
        kind: export.kind,
        ..call.filter(&export.scope)?
    };
    let (file, mut draft) = new_file(call, EXPORTS)?;
    let record_count = call.read(|snapshot| {
        let numbers = snapshot.select(&filter)?;
        numbers.iter().try_for_each(|number| draft.keep(&snapshot.with_history(*number)?))?;
        Ok(numbers.len())
    })?;
    draft.finish()?;
    Ok(Exported { file, record_count, encrypted: false })
}
