//! Jinja's filters and tests as Twig.

use crate::template::jinja::ast::{CallArg, Filter, Test};

use super::attribute;
use super::from_jinja::Translator;
use super::typed::{Presence, Type, Typed, refuse};
use crate::template::error::Outcome;

fn is_text(value: &Typed) -> bool {
    value.kind == Type::Text && value.presence == Presence::Always
}

/// Whether the first argument is a written text that is not empty.
fn starts_with_word(arguments: &[CallArg]) -> bool {
    let is_word = |value: minijinja::Value| value.as_str().is_some_and(|text| !text.is_empty());
    matches!(arguments, [CallArg::Pos(first), ..] if first.as_const().is_some_and(is_word))
}

impl Translator<'_> {
    pub fn filter(&mut self, filter: &Filter) -> Outcome<Typed> {
        let unlike = || {
            refuse(&format!(
                "the filter `{}`, as it is used here,",
                filter.name
            ))
        };
        let subject = self.value(filter.expr.as_ref().ok_or_else(unlike)?)?;
        if let ("map", [CallArg::Kwarg("attribute", name)]) = (filter.name, &filter.args[..]) {
            let name = name
                .as_const()
                .and_then(|name| name.as_str().map(str::to_owned));
            let name = name.filter(|name| name.chars().all(|c| c.is_alphabetic() || c == '_'));
            let read = attribute("_item", &name.ok_or_else(unlike)?);
            let (items, _) = subject.items("_item", &mut self.helpers)?;
            return Ok(items.filtered(&format!("map(_item => {read})"), Type::List));
        }
        let arguments = self.positional(&filter.args)?;
        let codes: Vec<&str> = arguments.iter().map(|argument| &*argument.code).collect();
        let same = match codes[..] {
            [] => filter.name.to_owned(),
            _ => format!("{}({})", filter.name, codes.join(", ")),
        };
        let is_list = matches!(subject.kind, Type::Texts | Type::List);
        let unless_null = |kind| {
            let is_null = Typed::loose(format!("{} is null", subject.operand()), Type::Boolean);
            let null = Typed::tight("null", kind).present(Presence::UnlessNull);
            match subject.presence == Presence::Always && subject.kind != Type::Unknown {
                true => subject.filtered(&same, kind),
                false => Typed::choice(&is_null, &null, &subject.filtered(&same, kind)),
            }
        };
        Ok(match (filter.name, &arguments[..]) {
            ("default" | "d", []) => default(subject, &Typed::tight("''", Type::Text))?,
            ("default" | "d", [otherwise]) => default(subject, otherwise)?,
            ("default" | "d", [otherwise, if_false]) if if_false.code == "true" => {
                Typed::choice(&subject.clone().truth()?, &subject, otherwise)
            }
            ("upper" | "lower" | "capitalize" | "striptags", _) => subject
                .printed(&mut self.helpers)?
                .filtered(&same, Type::Text),
            ("date" | "dateFormat", _) => unless_null(Type::Text),
            ("date_modify", _) => unless_null(Type::Opaque),
            ("number_format", _) => subject.filtered(&same, Type::Text),
            ("filterCollection" | "sortCollection", _) => subject.filtered(&same, Type::List),
            ("column", [_]) => subject.filtered(&same, Type::List),
            ("length" | "count", [])
                if is_list || matches!(subject.kind, Type::Text | Type::Unknown) =>
            {
                subject.filtered("length", Type::Count)
            }
            ("replace", [old, new]) if is_text(new) && starts_with_word(&filter.args) => {
                let pair = format!("replace({{{}: {}}})", old.code, new.code);
                subject
                    .printed(&mut self.helpers)?
                    .filtered(&pair, Type::Text)
            }
            ("join", glue @ ([] | [_])) if glue.iter().all(is_text) => {
                let (items, item) = subject.items("_item", &mut self.helpers)?;
                let spelt = match item.kind {
                    Type::Text => items,
                    _ => items.filtered(
                        &format!("map(_item => {})", item.printed(&mut self.helpers)?.code),
                        Type::List,
                    ),
                };
                spelt.filtered(&same, Type::Text)
            }
            ("first" | "last", []) if is_list => {
                let (_, item) = subject.clone().items("null", &mut self.helpers)?;
                let end = subject.filtered(&same, item.kind);
                Typed::choice(
                    &subject,
                    &end,
                    &item.clone().present(item.presence.or(Presence::UnlessNull)),
                )
            }
            ("list", []) if is_list && subject.presence == Presence::Always => subject,
            _ => return Err(unlike()),
        })
    }

    pub fn test(&mut self, test: &Test) -> Outcome<Typed> {
        let (subject, arguments) = (self.value(&test.expr)?, self.positional(&test.args)?);
        let is_integer = subject.kind.is_integer() && subject.presence == Presence::Always;
        let rest = match (test.name, &arguments[..]) {
            ("odd" | "even", []) if is_integer => format!("is {}", test.name),
            ("startingwith", [start]) if is_text(&subject) && is_text(start) => {
                format!("starts with {}", start.operand())
            }
            ("endingwith", [end]) if is_text(&subject) && is_text(end) => {
                format!("ends with {}", end.operand())
            }
            _ => {
                return Err(refuse(&format!(
                    "the test `{}`, as it is used here,",
                    test.name
                )));
            }
        };
        Ok(Typed::loose(
            format!("{} {rest}", subject.operand()),
            Type::Boolean,
        ))
    }
}

/// Twig's own `default` also replaces what is empty or false, which a given argument's text never is.
fn default(subject: Typed, otherwise: &Typed) -> Outcome<Typed> {
    let (kind, presence) = (
        subject.kind.or(otherwise.kind),
        otherwise.presence.or(Presence::Always),
    );
    let is_argument = subject
        .code
        .strip_prefix("args.")
        .is_some_and(crate::template::scan::is_name);
    Ok(match subject.presence {
        Presence::Always => subject,
        _ if is_argument && subject.kind != Type::Boolean => subject
            .filtered(&format!("default({})", otherwise.code), kind)
            .present(presence),
        Presence::UnlessNull => {
            Typed::choice(&subject.is_defined()?, &subject, otherwise).present(presence)
        }
        _ => Typed::choice(&subject.is_defined()?, &subject, otherwise),
    })
}
