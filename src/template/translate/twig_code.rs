//! Generated Twig code with its static type, and conversions that make it behave as in Jinja.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::output::{attribute, no_equivalent, quoted};
use crate::prompt::{Argument, ArgumentKind, Syntax};
use crate::template::error::{BoxedError, Result};
use crate::template::php::array;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Text,
    /// An integer that is not negative, and is too small to overflow.
    Count,
    Integer,
    TextOrInteger,
    Boolean,
    TextList,
    /// A list of anything.
    List,
    Loop,
    /// Content: any value that a file can hold.
    Unknown,
    /// A value that may only be passed to a builtin that both syntaxes share.
    Opaque,
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Count | Self::Integer)
    }

    /// The type of a value that has either of two types.
    pub fn or(self, other: Self) -> Self {
        let prints_alike =
            |it: Self| it.is_integer() || matches!(it, Self::Text | Self::TextOrInteger);
        let is_data = |it: Self| !matches!(it, Self::Loop | Self::Opaque);
        match self {
            _ if self == other => self,
            _ if self.is_integer() && other.is_integer() => Self::Integer,
            _ if prints_alike(self) && prints_alike(other) => Self::TextOrInteger,
            _ if is_data(self) && is_data(other) => Self::Unknown,
            _ => Self::Opaque,
        }
    }
}

/// When a value is defined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Always,
    /// Undefined in Jinja exactly where it is null in Twig.
    UnlessNull,
    /// An attribute, for which `is defined` gives the same answer in both syntaxes.
    AsAttribute,
    Unknown,
}

impl Presence {
    /// Once the value is stored or passed on, Twig can't tell undefined from null.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Always, Self::Always) => Self::Always,
            (Self::Always | Self::UnlessNull, Self::Always | Self::UnlessNull) => Self::UnlessNull,
            _ => Self::Unknown,
        }
    }
}

/// The macros that a translation calls, to be defined at its end.
#[derive(Default)]
pub struct Helpers {
    text: bool,
    list: bool,
}

impl Helpers {
    /// Twig has no way to raise an error, so each macro calls a missing one that names the problem.
    pub fn definitions(&self) -> String {
        const TEXT: &str = "{% macro text(value) %}\
            {% if value is null or value is not iterable and value is same as(value ~ '') %}{{ value }}\
            {% elseif value|json_encode matches '/^(true|false|[-.0-9]+)$/' %}\
            {{ value|json_encode(constant('JSON_PRESERVE_ZERO_FRACTION')) }}\
            {% else %}{{ _self.this_value_cannot_be_printed() }}{% endif %}{% endmacro %}";
        const LIST: &str = "{% macro check_list(value) %}\
            {% if value is not null and (value is not iterable or value|keys != value|keys|keys) %}\
            {{ _self.this_value_is_not_a_list() }}{% endif %}{% endmacro %}";
        [
            if self.text { TEXT } else { "" },
            if self.list { LIST } else { "" },
        ]
        .concat()
    }
}

#[derive(Clone, Debug)]
pub struct TwigCode {
    pub code: String,
    /// Whether it needs parentheses when used as an operand.
    needs_parentheses: bool,
    pub kind: Type,
    pub presence: Presence,
}

pub fn not_in_twig(what: &str) -> BoxedError {
    no_equivalent(what, Syntax::Twig)
}

impl TwigCode {
    /// Code that needs no parentheses as an operand, such as a name or a call.
    pub fn atom(code: impl Into<String>, kind: Type) -> Self {
        Self {
            code: code.into(),
            needs_parentheses: false,
            kind,
            presence: Presence::Always,
        }
    }

    /// Code with an operator at its top level.
    pub fn compound(code: String, kind: Type) -> Self {
        Self {
            needs_parentheses: true,
            ..Self::atom(code, kind)
        }
    }

    /// A value from content, which may have any type or be missing.
    pub fn unknown(code: impl Into<String>) -> Self {
        Self::atom(code, Type::Unknown).with_presence(Presence::Unknown)
    }

    pub fn boolean(code: String) -> Self {
        Self::compound(code, Type::Boolean)
    }

    /// Whether it is certainly defined and of this type.
    pub fn is_always(&self, kind: Type) -> bool {
        self.kind == kind && self.presence == Presence::Always
    }

    pub fn comma_separated(items: &[Self]) -> String {
        Vec::from_iter(items.iter().map(|item| &*item.code)).join(", ")
    }

