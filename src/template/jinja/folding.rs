//! Bounds what minijinja works out while it compiles, when it has no fuel to run out of.
//!
//! It repeats a constant list lazily, whatever the count, and then walks it for `in` or `==`.

use std::ops::Range;

use minijinja::machinery::Token;

use crate::template::error::Outcome;
use crate::template::limits::limit;

const MAX_REPEATED: u64 = 4 << 20;

/// Constants and operators with no variable or comma between them.
#[derive(Clone, Copy, Default)]
struct Run {
    list_bytes: u64,
    /// No number that the run can make is larger. It is 0 until there is an operand.
    largest: u64,
    repeats: bool,
}

impl Run {
    fn number(&mut self, size: u64) {
        self.largest = self.largest.max(1).saturating_mul(size);
    }
}

#[derive(Default)]
pub struct Folding {
    run: Run,
    /// The run around each open bracket, and where it starts if it is a list.
    outer: Vec<(Run, Option<usize>)>,
    follows_value: bool,
    repeated: u64,
}

impl Folding {
    pub fn token(&mut self, token: &Token, range: Range<usize>) -> Outcome<()> {
        use Token::*;
        let is_keyword = matches!(token, Ident("and" | "or" | "not" | "in"));
        match token {
            ParenOpen | BracketOpen | BraceOpen => {
                let is_list = matches!(token, BracketOpen) && !self.follows_value;
                let around = std::mem::take(&mut self.run);
                self.outer.push((around, is_list.then_some(range.start)));
            }
            ParenClose => {
                let inner = self.run;
                self.run = self.outer.pop().unwrap_or_default().0;
                self.run.list_bytes += inner.list_bytes;
                self.run.repeats |= inner.repeats;
                self.run.number(inner.largest.max(1));
            }
            BracketClose | BraceClose => {
                self.end_run()?;
                let (around, start) = self.outer.pop().unwrap_or_default();
                self.run = around;
                if let Some(start) = start {
                    self.run.list_bytes += (range.end - start) as u64;
                    self.run.number(1);
                }
            }
            Int(number) => self.run.number((*number).max(2)),
            Ident("true" | "True" | "false" | "False" | "none" | "None") => self.run.number(2),
            Float(_) | Int128(_) | Pow | Div | FloorDiv => self.run.number(u64::MAX),
            Mul => self.run.repeats |= self.run.largest > 0,
            Ident(_) if is_keyword => {}
            Ident(_) | Comma | VariableEnd | BlockEnd => self.end_run()?,
            _ => {}
        }
        self.follows_value = match token {
            // After these, a bracket opens a list.
            Ident("if" | "elif" | "else" | "include" | "import" | "from" | "do") => false,
            Ident(_) => !is_keyword,
            _ => matches!(token, ParenClose | BracketClose | BraceClose),
        };
        Ok(())
    }

    fn end_run(&mut self) -> Outcome<()> {
        let run = std::mem::take(&mut self.run);
        if run.repeats {
            let bytes = run.list_bytes.saturating_mul(run.largest);
            self.repeated = self.repeated.saturating_add(bytes);
        }
        if self.repeated > MAX_REPEATED {
            let mebibytes = MAX_REPEATED >> 20;
            let message = format!("a repeated list may pass the size limit of {mebibytes} MiB");
            return Err(limit(message).hint("`set` a variable to the count first"));
        }
        Ok(())
    }
}
