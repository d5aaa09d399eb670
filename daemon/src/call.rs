//! One request: who asks, under which settings, and their way into the store.

use std::{
    cell::Cell,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use waymark_engine::{
    git::Repository,
    project::{Checkout, Project},
    store::{Filter, Namespace, Place, Sessions, Snapshot, Viewer},
};
use waymark_protocol::{
    Caller, Channel, Error, Result, Settings, Timestamp, ids, ops::Scope, record::Origin, tags,
    text,
};

use crate::{daemon::Daemon, denied, screening};

/// A hook has less: a share of the time that its harness gives it.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) daemon: Arc<Daemon>,
    pub(crate) caller: Caller,
    /// The store's settings under the caller's overrides.
    pub(crate) settings: Settings,
    /// Where the caller works; for a hook in a scratch folder, where its session came from.
    pub(crate) checkout: Option<Checkout>,
    /// The project of `checkout`.
    pub(crate) project: Option<Project>,
    pub(crate) viewer: Viewer,
    /// Until when it may wait for what is worked out in the background, all told.
    pub(crate) patience: Instant,
    /// The name under which its changes are kept for an undo, if they are.
    pub(crate) decision: Option<String>,
    request: String,
    writes: Cell<u32>,
}

impl Call {
    /// `request` must be the same when a request is sent again, and different otherwise.
    pub(crate) fn new(daemon: &Arc<Daemon>, caller: Caller, request: String) -> Result<Self> {
        let mut settings = daemon.config.current().settings.clone();
        match settings.apply(&caller.overrides).into_iter().next() {
            // A hook should still recall.
            Some(_) if caller.channel == Channel::Hook => settings.capture = false,
            Some(problem) => return Err(problem),
            None => {}
        }
        let mut viewer = Viewer {
            screen: screening::for_reading(&settings),
            ..Viewer::unbound(daemon.clock.now())
        };
        let checkout = caller.folder.as_deref().and_then(Checkout::find);
        if let Some(checkout) = &checkout {
            denied::note(daemon, checkout);
        }
        let project = daemon.store.read(&viewer, |snapshot| {
            checkout
                .as_ref()
                .map(|checkout| Ok(snapshot.projects()?.of_checkout(checkout)))
                .transpose()
        })?;
        if caller.bound {
            viewer.bound_project = Some(project.clone().ok_or_else(|| {
                Error::invalid("the home folder and the root of a disk are not projects")
                    .hint("give --project the folder of a project")
            })?);
        }
        let daemon = Arc::clone(daemon);
        Ok(Self {
            daemon,
            caller,
            settings,
            checkout,
            project,
            viewer,
            patience: Instant::now() + PATIENCE,
            decision: None,
            request,
            writes: Cell::new(0),
        })
    }

    /// For work that the daemon does of its own accord.
    pub(crate) fn background(daemon: &Arc<Daemon>, caller: Caller) -> Result<Self> {
        Self::new(daemon, caller, ids::random_hex(16)?)
    }

    /// The same caller at the same moment, for writes of its own on another thread.
    pub(crate) fn fork(&self) -> Result<Self> {
        Ok(Self { request: ids::random_hex(16)?, decision: None, ..self.clone() })
    }

    /// The same caller in a project's own folder, where its code and its commits can be read.
    pub(crate) fn moved_to(&self, project: Option<Project>, mut caller: Caller) -> Result<Self> {
        if project != self.project {
            caller.folder =
                project.as_ref().and_then(|project| project.stamp.folder.clone()).map(Into::into);
        }
        Ok(Self { project, ..Self::background(&self.daemon, caller)? })
    }

    /// The same caller with the whole store in view, exactly as it is stored. Upkeep needs that.
    pub(crate) fn for_upkeep(&self) -> Result<Self> {
        let mut call = self.fork()?;
        call.viewer = Viewer::unbound(self.now());
        call.caller.bound = false;
        Ok(call)
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.viewer.now
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&Snapshot<'_>) -> Result<T>) -> Result<T> {
        self.daemon.store.read(&self.viewer, read)
    }

    /// Is the same for the same write of a request that is sent again.
    pub(crate) fn next_write_id(&self) -> String {
        self.writes.set(self.writes.get() + 1);
        ids::derived_id([&self.request, &self.writes.get().to_string()])[..24].to_owned()
    }

    /// The namespace that a scope names, by argument or by tag, else the caller's default.
    pub(crate) fn namespace(&self, scope: &Scope) -> Result<Option<String>> {
        let tags = tags::normalise(scope.tags.iter().flatten());
        let named = scope.namespace.as_deref().filter(|name| !name.trim().is_empty());
        let named = named.or_else(|| tags::value(&tags, tags::NAMESPACE));
        let Some(name) = named.or(self.settings.namespace.as_deref()) else { return Ok(None) };
        match tags::slug(name) {
            slug if slug.is_empty() => Err(Error::invalid("`namespace` has no letters or digits")
                .hint("use a name such as \"work\"")),
            slug => Ok(Some(slug)),
        }
    }

