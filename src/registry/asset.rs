//! A file under `_assets/`, which is read only once a prompt needs it.

use std::io;
use std::sync::{Arc, OnceLock};

use super::verbatim;
use crate::diagnostic::Diagnostic;
use crate::format::encoding::{LastLine, decode};

type Read = Box<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>;

pub struct Asset {
    pub(super) size: u64,
    read: Read,
    bytes: OnceLock<Vec<u8>>,
    persona_test: OnceLock<Option<Diagnostic>>,
}

impl Asset {
    pub fn new(
        size: u64,
        read: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Arc<Self> {
        Arc::new(Self {
            size,
            read: Box::new(read),
            bytes: OnceLock::new(),
            persona_test: OnceLock::new(),
        })
    }

    /// Whether it can be sent within the quick budget.
    pub(super) fn is_small_and_loaded(&self) -> bool {
        self.size <= 256 << 10 && self.bytes.get().is_some()
    }

    /// The error for a test of the caller in its text, where it would hide nothing.
    pub(super) fn persona_test(&self) -> Option<&Diagnostic> {
        let bytes = self.bytes().ok()?;
        let find = || verbatim::persona_test(&decode(bytes, LastLine::AsWritten).0);
        self.persona_test.get_or_init(find).as_ref()
    }

    pub(super) fn bytes(&self) -> io::Result<&[u8]> {
        match self.bytes.get() {
            Some(bytes) => Ok(bytes),
            None => (self.read)().map(|bytes| &**self.bytes.get_or_init(|| bytes)),
        }
    }
}
