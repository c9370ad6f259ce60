//! One prompt, read and compiled once for as long as its file stays the same.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::fingerprint::Fingerprint;
use super::handler::Handler;
use super::location::Location;
use crate::access::Audience;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::format::layout::{Layout, Role};
use crate::format::skill_spec::ServedFrontMatter;
use crate::format::{self, Format, Found, Skip};
use crate::prompt::{Prompt, PromptName, Slot, Syntax};
use crate::template::{ErrorKind, Template, TemplateError, persona_test_in_plain_text};

const MAX_ARGUMENTS: usize = 1_000;

pub struct Entry {
    /// Relative to the snapshot's base folder. A prompt that is defined in code has a synthetic
    /// path.
    pub path: PathBuf,
    pub location: Arc<Location>,
    /// The name that callers use: the prompt's own name, prefixed with its plugin's if it has one.
    pub name: String,
    /// `None` for a prompt that is defined in code.
    pub format: Option<Format>,
    pub text: Arc<str>,
    fingerprint: OnceLock<Fingerprint>,
    /// `None` where the file can't be read as a prompt. A template error alone leaves it set.
    pub prompt: Option<Prompt>,
    /// Errors in the file itself. Any of them stops the prompt from being served.
    pub(super) diagnostics: Vec<Diagnostic>,
    /// In the order of [`Prompt::texts`].
    pub(super) templates: Box<[(Slot, Template)]>,
    pub(super) handler: Option<Handler>,
    pub(super) listing: OnceLock<Box<str>>,
    pub(super) served_front_matter: OnceLock<Box<ServedFrontMatter>>,
}

impl Entry {
    pub(super) fn read(
        location: &Arc<Location>,
        path: &Path,
        text: Arc<str>,
    ) -> Result<Self, Skip> {
        let local = location.local(path);
        let mut found = format::read_in(&location.root, local, &text)?;
        // A skill at the top takes the name of the opened folder.
        let at_root = found.format.is_skill() && found.name == "skill" && local.iter().count() == 1;
        if let Some(name) = at_root
            .then(|| PromptName::from_path(location.name()).ok())
            .flatten()
        {
            found.name = name.to_string();
            found.prompt = found.prompt.map(|prompt| Prompt { name, ..prompt });
        }
        Ok(Self::compile(location, path, text, found))
    }

    pub(super) fn unreadable(
        location: &Arc<Location>,
        path: &Path,
        text: Arc<str>,
        problem: Diagnostic,
    ) -> Self {
        let found = format::broken(location.local(path), &text, problem);
        Self::compile(location, path, text, found)
    }

    pub(super) fn in_code(prompt: Prompt, handler: Handler) -> Self {
        let path = Path::new(".code").join(prompt.name.as_str());
        Self {
            diagnostics: argument_problems(&prompt)
                .into_iter()
                .map(|problem| problem.in_file(&path))
                .collect(),
            path,
            location: Arc::default(),
            name: prompt.name.to_string(),
            format: None,
            text: "".into(),
            fingerprint: OnceLock::new(),
            prompt: Some(prompt),
            templates: Box::default(),
            handler: Some(handler),
            served_front_matter: OnceLock::new(),
            listing: OnceLock::new(),
        }
    }

    fn compile(location: &Arc<Location>, path: &Path, text: Arc<str>, found: Found) -> Self {
        let (prompt, mut diagnostics) = match found.prompt {
            Ok(prompt) if prompt.arguments.len() > MAX_ARGUMENTS => {
                let message = format!("the prompt exceeds the limit of {MAX_ARGUMENTS} arguments");
                (
                    None,
                    vec![Diagnostic::new(Code::Limit, message).at("arguments")],
                )
            }
            Ok(prompt) => {
                let mut problems = argument_problems(&prompt);
                if let Err(message) = Audience::new(prompt.access, &prompt.groups) {
                    problems.push(Diagnostic::new(Code::BadValue, message).at("groups"));
                }
                (Some(prompt), problems)
            }
            Err(problems) => (None, problems),
        };
        let mut templates = Vec::new();
        if let Some(prompt) = &prompt {
            for (slot, source) in prompt.texts() {
                let template = Template::new(prompt.syntax, source, &prompt.arguments);
                let errors = template.analysis().errors.iter().cloned();
                diagnostics
                    .extend(errors.map(|error| template_problem(location, path, slot, error)));
                templates.push((slot, template));
            }
            diagnostics.extend(persona_tests_outside_templates(prompt));
        }
        format::locate(path, &text, prompt.as_ref(), &mut diagnostics);
        Self {
            path: path.to_owned(),
            location: location.clone(),
            name: location.served_name(&found.name),
            format: Some(found.format),
            fingerprint: OnceLock::new(),
            text,
            prompt,
            diagnostics,
            templates: templates.into(),
            handler: None,
            served_front_matter: OnceLock::new(),
            listing: OnceLock::new(),
        }
    }

