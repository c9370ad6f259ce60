//! An edit that is to be made in a file's text.

use serde_json::Value;

use super::emit::Style;

pub struct Change<'a> {
    pub text: &'a str,
    /// `text` as it was parsed. It may differ in bytes, but not in length.
    pub parsed: &'a str,
    pub old: &'a Value,
    pub new: &'a Value,
    pub style: Style,
}
