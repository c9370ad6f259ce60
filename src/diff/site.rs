//! Finds which of the settings, content and assets that a prompt reads have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use minijinja::Value;

use super::pair::Pair;
use crate::access::Caller;
use crate::content::TargetKind;
use crate::registry::Folder;
use crate::template::{Lookup, Site, SiteData};

#[derive(Default)]
pub struct SiteChanges {
    /// In words, such as "collection `blog`".
    pub names: BTreeSet<String>,
    /// The ids of some changed objects. An argument may be meant to hold one.
    pub object_ids: BTreeSet<String>,
}

/// How many changed objects of a collection are tried as an argument's value.
const MAX_OBJECT_IDS: usize = 8;

impl SiteChanges {
    pub fn of(pair: &Pair, callers: &[Caller]) -> Self {
        let mut changes = Self::default();
        if pair.shares_resources() {
            return changes;
        }
        let folders = pair.versions().map(|it| it.folder());
        let [old_zone, new_zone] = folders.map(|folder| &folder.content().zone);
        if old_zone != new_zone && pair.analyses().any(|it| it.uses_dates) {
            changes.names.insert("the time zone".to_owned());
        }
        let mut read: BTreeSet<SiteData> =
            (pair.analyses().flat_map(|it| &it.site_data).cloned()).collect();
        if read.remove(&SiteData::Everything) {
            read.extend(folders.into_iter().flat_map(everything_in));
        }
        for data in &read {
            for caller in callers {
                let admitted = folders.map(|folder| admits(folder, data, caller));
                let key = (pair.folders(), data.clone(), (caller.persona(), admitted));
                let compare = || changed_ids(folders.map(|folder| values(folder, data, caller)));
                if let Some(ids) = pair.comparison.site_data.get(key, compare) {
                    changes.names.insert(name(data));
                    changes.object_ids.extend(ids.iter().cloned());
                }
            }
        }
        changes
    }
}

fn everything_in(folder: &Folder) -> impl Iterator<Item = SiteData> {
    let content = folder.content();
    let settings = content.site.try_iter().into_iter().flatten();
    (settings.map(|key| SiteData::Setting(key.to_string())))
        .chain((content.collections.keys()).map(|id| SiteData::Collection(id.to_string())))
        .chain(
            content
                .views
                .keys()
                .map(|id| SiteData::View(id.to_string())),
        )
}

fn name(data: &SiteData) -> String {
    match data {
        SiteData::Everything => "the content".to_owned(),
        SiteData::Setting(key) => format!("the setting `site.{key}`"),
        SiteData::Collection(id) => format!("the collection `{id}`"),
        SiteData::Object { collection, id } => format!("the object `{collection}/{id}`"),
        SiteData::View(id) => format!("the view `{id}`"),
    }
}

fn admits(folder: &Folder, data: &SiteData, caller: &Caller) -> bool {
    let (kind, id) = match data {
        SiteData::Everything | SiteData::Setting(_) => return true,
        SiteData::Collection(id) | SiteData::Object { collection: id, .. } => {
            (TargetKind::Collection, id)
        }
        SiteData::View(id) => (TargetKind::View, id),
    };
    folder.reader(caller).admits(kind, id).is_ok()
}

/// What `caller` sees of `data`, as JSON, by object id. What belongs to no object has an empty id.
fn values(folder: &Folder, data: &SiteData, caller: &Caller) -> BTreeMap<String, String> {
    let reader = folder.reader(caller);
    // Comparing values would overlook the order of keys, and take 1 for 1.0.
    let json = |value: &Value| serde_json::to_string(value).unwrap_or_else(|_| value.to_string());
    let mut values = BTreeMap::new();
    let whole = match data {
        SiteData::Everything => Value::UNDEFINED,
        SiteData::Setting(key) => reader.look_up(&Lookup::Config { key, sub: None }),
        SiteData::Object { collection, id } => reader.look_up(&Lookup::Object { collection, id }),
        SiteData::View(id) => {
            let view = folder.content().views.get(id.as_str());
            let label = view.filter(|_| admits(folder, data, caller));
            let label = label.map(|view| view.label.clone().unwrap_or_default());
            vec![label.into(), reader.look_up(&Lookup::View { id })].into()
        }
        SiteData::Collection(collection) => {
            let objects = reader.look_up(&Lookup::Objects { collection });
            for object in objects.try_iter().into_iter().flatten() {
                let id = object.get_attr("id").unwrap_or_default().to_string();
                *values.entry(id).or_default() += &*json(&object);
            }
            reader.look_up(&Lookup::Collection { id: collection })
        }
    };
    *values.entry(String::new()).or_insert_with(String::new) += &*json(&whole);
    values
}

/// `None` if nothing differs.
fn changed_ids([old, new]: [BTreeMap<String, String>; 2]) -> Option<Arc<[String]>> {
    let ids: BTreeSet<&String> = old.keys().chain(new.keys()).collect();
    let changed = (ids.into_iter()).filter(|id| !id.is_empty() && old.get(*id) != new.get(*id));
    (old != new).then(|| changed.take(MAX_OBJECT_IDS).cloned().collect())
}
