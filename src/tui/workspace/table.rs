//! What each column of the list's table says about a row, and how it sorts the rows.

use std::cmp::Reverse;

use super::sort::{Column, Sort};
use super::{Pane, Workspace};
use crate::access::{Gate, Persona, decide};
use crate::diff::Kind;
use crate::text::counted;
use crate::tui::file_kind::{FileKind, skill_file};
use crate::tui::theme::StyleRole::{self, Error, Function, Good, Keyword, Muted, Text, Warning};
use crate::tui::work::{Counts, Item, Row};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SortKey<'a> {
    Text(&'a str),
    Position(usize),
    Amount(Reverse<usize>),
    Problems(Reverse<Counts>),
}

/// The saved file's access level: the full word, its short form, and their style.
pub fn access_label(gate: &Gate) -> (&'static str, &'static str, StyleRole) {
    match gate.level() {
        Some(Persona::Public) => ("public", "pub", Good),
        Some(Persona::Authenticated) => ("authenticated", "auth", Function),
        Some(Persona::Admin) => ("admin", "adm", Keyword),
        None if matches!(gate, Gate::Disabled | Gate::Shadowed(_)) => ("off", "off", Muted),
        None => ("error", "err", Error),
    }
}

/// The style of a row's mark for having changed since git's HEAD.
pub fn change_role(kind: Kind) -> StyleRole {
    match kind {
        Kind::Widened | Kind::Breaking => Error,
        _ => StyleRole::Accent,
    }
}

impl Workspace {
    /// The problems in a file, or in all the files of a folder.
    pub fn problems(&self, row: &Row) -> Counts {
        let mut counts = self.checks.report.counts(row.scope());
        // The finding itself is in the partial's file.
        let is_broken = |entry| self.snapshot.partial_error(entry).is_some();
        if counts.errors == 0 && row.entry().is_some_and(|entry| is_broken(entry)) {
            counts.errors = 1;
        }
        counts
    }

    /// Whether the previewed caller has no access to the saved file.
    pub fn is_hidden(&self, row: &Row) -> bool {
        let grants = self.snapshot.folder_of(&row.path).groups();
        (row.gate(&self.snapshot)).is_some_and(|it| !decide(&it, &self.caller(), grants).allowed)
    }

    /// Shows the table in this order, from its first row.
    pub fn sort_by(&mut self, sort: Sort) {
        self.list.sort = sort;
        self.focus_pane(Pane::List);
        self.focus.zoomed = true;
        self.refresh_list();
        self.sort_table();
        self.list.cursor.index = 0;
        self.open_selected();
    }

    pub fn has_draft(&self, row: &Row) -> bool {
        let scope = row.scope().to_owned();
        let following = self.documents.range(scope..);
        let mut inside = following.take_while(|(path, _)| path.starts_with(row.scope()));
        inside.any(|(_, document)| document.is_dirty())
    }

    fn size(&self, row: &Row) -> Option<usize> {
        match &row.item {
            Item::Prompt(entry) => entry.format.map(|_| entry.text.len()),
            Item::File(FileKind::SkillFile) => {
                skill_file(&self.snapshot, &row.path).map(|(_, file)| file.size as usize)
            }
            _ => self.snapshot.text_of(&row.path).map(str::len),
        }
    }

    /// How the file differs from its saved or committed version.
    fn change(&self, row: &Row) -> (String, StyleRole) {
        match self.changes.kind(row.scope()) {
            _ if self.has_draft(row) => ("draft".into(), Warning),
            Some(kind) => (kind.to_string(), change_role(kind)),
            None => (String::new(), Muted),
        }
    }

    fn gets(&self, row: &Row) -> Option<usize> {
        usize::try_from(self.usage_of(row.entry()?)?.gets).ok()
    }

