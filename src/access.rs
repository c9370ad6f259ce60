//! Callers, the access conditions on prompts and data, and the one function that checks them.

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

    /// The persona's name in files and flags.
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

/// The group of an authenticated caller who has no other group.
pub const DEFAULT_GROUP: &str = "default";

/// A persona and, when it is authenticated, its groups.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Caller {
    persona: Persona,
    groups: Vec<String>,
    /// Whether the caller has no groups, and so counts as a member of [`DEFAULT_GROUP`].
    in_default_group: bool,
}

impl Caller {
    /// Only an authenticated caller keeps `groups`; they are ignored for the other personas.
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

/// The collections that each group may read, by group name.
pub type Grants = BTreeMap<String, Grant>;

/// The callers that a prompt or a rule is for. Admin is always among them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    /// This persona and those above it.
    Persona(Persona),
    /// Authenticated callers in one of these groups.
    Groups(Arc<[String]>),
}

impl Audience {
    /// Reads `access` and `groups` together. `None` if neither is set.
    pub fn new(access: Option<Persona>, groups: &[String]) -> Result<Option<Self>, String> {
        match (access, groups) {
            (_, []) => Ok(access.map(Self::Persona)),
            (None | Some(Persona::Authenticated), _) => Ok(Some(Self::Groups(groups.into()))),
            (Some(level), _) => Err(format!(
                "`groups` is for authenticated callers, so it can't go with `access: {level}`; remove one of the two"
            )),
        }
    }

    /// The least privileged persona that this audience can include.
    pub fn level(&self) -> Persona {
        match self {
            Self::Persona(level) => *level,
            Self::Groups(_) => Persona::Authenticated,
        }
    }

    /// The groups that the audience is limited to. Empty if it does not depend on groups.
    pub fn groups(&self) -> &[String] {
        match self {
            Self::Persona(_) => &[],
            Self::Groups(groups) => groups,
        }
    }

    /// Whether every caller in `other` is in this audience too.
    pub fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Persona(level), _) => *level <= other.level(),
            (Self::Groups(_), Self::Persona(level)) => *level == Persona::Admin,
            (Self::Groups(own), Self::Groups(others)) => others.iter().all(|it| own.contains(it)),
        }
    }

    /// The widest audience that both include.
    pub fn intersection(&self, other: &Self) -> Self {
        if self.includes(other) {
            return other.clone();
        } else if other.includes(self) {
            return self.clone();
        }
        let mut shared = self.groups().to_vec();
        shared.retain(|group| other.groups().contains(group));
        match shared.is_empty() {
            true => Self::Persona(Persona::Admin),
            false => Self::Groups(shared.into()),
        }
    }
}

impl fmt::Display for Audience {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.groups() {
            [] => write!(f, "{}", self.level()),
            [group] => write!(f, "only for the group {group}"),
            groups => write!(f, "only for the groups {}", groups.join(", ")),
        }
    }
}

/// The access condition on a prompt, a collection or a view, and where it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gate {
    Broken,
    Disabled,
    /// The path of a prompt with the same name in an earlier folder.
    Shadowed(Arc<str>),
    Explicit(Persona),
    /// The prompt's own `groups`.
    Groups(Audience),
    /// The level is `None` where the collection sets none, or its settings can't be read.
    Collection(Arc<str>, Option<Persona>),
    View(Arc<str>, Option<Persona>),
    MissingTarget(Arc<str>),
    Rule(Arc<str>, Audience),
    /// The path of a settings file that is in the prompt's folder, where it is not read.
    MisplacedSettings(Arc<str>),
    Unset,
}

impl Gate {
    /// The least privileged persona that meets this condition, given the right group. `None` if
    /// nobody can.
    pub fn level(&self) -> Option<Persona> {
        match self {
            Self::Broken | Self::Disabled | Self::Shadowed(_) => None,
            Self::Explicit(level) => Some(*level),
            Self::Groups(audience) | Self::Rule(_, audience) => Some(audience.level()),
            Self::Collection(_, level) | Self::View(_, level) => {
                Some(level.unwrap_or(Persona::Admin))
            }
            Self::MissingTarget(_) | Self::MisplacedSettings(_) | Self::Unset => {
                Some(Persona::Admin)
            }
        }
    }

    /// The groups that the prompt or its rule names, one of which an authenticated caller needs.
    pub fn groups(&self) -> &[String] {
        match self {
            Self::Groups(audience) | Self::Rule(_, audience) => audience.groups(),
            _ => &[],
        }
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broken => write!(f, "its file has an error"),
            Self::Disabled => write!(f, "it is disabled"),
            Self::Shadowed(file) => write!(f, "{file} has the same name and is served instead"),
            Self::Explicit(level) => write!(f, "its access is {level}"),
            Self::Collection(id, Some(level)) => write!(f, "via collection {id}, which is {level}"),
            Self::Collection(id, None) => {
                write!(f, "admin only, because collection {id} has no access set")
            }
            Self::View(id, Some(level)) => write!(f, "via view {id}, which is {level}"),
            Self::View(id, None) => write!(f, "admin only, because view {id} has no access set"),
            Self::MissingTarget(id) => {
                write!(f, "admin only, because its target {id} does not exist")
            }
            Self::Groups(audience) => write!(f, "it is {audience}"),
            Self::Rule(pattern, audience) => {
                write!(f, "the rule for {pattern} makes it {audience}")
            }
            Self::MisplacedSettings(file) => {
                write!(f, "admin only, because {file} is not at the library's root")
            }
            Self::Unset => write!(f, "admin only, because no access is set"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum GroupTest {
    NotNeeded,
    /// The caller belongs to this group, which grants access to the collection.
    Granted(String),
    NotGranted,
    /// The caller is in this group, which the prompt or its rule names.
    Member(String),
    NotMember,
}

/// Why a caller was allowed or refused. It displays as a sentence.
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
            GroupTest::Granted(group) => write!(f, "; group {group} grants it"),
            GroupTest::NotGranted => write!(f, "; none of the caller's groups grants it"),
            GroupTest::Member(group) => write!(f, "; the caller is in {group}"),
            GroupTest::NotMember => write!(f, "; the caller is in no such group"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub allowed: bool,
    pub reason: Reason,
}

/// Whether `caller` meets an access condition. Every listing, render, completion and lookup calls
/// this.
pub fn decide(gate: &Gate, caller: &Caller, grants: &Grants) -> Decision {
    let default = caller.in_default_group.then_some(DEFAULT_GROUP);
    let mut memberships = caller.groups.iter().map(String::as_str).chain(default);
    let group = match gate {
        _ if caller.persona != Persona::Authenticated => GroupTest::NotNeeded,
        Gate::Collection(id, Some(Persona::Authenticated)) => memberships
            .find(|group| grants.get(*group).is_some_and(|grant| grant.covers(id)))
            .map_or(GroupTest::NotGranted, |it| {
                GroupTest::Granted(it.to_owned())
            }),
        _ if !gate.groups().is_empty() => memberships
            .find(|group| gate.groups().iter().any(|it| it == group))
            .map_or(GroupTest::NotMember, |it| GroupTest::Member(it.to_owned())),
        _ => GroupTest::NotNeeded,
    };
    let high_enough = gate.level().is_some_and(|level| caller.persona >= level);
    Decision {
        allowed: high_enough && !matches!(group, GroupTest::NotGranted | GroupTest::NotMember),
        reason: Reason {
            gate: gate.clone(),
            group,
        },
    }
}
