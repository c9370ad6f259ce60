//! A Total CMS collection's metadata, and the URLs of its objects.

use std::sync::LazyLock;

use minijinja::Value;
use regex::{Captures, Regex};
use serde::Deserialize;

use super::value::text_of;

/// The keys of `.meta.json` that templates may read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CmsDetails {
    pub name: String,
    pub schema: String,
    pub description: String,
    pub category: String,
    pub label_singular: String,
    pub url: String,
    pub pretty_url: bool,
}

impl CmsDetails {
    pub(super) fn entries(&self) -> [(&'static str, Value); 7] {
        [
            ("name", self.name.as_str().into()),
            ("schema", self.schema.as_str().into()),
            ("description", self.description.as_str().into()),
            ("category", self.category.as_str().into()),
            ("labelSingular", self.label_singular.as_str().into()),
            ("url", self.url.as_str().into()),
            ("prettyUrl", self.pretty_url.into()),
        ]
    }

    /// The URL of `object` on the site. It is empty if the collection has no URL.
    pub(super) fn object_url(&self, object: &Value) -> String {
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\{\{\s*(?<field>\w+)\s*(?<filters>\|[^}]*)?\}\}").expect("a valid pattern")
        });
        let field = |name: &str| text_of(&object.get_attr(name).unwrap_or_default());
        let (url, id) = (&self.url, field("id"));
        let folder = url.trim_end_matches('/');
        let has_id = (PLACEHOLDER.captures_iter(url)).any(|found| &found["field"] == "id");
        let template = match url.as_str() {
            "" => return String::new(),
            _ if !self.pretty_url => return format!("{url}?id={id}"),
            _ if !url.contains("{{") => return format!("{folder}/{id}"),
            _ if has_id => url.clone(),
            _ => [folder, "/{{ id }}"].concat(),
        };
        let fill = |found: &Captures| {
            let filters = found.name("filters").map_or("", |it| it.as_str());
            url_segment(field(&found["field"]), filters)
        };
        PLACEHOLDER.replace_all(&template, fill).into_owned()
    }
}

/// A field's text in a URL. It becomes a slug unless one of the filters is `raw`.
fn url_segment(text: String, filters: &str) -> String {
    let filters = filters.split('|').map(str::trim);
    if !filters.clone().any(|filter| filter == "raw") {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric());
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        return words.join("-").to_ascii_lowercase();
    }
    filters.fold(text, |text, filter| match filter {
        "lower" => text.to_ascii_lowercase(),
        "upper" => text.to_ascii_uppercase(),
        "trim" => text.trim().to_owned(),
        _ => text,
    })
}
