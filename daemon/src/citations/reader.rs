//! Reads files for one request, each once, and has them parsed.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::HashMap;

use super::{
    source::{MAX_FILE_BYTES, Source},
    syntax::{Language, Syntax},
};
use crate::{
    background::{Answer, Background},
    call::Call,
};

const BYTES_KEPT: usize = 16 * MAX_FILE_BYTES as usize;

pub(super) struct Reader<'a> {
    pub(super) background: Background<'a>,
    pub(super) bytes_read: usize,
    sources: HashMap<PathBuf, Option<Arc<Source>>>,
    bytes_kept: usize,
}

/// A file that was given up on is remembered too, so that it is not tried at every request.
impl Answer for Option<Arc<Syntax>> {
    fn bytes(&self) -> usize {
        self.as_deref().map_or(0, Syntax::bytes)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(call: &'a Call) -> Self {
        let background = Background::of(call);
        Self { background, bytes_read: 0, sources: HashMap::default(), bytes_kept: 0 }
    }

    /// `None` for what is unreadable, too large or not a regular file.
    pub(super) fn source(&mut self, file: &Path) -> Option<Arc<Source>> {
        if let Some(known) = self.sources.get(file) {
            return known.clone();
        }
        if self.bytes_kept > BYTES_KEPT {
            (self.sources, self.bytes_kept) = Default::default();
        }
        let source = Source::read(file).map(Arc::new);
        let bytes = source.as_ref().map_or(0, |source| source.text.len());
        self.bytes_read += bytes;
        self.bytes_kept += bytes;
        self.sources.insert(file.to_owned(), source.clone());
        source
    }

    /// `None` if the path's language has no grammar here, or the parse is not done in time.
    pub(super) fn syntax(&self, path: &str, source: &Arc<Source>) -> Option<Arc<Syntax>> {
        let language = Language::of(path)?;
        let own = Arc::clone(source);
        let parse = move |_| Syntax::parse(language, &own.text).map(Arc::new);
        Option::clone(&*self.background.answer((language, &source.digest), None, parse)?)
    }
}
