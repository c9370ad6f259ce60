//! The parts of a prompt that a file format may be unable to hold.

use crate::prompt::{Argument, ArgumentKind, ChoiceSource, Prompt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Name,
    Aliases,
    Title,
    Description,
    Enabled,
    Access,
    Groups,
    Target,
    Syntax,
    /// Declaring arguments at all.
    Arguments,
    ArgumentLabel,
    ArgumentType,
    ArgumentDefault,
    Choices,
    /// Choices from a collection or a view.
    ChoicesFrom,
    /// Choices from a provider.
    Provider,
    /// Anything but one user message of text.
    Messages,
    Examples,
    Allow,
}

type IsUsed = fn(&Argument) -> bool;

/// The optional parts of an argument, each with a test for whether an argument uses it.
pub const ARGUMENT_FIELDS: [(Field, IsUsed); 6] = [
    (Field::ArgumentLabel, |it| it.label.is_some()),
    (Field::ArgumentType, |it| it.kind != ArgumentKind::String),
    (Field::ArgumentDefault, |it| it.default.is_some()),
    (Field::Choices, |it| it.choices.is_some()),
    (Field::ChoicesFrom, |it| !it.sources.iter().all(is_provider)),
    (Field::Provider, |it| it.sources.iter().any(is_provider)),
];

fn is_provider(source: &ChoiceSource) -> bool {
    matches!(source, ChoiceSource::Provider { .. })
}

/// The fields that a file must be able to hold for the edit from `old` to `new` to be saved.
/// `declares_arguments` is false where the placeholders in the text give the arguments.
pub fn edited_fields(old: &Prompt, new: &Prompt, declares_arguments: bool) -> Vec<Field> {
    // There is no `..` here, so a field that is added to the model has to be handled.
    let Prompt {
        name: _,
        messages: _,
        // No form edits this, and its keys stay in the file as they are.
        invocation: _,
        aliases,
        title,
        description,
        enabled,
        access,
        groups,
        target,
        syntax,
        arguments,
        examples,
        allow,
    } = new;
    let changes = [
        (Field::Aliases, old.aliases != *aliases),
        (Field::Title, old.title != *title),
        (Field::Description, old.description != *description),
        (Field::Enabled, old.enabled && !enabled),
        (Field::Access, old.access != *access),
        (Field::Groups, old.groups != *groups),
        (Field::Target, old.target != *target),
        (Field::Syntax, old.syntax != *syntax),
        (Field::Messages, new.body().is_none()),
        (Field::Examples, old.examples != *examples),
        (Field::Allow, old.allow != *allow),
    ];
    let additions = ARGUMENT_FIELDS.map(|(field, is_used)| {
        let is_added = |it: &Argument| is_used(it) && !old.argument(&it.name).is_some_and(is_used);
        (field, declares_arguments && arguments.iter().any(is_added))
    });
    let all = changes.into_iter().chain(additions);
    all.filter_map(|(field, is_edited)| is_edited.then_some(field))
        .collect()
}
