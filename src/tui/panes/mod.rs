//! The panes of the main screen.

mod answer;
mod body;
mod border;
mod completion;
mod details;
pub mod items;
mod list;
mod preview;
mod table;
mod turns;

pub use self::list::tree_rows;
pub use self::table::draw_folder;
use super::component::Component;
use super::workspace::Pane;

pub fn create(pane: Pane) -> Box<dyn Component> {
    match pane {
        Pane::List => Box::<list::ListPane>::default(),
        Pane::Body => Box::<body::BodyPane>::default(),
        Pane::Arguments => Box::<details::DetailsPane>::default(),
        Pane::Answer => Box::new(answer::AnswerPane),
        Pane::Preview => Box::<preview::PreviewPane>::default(),
    }
}
