//! `cuedeck export`: prompts in another format, with the files that they need.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Context, Failure, output};
use crate::access::decide;
use crate::format::layout::{self, Layout};
use crate::format::{Destination, Exported, Format, export, totalcms};
use crate::library::{Library, Options, create_all};
use crate::prompt::{ChoiceSource, Prompt, PromptName};
use crate::registry::{Entry, Follow, Snapshot};
use crate::text::counted;

/// Write prompts in another format
///
/// An exported prompt renders the same messages as its source, to no more callers. One that the
/// format can't say is refused with the reason, and the others are still written. No file is
/// overwritten. Drupal has no access control, so a prompt that is not public gets `status: false`.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck export --dir .claude/commands --to native --out prompts
  cuedeck export --to drupal --out config/sync commit_message")]
pub struct Args {
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Destination,
    /// The folder to write in; for totalcms, the data folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The prompts to export [default: all that have no error]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

impl Args {
    /// Whether `out` is to be a Total CMS data folder, and not that folder's `mcp-prompt/`.
    fn is_for_data_folder(&self) -> bool {
        self.to == Destination::TotalCms && !self.out.ends_with(totalcms::PROMPTS)
    }
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let source = context.open()?.snapshot();
    let is_sound = |entry: &Entry| {
        entry.format.is_some()
            && source
                .entry(&entry.name)
                .is_some_and(|it| it.path == entry.path)
            && !source
                .diagnostics_of(entry)
                .any(|problem| problem.is_error())
    };
    let named = args.names.iter().map(|name| match source.entry(name) {
        Some(entry) if is_sound(entry) => Ok(entry),
        Some(_) => Err(Failure::problem(format_args!(
            "`{name}` does not exist, or its file has an error"
        ))),
        None => Err(Failure::problem(format_args!(
            "no prompt is called `{name}`"
        ))),
    });
    let mut entries: Vec<_> = named.collect::<Result<_, _>>()?;
    if args.names.is_empty() {
        entries.extend(source.entries().iter().filter(|entry| is_sound(entry)));
    }

    let there = Library::open_even_if_missing(&[&args.out], Options::default()).snapshot();
    let destination = there.folders()[0].location();
    if destination.project.is_some() {
        return Err(Failure::problem("--out is a project; name a folder in it"));
    }
    match (destination.layout, args.to) {
        (Layout::Native, _) if args.is_for_data_folder() && !there.entries().is_empty() => {
            return Err(Failure::problem(
                "--out holds prompts, which would no longer be read once it was a Total CMS folder",
            ));
        }
        (Layout::TotalCms, Destination::Native | Destination::Drupal) => {
            return Err(Failure::problem(
                "--out is a Total CMS folder, which takes only --to totalcms",
            ));
        }
        _ => {}
    }
    let job = Job {
        args,
        source: &source,
        there: &there,
    };
    let mut refused = 0;
    let planned: Vec<_> = entries.par_iter().map(|entry| job.plan(entry)).collect();
    for (entry, plan) in entries.iter().zip(planned) {
        match plan.and_then(|plan| job.write(plan)) {
            Ok((path, notes)) => {
                output::result(&format!("{}\n", args.out.join(path).display()))?;
                notes
                    .iter()
                    .for_each(|note| output::remark(format_args!("{}: {note}", entry.name)));
            }
            Err(why) => {
                refused += 1;
                output::remark(format_args!("{} is not exported: {why}", entry.name));
            }
        }
    }
    match refused {
        0 => Ok(()),
        _ => Err(Failure::problem(format_args!(
            "{refused} of {} could not be exported",
            counted(entries.len(), "prompt")
        ))),
    }
}

struct Job<'a> {
    args: &'a Args,
    source: &'a Snapshot,
    /// The destination folder, as it was before the export.
    there: &'a Snapshot,
}

/// What one prompt's export will write.
struct Plan {
    /// The folder that holds the prompt's partials, assets and example files.
    source_root: PathBuf,
    path: PathBuf,
    text: String,
    companions: BTreeSet<PathBuf>,
    notes: Vec<String>,
}

