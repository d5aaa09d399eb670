//! `waymark model`: the embedding model, which lets searches go by meaning as well as by words.

mod download;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde::Serialize;
use waymark_protocol::{
    Error, IoContext, Result, StorePaths,
    model::{self, FILES, ModelFile, REPOSITORY, REVISION},
    paths,
};

use crate::{context::Context, files};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Download it (24 MB) from huggingface.co, or from $HF_ENDPOINT
    Install {
        /// Take model_quantized.onnx and tokenizer.json from this folder instead
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
    },
    /// Delete it and its vectors; searches go by keywords again
    Remove,
}

#[derive(Debug, Serialize)]
pub(crate) struct ModelState {
    model: &'static str,
    folder: PathBuf,
    installed: bool,
    /// False if there was nothing to do.
    changed: bool,
}

impl Command {
    pub(crate) fn run(self, context: &Context) -> Result<()> {
        let state = match self {
            Self::Install { from } => install(context.paths(), from.as_deref())?,
            Self::Remove => remove(context.paths())?,
        };
        // Being asked for its status makes a running daemon look at the model. A failure is
        // ignored, since the next request has the same effect.
        let _ = context.wait(context.client.status());
        context.print(&state, |state| {
            match (state.installed, state.changed) {
                (true, true) => "The model is installed. Memories are embedded in the background.",
                (true, false) => "The model is installed already.",
                (false, true) => "The model is removed. Searches go by keywords.",
                (false, false) => "The model is not installed.",
            }
            .into()
        })
    }
}

/// Fetches whichever of the model's files are missing or damaged. None is put in place until all
/// have passed their checksums.
pub(crate) fn install(store: &StorePaths, from: Option<&Path>) -> Result<ModelState> {
    let folder = model::folder(store);
    let is_sound =
        |file: &ModelFile| read(&folder.join(file.name), file).is_ok_and(|bytes| file.is(&bytes));
    let fetch = |file: ModelFile| {
        let bytes = match from {
            Some(from) => copy(&paths::expand_home(from)?, &file)?,
            None => download::download(&file)?,
        };
        Ok((file.name, bytes))
    };
    let fetched =
        FILES.into_iter().filter(|file| !is_sound(file)).map(fetch).collect::<Result<Vec<_>>>()?;
    for (name, bytes) in &fetched {
        files::replace(&folder.join(name), bytes)?;
    }
    Ok(ModelState { model: REPOSITORY, folder, installed: true, changed: !fetched.is_empty() })
}

fn remove(store: &StorePaths) -> Result<ModelState> {
    let folder = model::folder(store);
    let changed = folder.exists();
    files::remove_folder(&folder)?;
    paths::remove_if_present(&model::vector_cache(store))?;
    Ok(ModelState { model: REPOSITORY, folder, installed: false, changed })
}

/// Reads a file from a folder that holds it directly, or that is a copy of the model's repository.
fn copy(folder: &Path, file: &ModelFile) -> Result<Vec<u8>> {
    let hint = format!(
        "get {} from https://huggingface.co/{REPOSITORY}/tree/{REVISION}",
        file.path_in_repository
    );
    let places = [file.name, file.path_in_repository].map(|name| folder.join(name));
    let Some(path) = places.iter().find(|path| path.is_file()) else {
        return Err(Error::not_found(format!("there is no {} in {}", file.name, folder.display()))
            .hint(hint));
    };
    let bytes = read(path, file).cannot("read", path)?;
    if !file.is(&bytes) {
        return Err(
            Error::invalid(format!("{} does not match its checksum", path.display())).hint(hint)
        );
    }
    Ok(bytes)
}

/// Reads just enough to tell that a file is too long.
fn read(path: &Path, file: &ModelFile) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(file.bytes + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
