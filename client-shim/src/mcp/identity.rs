//! Who is calling: which harness, from which folder, in which session.

use std::{path::PathBuf, time::Duration};

use rmcp::{
    RoleServer,
    model::{Implementation, MetaObject},
    service::RequestContext,
};
use tokio::sync::Mutex;
use waymark_protocol::{Caller, mcp::harness_name};

/// How long a harness gets to name its roots before the working folder is used.
const ROOTS_TIMEOUT: Duration = Duration::from_secs(1);

/// The harness's first root, once it has been asked for.
#[derive(Default)]
pub(super) struct Root(Mutex<Option<Option<PathBuf>>>);

impl Root {
    pub(super) async fn forget(&self) {
        *self.0.lock().await = None;
    }

    #[expect(
        deprecated,
        reason = "before revision 2026-07-28, roots are how a harness names its folder"
    )]
    async fn get(&self, context: &RequestContext<RoleServer>) -> Option<PathBuf> {
        // From that revision on there is no handshake, and a server may send no requests.
        let can_be_asked = context.meta.protocol_version().is_none()
            && context
                .client_capabilities()
                .is_some_and(|capabilities| capabilities.roots.is_some());
        let mut root = self.0.lock().await;
        if can_be_asked && root.is_none() {
            let listed = tokio::time::timeout(ROOTS_TIMEOUT, context.peer.list_roots()).await;
            let roots =
                listed.ok().and_then(Result::ok).map(|listed| listed.roots).unwrap_or_default();
            let folders: Vec<PathBuf> =
                roots.iter().filter_map(|root| folder_of(&root.uri)).collect();
            // Of several roots, the one that we were started in is the one being worked on.
            let here = std::env::current_dir().unwrap_or_default();
            *root = Some(
                folders.iter().find(|folder| here.starts_with(folder)).or(folders.first()).cloned(),
            );
        }
        root.clone().flatten()
    }
}

/// A shim outlives sessions and may serve several, so this is worked out for each call.
pub(super) async fn caller(
    base: &Caller,
    root: &Root,
    context: &RequestContext<RoleServer>,
) -> Caller {
    let mut caller = base.clone();
    caller.harness = context.client_info().map(|client| harness_name(&client.name));
    caller.session =
        context.meta.get("sessionId").and_then(|id| id.as_str()).map(str::to_owned).map(Into::into);
    if !caller.bound {
        caller.folder = root.get(context).await.or(caller.folder);
    }
    caller
}

/// Who we are. Where there is no handshake to say it in, every result does.
pub(super) fn own(
    context: &RequestContext<RoleServer>,
    server: Implementation,
) -> Option<MetaObject> {
    context.meta.protocol_version()?;
    let mut meta = MetaObject::default();
    meta.insert("io.modelcontextprotocol/serverInfo".into(), serde_json::to_value(server).ok()?);
    Some(meta)
}

fn folder_of(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?;
    let path = percent_encoding::percent_decode_str(path.strip_prefix("localhost").unwrap_or(path));
    let path = path.decode_utf8().ok()?;
    // On Windows the drive follows the slash: file:///C:/code.
    let folder = PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path });
    Some(folder).filter(|folder| folder.is_absolute() && folder.parent().is_some())
}
