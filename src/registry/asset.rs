//! A file under `_assets/`, which is read only once a prompt sends it.

use std::io;
use std::sync::{Arc, OnceLock};

type Read = Box<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>;

pub struct Asset {
    pub(super) size: u64,
    read: Read,
    bytes: OnceLock<Vec<u8>>,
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
        })
    }

    /// Whether it can be sent within the quick budget.
    pub(super) fn is_small_and_loaded(&self) -> bool {
        self.size <= 256 << 10 && self.bytes.get().is_some()
    }

    pub(super) fn bytes(&self) -> io::Result<&[u8]> {
        match self.bytes.get() {
            Some(bytes) => Ok(bytes),
            None => (self.read)().map(|bytes| &**self.bytes.get_or_init(|| bytes)),
        }
    }
}
