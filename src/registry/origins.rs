//! Finds where each piece of a previewed prompt comes from. The server never uses this.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::arguments::{Missing, Values};
use super::folder::Folder;
use super::reply::Placeholder;
use super::requests::scope;
use super::snapshot::Snapshot;
use crate::access::Caller;
use crate::format::layout::Role;
use crate::prompt::{Part, Slot};
use crate::template::{Budget, ContentOrigin, ContentSet, Effort, ErrorKind, Traced};

/// The time limit for matching filtered texts with their originals. After it, pieces are coarser.
const MATCHING_TIME: Duration = Duration::from_millis(250);

impl Snapshot {
    /// One trace for each message that [`Self::preview`] returned, using the `placeholders` that it
    /// chose. A message that is not a template's text has an empty trace. `None` means that the
    /// full budget is needed.
    pub fn trace(
        &self,
        caller: &Caller,
        path: &Path,
        (values, placeholders): (&Values, &[Placeholder]),
        effort: Effort,
    ) -> Option<Vec<Traced>> {
        let entry = self.entry_at(path);
        let entry = entry.filter(|it| it.handler.is_none() && self.decide(it, caller).allowed);
        let Some((entry, prompt)) = entry.and_then(|it| Some((it, it.prompt.as_ref()?))) else {
            return Some(Vec::new());
        };
        let folder = self.folder(entry);
        let reader = Arc::new(folder.reader(caller));
        let how = (effort, Missing::Placeholder(&[]));
        let Ok(mut bound) = folder.bind(&reader, &prompt.arguments, values, how, &mut Vec::new())
        else {
            return Some(Vec::new());
        };
        for (argument, text) in &mut bound {
            if let Some(chosen) = placeholders.iter().find(|it| it.name == argument.name) {
                *text = chosen.text.clone().into();
            }
        }
        let scope = scope(folder, &reader, &bound);
        let (mut budget, deadline) = (Budget::new(effort), Instant::now() + MATCHING_TIME);
        let trace = |(message, item, _)| {
            let part = Part::Text;
            let slot = Slot {
                message,
                item,
                part,
            };
            let found = entry
                .templates
                .binary_search_by_key(&slot, |(slot, _)| *slot);
            let trace =
                |at: usize| (entry.templates[at].1).trace(slot, &scope, &mut budget, deadline);
            match found.map(trace) {
                Ok(Ok(traced)) => Some(traced),
                Ok(Err(error)) if error.kind == ErrorKind::NeedsFullEffort => None,
                _ => Some(Traced::default()),
            }
        };
        prompt.items().map(trace).collect()
    }
}

impl Folder {
    /// The file that holds a piece of content: the object's own file, or else that of its
    /// collection or view.
    pub fn file_of(&self, origin: &ContentOrigin) -> Option<&Path> {
        let content = self.content();
        let (collection, definition) = match &origin.set {
            ContentSet::Collection(id) => (Some(&**id), (Role::CollectionSettings, id)),
            ContentSet::View(id) => {
                let query = content.views.get(&**id)?.query();
                (query.map(|query| &*query.collection), (Role::View, id))
            }
            ContentSet::Settings => return self.settings_file(),
            ContentSet::Index => return None,
        };
        let object = || {
            content
                .collections
                .get(collection?)?
                .file_of(origin.object.as_ref()?)
        };
        object().or_else(|| self.resources.definition(definition.0, definition.1))
    }
}