    /// What an explicit read with this scope may return, in all projects. An agent gets only its own
    /// project's sessions, unless a tag names another project.
    pub(crate) fn filter(&self, scope: &Scope) -> Result<Filter> {
        let mut tags = tags::normalise(scope.tags.iter().flatten());
        tags.retain(|tag| !tag.starts_with(tags::NAMESPACE));
        let namespace =
            self.namespace(scope)?.map_or(Namespace::Any, |name| Namespace::Exactly(Some(name)));
        let names_project =
            [tags::PROJECT, tags::WORKSPACE].iter().any(|kind| tags::value(&tags, kind).is_some());
        let sessions = if self.caller.channel == Channel::Mcp && !names_project {
            Sessions::Of(Place::of(self.project.as_ref()))
        } else {
            Sessions::All
        };
        Ok(Filter { tags, namespace, sessions, ..Filter::default() })
    }

    pub(crate) fn own_namespace(&self) -> Result<Option<String>> {
        self.namespace(&Scope::default())
    }

    /// What a read that names no scope may return.
    pub(crate) fn visible(&self) -> Result<Filter> {
        self.filter(&Scope::default())
    }

    /// The caller's checkout and its project, for what makes no sense elsewhere.
    pub(crate) fn in_project(&self) -> Result<(&Checkout, &Project)> {
        self.checkout.as_ref().zip(self.project.as_ref()).ok_or_else(|| {
            Error::invalid("this folder is not a project")
                .hint("run the command inside the project's folder")
        })
    }

    /// Narrows a filter to exactly the caller's project and namespace.
    pub(crate) fn here(&self, filter: Filter) -> Result<Filter> {
        let namespace = Namespace::Exactly(self.own_namespace()?);
        Ok(Filter { place: Place::of(self.project.as_ref()), namespace, ..filter })
    }

    /// Like [`Self::filter`], for a read whose `project` argument may name another project or all.
    pub(crate) fn filter_in(&self, scope: &Scope, project: Option<&str>) -> Result<Filter> {
        let filter = self.filter(scope)?;
        Ok(match project.map(str::trim) {
            None | Some("") => filter,
            Some(name) if name == "*" || name.eq_ignore_ascii_case("all") => {
                Filter { sessions: Sessions::All, ..filter }
            }
            Some(name) => {
                let project = self.read(|snapshot| self.project_named(snapshot, Some(name)))?;
                let place = Place::of(project.as_ref());
                Filter { sessions: Sessions::Of(place.clone()), place: place.or_global(), ..filter }
            }
        })
    }

    /// The project that a `project` or `cwd` argument means: a folder, an id or a name. Without one it
    /// is the caller's. A name that no project has yet stands for itself.
    pub(crate) fn project_named(
        &self,
        snapshot: &Snapshot<'_>,
        name: Option<&str>,
    ) -> Result<Option<Project>> {
        let Some(name) = text::given(name) else {
            return Ok(self.project.clone());
        };
        let projects = snapshot.projects()?;
        let slug = tags::slug(name);
        let own =
            self.project.as_ref().filter(|own| own.stamp.name == slug || own.stamp.id == name);
        let project = if Path::new(name).is_absolute() || name.starts_with('~') {
            Checkout::find(Path::new(name)).map(|checkout| projects.of_checkout(&checkout))
        } else if name == "." {
            self.project.clone()
        } else if slug.is_empty() || name.contains(['/', '\\']) || name.contains("..") {
            return Err(Error::invalid(
                "a project is named by its name, its id or its absolute folder",
            )
            .hint("leave the project out to mean the current one"));
        } else if own.is_some() {
            own.cloned()
        } else if self.viewer.bound_project.is_some() {
            // Not looked up, so that a bound caller learns nothing of other projects.
            None
        } else {
            Some(projects.find(name)?.unwrap_or_else(|| Project::named(&slug)))
        };
        if let Some(Project { stamp, .. }) = &self.viewer.bound_project
            && project.as_ref().is_none_or(|named| named.stamp.id != stamp.id)
        {
            let message = format!("this server is bound to the project {}", stamp.name);
            return Err(Error::forbidden(message).hint("leave the project out to mean that one"));
        }
        Ok(project)
    }

    /// Whether a filter takes in the caller's own project and namespace.
    pub(crate) fn is_within(&self, filter: &Filter) -> Result<bool> {
        let is_here = match &filter.place {
            Place::Project(project) | Place::ProjectOrGlobal(project) => self.is_own(project),
            place => matches!(place, Place::Anywhere),
        };
        Ok(is_here
            && [Namespace::Any, Namespace::Exactly(self.own_namespace()?)]
                .contains(&filter.namespace))
    }

    pub(crate) fn is_own(&self, project: &Project) -> bool {
        self.project.as_ref().is_some_and(|own| own.stamp.id == project.stamp.id)
    }

    pub(crate) fn repository(&self) -> Option<&Repository> {
        self.checkout.as_ref()?.repository.as_ref()
    }

    pub(crate) fn branch(&self) -> Option<&str> {
        self.checkout.as_ref()?.branch.as_deref()
    }

    pub(crate) fn origin(&self) -> Origin {
        Origin {
            channel: self.caller.channel,
            harness: self.caller.harness.clone(),
            session: self.caller.session.clone(),
            branch: self.branch().map(str::to_owned),
            commit: self.repository().and_then(Repository::head_commit),
            ..Origin::default()
        }
    }

    /// Whether this caller may speak for the person.
    pub(crate) fn may_decide(&self) -> bool {
        self.caller.channel.may_decide(self.settings.agent_approval)
    }

    /// The most characters that the result should have, if it goes to a model.
    pub(crate) fn result_chars(&self) -> Option<usize> {
        let chars = self.settings.result_chars as usize;
        (self.caller.channel == Channel::Mcp && chars > 0).then_some(chars)
    }
}
