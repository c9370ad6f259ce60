//! The models in use, and each document's latest run.

use std::collections::HashMap;
use std::path::PathBuf;

use super::run::Run;
use crate::model::Offer;
use crate::tui::background::Background;
use crate::tui::work::{Coverage, ModelAccess, RunEvent, RunInput};

#[derive(Default)]
pub struct Answers {
    /// The runtime sets this.
    pub access: Option<ModelAccess>,
    /// The models that the user has picked. With none, the default is used.
    pub models: Vec<String>,
    /// A picked program that is not in `models.toml` yet.
    pub offer: Option<Offer>,
    /// The run that starts once a model is picked.
    pub postponed: Option<Coverage>,
    /// A run whose job has not yet said whether it can start.
    pub(super) starting: Option<(RunInput, Background<RunEvent>)>,
    pub(super) runs: HashMap<PathBuf, Run>,
}
