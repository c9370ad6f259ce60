//! An editor's undo and redo history.

use std::collections::VecDeque;

const MAX_STEPS: usize = 10_000;

/// One step of the history: at the byte offset `at`, `removed` was replaced by `inserted`.
#[derive(Clone, Debug)]
pub struct Change {
    at: usize,
    removed: String,
    inserted: String,
    cursor_before: usize,
}

impl Change {
    /// The smallest change that turns `old` into `new` and starts no later than `latest_start`.
    /// That limit tells which letter was typed or deleted in a run such as `aaa`.
    pub fn between(old: &str, new: &str, latest_start: usize, cursor_before: usize) -> Self {
        let prefix = common_prefix_len(old.bytes(), new.bytes());
        let at = new.floor_char_boundary(prefix.min(latest_start));
        let (old, new) = (&old[at..], &new[at..]);
        let suffix = common_prefix_len(old.bytes().rev(), new.bytes().rev());
        let suffix = new.len() - new.ceil_char_boundary(new.len() - suffix);
        Self {
            at,
            removed: old[..old.len() - suffix].to_owned(),
            inserted: new[..new.len() - suffix].to_owned(),
            cursor_before,
        }
    }

    /// Where the inserted text ends.
    pub fn end(&self) -> usize {
        self.at + self.inserted.len()
    }

    /// Merges `next` into this change if it continues typing or deleting the same word.
    fn merge(&mut self, next: &Self) -> bool {
        let typing = next.removed.is_empty();
        let deleting = self.inserted.is_empty() && next.inserted.is_empty();
        if typing && next.at == self.end() && same_word(&self.inserted, &next.inserted) {
            self.inserted.push_str(&next.inserted);
        } else if deleting && next.at == self.at && same_word(&self.removed, &next.removed) {
            self.removed.push_str(&next.removed);
        } else if deleting
            && next.at + next.removed.len() == self.at
            && same_word(&next.removed, &self.removed)
        {
            self.removed.insert_str(0, &next.removed);
            self.at = next.at;
        } else {
            return false;
        }
        true
    }
}

/// Whether `right` continues the word or the punctuation that `left` ends with. The spaces after a
/// word belong to it, and a line break belongs to nothing.
fn same_word(left: &str, right: &str) -> bool {
    match (left.chars().next_back(), right.chars().next()) {
        (None | Some('\n'), _) | (_, None | Some('\n')) => false,
        (_, Some(' ')) => true,
        (Some(' '), _) => false,
        (Some(left), Some(right)) => left.is_ascii_punctuation() == right.is_ascii_punctuation(),
    }
}

#[derive(Clone, Debug, Default)]
pub struct History {
    done: VecDeque<Change>,
    undone: Vec<Change>,
    /// Whether the last step is made of keystrokes, so that the next one may join it.
    in_run: bool,
}

impl History {
    /// Adds a step. Keystrokes that type or delete one word become a single step.
    pub fn record(&mut self, change: Change, is_keystroke: bool) {
        self.undone.clear();
        let last = self.done.back_mut().filter(|_| self.in_run && is_keystroke);
        if !last.is_some_and(|last| last.merge(&change)) {
            self.done.push_back(change);
        }
        if self.done.len() > MAX_STEPS {
            self.done.pop_front();
        }
        self.in_run = is_keystroke;
    }

    /// Makes the next keystroke start a step of its own.
    pub fn end_run(&mut self) {
        self.in_run = false;
    }

    /// Reverts the last step in `text`, and returns where the cursor belongs.
    pub fn undo(&mut self, text: &mut String) -> Option<usize> {
        let change = self.done.pop_back()?;
        text.replace_range(change.at..change.end(), &change.removed);
        self.end_run();
        Some(self.undone.push_mut(change).cursor_before)
    }

    /// Repeats the last undone step in `text`, and returns where the cursor belongs.
    pub fn redo(&mut self, text: &mut String) -> Option<usize> {
        let change = self.undone.pop()?;
        let removed = change.at..change.at + change.removed.len();
        text.replace_range(removed, &change.inserted);
        Some(self.done.push_back_mut(change).end())
    }
}

/// How many bytes two texts have in common before they differ.
pub fn common_prefix_len(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}
