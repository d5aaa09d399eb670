//! What the caller's checkout has at a path.

use super::{
    root::{Located, Root},
    source::Source,
    symbol,
};
use crate::call::Call;

pub(crate) fn defines(call: &Call, path: &str, name: &str) -> bool {
    let Some(Located::At(file)) = Root::of_caller(call).map(|site| site.locate(path)) else {
        return false;
    };
    Source::read(&file).is_some_and(|source| !symbol::definitions(&source, path, name).is_empty())
}

pub(crate) fn is_gone(call: &Call, path: &str) -> bool {
    matches!(Root::of_caller(call).map(|site| site.locate(path)), Some(Located::Gone))
}
