//! Finds the access rule for a prompt's path.
//!
//! The first rule that matches decides, unless the files show that a stricter rule was meant to.
//! Then the stricter rule applies, and the mistake is reported.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobSet;

use super::loose_glob::{LooseGlob, alternatives};
use crate::access::{Audience, Gate, Persona};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::format::layout::PARTIALS;
use crate::settings::{Rule, compile_glob};
use crate::spelling;

/// The rules of `cuedeck.yaml`, compiled.
pub(super) struct Rules {
    rules: Vec<CompiledRule>,
    /// The real path of each file that is reached through a link.
    pub links: HashMap<PathBuf, PathBuf>,
}

struct CompiledRule {
    pattern: Arc<str>,
    audience: Audience,
    glob: GlobSet,
    /// Synthetic paths that represent everything the glob matches.
    samples: Vec<String>,
    alternatives: Vec<Alternative>,
}

/// One of the globs that a rule's `{a,b}` stands for, or the rule's only glob.
struct Alternative {
    pattern: String,
    loose: LooseGlob,
    /// The same glob without a leading library name, if it has one.
    inside_library: Option<LooseGlob>,
}

/// The rules that match no prompt. Only these are checked for typos.
#[derive(Default)]
pub(super) struct Unmatched {
    /// For each rule, whether it matches nothing.
    rules: Vec<bool>,
    /// The index of a rule, and of its alternative that matches nothing but nearly matches a prompt.
    alternatives: Vec<(usize, usize)>,
}

/// The result of applying the rules to one path.
pub(super) struct Ruling {
    pub gate: Gate,
    /// The rules that apply only because a mistake was corrected, by index.
    pub mistakes: Vec<(usize, Diagnostic)>,
}

impl Rules {
    pub fn new(rules: &[Rule], library_name: &str) -> Self {
        let compile = |rule| CompiledRule::new(rule, library_name);
        Self {
            rules: rules.iter().filter_map(compile).collect(),
            links: HashMap::new(),
        }
    }

    pub fn real_path(&self, path: &Path) -> Option<&Path> {
        self.links.get(path).map(PathBuf::as_path)
    }

    pub fn unmatched(&self, prompts: &[&Path]) -> Unmatched {
        let paths = || {
            let real_paths = prompts.iter().filter_map(|path| self.real_path(path));
            prompts.iter().copied().chain(real_paths)
        };
        let matches_nothing = |glob: &GlobSet| !paths().any(|path| glob.is_match(path));
        let mut unmatched = Unmatched::default();
        for (n, rule) in self.rules.iter().enumerate() {
            let is_unused = matches_nothing(&rule.glob);
            unmatched.rules.push(is_unused);
            let is_unused_part = |it: &Alternative| {
                rule.alternatives.len() > 1
                    && compile_glob(&it.pattern).is_ok_and(|glob| matches_nothing(&glob))
            };
            for (a, alternative) in rule.alternatives.iter().enumerate() {
                let is_near = |path| alternative.corrected_for(path, is_unused).is_some();
                if rule.restricts()
                    && (is_unused || is_unused_part(alternative))
                    && paths().any(is_near)
                {
                    unmatched.alternatives.push((n, a));
                }
            }
        }
        unmatched
    }

    /// A link gets the stricter of the rules for its own path and for its real one.
    pub fn ruling(&self, path: &Path, unmatched: &Unmatched) -> Ruling {
        let mut ruling = self.ruling_at(path, unmatched);
        let Some(real) = self.real_path(path) else {
            return ruling;
        };
        let of_real = self.ruling_at(real, unmatched);
        let Gate::Rule(pattern, audience) = &of_real.gate else {
            return ruling;
        };
        let is_that_rule = |rule: &CompiledRule| Arc::ptr_eq(&rule.pattern, pattern);
        let n = self.rules.iter().position(is_that_rule).unwrap_or_default();
        // A link such as `team -> _releases/7` is a common way to deploy, so a final `**` rule is
        // not applied to its target.
        let is_catch_all = self.rules[n].named_depth(real) == 0;
        let is_staged = real
            .iter()
            .any(|it| it.to_string_lossy().starts_with(['_', '.']));
        if !(is_staged && is_catch_all) && ruling.restrict(pattern, audience) {
            let message = format!(
                "{} is a link to {}, so the stricter rule for `{pattern}` applies to it",
                path.display(),
                real.display()
            );
            let hint = "remove the link, or give the prompt an `access` of its own";
            ruling.mistakes.extend(of_real.mistakes);
            ruling.mistakes.push(mistake(n, message, hint));
        }
        ruling
    }