    /// What a row has in a column. A short cell leaves out what only a wide table has room for.
    pub fn cell(&self, row: &Row, column: Column, is_short: bool) -> (String, StyleRole) {
        match column {
            Column::Name => (row.label.clone(), Text),
            Column::Folder => (self.list.tree().folder_label(row), Muted),
            Column::Access => {
                let gate = row.gate(&self.snapshot);
                match gate
                    .as_ref()
                    .map(|gate| (gate.groups(), access_label(gate)))
                {
                    Some((_, (_, short, role))) if is_short => (short.into(), role),
                    Some(([], (word, _, role))) => (word.into(), role),
                    Some((groups, (.., role))) => (groups.join(", "), role),
                    None => (String::new(), Muted),
                }
            }
            Column::Description => match row.item {
                Item::Folder if row.prompts > 0 => (counted(row.prompts, "prompt"), Muted),
                Item::Folder => (counted(row.files, "file"), Muted),
                Item::File(kind) => (kind.title().to_lowercase(), Muted),
                Item::Prompt(_) => (row.description().into(), Text),
            },
            Column::Size => match self.size(row) {
                None => (String::new(), Muted),
                Some(bytes @ ..1000) => (format!("{bytes} B"), Muted),
                Some(bytes @ ..10_000) => (format!("{:.1} kB", bytes as f64 / 1e3), Muted),
                Some(bytes) => (format!("{} kB", bytes / 1000), Muted),
            },
            Column::Problems => match (self.problems(row), is_short) {
                (
                    Counts {
                        errors: 0,
                        warnings: 0,
                    },
                    _,
                ) => (String::new(), Muted),
                (
                    Counts {
                        errors: 0,
                        warnings,
                    },
                    true,
                ) => (format!("△ {warnings}"), Warning),
                (
                    Counts {
                        errors: 0,
                        warnings,
                    },
                    _,
                ) => (counted(warnings, "warning"), Warning),
                (Counts { errors, .. }, true) => (format!("! {errors}"), Error),
                (Counts { errors, .. }, _) => (counted(errors, "error"), Error),
            },
            Column::Changed => self.change(row),
            Column::Use => match self.gets(row) {
                None => (String::new(), Muted),
                Some(0) => ("0".into(), Muted),
                Some(gets) => (gets.to_string(), Text),
            },
        }
    }

    fn sort_key<'a>(&self, row: &'a Row, position: usize) -> Option<SortKey<'a>> {
        Some(match self.list.sort.column {
            Column::Name => SortKey::Text(&row.label),
            Column::Folder => SortKey::Position(position),
            Column::Access => {
                let level = row.gate(&self.snapshot)?.level();
                SortKey::Position(level.map_or(usize::MAX, |level| level as usize))
            }
            Column::Description => {
                SortKey::Text(Some(row.description()).filter(|it| !it.is_empty())?)
            }
            Column::Size => SortKey::Amount(Reverse(self.size(row)?)),
            Column::Problems => SortKey::Problems(Reverse(self.checks.report.counts(row.scope()))),
            Column::Changed => match self.has_draft(row) {
                true => SortKey::Position(0),
                false => SortKey::Position(1 + self.changes.kind(row.scope())? as usize),
            },
            Column::Use => SortKey::Amount(Reverse(self.gets(row)?)),
        })
    }

    /// Sorts rows of the tree. Those with nothing in the column come last, in either direction.
    pub(super) fn sorted(&self, rows: &[usize]) -> Vec<usize> {
        let tree = self.list.tree();
        let keyed = |(position, index): (usize, &usize)| {
            (self.sort_key(&tree.rows[*index], position), *index)
        };
        let mut keyed: Vec<_> = rows.iter().enumerate().map(keyed).collect();
        keyed.sort_by(|(a, _), (b, _)| {
            let order = if self.list.sort.is_reversed {
                b.cmp(a)
            } else {
                a.cmp(b)
            };
            a.is_none().cmp(&b.is_none()).then(order)
        });
        keyed.into_iter().map(|(_, index)| index).collect()
    }
}
