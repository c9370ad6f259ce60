//! Converts a skill to MCP's types: `skill://` URIs, resources, and its entry in `skills/list`.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{
    self as mcp, ContentBlock, DIRECTORY_MIME_TYPE, Resource, ResourceContents, SkillResource,
    SkillResources,
};

use super::reply::{Refusal, RefusalKind, Rendered};
use super::skill::{SKILL_MD, Skill, SkillFile};
use crate::template::clock;

const SCHEME: &str = "skill://";
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');
/// Claude Code's placeholder for a skill's folder.
pub const SKILL_DIR: &str = "${CLAUDE_SKILL_DIR}";
/// The most files that a skill's prompt lists, since they all go into the model's context.
const MAX_NAMED_FILES: usize = 30;

/// The skill's name and the path in `skill://NAME/PATH`. The path is only ever compared with the
/// paths of the skill's files, so `..` leads nowhere.
pub fn parse_skill_uri(uri: &str) -> Option<(String, String)> {
    let rest = uri.strip_prefix(SCHEME)?;
    let (name, path) = rest.split_once('/').unwrap_or((rest, ""));
    let decode = |part| Some(percent_decode_str(part).decode_utf8().ok()?.into_owned());
    Some((decode(name)?, decode(path)?))
}

/// Extensions such as `.ts` and `.rs` are registered for media, but in a skill they are source code.
fn mime_type(path: &str) -> Option<&'static str> {
    let guess = mime_guess::from_path(path).first_raw();
    guess.filter(|it| !it.contains("mpeg-tts") && *it != "application/octet-stream")
}

impl Skill<'_> {
    /// The URI of a file or folder, or with an empty `path` of the skill's own folder.
    pub fn uri(&self, path: &str) -> String {
        let separator = if path.is_empty() { "" } else { "/" };
        let path = utf8_percent_encode(path, ESCAPED_IN_PATH);
        format!("{SCHEME}{}{separator}{path}", self.name())
    }

    pub fn resources(&self) -> Vec<Resource> {
        self.files().iter().map(|it| self.resource(it)).collect()
    }

    fn resource(&self, file: &SkillFile) -> Resource {
        let file_name = file.path.rsplit('/').next().unwrap_or_default();
        let mut resource = Resource::new(self.uri(&file.path), file_name);
        resource.mime_type = mime_type(&file.path).map(str::to_owned);
        resource.size = file.size();
        if file.path == SKILL_MD {
            let description = self.front_matter().keys["description"].as_str();
            resource.name = self.name().to_owned();
            resource.description = description.map(str::to_owned);
        }
        resource
    }

    /// The files and folders directly in the folder at `path`. `None` if no file is below it.
    pub fn directory(&self, path: &str) -> Option<Vec<Resource>> {
        let prefix = match path.trim_end_matches('/') {
            "" => String::new(),
            path => format!("{path}/"),
        };
        let mut folders = HashSet::new();
        let child = |file: &SkillFile| match file.path.strip_prefix(&prefix)?.split_once('/') {
            None => Some(self.resource(file)),
            Some((name, _)) => folders.insert(name.to_owned()).then(|| {
                Resource::new(self.uri(&[&prefix, name].concat()), name)
                    .with_mime_type(DIRECTORY_MIME_TYPE)
            }),
        };
        let children: Vec<Resource> = self.files().iter().filter_map(child).collect();
        (!children.is_empty()).then_some(children)
    }

    /// UTF-8 goes as text and anything else as a blob, so that the bytes match the digest.
    pub fn contents(&self, file: &SkillFile, bytes: Vec<u8>) -> ResourceContents {
        let (uri, mime_type) = (self.uri(&file.path), mime_type(&file.path));
        let blob = match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => {
                let contents = ResourceContents::text(text, uri);
                return contents.with_mime_type(mime_type.unwrap_or("text/plain"));
            }
            Ok(text) => text.into_bytes(),
            Err(error) => error.into_bytes(),
        };
        ResourceContents::blob(BASE64_STANDARD.encode(blob), uri)
            .with_mime_type(mime_type.unwrap_or("application/octet-stream"))
    }

    /// The skill's entry in the skills extension. The first call reads all its files.
    pub fn manifest(&self) -> Result<mcp::Skill, Refusal> {
        let resource = |file: &SkillFile| {
            let (digest, size) = self.digest(file)?;
            let [high, low] = [&digest[..16], &digest[16..]]
                .map(|half| u128::from_be_bytes(half.try_into().unwrap_or_default()));
            let digest = format!("sha256:{high:032x}{low:032x}");
            Ok(SkillResource::new(self.uri(&file.path), digest, size))
        };
        let (files, may_vary): (Result<_, Refusal>, _) =
            clock::with_variation(|| self.files().iter().map(resource).collect());
        let resources = match (files?, may_vary) {
            (_, true) => SkillResources::Dynamic,
            (files, false) => SkillResources::Files(files),
        };
        let front_matter = serde_json::from_value(self.front_matter().keys.clone().into())
            .map_err(|error| Refusal::new(RefusalKind::Failed, error.to_string()))?;
        Ok(mcp::Skill::new(self.uri(SKILL_MD), front_matter, resources))
    }

    /// Adds the location of the skill's files to its prompt, since the caller has no local copy of
    /// the folder.
    pub(super) fn point_to_files(&self, rendered: &mut Rendered) {
        let Some(ContentBlock::Text(block)) =
            rendered.messages.first_mut().map(|it| &mut it.content)
        else {
            return;
        };
        let (text, files) = (&mut block.text, &self.files()[1..]);
        *text = text.replace(SKILL_DIR, &self.uri(""));
        if files.is_empty() || !self.is_published() {
            return;
        }
        let tool = match self.prompt().invocation.by_model {
            true => ", or with the read_skill_file tool if you have it",
            false => "",
        };
        *text += if text.ends_with('\n') { "\n" } else { "\n\n" };
        *text += &format!(
            "This skill's files are under {}/. Read them as MCP resources{tool}:\n",
            self.uri("")
        );
        let (named, rest) = files.split_at(files.len().min(MAX_NAMED_FILES));
        text.extend(named.iter().map(|it| format!("- {}\n", self.uri(&it.path))));
        text.extend((!rest.is_empty()).then(|| format!("- and {} more\n", rest.len())));
    }
}
