//! Limits the constant lists that minijinja repeats while it compiles, when no fuel is counted.
//!
//! It repeats a list lazily, whatever the count, and then walks all of it for `in` or `==`.

use minijinja::Value;
use minijinja::machinery::ast::{BinOpKind, Expr};

use super::type_check::{Step, range_of};
use crate::template::error::Result;
use crate::template::limits::{Budget, Effort, charge_size, limit};

const MAX_REPEATED_BYTES: usize = 4 << 20;

/// Inner expressions come first in `steps`, so each is within the limit before it is evaluated.
pub fn check(steps: &[Step]) -> Result<()> {
    let mut total: usize = 0;
    for step in steps {
        if let Step::Value(product @ Expr::BinOp(it)) = step
            && matches!(it.op, BinOpKind::Mul)
            && let (Some(left), Some(right)) = (it.left.as_const(), it.right.as_const())
        {
            let bytes = repeated_bytes(&left, &right).or_else(|| repeated_bytes(&right, &left));
            total = total.saturating_add(bytes.unwrap_or(0));
            if total > MAX_REPEATED_BYTES {
                let mebibytes = MAX_REPEATED_BYTES >> 20;
                let message = format!("repeated lists exceed the size limit of {mebibytes} MiB");
                let error = limit(message).hint("`set` a variable to the count first");
                return Err(error.at(range_of(product)));
            }
        }
    }
    Ok(())
}

fn repeated_bytes(list: &Value, count: &Value) -> Option<usize> {
    list.as_object()?;
    let count = usize::try_from(count.clone()).ok()?;
    let bytes = charge_size(list, &mut Budget::new(Effort::Full)).unwrap_or(usize::MAX);
    Some(bytes.max(list.len().unwrap_or(0)).saturating_mul(count))
}
