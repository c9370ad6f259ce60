//! Merges the callers who get the same reply, and marks how the others differ.

use std::mem::take;

use super::column::Column;
use super::diff;
use crate::access::Caller;
use crate::tui::theme::StyleRole;

/// Words are marked against at most this many other columns, to bound the time.
const MAX_COMPARED: usize = 8;

/// Keeps one column for each set of callers who get the same reply. It is the column of `preferred`
/// if that caller is in the set, and otherwise the first.
pub fn merge<T: PartialEq>(columns: Vec<(Column, T)>, preferred: &Caller) -> Vec<Column> {
    let mut merged: Vec<(Column, T)> = Vec::new();
    for (mut column, gets) in columns {
        match merged.iter_mut().find(|(_, other)| *other == gets) {
            Some((same, _)) => {
                same.callers.push(column.caller.clone());
                if column.caller == *preferred {
                    column.callers = take(&mut same.callers);
                    *same = column;
                }
            }
            None => merged.push((column, gets)),
        }
    }
    merged.into_iter().map(|(column, _)| column).collect()
}

/// Marks what differs among the callers who get the prompt.
pub fn mark_differences(columns: &mut [Column]) {
    let served = columns.iter().filter(|column| column.is_rendered());
    let texts: Vec<String> = (served.take(MAX_COMPARED))
        .map(|column| column.pager.page.text.clone())
        .collect();
    let served = columns.iter_mut().filter(|column| column.is_rendered());
    for (index, column) in served.enumerate() {
        column.differences = diff::words(&column.pager.page.text, texts.iter().map(String::as_str));
        column.verdict = match index {
            0 => ("allowed", StyleRole::Good),
            _ => ("differs", StyleRole::Warning),
        };
    }
}