    pub fn with_presence(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    pub fn operand(&self) -> String {
        match self.needs_parentheses {
            true => format!("({})", self.code),
            false => self.code.clone(),
        }
    }

    pub fn filtered(&self, filter: &str, kind: Type) -> Self {
        Self::atom(format!("{}|{filter}", self.operand()), kind)
    }

    pub fn argument(argument: &Argument) -> Result<Self> {
        let kind = match argument.kind {
            ArgumentKind::String => Type::Text,
            ArgumentKind::Integer => Type::Integer,
            ArgumentKind::Boolean => Type::Boolean,
            ArgumentKind::Number => return Err(not_in_twig("an argument of type `number`")),
        };
        let presence = match argument.required || argument.default.is_some() {
            true => Presence::Always,
            false => Presence::UnlessNull,
        };
        Ok(Self::atom(attribute("args", &argument.name), kind).with_presence(presence))
    }

    pub fn constant(value: &Value) -> Result<Self> {
        let integer = value.as_i64().filter(|_| value.is_integer());
        Ok(match (value.kind(), integer) {
            (ValueKind::String, _) => {
                Self::atom(quoted(value.as_str().unwrap_or_default()), Type::Text)
            }
            (ValueKind::Bool, _) => Self::atom(value.is_true().to_string(), Type::Boolean),
            (_, Some(count @ 0..1_000_000_000)) => Self::atom(count.to_string(), Type::Count),
            (_, Some(integer)) if integer != i64::MIN => {
                Self::compound(integer.to_string(), Type::Integer)
            }
            (ValueKind::Seq, _) if !value.is_tuple() => {
                let items = array::iter(value).map(|(_, item)| Self::constant(&item));
                Self::list(&items.collect::<Result<Vec<_>>>()?)
            }
            (ValueKind::Map, _) => {
                let entries =
                    array::iter(value).map(|(key, item)| Ok((key, Self::constant(&item)?)));
                Self::map(&entries.collect::<Result<Vec<_>>>()?)?
            }
            _ => return Err(not_in_twig("this constant")),
        })
    }

    pub fn list(items: &[Self]) -> Self {
        let all = |test: fn(&Self) -> bool| items.iter().all(test);
        let kind = match () {
            _ if all(|item| item.is_always(Type::Text)) => Type::TextList,
            _ if all(|item| item.kind.or(Type::Unknown) == Type::Unknown) => Type::List,
            _ => Type::Opaque,
        };
        Self::atom(format!("[{}]", Self::comma_separated(items)), kind)
    }

    pub fn map(entries: &[(Value, Self)]) -> Result<Self> {
        let entry = |(key, item): &(Value, Self)| {
            let name = key
                .as_str()
                .filter(|name| name.starts_with(char::is_alphabetic));
            let name = name.ok_or_else(|| not_in_twig("a key that is not a word"))?;
            Ok(format!("{}: {}", quoted(name), item.code))
        };
        let entries = entries.iter().map(entry).collect::<Result<Vec<_>>>()?;
        let code = format!("{{{}}}", entries.join(", "));
        Ok(Self::atom(code, Type::Opaque))
    }

    /// Code that prints the value as Jinja does. A missing value stays null.
    pub fn printed(self, helpers: &mut Helpers) -> Result<Self> {
        let code = self.operand();
        Ok(match self.kind {
            Type::Text | Type::Count | Type::Integer | Type::TextOrInteger => self,
            Type::Boolean if self.presence == Presence::Always => {
                Self::compound(format!("{code} ? 'true' : 'false'"), Type::Text)
            }
            Type::Boolean => Self::compound(
                format!("{code} is null ? null : ({code} ? 'true' : 'false')"),
                Type::Text,
            ),
            Type::Unknown => {
                helpers.text = true;
                Self::atom(format!("_self.text({})", self.code), Type::Opaque)
            }
            _ => return Err(not_in_twig("printing a whole list or map")),
        })
    }

    /// Code that tests the value as Jinja does, where `'0'` is true.
    pub fn into_condition(self) -> Result<Self> {
        let code = self.operand();
        Ok(match self.kind {
            Type::Text => Self::boolean(format!("{code} is not empty")),
            Type::TextOrInteger | Type::Unknown => {
                Self::boolean(format!("{code} or {code} is same as('0')"))
            }
            Type::Opaque => return Err(not_in_twig("testing this value")),
            _ => self,
        })
    }

    /// The list that Jinja would loop over, and an item of it under the name `item`.
    pub fn items(self, item: &str, helpers: &mut Helpers) -> Result<(Self, Self)> {
        let unknown = Self::unknown(item);
        match self.kind {
            Type::TextList => Ok((self, Self::atom(item, Type::Text))),
            Type::List => Ok((self, unknown)),
            Type::Unknown => {
                helpers.list = true;
                let code = format!("_self.check_list({}) ?: {}", self.code, self.operand());
                Ok((Self::compound(code, Type::List), unknown))
            }
            _ => Err(not_in_twig("looping over anything but a list")),
        }
    }

    pub fn is_defined(&self) -> Result<Self> {
        Ok(match self.presence {
            Presence::Always => Self::atom("true", Type::Boolean),
            Presence::UnlessNull => Self::boolean(format!("{} is not null", self.operand())),
            Presence::AsAttribute => Self::boolean(format!("{} is defined", self.code)),
            Presence::Unknown => return Err(not_in_twig("asking whether this value is defined")),
        })
    }

    pub fn conditional(condition: &Self, then: &Self, otherwise: &Self) -> Self {
        let [test, yes, no] = [condition, then, otherwise].map(Self::operand);
        let code = format!("{test} ? {yes} : {no}");
        Self::compound(code, then.kind.or(otherwise.kind))
            .with_presence(then.presence.or(otherwise.presence))
    }
}
