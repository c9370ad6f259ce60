//! Collections, views and site values. They can be read only through a [`Reader`], as one caller.

mod choices;
mod collection;
mod exclusions;
mod exposure;
mod fields;
mod hidden;
mod markers;
mod object;
mod pattern;
mod reader;
mod search;
mod store;
mod totalcms;
mod value;
mod view;

pub use self::choices::Choices;
pub use self::collection::{Collection, CollectionSettings, CollectionState};
pub use self::hidden::Hidden;
pub use self::markers::MarkerMode;
pub use self::object::Object;
pub use self::reader::{Miss, Reader};
pub use self::store::{Content, Target, TargetKind};
pub use self::totalcms::CmsDetails;
pub use self::value::to_value;
pub use self::view::{Query, RowSource, ViewDefinition};