    fn ruling_at(&self, path: &Path, unmatched: &Unmatched) -> Ruling {
        let mut ruling = Ruling {
            gate: Gate::Unset,
            mistakes: Vec::new(),
        };
        let Some(first_at) = self.rules.iter().position(|it| it.glob.is_match(path)) else {
            return ruling;
        };
        let first = &self.rules[first_at];
        ruling.gate = Gate::Rule(first.pattern.clone(), first.audience.clone());

        for (n, rule) in self.rules.iter().enumerate().skip(first_at + 1) {
            if rule.is_stricter_than(first)
                && rule.glob.is_match(path)
                && !first.is_exception_to(rule, path)
                && ruling.restrict(&rule.pattern, &rule.audience)
            {
                let message = format!(
                    "the rule for `{}` is below the more open rule for `{}`, which matches {} first; the stricter rule applies",
                    rule.pattern,
                    first.pattern,
                    path.display()
                );
                let hint = format!("move it above the rule for `{}`", first.pattern);
                ruling.mistakes.push(mistake(n, message, hint));
            }
        }
        for &(n, a) in &unmatched.alternatives {
            let rule = &self.rules[n];
            if rule.is_stricter_than(first)
                && let Some(fix) = rule.alternatives[a].corrected_for(path, unmatched.rules[n])
                && (n < first_at
                    || first.named_depth(path) <= LooseGlob::new(&fix).named_depth(path))
                && ruling.restrict(&rule.pattern, &rule.audience)
            {
                ruling.mistakes.push(near_match(n, rule, path, &fix));
            }
        }
        ruling
    }

    /// The restricting rules that match a skill's `file` and not its `SKILL.md`, with their indexes.
    pub fn for_skill_file(
        &self,
        skill: &Path,
        file: &str,
        unmatched: &Unmatched,
    ) -> Vec<(usize, &Audience)> {
        let singles_out = |rule: &CompiledRule| {
            let mut paths = [Some(skill), self.real_path(skill)].into_iter().flatten();
            paths.any(|skill| {
                rule.glob.is_match(skill.with_file_name(file)) && !rule.glob.is_match(skill)
            })
        };
        let rules = self.rules.iter().enumerate();
        let matching = rules.filter(|(_, rule)| rule.restricts() && singles_out(rule));
        let nearly = self.mistakes_for_skill_file(skill, file, unmatched);
        let indexes = (matching.map(|(n, _)| n)).chain(nearly.into_iter().map(|(n, _)| n));
        indexes.map(|n| (n, &self.rules[n].audience)).collect()
    }

    /// The rules that match nothing, but nearly match a skill's `file` and not its `SKILL.md`.
    pub fn mistakes_for_skill_file(
        &self,
        skill: &Path,
        file: &str,
        unmatched: &Unmatched,
    ) -> Vec<(usize, Diagnostic)> {
        let mistake = |&(n, a): &(usize, usize)| {
            let (rule, path) = (&self.rules[n], skill.with_file_name(file));
            let correct =
                |path: &Path| rule.alternatives[a].corrected_for(path, unmatched.rules[n]);
            let fix = correct(&path).filter(|_| correct(skill).is_none())?;
            Some(near_match(n, rule, &path, &fix))
        };
        unmatched.alternatives.iter().filter_map(mistake).collect()
    }

    pub fn any_restricts(&self) -> bool {
        self.rules.iter().any(CompiledRule::restricts)
    }

