//! Turns a text into a vector with all-MiniLM-L6-v2, on the CPU.

use std::{collections::HashMap, fs, path::Path, sync::Arc};

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool, Value, op_registry};
use rten_text::{
    TokenId,
    models::{Model as _, WordPiece, WordPieceOptions},
    normalizers::{self, Normalizer},
    pre_tokenizers::{self, PreTokenizer},
};
use serde::Deserialize;
use waymark_protocol::model::{ModelFile, TOKENIZER, WEIGHTS};

use super::vector::{DIMENSIONS, Vector};

/// The most word pieces of a text that are read. The model was trained on this many, longer
/// inputs rank no better, and the cost grows faster than the length.
const MAX_TOKENS: usize = 128;

/// More characters than [`MAX_TOKENS`] pieces span in any ordinary text.
pub(super) const MAX_CHARS: usize = MAX_TOKENS * 16;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct ModelError(String);

impl ModelError {
    fn of(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

pub(super) struct Embedder {
    model: Model,
    tokenizer: Tokenizer,
    inputs: [NodeId; 3],
    output: NodeId,
}

/// A thread to run the model on. One text is too small to gain from a second, and a search must
/// not queue behind the background work, so each of them has its own.
pub(super) struct Lane(Arc<ThreadPool>);

impl Lane {
    pub(super) fn new() -> Self {
        Self(Arc::new(ThreadPool::with_num_threads(1)))
    }

    /// A lane that gives way to other work, where the system lets one thread do so.
    pub(super) fn yielding() -> Self {
        let lane = Self::new();
        #[cfg(target_os = "linux")]
        let _ = lane.0.run(|| rustix::process::nice(10));
        lane
    }
}

impl Embedder {
    pub(super) fn load(folder: &Path) -> Result<Self, ModelError> {
        // Damaged weights may still load, and their vectors would be cached for good.
        let read = |file: &ModelFile| {
            let bytes = fs::read(folder.join(file.name));
            let bytes =
                bytes.map_err(|cause| ModelError(format!("cannot read {}: {cause}", file.name)))?;
            let damaged = || ModelError(format!("{} does not match its checksum", file.name));
            file.is(&bytes).then_some(bytes).ok_or_else(damaged)
        };
        drop(read(&WEIGHTS)?);
        // Naming the operators lets the linker drop all the others.
        #[rustfmt::skip]
        let operators = op_registry!(
            Add, Cast, Concat, DequantizeLinear, Div, DynamicQuantizeLinear, Erf, Gather, MatMul,
            MatMulInteger, Mul, Pow, ReduceMean, Reshape, Shape, Slice, Softmax, Sqrt, Sub,
            Transpose, Unsqueeze
        );
        let model = ModelOptions::with_ops(operators)
            .prepack_weights(true)
            .load_file(folder.join(WEIGHTS.name))
            .map_err(ModelError::of)?;
        let node = |name| model.node_id(name).map_err(ModelError::of);
        Ok(Self {
            inputs: [node("input_ids")?, node("attention_mask")?, node("token_type_ids")?],
            output: node("last_hidden_state")?,
            tokenizer: Tokenizer::parse(&read(&TOKENIZER)?)?,
            model,
        })
    }

    pub(super) fn embed(&self, text: &str, lane: &Lane) -> Result<Vector, ModelError> {
        let ids = self.tokenizer.encode(text)?;
        let count = ids.len();
        let mut inputs = Vec::new();
        for (node, row) in self.inputs.into_iter().zip([ids, vec![1; count], vec![0; count]]) {
            inputs.push((node, Value::from_shape([1, count], row).map_err(ModelError::of)?.into()));
        }
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(&lane.0)));
        let [states] =
            self.model.run_n(inputs, [self.output], Some(options)).map_err(ModelError::of)?;
        let (_, states) = states.into_shape_vec::<f32, 3>().map_err(ModelError::of)?;

        // The sum points the same way as the mean, and only the direction is kept.
        let mut sum = [0.0; DIMENSIONS];
        for state in states.chunks_exact(DIMENSIONS) {
            sum.iter_mut().zip(state).for_each(|(total, value)| *total += value);
        }
        Ok(Vector::quantise(&sum))
    }
}

/// BERT's tokenizer. It is put together from its parts because `rten_text::Tokenizer` cannot be
/// shared between threads.
struct Tokenizer {
    pieces: WordPiece,
    start: TokenId,
    end: TokenId,
}

impl Tokenizer {
    fn parse(json: &[u8]) -> Result<Self, ModelError> {
        #[derive(Deserialize)]
        struct File {
            model: Vocabulary,
        }
        #[derive(Deserialize)]
        struct Vocabulary {
            vocab: HashMap<String, TokenId>,
        }
        let file: File = serde_json::from_slice(json).map_err(ModelError::of)?;
        Self::new(file.model.vocab)
    }

    fn new(vocabulary: HashMap<String, TokenId>) -> Result<Self, ModelError> {
        let pieces = WordPiece::from_vocab(vocabulary, WordPieceOptions::default());
        let id = |token| {
            pieces.get_token_id(token).ok_or_else(|| ModelError(format!("no token {token}")))
        };
        Ok(Self { start: id("[CLS]")?, end: id("[SEP]")?, pieces })
    }

    fn encode(&self, text: &str) -> Result<Vec<i32>, ModelError> {
        let options = normalizers::BertOptions { lowercase: true, strip_accents: true };
        let (text, _) =
            normalizers::Bert::new(options).normalize(&prepare(text)).map_err(ModelError::of)?;
        let mut ids = vec![self.start];
        for word in pre_tokenizers::Bert::new().pre_tokenize(&text).map_err(ModelError::of)? {
            if ids.len() >= MAX_TOKENS {
                break;
            }
            ids.extend(self.pieces.encode(word).map_err(ModelError::of)?);
        }
        ids.truncate(MAX_TOKENS - 1);
        ids.push(self.end);
        Ok(ids.into_iter().map(TokenId::cast_signed).collect())
    }
}

/// The steps of BERT's tokenizer that rten-text leaves out: control characters go, and each
/// ideograph becomes a word.
fn prepare(text: &str) -> String {
    let mut prepared = String::new();
    for c in text.chars().take(MAX_CHARS) {
        match c {
            '\u{3400}'..='\u{4DBF}'
            | '\u{4E00}'..='\u{9FFF}'
            | '\u{F900}'..='\u{FAFF}'
            | '\u{20000}'..='\u{2FA1F}' => prepared.extend([' ', c, ' ']),
            _ if c.is_control() && !c.is_whitespace() => {}
            _ => prepared.push(c),
        }
    }
    prepared
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokenizer() -> Tokenizer {
        let tokens = ["[CLS]", "[SEP]", "[UNK]", "cafe", "##s", "缓", "存", "!"];
        Tokenizer::new(tokens.into_iter().map(String::from).zip(0..).collect()).unwrap()
    }

    #[test]
    fn folds_case_and_accents_and_splits_ideographs() {
        assert_eq!(tokenizer().encode("Caf\u{0}és!缓存 zzz").unwrap(), [0, 3, 4, 7, 5, 6, 2, 1]);
    }

    #[test]
    fn a_long_text_is_cut_and_still_closed() {
        let ids = tokenizer().encode(&"cafes ".repeat(10_000)).unwrap();
        assert_eq!((ids.len(), ids.last()), (MAX_TOKENS, Some(&1)));
    }
}
