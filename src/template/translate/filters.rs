//! Translates Jinja's filters and tests to Twig.

use crate::template::jinja::ast::{CallArg, Filter, Test};

use super::output::attribute;
use super::statements::Translator;
use super::twig_code::{Presence, TwigCode, Type, not_in_twig};
use crate::template::error::{BoxedError, Result};

/// Whether the first argument is a string literal that is not empty.
fn starts_with_literal(arguments: &[CallArg]) -> bool {
    let is_word = |value: minijinja::Value| value.as_str().is_some_and(|text| !text.is_empty());
    matches!(arguments, [CallArg::Pos(first), ..] if first.as_const().is_some_and(is_word))
}

fn unsupported_use(kind: &str, name: &str) -> BoxedError {
    not_in_twig(&format!("the {kind} `{name}`, as it is used here,"))
}

impl Translator<'_> {
    pub fn filter(&mut self, filter: &Filter) -> Result<TwigCode> {
        let unsupported = || unsupported_use("filter", filter.name);
        let subject = self.value(filter.expr.as_ref().ok_or_else(unsupported)?)?;
        if let ("map", [CallArg::Kwarg("attribute", name)]) = (filter.name, &filter.args[..]) {
            let name = name
                .as_const()
                .and_then(|name| name.as_str().map(str::to_owned));
            let name = name.filter(|name| name.chars().all(|c| c.is_alphabetic() || c == '_'));
            let read = attribute("_item", &name.ok_or_else(unsupported)?);
            let (items, _) = subject.items("_item", &mut self.helpers)?;
            return Ok(items.filtered(&format!("map(_item => {read})"), Type::List));
        }
        let arguments = self.positional(&filter.args)?;
        let same_call = match arguments[..] {
            [] => filter.name.to_owned(),
            _ => format!("{}({})", filter.name, TwigCode::comma_separated(&arguments)),
        };
        let is_list = matches!(subject.kind, Type::TextList | Type::List);
        let unless_null = |kind| {
            let is_null = TwigCode::boolean(format!("{} is null", subject.operand()));
            let null = TwigCode::atom("null", kind).with_presence(Presence::UnlessNull);
            match subject.presence == Presence::Always && subject.kind != Type::Unknown {
                true => subject.filtered(&same_call, kind),
                false => {
                    TwigCode::conditional(&is_null, &null, &subject.filtered(&same_call, kind))
                }
            }
        };
        Ok(match (filter.name, &arguments[..]) {
            ("default" | "d", []) => default(subject, &TwigCode::atom("''", Type::Text))?,
            ("default" | "d", [otherwise]) => default(subject, otherwise)?,
            ("default" | "d", [otherwise, if_false]) if if_false.code == "true" => {
                TwigCode::conditional(&subject.clone().into_condition()?, &subject, otherwise)
            }
            ("upper" | "lower" | "capitalize" | "striptags", _) => subject
                .printed(&mut self.helpers)?
                .filtered(&same_call, Type::Text),
            ("date" | "dateFormat", _) => unless_null(Type::Text),
            ("date_modify", _) => unless_null(Type::Opaque),
            ("number_format", _) => subject.filtered(&same_call, Type::Text),
            ("filterCollection" | "sortCollection", _) => subject.filtered(&same_call, Type::List),
            ("column", [_]) => subject.filtered(&same_call, Type::List),
            ("length" | "count", [])
                if is_list || matches!(subject.kind, Type::Text | Type::Unknown) =>
            {
                subject.filtered("length", Type::Count)
            }
            ("replace", [old, new])
                if new.is_always(Type::Text) && starts_with_literal(&filter.args) =>
            {
                let pair = format!("replace({{{}: {}}})", old.code, new.code);
                subject
                    .printed(&mut self.helpers)?
                    .filtered(&pair, Type::Text)
            }
            ("join", glue @ ([] | [_])) if glue.iter().all(|it| it.is_always(Type::Text)) => {
                let (items, item) = subject.items("_item", &mut self.helpers)?;
                let printed_items = match item.kind {
                    Type::Text => items,
                    _ => items.filtered(
                        &format!("map(_item => {})", item.printed(&mut self.helpers)?.code),
                        Type::List,
                    ),
                };
                printed_items.filtered(&same_call, Type::Text)
            }
            ("first" | "last", []) if is_list => {
                let (_, item) = subject.clone().items("null", &mut self.helpers)?;
                let end = subject.filtered(&same_call, item.kind);
                let presence = item.presence.or(Presence::UnlessNull);
                TwigCode::conditional(&subject, &end, &item.with_presence(presence))
            }
            ("list", []) if is_list && subject.presence == Presence::Always => subject,
            _ => return Err(unsupported()),
        })
    }

    pub fn test(&mut self, test: &Test) -> Result<TwigCode> {
        let (subject, arguments) = (self.value(&test.expr)?, self.positional(&test.args)?);
        let is_integer = subject.kind.is_integer() && subject.presence == Presence::Always;
        let is_text = subject.is_always(Type::Text);
        let rest = match (test.name, &arguments[..]) {
            ("odd" | "even", []) if is_integer => format!("is {}", test.name),
            ("startingwith", [start]) if is_text && start.is_always(Type::Text) => {
                format!("starts with {}", start.operand())
            }
            ("endingwith", [end]) if is_text && end.is_always(Type::Text) => {
                format!("ends with {}", end.operand())
            }
            _ => return Err(unsupported_use("test", test.name)),
        };
        Ok(TwigCode::boolean(format!("{} {rest}", subject.operand())))
    }
}

/// Twig's `default` also replaces empty and false values, so it is used only for arguments that
/// can't be either.
fn default(subject: TwigCode, otherwise: &TwigCode) -> Result<TwigCode> {
    let kind = subject.kind.or(otherwise.kind);
    let presence = otherwise.presence.or(Presence::Always);
    let is_argument = subject
        .code
        .strip_prefix("args.")
        .is_some_and(crate::template::lexer::is_name);
    Ok(match subject.presence {
        Presence::Always => subject,
        _ if is_argument && subject.kind != Type::Boolean => subject
            .filtered(&format!("default({})", otherwise.code), kind)
            .with_presence(presence),
        Presence::UnlessNull => TwigCode::conditional(&subject.is_defined()?, &subject, otherwise)
            .with_presence(presence),
        _ => TwigCode::conditional(&subject.is_defined()?, &subject, otherwise),
    })
}
