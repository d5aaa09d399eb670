//! Who is calling: which harness, from which folder, in which session.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use rmcp::{
    RoleServer,
    model::{Implementation, MetaObject},
    service::RequestContext,
};
use tokio::sync::Mutex;
use waymark_capture::own_calls;
use waymark_protocol::{Caller, StorePaths, mcp::harness_name, paths};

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
    async fn get(
        &self,
        here: Option<&Path>,
        context: &RequestContext<RoleServer>,
    ) -> Option<PathBuf> {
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
            let holds_us = |folder: &&PathBuf| here.is_some_and(|here| here.starts_with(folder));
            *root = Some(folders.iter().find(holds_us).or(folders.first()).cloned());
        }
        root.clone().flatten()
    }
}

/// A shim outlives sessions and may serve several, so this is worked out for each call.
pub(super) async fn caller(
    base: &Caller,
    root: &Root,
    store: &StorePaths,
    context: &RequestContext<RoleServer>,
) -> Caller {
    let mut caller = base.clone();
    caller.harness = context.client_info().map(|client| harness_name(&client.name));
    let given = |key: &str| context.meta.get(key).and_then(|value| value.as_str());
    let origin = given("claudecode/toolUseId").and_then(|call| own_calls::take(store, call));
    let (session, moved_to) = origin.map_or((None, None), |from| (Some(from.session), from.folder));
    caller.session = given("sessionId").map(Into::into).or(session);
    if !caller.bound {
        let started_in = root.get(base.folder.as_deref(), context).await.or(caller.folder);
        // A step into a subfolder or a scratch folder changes nothing, but one into a worktree does.
        let first_checkout = started_in.as_deref().and_then(checkout_of);
        let is_another = |folder: &PathBuf| {
            checkout_of(folder).is_some_and(|checkout| Some(checkout) != first_checkout)
        };
        caller.folder = moved_to.filter(is_another).or(started_in);
    }
    caller
}

/// The top of the innermost checkout. A repository of dotfiles in the home folder is no project.
fn checkout_of(folder: &Path) -> Option<PathBuf> {
    let top = folder.ancestors().find(|dir| dir.join(".git").exists())?;
    (!paths::home().is_ok_and(|home| home == top)).then(|| top.to_path_buf())
}

/// The server's name and version, which go with every result in revisions that have no handshake.
pub(super) fn server_meta(
    context: &RequestContext<RoleServer>,
    server: Implementation,
) -> Option<MetaObject> {
    context.meta.protocol_version()?;
    let mut meta = MetaObject::default();
    meta.insert("io.modelcontextprotocol/serverInfo".into(), serde_json::to_value(server).ok()?);
    Some(meta)
}

/// Cursor gives a bare path where a URI belongs.
fn folder_of(uri: &str) -> Option<PathBuf> {
    let path = match uri.strip_prefix("file://") {
        Some(path) => {
            let path = path.strip_prefix("localhost").unwrap_or(path);
            percent_encoding::percent_decode_str(path).decode_utf8().ok()?
        }
        None => uri.into(),
    };
    // On Windows the drive follows the slash: file:///C:/code.
    let folder = PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path });
    Some(folder).filter(|folder| folder.is_absolute() && folder.parent().is_some())
}
