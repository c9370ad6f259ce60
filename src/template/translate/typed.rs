//! A piece of Twig with what is known of its value, and the Twig that gives it Jinja's meaning.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::{attribute, cannot, quoted};
use crate::prompt::{Argument, ArgumentKind, Syntax};
use crate::template::error::{Fault, Outcome};
use crate::template::php::array;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Text,
    /// From 0 and far from overflow.
    Count,
    Integer,
    TextOrInteger,
    Boolean,
    Texts,
    /// A list of anything.
    List,
    Loop,
    /// Content: any value that a file can hold.
    Unknown,
    /// Only fit to be an argument of a builtin that both syntaxes share.
    Opaque,
}

impl Type {
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Count | Self::Integer)
    }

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Always,
    /// Undefined in Jinja exactly where it is null in Twig.
    UnlessNull,
    /// An attribute, which both find defined or not alike.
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
    /// Each fails by calling a macro that is not there, whose name says what is wrong.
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
pub struct Typed {
    pub code: String,
    /// Whether it needs brackets to be an operand.
    is_loose: bool,
    pub kind: Type,
    pub presence: Presence,
}

pub fn refuse(what: &str) -> Fault {
    cannot(what, Syntax::Twig)
}

impl Typed {
    pub fn tight(code: impl Into<String>, kind: Type) -> Self {
        Self {
            code: code.into(),
            is_loose: false,
            kind,
            presence: Presence::Always,
        }
    }

    pub fn loose(code: String, kind: Type) -> Self {
        Self {
            is_loose: true,
            ..Self::tight(code, kind)
        }
    }

    pub fn present(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    pub fn operand(&self) -> String {
        match self.is_loose {
            true => format!("({})", self.code),
            false => self.code.clone(),
        }
    }

    pub fn filtered(&self, filter: &str, kind: Type) -> Self {
        Self::tight(format!("{}|{filter}", self.operand()), kind)
    }

    pub fn argument(argument: &Argument) -> Outcome<Self> {
        let kind = match argument.kind {
            ArgumentKind::String => Type::Text,
            ArgumentKind::Integer => Type::Integer,
            ArgumentKind::Boolean => Type::Boolean,
            ArgumentKind::Number => return Err(refuse("an argument of type `number`")),
        };
        let presence = match argument.required || argument.default.is_some() {
            true => Presence::Always,
            false => Presence::UnlessNull,
        };
        Ok(Self::tight(attribute("args", &argument.name), kind).present(presence))
    }

    pub fn constant(value: &Value) -> Outcome<Self> {
        Ok(
            match (value.kind(), value.as_i64().filter(|_| value.is_integer())) {
                (ValueKind::String, _) => {
                    Self::tight(quoted(value.as_str().unwrap_or_default()), Type::Text)
                }
                (ValueKind::Bool, _) => Self::tight(value.is_true().to_string(), Type::Boolean),
                (_, Some(count @ 0..1_000_000_000)) => Self::tight(count.to_string(), Type::Count),
                (_, Some(integer)) if integer != i64::MIN => {
                    Self::loose(integer.to_string(), Type::Integer)
                }
                (ValueKind::Seq, _) if !value.is_tuple() => {
                    let items = array::iter(value).map(|(_, item)| Self::constant(&item));
                    Self::list(&items.collect::<Outcome<Vec<_>>>()?)
                }
                (ValueKind::Map, _) => {
                    let entries =
                        array::iter(value).map(|(key, item)| Ok((key, Self::constant(&item)?)));
                    Self::map(&entries.collect::<Outcome<Vec<_>>>()?)?
                }
                _ => return Err(refuse("this constant")),
            },
        )
    }

    pub fn list(items: &[Self]) -> Self {
        let all = |test: fn(&Self) -> bool| items.iter().all(test);
        let kind = match () {
            _ if all(|item| item.kind == Type::Text && item.presence == Presence::Always) => {
                Type::Texts
            }
            _ if all(|item| item.kind.or(Type::Unknown) == Type::Unknown) => Type::List,
            _ => Type::Opaque,
        };
        let codes: Vec<&str> = items.iter().map(|item| &*item.code).collect();
        Self::tight(format!("[{}]", codes.join(", ")), kind)
    }

    pub fn map(entries: &[(Value, Self)]) -> Outcome<Self> {
        let entry = |(key, item): &(Value, Self)| {
            let name = key
                .as_str()
                .filter(|name| name.starts_with(char::is_alphabetic));
            let name = name.ok_or_else(|| refuse("a key that is not a word"))?;
            Ok(format!("{}: {}", quoted(name), item.code))
        };
        let entries = entries.iter().map(entry).collect::<Outcome<Vec<_>>>()?;
        Ok(Self::tight(
            format!("{{{}}}", entries.join(", ")),
            Type::Opaque,
        ))
    }

    /// As Jinja prints it, or null.
    pub fn printed(self, helpers: &mut Helpers) -> Outcome<Self> {
        let code = self.operand();
        Ok(match self.kind {
            Type::Text | Type::Count | Type::Integer | Type::TextOrInteger => self,
            Type::Boolean if self.presence == Presence::Always => {
                Self::loose(format!("{code} ? 'true' : 'false'"), Type::Text)
            }
            Type::Boolean => Self::loose(
                format!("{code} is null ? null : ({code} ? 'true' : 'false')"),
                Type::Text,
            ),
            Type::Unknown => {
                helpers.text = true;
                Self::tight(format!("_self.text({})", self.code), Type::Opaque)
            }
            _ => return Err(refuse("printing a whole list or map")),
        })
    }

    /// Whether Jinja takes it as true. Unlike Twig, it does so for `'0'`.
    pub fn truth(self) -> Outcome<Self> {
        let code = self.operand();
        Ok(match self.kind {
            Type::Text => Self::loose(format!("{code} is not empty"), Type::Boolean),
            Type::TextOrInteger | Type::Unknown => {
                Self::loose(format!("{code} or {code} is same as('0')"), Type::Boolean)
            }
            Type::Opaque => return Err(refuse("testing this value")),
            _ => self,
        })
    }

    /// The list that Jinja would loop over, and an item of it under the name `item`.
    pub fn items(self, item: &str, helpers: &mut Helpers) -> Outcome<(Self, Self)> {
        let unknown = Self::tight(item, Type::Unknown).present(Presence::Unknown);
        match self.kind {
            Type::Texts => Ok((self, Self::tight(item, Type::Text))),
            Type::List => Ok((self, unknown)),
            Type::Unknown => {
                helpers.list = true;
                let code = format!("_self.check_list({}) ?: {}", self.code, self.operand());
                Ok((Self::loose(code, Type::List), unknown))
            }
            _ => Err(refuse("looping over anything but a list")),
        }
    }

    pub fn is_defined(&self) -> Outcome<Self> {
        Ok(match self.presence {
            Presence::Always => Self::tight("true", Type::Boolean),
            Presence::UnlessNull => {
                Self::loose(format!("{} is not null", self.operand()), Type::Boolean)
            }
            Presence::AsAttribute => {
                Self::loose(format!("{} is defined", self.code), Type::Boolean)
            }
            Presence::Unknown => return Err(refuse("asking whether this value is defined")),
        })
    }

    pub fn choice(condition: &Self, then: &Self, otherwise: &Self) -> Self {
        let code = format!(
            "{} ? {} : {}",
            condition.operand(),
            then.operand(),
            otherwise.operand()
        );
        Self::loose(code, then.kind.or(otherwise.kind))
            .present(then.presence.or(otherwise.presence))
    }
}
