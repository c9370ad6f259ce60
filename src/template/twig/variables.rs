//! The variables of a render: a stack in which a later name shadows an earlier one.

use std::borrow::Cow;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Object, ObjectRepr};

use crate::template::error::Result;
use crate::template::limits::{BYTES_PER_STEP, Budget, Meter};

pub enum Slot {
    /// Undefined stands for a name that is not set.
    Value(Value),
    /// A string that has only been appended to since it was last read.
    Appendable(String),
}

impl Slot {
    pub fn materialize(&mut self, budget: &mut Budget) -> Result<Value> {
        let value = match self {
            Self::Value(value) => return Ok(value.clone()),
            Self::Appendable(text) => budget.reserve(text.len()).map(|()| Value::from(&*text))?,
        };
        *self = Self::Value(value.clone());
        Ok(value)
    }
}

#[derive(Default)]
pub struct Variables<'a> {
    stack: Vec<(Cow<'a, str>, Slot)>,
}

impl<'a> Variables<'a> {
    pub fn len(&self) -> usize {
        self.stack.len()
    }

    pub fn truncate(&mut self, length: usize) {
        self.stack.truncate(length);
    }

    pub fn push(&mut self, name: impl Into<Cow<'a, str>>, value: Value) {
        self.stack.push((name.into(), Slot::Value(value)));
    }

    pub fn replace(&mut self, at: usize, value: Value) {
        self.stack[at].1 = Slot::Value(value);
    }

    pub fn slot(&mut self, name: &str, budget: &mut Budget) -> Result<Option<&mut Slot>> {
        budget.spend(self.len() * (1 + name.len() / BYTES_PER_STEP) / 16)?;
        let found = self.stack.iter_mut().rfind(|(own, _)| own == name);
        Ok(found.map(|(_, slot)| slot))
    }

    pub fn get(&mut self, name: &str, budget: &mut Budget) -> Result<Option<Value>> {
        let value = self
            .slot(name, budget)?
            .map(|slot| slot.materialize(budget));
        Ok(value.transpose()?.filter(|value| !value.is_undefined()))
    }

    pub fn set(&mut self, name: &'a str, value: Value, budget: &mut Budget) -> Result<()> {
        match self.slot(name, budget)? {
            Some(slot) => *slot = Slot::Value(value),
            None => self.push(name, value),
        }
        Ok(())
    }

    pub fn copy(&mut self, budget: &mut Budget) -> Result<Self> {
        let mut copy = Self::default();
        for (name, slot) in &mut self.stack {
            budget.spend(1 + name.len() / BYTES_PER_STEP)?;
            copy.push(name.clone(), slot.materialize(budget)?);
        }
        Ok(copy)
    }
}

/// The value of `loop` in one iteration.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub index: usize,
    pub length: usize,
    pub parent: Parent,
}

/// The value of `loop.parent`: the id under which the renderer keeps those variables.
///
/// Holding them here would let a stored `loop` build a chain too deep to drop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parent(pub usize);

impl Loop {
    pub fn attribute(self, name: &str) -> Option<Value> {
        let left = self.length as i64 - self.index as i64;
        Some(match name {
            "index" => (self.index + 1).into(),
            "index0" => self.index.into(),
            "revindex" => left.into(),
            "revindex0" => (left - 1).into(),
            "first" => (self.index == 0).into(),
            "last" => (left == 1).into(),
            "length" => self.length.into(),
            "parent" => Value::from_object(self.parent),
            _ => return None,
        })
    }
}

impl Object for Loop {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

impl Object for Parent {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}
