//! Answers requests, for both transports. To add a method, write its handler and list it in [`dispatch`].
//!
//! A handler first runs on the thread that read the request, with a small budget. If that is not
//! enough, the same handler runs again on a pool, so that a slow request delays no other.

mod batch;
mod call;
mod dispatch;
mod prompts;
mod skills;
#[cfg(test)]
pub mod testing;
mod tools;

pub use self::batch::Batch;
pub use self::call::Context;
pub use self::dispatch::{Answer, COMPLETE, PING};
