//! Links the preview's page to its sources: from a piece to where it is written, and back.

use std::ops::Range;
use std::path::PathBuf;

use crate::prompt::Slot;
use crate::template::{self, ContentSet, Origin, Piece, Tag, TemplateId};
use crate::tui::source::Source;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Mark;

/// The kinds of source that the preview tells apart by colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SourceKind {
    Body,
    Partial,
    Argument,
    Content,
}

impl SourceKind {
    pub fn name_and_role(self) -> (&'static str, StyleRole) {
        match self {
            Self::Body => ("body", StyleRole::Text),
            Self::Partial => ("partial", StyleRole::FromPartial),
            Self::Argument => ("argument", StyleRole::FromArgument),
            Self::Content => ("content", StyleRole::FromContent),
        }
    }
}

/// A piece of a message, as it is on the page.
#[derive(Clone, Debug)]
pub struct Section {
    pub range: Range<usize>,
    pub piece: Piece,
    /// For the marker that replaces the rest of a folded value: that value's index.
    pub fold: Option<usize>,
}

impl Section {
    pub fn kind(&self) -> SourceKind {
        match (&self.piece.origin, self.partial()) {
            (Origin::Argument(_), _) => SourceKind::Argument,
            (Origin::Content(_), _) => SourceKind::Content,
            (Origin::Template, Some(_)) => SourceKind::Partial,
            (Origin::Template, None) => SourceKind::Body,
        }
    }

    fn partial(&self) -> Option<&str> {
        match &self.piece.places.first()?.template {
            TemplateId::Partial(name) => Some(name),
            TemplateId::Prompt(_) => None,
        }
    }

    /// Its source in words, such as "collection blog › summer-light › title".
    pub fn describe(&self) -> String {
        let content = match (&self.piece.origin, self.partial()) {
            (Origin::Argument(name), _) => return format!("argument {name}"),
            (Origin::Template, Some(name)) => return format!("partial {name}"),
            (Origin::Template, None) if self.piece.places.is_empty() => {
                return "cuedeck, which adds it for the client".to_owned();
            }
            (Origin::Template, None) => return "the body".to_owned(),
            (Origin::Content(content), _) => content,
        };
        let set = match &content.set {
            ContentSet::Collection(id) => format!("collection {id}"),
            ContentSet::View(id) => format!("view {id}"),
            ContentSet::Settings => "the site's settings".to_owned(),
            ContentSet::Index => "the list of collections or views".to_owned(),
        };
        let within = content.object.iter().chain(&content.field);
        within.fold(set, |path, name| format!("{path} › {name}"))
    }
}

#[derive(Debug, Default)]
pub struct SourceMap {
    /// The file of the prompt that was rendered.
    pub prompt: PathBuf,
    /// In order.
    pub sections: Vec<Section>,
    pub colours: Vec<Mark>,
    /// The kinds that occur, in order.
    pub legend: Vec<SourceKind>,
    pub folds: usize,
    /// The tags or placeholders of each text of the open file.
    tags: Vec<(TemplateId, Vec<Tag>)>,
}

/// The template that a file's editor shows, if it shows one.
pub fn template_id(source: &Source, slot: Slot) -> Option<TemplateId> {
    let partial = source.partial_name().map(|name| name.into());
    let prompt = source.prompt.as_ref().map(|_| TemplateId::Prompt(slot));
    partial.map(TemplateId::Partial).or(prompt)
}

impl SourceMap {
    /// `open` is the file in the editor, which is the prompt or one of its partials.
    pub fn new(sections: Vec<Section>, prompt: PathBuf, open: &Source) -> Self {
        let colour = |section: &Section| Mark {
            range: section.range.clone(),
            role: match section.fold {
                Some(_) => StyleRole::Comment,
                None => section.kind().name_and_role().1,
            },
        };
        let mut legend: Vec<SourceKind> = sections.iter().map(Section::kind).collect();
        legend.sort_unstable();
        legend.dedup();
        let texts: Vec<(Slot, &str)> = match &open.prompt {
            Some(prompt) => prompt.texts().collect(),
            None => vec![(Slot::default(), &open.text)],
        };
        let tags = texts.into_iter().filter_map(|(slot, text)| {
            let id = template_id(open, slot)?;
            let mut tags = template::tags(open.syntax(), text);
            if tags.is_empty() {
                tags = placeholders(&sections, &id);
            }
            Some((id, tags))
        });
        Self {
            prompt,
            colours: sections.iter().map(colour).collect(),
            legend,
            folds: sections.iter().filter(|it| it.fold.is_some()).count(),
            tags: tags.collect(),
            sections,
        }
    }

    /// The index of the section that holds an offset of the page, or else of the next one.
    pub fn index_from(&self, offset: usize) -> usize {
        self.sections.partition_point(|it| it.range.end <= offset)
    }

    /// Marks what was produced by the tag, block or line at `cursor` in a template's `text`.
    pub fn produced_at(&self, id: &TemplateId, text: &str, cursor: usize) -> Vec<Mark> {
        let tags = self.tags.iter().find(|(own, _)| own == id);
        let tags = tags.map_or(&[][..], |(_, tags)| tags);
        let before = &tags[..tags.partition_point(|tag| tag.range.start <= cursor)];
        let part = match before.last().filter(|tag| cursor <= tag.range.end) {
            Some(tag) => tag.extent.clone(),
            None => line_around(text, cursor),
        };
        let produced = |section: &Section| {
            let mut places = section.piece.places.iter().enumerate();
            let (depth, place) = places.find(|(_, place)| {
                place.range.start < part.end
                    && part.start < place.range.end
                    && place.template == *id
            })?;
            let mut range = section.range.clone();
            if depth == 0 && section.piece.is_verbatim() {
                range.start += part.start.saturating_sub(place.range.start);
                range.end -= place.range.end.saturating_sub(part.end);
            }
            let role = StyleRole::Lit;
            Some(Mark { range, role })
        };
        self.sections.iter().filter_map(produced).collect()
    }
}

/// The places where a syntax without tags printed an argument.
fn placeholders(sections: &[Section], id: &TemplateId) -> Vec<Tag> {
    let values = sections
        .iter()
        .filter(|it| it.kind() == SourceKind::Argument);
    let places = values.filter_map(|section| section.piece.places.first());
    let tags = places
        .filter(|place| place.template == *id)
        .map(|place| Tag {
            range: place.range.clone(),
            extent: place.range.clone(),
        });
    tags.collect()
}

fn line_around(text: &str, offset: usize) -> Range<usize> {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
    start..before.len() + memchr::memchr(b'\n', after).unwrap_or(after.len())
}