    /// A restricting rule that was written for the partial, asset, object or view at `path`.
    pub fn rule_for_resource(&self, path: &Path) -> Option<&str> {
        let folder = path
            .iter()
            .next()?
            .to_str()
            .filter(|it| it.starts_with('_'))?;
        // `content/**` may well be about an ordinary folder of prompts.
        let is_folder = |name: &str| {
            (name.starts_with('_') || folder == PARTIALS) && spelling::near(name, folder)
        };
        let is_for_it = |it: &Alternative| {
            it.loose.segments().any(is_folder) && it.corrected_for(path, true).is_some()
        };
        let mut restricting = self.rules.iter().filter(|rule| rule.restricts());
        let rule = restricting.find(|rule| rule.alternatives.iter().any(is_for_it))?;
        Some(&rule.pattern)
    }
}

impl Unmatched {
    pub fn has_rule(&self, index: usize) -> bool {
        self.rules.get(index) == Some(&true)
    }
}

impl Ruling {
    /// Keeps only the callers that are in `audience` too. Returns whether any were lost.
    fn restrict(&mut self, pattern: &Arc<str>, audience: &Audience) -> bool {
        match &self.gate {
            Gate::Rule(_, current) if !audience.includes(current) => {
                self.gate = Gate::Rule(pattern.clone(), current.intersection(audience));
                true
            }
            _ => false,
        }
    }
}

impl CompiledRule {
    fn new(rule: &Rule, library_name: &str) -> Option<Self> {
        let patterns = alternatives(&rule.glob());
        let samples = patterns.iter().flat_map(|pattern| {
            let shallow = pattern.replace("**/", "").replace("**", "*");
            // No rule contains U+0001, so only a wildcard matches it.
            [shallow, pattern.replace("**", "*/*/*")].map(|it| it.replace('*', "\u{1}\u{1}"))
        });
        let alternative = |pattern: &String| {
            let loose = LooseGlob::new(pattern);
            Alternative {
                pattern: pattern.clone(),
                inside_library: loose.after_folder(library_name),
                loose,
            }
        };
        Some(Self {
            pattern: rule.path.as_str().into(),
            audience: rule.audience.clone(),
            glob: rule.matcher().ok()?,
            samples: samples.collect(),
            alternatives: patterns.iter().map(alternative).collect(),
        })
    }

    fn restricts(&self) -> bool {
        self.audience.level() > Persona::Public
    }

    /// Whether it keeps out a caller that `other` lets in.
    fn is_stricter_than(&self, other: &Self) -> bool {
        !self.audience.includes(&other.audience)
    }

    /// Whether this rule is a deliberate exception for `path` to a later, broader rule, as
    /// `team/*.md` and `**/open/**` both are to `team/**`.
    fn is_exception_to(&self, later: &Self, path: &Path) -> bool {
        !self.covers(later)
            && (later.covers(self) || self.named_depth(path) > later.named_depth(path))
    }

    /// Whether it matches every path that `other` can.
    fn covers(&self, other: &Self) -> bool {
        other.samples.iter().all(|path| self.glob.is_match(path))
    }

    fn named_depth(&self, path: &Path) -> usize {
        let depths = self
            .alternatives
            .iter()
            .map(|it| it.loose.named_depth(path));
        depths.max().unwrap_or_default()
    }
}

impl Alternative {
    fn corrected_for(&self, path: &Path, any_extension: bool) -> Option<String> {
        let mut globs = [&self.loose].into_iter().chain(&self.inside_library);
        globs.find_map(|glob| glob.corrected_for(path, any_extension))
    }
}

fn near_match(n: usize, rule: &CompiledRule, path: &Path, fix: &str) -> (usize, Diagnostic) {
    let message = format!(
        "the rule for `{}` nearly matches {}, so it applies there",
        rule.pattern,
        path.display()
    );
    mistake(n, message, format!("did you mean `{fix}`?"))
}

fn mistake(rule: usize, message: String, hint: impl Into<String>) -> (usize, Diagnostic) {
    let field = FieldPath::from("rules").index(rule).key("path");
    let problem = Diagnostic::new(Code::BadValue, message)
        .at(field)
        .hint(hint);
    (rule, problem)
}
