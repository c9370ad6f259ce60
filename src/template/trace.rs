//! Renders a template again, to find where each piece of its text comes from.

use std::sync::Arc;
use std::time::Instant;

use super::origins::{Recorder, Traced};
use super::{Budget, Program, Scope, Template, TemplateError};
use crate::prompt::Slot;

impl Template {
    /// `slot` says which of the prompt's strings this is. It takes several times a render's budget.
    pub fn trace(
        &self,
        slot: Slot,
        scope: &Scope,
        budget: &mut Budget,
        deadline: Instant,
    ) -> Result<Traced, TemplateError> {
        let recorder = Arc::new(Recorder::new(
            slot,
            &scope.args,
            scope.site.clone(),
            deadline,
        ));
        let scope = &Scope {
            args: scope.args.clone(),
            site: recorder.clone(),
            ..*scope
        };
        let text = self.program().and_then(|program| match program {
            Program::Placeholders(pattern) => pattern.render(&scope.args, budget, Some(&recorder)),
            Program::Jinja(program) => program.trace(scope, budget, recorder.clone()),
            Program::Twig(program) => program.render(scope, budget, Some(&recorder)),
        });
        let text = text.map_err(|error| *error)?;
        let pieces = recorder.finish().fit(&text, deadline);
        Ok(Traced { text, pieces })
    }
}
