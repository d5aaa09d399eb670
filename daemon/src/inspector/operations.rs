//! Opening and closing the inspector.

use waymark_protocol::{
    Error, Result,
    ops::inspector::{CloseInspector, InspectorAccess, InspectorClosed, OpenInspector},
};

use crate::{call::Call, operations::Operations};

pub(crate) fn register(operations: &mut Operations) {
    operations.add(open);
    operations.add(close);
}

fn open(call: &Call, open: OpenInspector) -> Result<InspectorAccess> {
    let configured = || {
        u16::try_from(call.settings.inspector_port).map_err(|_| {
            Error::invalid("the setting `inspector_port` is above 65535, the highest port")
                .hint("correct it, or set it to 0 to take a free port")
        })
    };
    super::open(&call.daemon, open.port.map_or_else(configured, Ok)?, open.new_token)
}

fn close(call: &Call, _: CloseInspector) -> Result<InspectorClosed> {
    Ok(InspectorClosed { was_open: super::close(&call.daemon) })
}
