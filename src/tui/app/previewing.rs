//! Asking for the preview whenever what it shows has changed, and taking it when it comes.

use super::{App, Effect, Overlay};
use crate::access::Persona;
use crate::diagnostic::Diagnostic;
use crate::template::Effort;
use crate::tui::widget::shared;
use crate::tui::work::{Column, Job, Order, Preview, Request};

impl App {
    /// The preview, if it is of the open document.
    pub fn current_preview(&self) -> Option<&Preview> {
        self.preview
            .as_deref()
            .filter(|preview| Some(&preview.request.source.path) == self.open.as_ref())
    }

    /// What the open prompt gives a persona, once that is known.
    pub fn column(&self, persona: Persona) -> Option<&Column> {
        self.current_preview()?
            .columns
            .iter()
            .find(|column| column.caller.persona() == persona)
    }

    pub fn awaits_preview(&self) -> bool {
        self.requested.is_some()
            && self
                .preview
                .as_ref()
                .is_none_or(|preview| preview.serial < self.serial)
    }

    /// Whether a pane would be drawn empty for want of a preview that is on its way.
    pub fn is_blank(&self) -> bool {
        let personas = self.requested.iter().flat_map(|request| &request.personas);
        !self.slow
            && personas
                .into_iter()
                .any(|persona| self.column(*persona).is_none())
    }

    pub(super) fn preview_request(&self) -> Option<Request> {
        let document = self.document()?;
        Some(Request {
            source: document.source().clone(),
            is_draft: document.is_dirty(),
            values: document.values.clone(),
            personas: match self.overlay {
                Some(Overlay::Compare) => Persona::ALL.to_vec(),
                _ => vec![self.persona],
            },
            groups: self.groups.clone(),
            lens: self.lens,
        })
    }

    pub(super) fn request_preview(&mut self) {
        let request = self.preview_request();
        if request == self.requested {
            return;
        }
        self.requested.clone_from(&request);
        if let Some(request) = request {
            self.serial += 1;
            let order = Order {
                request,
                snapshot: self.snapshot.clone(),
                serial: self.serial,
                effort: Effort::Quick,
            };
            self.effects.push(Effect::Job(Job::Preview(order.into())));
        }
    }

    /// Keeps each column's place in a prompt that was already on show, and follows an edit.
    pub(super) fn show_preview(&mut self, mut new: Box<Preview>) {
        // A slow render can end after a later, quick one.
        if self
            .preview
            .as_ref()
            .is_some_and(|old| old.serial > new.serial)
        {
            return;
        }
        let old = self
            .preview
            .take()
            .filter(|old| old.request.source.path == new.request.source.path);
        let half_typed = self.editing && new.findings.iter().any(Diagnostic::is_error);
        for (old, new) in old
            .into_iter()
            .flat_map(|old| old.columns)
            .zip(&mut new.columns)
        {
            let was_rendered = old.is_rendered() || old.last_good.is_some();
            let shown = old.last_good.unwrap_or(old.pager);
            if half_typed && was_rendered && !new.is_rendered() && old.caller == new.caller {
                new.last_good = Some(shown);
                continue;
            }
            let (before, after) = (&shown.page.text, &new.pager.page.text);
            if self.editing && before != after {
                shown.viewport.reveal(shared(before.bytes(), after.bytes()));
            }
            new.pager.viewport = shown.viewport;
        }
        if let (Some(document), Some(arguments)) = (
            self.document_mut()
                .filter(|document| *document.source() == new.request.source),
            &new.arguments,
        ) {
            document.take_implied(arguments);
        }
        self.preview = Some(new);
        self.slow = false;
    }
}
