//! The server's async runtime, and what all of its threads have in common.

use std::io;

use tokio::runtime::{Builder, Runtime};

/// Any serving thread may render, and rendering recurses. Unused stack costs no memory.
pub const STACK_BYTES: usize = 16 * 1024 * 1024;

/// A runtime whose threads have enough stack to render.
pub fn runtime() -> io::Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    builder.thread_stack_size(STACK_BYTES).enable_all().build()
}
