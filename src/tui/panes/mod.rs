//! The panes of the main screen.

mod body;
mod border;
mod completion;
pub mod items;
mod list;
mod preview;

use super::component::Component;
use super::workspace::Pane;

pub fn create(pane: Pane) -> Box<dyn Component> {
    match pane {
        Pane::List => Box::<list::ListPane>::default(),
        Pane::Body => Box::<body::BodyPane>::default(),
        Pane::Arguments => Box::<items::ItemList>::default(),
        Pane::Preview => Box::new(preview::PreviewPane),
    }
}