impl Job<'_> {
    fn plan(&self, entry: &Entry) -> Result<Plan, String> {
        let mut prompt = self
            .with_bound_providers(entry)
            .ok_or("its file has an error")?;
        // It keeps its plugin's name in front, so that two plugins' prompts can't clash.
        prompt.name = PromptName::from_path(&entry.name).map_err(|error| error.to_string())?;
        let Exported {
            prompt: written,
            file,
            text,
            mut notes,
        } = export(&prompt, self.source.gate(entry), self.args.to)?;
        let path = if self.args.is_for_data_folder() {
            Layout::TotalCms.prompt_folder().join(file)
        } else {
            file
        };
        if let Some(holder) = self.there.entry(&written.name) {
            return Err(format!(
                "{} already holds a prompt of that name",
                self.args.out.join(&holder.path).display()
            ));
        } else if let Some(fault) = Entry::fault_in(&path, &text) {
            return Err(fault);
        }
        self.refuse_wider_target(entry, &written)?;
        if self.uses_content(entry, &prompt)
            || (written.access.is_none() && written.target.is_some())
        {
            notes.push(
                "it relies on this library's content or site values, which are not exported"
                    .to_owned(),
            );
        }
        if self.source.skill_files(entry).is_some() {
            notes.push("the skill's other files are not exported".to_owned());
        }
        let companions = self.companions(entry, &written);
        Ok(Plan {
            source_root: entry.location.root.clone(),
            path,
            text,
            companions,
            notes,
        })
    }

    /// Writes a prompt and the files that it needs, skipping any of those that the destination
    /// already has.
    fn write(&self, plan: Plan) -> Result<(PathBuf, Vec<String>), String> {
        let mut files = Vec::new();
        for path in plan.companions {
            let bytes = std::fs::read(plan.source_root.join(&path))
                .map_err(|error| format!("{}: {error}", path.display()))?;
            if std::fs::read(self.args.out.join(&path)).ok().as_ref() != Some(&bytes) {
                files.push((path, bytes));
            }
        }
        files.push((plan.path.clone(), plan.text.into_bytes()));
        create_all(&self.args.out, &files).map_err(|error| error.to_string())?;
        Ok((plan.path, plan.notes))
    }

    /// Settings are not exported, so a provider's values are copied into the prompt. A Drupal site
    /// already has the providers that its own prompts name.
    fn with_bound_providers(&self, entry: &Entry) -> Option<Prompt> {
        let mut prompt = entry.prompt.clone()?;
        let goes_home = (entry.format, self.args.to) == (Some(Format::DRUPAL), Destination::Drupal);
        for argument in &mut prompt.arguments {
            argument.sources.retain(|source| {
                let ChoiceSource::Provider { id } = source else {
                    return true;
                };
                let bound = self
                    .source
                    .folder(entry)
                    .settings()
                    .providers
                    .get(id)
                    .filter(|_| !goes_home);
                bound
                    .map(|provider| {
                        argument
                            .choices
                            .get_or_insert_default()
                            .extend(provider.values.clone())
                    })
                    .is_none()
            });
        }
        Some(prompt)
    }

    /// Fails if the prompt's target has wider access in the destination folder.
    fn refuse_wider_target(&self, entry: &Entry, written: &Prompt) -> Result<(), String> {
        let Some(target) = written
            .target
            .as_deref()
            .filter(|_| written.enabled && written.access.is_none())
            .filter(|_| self.args.to != Destination::Drupal)
        else {
            return Ok(());
        };
        let there = &self.there.folders()[0];
        let gate = there.content().gate_of_target(target);
        let gains = |caller: &_| {
            decide(&gate, caller, there.groups()).allowed
                && !self.source.decide(entry, caller).allowed
        };
        match self.there.callers().into_iter().find(gains) {
            Some(caller) => Err(format!(
                "its target `{target}` would open it to {caller} there"
            )),
            None => Ok(()),
        }
    }

    /// Whether the prompt reads collections, views or site values, of which the time zone is one.
    fn uses_content(&self, entry: &Entry, prompt: &Prompt) -> bool {
        let has_zone = self.source.folder(entry).content().zone != jiff::tz::TimeZone::UTC;
        let texts = self.source.texts(entry, Follow::Possible);
        let mut sources = prompt.arguments.iter().flat_map(|it| &it.sources);
        (texts.iter()).any(|it| it.analysis.reads_site || it.analysis.uses_dates && has_zone)
            || sources.any(|source| !matches!(source, ChoiceSource::Provider { .. }))
    }

    /// The partials, assets and example files that it needs.
    fn companions(&self, entry: &Entry, prompt: &Prompt) -> BTreeSet<PathBuf> {
        let texts = self.source.texts(entry, Follow::Possible).into_iter();
        let partials = texts.filter_map(|it| Some(Path::new(layout::PARTIALS).join(it.partial?.0)));
        let assets = prompt
            .items()
            .filter_map(|(.., item)| Some(Path::new(layout::ASSETS).join(item.content.file()?)));
        let files = prompt.examples.iter().flat_map(|it| it.files.values());
        let known = Vec::from_iter(self.source.example_file_names(&entry.path));
        let files = files.filter(|name| known.contains(&name.trim_start_matches("./")));
        let files = files.map(|name| Path::new(layout::EXAMPLES).join(name));
        partials.chain(assets).chain(files).collect()
    }
}
