//! The embedding model: which files it is, and where a store keeps them.

use std::path::PathBuf;

use crate::{StorePaths, ids::sha256_hex};

/// The model's repository on Hugging Face.
pub const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
/// The commit that the checksums were taken from. A branch could move away from them.
pub const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";

pub const WEIGHTS: ModelFile = ModelFile {
    name: "model_quantized.onnx",
    path_in_repository: "onnx/model_quantized.onnx",
    bytes: 22_972_370,
    sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
};

pub const TOKENIZER: ModelFile = ModelFile {
    name: "tokenizer.json",
    path_in_repository: "tokenizer.json",
    bytes: 711_661,
    sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
};

pub const FILES: [ModelFile; 2] = [TOKENIZER, WEIGHTS];

#[derive(Debug, Clone, Copy)]
pub struct ModelFile {
    pub name: &'static str,
    pub path_in_repository: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

impl ModelFile {
    /// Whether `content` is this file.
    pub fn is(&self, content: &[u8]) -> bool {
        content.len() as u64 == self.bytes && sha256_hex(content) == self.sha256
    }
}

pub fn folder(paths: &StorePaths) -> PathBuf {
    paths.dir().join("model")
}

/// Whether the model's files are there. They are not checked.
pub fn is_installed(paths: &StorePaths) -> bool {
    FILES.iter().all(|file| folder(paths).join(file.name).is_file())
}

/// The number in the name goes up with any change to the model or to how text reaches it.
pub fn vector_cache(paths: &StorePaths) -> PathBuf {
    paths.dir().join("memory.vectors.1.bin")
}
