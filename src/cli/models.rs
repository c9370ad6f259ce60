//! What `run` and `eval` share: choosing models, naming where prompts go, and stopping on Ctrl+C.

use indexmap::IndexSet;

use super::{Failure, output};
use crate::model::{self, Model, Models};
use crate::tui::user_folder;

pub fn load() -> Result<Models, Failure> {
    Ok(Models::load(user_folder().as_deref())?)
}

/// The models that `--model` names, or else the default. There is at least one.
pub fn choose(models: &Models, names: &[String]) -> Result<Vec<Model>, Failure> {
    let mut names: IndexSet<&str> = names.iter().map(String::as_str).collect();
    if names.is_empty() {
        names.insert(
            models
                .default_name()
                .ok_or_else(|| models.how_to_set_up())?,
        );
    }
    names.iter().map(|name| Ok(models.get(name)?)).collect()
}

/// Names each other machine before anything is sent to it.
pub fn announce<'a>(models: impl IntoIterator<Item = &'a Model>) {
    for destination in Model::remote_destinations(models) {
        output::remark(format_args!("sending to {destination}"));
    }
}

/// Runs `work`. A signal drops it, which ends its connections and programs, and gives `None`.
pub fn until_interrupted<T>(work: impl Future<Output = T>) -> Result<Option<T>, Failure> {
    Ok(model::run_until(work, interrupt())?)
}

#[cfg(unix)]
async fn interrupt() {
    use tokio::signal::unix::{SignalKind as Kind, signal};
    let kinds = [
        Kind::interrupt(),
        Kind::terminate(),
        Kind::hangup(),
        Kind::quit(),
    ];
    let mut signals: Vec<_> = kinds.into_iter().flat_map(signal).collect();
    std::future::poll_fn(|context| {
        match signals
            .iter_mut()
            .any(|it| it.poll_recv(context).is_ready())
        {
            true => std::task::Poll::Ready(()),
            false => std::task::Poll::Pending,
        }
    })
    .await;
}

#[cfg(windows)]
async fn interrupt() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