    /// Why a file with this text would not load, if it would not.
    pub fn fault_in(path: &Path, text: &str) -> Option<String> {
        match Self::read(&Arc::default(), path, text.into()) {
            _ if Layout::Native.role(path) != Some(Role::Prompt) => Some(format!(
                "a file called {} would not be a prompt",
                path.display()
            )),
            _ if text.len() as u64 > Role::Prompt.max_bytes() => {
                Some(Role::Prompt.too_large().message)
            }
            Ok(entry) => entry
                .diagnostics
                .into_iter()
                .next()
                .map(|problem| problem.message),
            Err(Skip(why)) => Some(why.to_owned()),
        }
    }

    /// The fingerprint of the file's text. `None` for a prompt that is defined in code.
    pub fn fingerprint(&self) -> Option<Fingerprint> {
        let of_text = || Fingerprint::of(&self.text);
        self.format.map(|_| *self.fingerprint.get_or_init(of_text))
    }

    /// The path inside the prompt's own folder, which is what rules match.
    pub fn local_path(&self) -> &Path {
        self.location.local(&self.path)
    }

    pub fn is_skill(&self) -> bool {
        self.format.is_some_and(Format::is_skill)
    }

    pub(super) fn order(&self) -> (&str, usize, &Path) {
        (&self.name, self.location.index, &self.path)
    }
}

/// A template's error as a problem in the prompt at `path`, or in the partial that it names.
pub fn template_problem(
    location: &Location,
    path: &Path,
    slot: Slot,
    error: TemplateError,
) -> Diagnostic {
    let code = match error.kind {
        ErrorKind::NeedsTwig => Code::NeedsTwig,
        ErrorKind::Limit | ErrorKind::NeedsFullEffort => Code::Limit,
        ErrorKind::UnknownName => Code::UnknownCall,
        ErrorKind::Syntax | ErrorKind::PersonaTest | ErrorKind::Render => Code::Template,
    };
    let problem = Diagnostic {
        hint: error.hint,
        ..Diagnostic::new(code, error.message).within(error.range)
    };
    match error.partial {
        Some(name) => problem.in_file(location.partial_path(&name)),
        None => problem.in_file(path).at(slot.field()),
    }
}

/// Titles, descriptions and defaults are never templates, and every caller of the prompt sees them.
fn persona_tests_outside_templates(prompt: &Prompt) -> Vec<Diagnostic> {
    let own = [
        ("title", &prompt.title),
        ("description", &prompt.description),
    ];
    let of_arguments = (prompt.arguments.iter())
        .flat_map(|it| [("arguments", &it.description), ("arguments", &it.default)]);
    let problem = |(key, text): (&str, &Option<String>)| {
        let error = persona_test_in_plain_text(text.as_deref()?)?;
        Some(Diagnostic {
            hint: error.hint,
            ..Diagnostic::new(Code::Template, error.message).at(key)
        })
    };
    own.into_iter()
        .chain(of_arguments)
        .filter_map(problem)
        .collect()
}

fn argument_problems(prompt: &Prompt) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for (n, argument) in prompt.arguments.iter().enumerate() {
        let (name, field) = (&argument.name, |key| {
            FieldPath::from("arguments").index(n).key(key)
        });
        let is_identifier =
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        // Other tools' placeholders declare names by their own rules.
        if !is_identifier && Syntax::NAMED.contains(&prompt.syntax) {
            let hint = PromptName::from_words(name)
                .map_or("use letters, digits and `_`".to_owned(), |name| {
                    format!("try `{name}`")
                });
            problems.push(
                Diagnostic::new(
                    Code::BadName,
                    format!("`{name}` can't be an argument's name"),
                )
                .at(field("name"))
                .hint(hint),
            );
        } else if !seen.insert(name) {
            let problem = Diagnostic::new(
                Code::DuplicateName,
                format!("the argument `{name}` is declared twice"),
            );
            problems.push(
                problem
                    .at(field("name"))
                    .hint("remove or rename one of them"),
            );
        }
        if argument
            .given_default()
            .is_some_and(|text| argument.kind.parse(text).is_none())
        {
            let message = format!(
                "the default of `{name}` must be {}",
                argument.kind.expectation()
            );
            problems.push(
                Diagnostic::new(Code::BadValue, message)
                    .at(field("default"))
                    .hint("change the default or the `type`"),
            );
        }
    }
    problems
}
