//! Who is asking, what guards a thing, and the one function that decides between them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A kind of caller, and the level of access that a prompt or its data asks for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Persona {
    /// Anyone, with no credentials
    Public,
    /// A signed-in caller, who may belong to groups
    Authenticated,
    /// The library's owner
    Admin,
}

impl Persona {
    /// From the most open level to the most closed.
    pub const ALL: [Self; 3] = [Self::Public, Self::Authenticated, Self::Admin];

    /// The word for it in files and flags.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Public => "public",
            Self::Authenticated => "authenticated",
            Self::Admin => "admin",
        }
    }
}

impl fmt::Display for Persona {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The group of a signed-in caller who has no other.
pub const DEFAULT_GROUP: &str = "default";

/// A persona and, when it is authenticated, its groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Caller {
    persona: Persona,
    groups: Vec<String>,
    /// Whether it counts as a member of [`DEFAULT_GROUP`] for having no other.
    in_default_group: bool,
}

impl Caller {
    /// Groups mean something only for an authenticated caller; the others have none.
    pub fn new(persona: Persona, groups: impl IntoIterator<Item = String>) -> Self {
        let kept = groups
            .into_iter()
            .filter(|_| persona == Persona::Authenticated);
        let mut groups: Vec<String> = kept.collect();
        groups.sort();
        groups.dedup();
        Self {
            persona,
            in_default_group: persona == Persona::Authenticated && groups.is_empty(),
            groups,
        }
    }

    /// An authenticated caller whose groups could not be read. It is in no group, not even `default`.
    pub fn with_unknown_groups() -> Self {
        Self {
            in_default_group: false,
            ..Self::new(Persona::Authenticated, [])
        }
    }

    /// An anonymous caller.
    pub fn public() -> Self {
        Self::new(Persona::Public, [])
    }

    /// The library's owner.
    pub fn admin() -> Self {
        Self::new(Persona::Admin, [])
    }

    /// The kind of caller.
    pub fn persona(&self) -> Persona {
        self.persona
    }

    /// The caller's groups, in name order.
    pub fn groups(&self) -> &[String] {
        &self.groups
    }

    /// Whether the caller may read everything.
    pub fn is_admin(&self) -> bool {
        self.persona == Persona::Admin
    }
}

impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.groups.as_slice() {
            [] => write!(f, "{}", self.persona),
            groups => write!(f, "{} ({})", self.persona, groups.join(", ")),
        }
    }
}

/// The collections that one group may read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Grant {
    All,
    Only(Vec<String>),
}

impl Grant {
    pub fn covers(&self, collection: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(collections) => collections.iter().any(|id| id == collection),
        }
    }
}

/// By group name.
pub type Grants = BTreeMap<String, Grant>;

/// What guards a prompt, a collection or a view.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gate {
    Broken,
    Disabled,
    Explicit(Persona),
    /// The level is `None` where the collection sets none, or its settings can't be read.
    Collection(Arc<str>, Option<Persona>),
    View(Arc<str>, Option<Persona>),
    MissingTarget(Arc<str>),
    Rule(Arc<str>, Persona),
    Unset,
}

impl Gate {
    /// The lowest persona that can pass, given the right group. `None` if nobody can.
    pub fn level(&self) -> Option<Persona> {
        match self {
            Self::Broken | Self::Disabled => None,
            Self::Explicit(level) | Self::Rule(_, level) => Some(*level),
            Self::Collection(_, level) | Self::View(_, level) => {
                Some(level.unwrap_or(Persona::Admin))
            }
            Self::MissingTarget(_) | Self::Unset => Some(Persona::Admin),
        }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broken => write!(f, "its file has an error"),
            Self::Disabled => write!(f, "it is disabled"),
            Self::Explicit(level) => write!(f, "its access is {level}"),
            Self::Collection(id, Some(level)) => write!(f, "via collection {id}, which is {level}"),
            Self::Collection(id, None) => {
                write!(f, "via collection {id}, which has no access set, so admin")
            }
            Self::View(id, Some(level)) => write!(f, "via view {id}, which is {level}"),
            Self::View(id, None) => write!(f, "via view {id}, which has no access set, so admin"),
            Self::MissingTarget(id) => write!(f, "its target {id} does not exist, so admin"),
            Self::Rule(pattern, level) => write!(f, "the rule for {pattern} makes it {level}"),
            Self::Unset => write!(f, "no access, target or rule applies, so admin"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum GroupTest {
    NotNeeded,
    Passed(String),
    Failed,
}

/// Why a caller was let in or kept out, for a person to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    gate: Gate,
    group: GroupTest,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.gate)?;
        match &self.group {
            GroupTest::NotNeeded => Ok(()),
            GroupTest::Passed(group) => write!(f, "; group {group} grants it"),
            GroupTest::Failed => write!(f, "; none of the caller's groups grants it"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub allowed: bool,
    pub reason: Reason,
}

/// Whether `caller` passes `gate`. Every listing, render, completion and lookup asks here.
pub fn decide(gate: &Gate, caller: &Caller, grants: &Grants) -> Decision {
    let group = match gate {
        Gate::Collection(id, Some(Persona::Authenticated))
            if caller.persona == Persona::Authenticated =>
        {
            let default = caller.in_default_group.then_some(DEFAULT_GROUP);
            (caller.groups.iter().map(String::as_str).chain(default))
                .find(|group| grants.get(*group).is_some_and(|grant| grant.covers(id)))
                .map_or(GroupTest::Failed, |group| {
                    GroupTest::Passed(group.to_owned())
                })
        }
        _ => GroupTest::NotNeeded,
    };
    let high_enough = gate.level().is_some_and(|level| caller.persona >= level);
    Decision {
        allowed: high_enough && group != GroupTest::Failed,
        reason: Reason {
            gate: gate.clone(),
            group,
        },
    }
}
