//! The limits on a template's nesting, work and output, which apply to every syntax.

use minijinja::Value;
use minijinja::value::ObjectRepr;

use super::error::{BoxedError, ErrorKind, Result, TemplateError};

/// A step is one operation, or this many bytes of text built, so steps bound time and memory.
pub const BYTES_PER_STEP: usize = 64;
const QUICK_STEPS: u64 = 8_000;
const FULL_STEPS: u64 = 8_000_000;

pub const MAX_TEXT: usize = 16 << 20;

// The next five keep recursion inside a 2 MB stack, even in an unoptimised build.
const MAX_NESTING: usize = 32;
const MAX_CHAIN: usize = 200;
pub const MAX_CALL_DEPTH: usize = 24;
/// The combined depth of chains, tags and calls.
pub const MAX_EVALUATION_DEPTH: usize = 400;
const MAX_VALUE_DEPTH: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A budget small enough to run on a thread that also serves other requests.
    Quick,
    Full,
}

impl Effort {
    pub(super) fn steps(self) -> u64 {
        match self {
            Self::Quick => QUICK_STEPS,
            Self::Full => FULL_STEPS,
        }
    }

    pub(super) fn exhausted(self) -> BoxedError {
        match self {
            Self::Quick => TemplateError::new(
                ErrorKind::NeedsFullEffort,
                "the template needs more than the quick budget",
            ),
            Self::Full => limit(format!(
                "rendering exceeded the work limit of {} million steps",
                FULL_STEPS / 1_000_000
            ))
            .hint(
                "loop over less, and print text as you go instead of collecting it in a variable",
            ),
        }
    }
}

/// The work and output that remain for one render, shared by all of the prompt's strings.
#[derive(Debug)]
pub struct Budget {
    effort: Effort,
    steps: u64,
    delivered: usize,
}

impl Budget {
    pub fn new(effort: Effort) -> Self {
        Self {
            effort,
            steps: effort.steps(),
            delivered: 0,
        }
    }

    pub(super) fn effort(&self) -> Effort {
        self.effort
    }

    /// Counts a finished string towards the prompt's result.
    pub(super) fn deliver(&mut self, bytes: usize) -> Result<()> {
        self.delivered += bytes;
        check_text(self.delivered)
    }
}

/// Counts work against a budget.
pub trait Meter {
    fn spend(&mut self, steps: usize) -> Result<()>;

    /// Call this before building a text of that many bytes.
    fn reserve(&mut self, bytes: usize) -> Result<()> {
        check_text(bytes)?;
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Adds to a text that is being built.
    fn append(&mut self, text: &mut String, more: &str) -> Result<()> {
        check_text(text.len() + more.len())?;
        self.spend(1 + more.len() / BYTES_PER_STEP)?;
        text.push_str(more);
        Ok(())
    }
}

impl Meter for Budget {
    #[inline]
    fn spend(&mut self, steps: usize) -> Result<()> {
        match self.steps.checked_sub(steps as u64) {
            Some(left) => {
                self.steps = left;
                Ok(())
            }
            None => Err(self.effort.exhausted()),
        }
    }
}

pub fn limit(message: impl Into<String>) -> BoxedError {
    TemplateError::new(ErrorKind::Limit, message)
}

#[inline]
pub fn check_text(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT {
        return Err(text_too_large());
    }
    Ok(())
}

pub fn text_too_large() -> BoxedError {
    limit(format!(
        "the rendered text exceeded the size limit of {} MiB",
        MAX_TEXT >> 20
    ))
}

/// `depth` counts open tags and open brackets together.
pub fn check_nesting(depth: usize) -> Result<()> {
    if depth > MAX_NESTING {
        let message = format!("tags and brackets exceed the nesting limit of {MAX_NESTING} levels");
        return Err(limit(message).hint("move the inner part to a `set` or a macro"));
    }
    Ok(())
}

/// `links` counts operators, filters and lookups that each take the result of another.
pub fn check_chain(links: usize) -> Result<()> {
    if links > MAX_CHAIN {
        let message = format!("the expression exceeds the length limit of {MAX_CHAIN} operations");
        return Err(limit(message).hint("split it up with `set`"));
    }
    Ok(())
}

pub fn calls_too_deep() -> BoxedError {
    limit(format!(
        "macros and includes exceed the recursion limit of {MAX_CALL_DEPTH} levels"
    ))
    .hint("does one of them call itself without end?")
}

/// Charges for visiting all of a value, and returns its approximate length as text.
///
/// Call this when putting one container into another. It keeps values from growing too deep to
/// print, compare or drop, or too large to walk because they share their parts.
pub fn charge_size(value: &Value, meter: &mut dyn Meter) -> Result<usize> {
    charge_size_with(value, meter, &|_| Ok(()))
}

/// As [`charge_size`], and also calls `check` on each container.
pub fn charge_size_with(
    value: &Value,
    meter: &mut dyn Meter,
    check: &dyn Fn(&Value) -> Result<()>,
) -> Result<usize> {
    fn walk(
        value: &Value,
        depth: usize,
        meter: &mut dyn Meter,
        check: &dyn Fn(&Value) -> Result<()>,
    ) -> Result<usize> {
        let Some(object) = value.as_object() else {
            return Ok(value.as_str().map_or(4, str::len));
        };
        if depth >= MAX_VALUE_DEPTH {
            return Err(limit(format!(
                "a list or map exceeds the depth limit of {MAX_VALUE_DEPTH} levels"
            )));
        }
        check(value)?;
        meter.spend(1 + object.enumerator_len().unwrap_or(0) / 2)?;
        let mut bytes = 2;
        if object.repr() == ObjectRepr::Map {
            for (key, item) in object.try_iter_pairs().into_iter().flatten() {
                bytes += walk(&key, depth + 1, meter, check)?;
                bytes += walk(&item, depth + 1, meter, check)?;
            }
        } else {
            for item in object.try_iter().into_iter().flatten() {
                bytes += walk(&item, depth + 1, meter, check)?;
            }
        }
        Ok(bytes)
    }
    walk(value, 0, meter, check)
}
