//! How a caller is written in the state folder's files, for `#[serde(with)]`.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::access::{Caller, Persona};

#[derive(Serialize, Deserialize)]
struct Fields<'a> {
    persona: Persona,
    groups: Cow<'a, [String]>,
}

pub fn serialize<S: Serializer>(caller: &Caller, serializer: S) -> Result<S::Ok, S::Error> {
    let (persona, groups) = (caller.persona(), caller.groups().into());
    Fields { persona, groups }.serialize(serializer)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Caller, D::Error> {
    let fields = Fields::deserialize(deserializer)?;
    Ok(Caller::new(fields.persona, fields.groups.into_owned()))
}
