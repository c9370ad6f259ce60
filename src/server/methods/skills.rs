//! The skills extension, and the resources that hold the skills' files.

use rmcp::model::{ContentBlock, ErrorCode, ResourceContents};
use serde::Deserialize;

use super::call::{Call, Stop};
use crate::format::encoding::{LastLine, decode};
use crate::registry::{Refusal, SKILL_MD, Skill, parse_skill_uri};
use crate::server::failure::Failure;
use crate::server::json::{self, write_array, write_value};
use crate::state::activity::Outcome;
use crate::template::Effort;

/// The same error is used for a missing file and a hidden one.
fn not_found() -> Failure {
    let why = "unknown skill or file: not found, or not open to this caller";
    Failure::new(Outcome::Unknown, why)
}

/// Files are read from disk, and templates rendered, which a serving thread must not wait for.
fn needs_full_effort(call: &Call) -> Result<(), Stop> {
    match call.effort {
        Effort::Quick => Err(Stop::NeedsFullEffort),
        Effort::Full => Ok(()),
    }
}

/// The caller's skill called `name`. The log, but not the caller, learns whether it is hidden.
fn find<'a>(call: &mut Call<'a>, name: &str, path: &str) -> Result<Skill<'a>, Failure> {
    let (snapshot, caller) = (call.snapshot, call.caller());
    let entry = snapshot.skill_named(name);
    match (entry, path) {
        (Some(entry), SKILL_MD) => call.log_prompt(&entry.name),
        _ => call.log_prompt(&format!("{name}/{path}")),
    }
    snapshot.skill(caller, name).ok_or_else(|| {
        match entry.is_some_and(|entry| !snapshot.decide(entry, caller).allowed) {
            true => not_found().with_outcome(Outcome::Hidden),
            false => not_found(),
        }
    })
}

/// The skill and the path in it that the request's `uri` names.
fn requested<'a>(call: &mut Call<'a>) -> Result<(Skill<'a>, String), Failure> {
    let message = call.message;
    let uri = json::string(message.params.uri)
        .ok_or_else(|| message.invalid_params("`uri` must be a string"))?;
    let (name, path) = parse_skill_uri(&uri).ok_or_else(not_found)?;
    Ok((find(call, &name, &path)?, path))
}

/// A skill that can't be read or rendered is left out, so that the rest are still listed.
pub fn list(call: &mut Call) -> Result<(), Stop> {
    call.begin_list()?;
    needs_full_effort(call)?;
    let manifest = |skill: Skill| {
        let left_out =
            |why: &Refusal| tracing::warn!("skills/list leaves out {}: {why}", skill.name());
        skill.manifest().inspect_err(left_out).ok()
    };
    let manifests = call.snapshot.skills(call.caller()).filter_map(manifest);
    write_array(manifests, call.result.member("skills"), |it, out| {
        write_value(&it, out)
    });
    Ok(())
}

pub fn get(call: &mut Call) -> Result<(), Stop> {
    let (skill, path) = requested(call)?;
    if path != SKILL_MD {
        return Err(not_found().into());
    }
    needs_full_effort(call)?;
    call.forbid_caching();
    call.result.value("skill", &skill.manifest()?);
    Ok(())
}

pub fn list_resources(call: &mut Call) -> Result<(), Stop> {
    call.begin_list()?;
    let mut skills = call.snapshot.skills(call.caller()).peekable();
    if skills.peek().is_some() {
        needs_full_effort(call)?;
    }
    let resources = skills.flat_map(|skill| skill.resources());
    write_array(resources, call.result.member("resources"), |it, out| {
        write_value(&it, out)
    });
    Ok(())
}

/// Every resource is listed, so there are no templates. Clients ask all the same.
pub fn list_resource_templates(call: &mut Call) -> Result<(), Stop> {
    call.begin_list()?;
    call.result.raw("resourceTemplates", "[]");
    Ok(())
}

pub fn read(call: &mut Call) -> Result<(), Stop> {
    // The revisions with a handshake have a dedicated error code for this.
    let has_own_code = call.context.revision.has_initialize();
    let with_code = |mut failure: Failure| {
        if has_own_code && failure.outcome != Outcome::Invalid {
            failure.error.code = ErrorCode::RESOURCE_NOT_FOUND;
        }
        failure
    };
    let (skill, path) = requested(call).map_err(with_code)?;
    let file = skill.file(&path).ok_or_else(|| with_code(not_found()))?;
    needs_full_effort(call)?;
    call.forbid_caching();
    (call.result).value("contents", &[skill.contents(file, skill.read(file)?)]);
    Ok(())
}

/// The tool `read_skill_file`. A model has no digest to check, so it gets text in one encoding.
pub fn read_for_tool(call: &mut Call, input: &str) -> Result<Vec<ContentBlock>, Stop> {
    #[derive(Deserialize)]
    struct Input {
        name: String,
        path: String,
    }
    let Input { name, path } = json::parse_object(input).map_err(|error| {
        Failure::invalid_params(format!(
            "the tool takes a skill's `name` and a `path`: {error}"
        ))
    })?;
    // The skill's prompt gives each file as a URI, and a model may pass that on.
    let (name, path) = parse_skill_uri(&path).unwrap_or((name, path));
    let skill = find(call, &name, &path)?;
    let file = skill.file(path.trim_start_matches("./"));
    let file = file
        .filter(|_| skill.prompt().invocation.by_model)
        .ok_or_else(not_found)?;
    needs_full_effort(call)?;
    let bytes = skill.read(file)?;
    if let (text, None) = decode(&bytes, LastLine::AsWritten) {
        return Ok(vec![ContentBlock::text(text)]);
    }
    Ok(vec![match skill.contents(file, bytes) {
        ResourceContents::BlobResourceContents {
            blob,
            mime_type: Some(mime_type),
            ..
        } if mime_type.starts_with("image/") => ContentBlock::image(blob, mime_type),
        contents => ContentBlock::resource(contents),
    }])
}

pub fn read_directory(call: &mut Call) -> Result<(), Stop> {
    call.begin_list()?;
    let (skill, path) = requested(call)?;
    let children = skill.directory(&path).ok_or_else(not_found)?;
    call.result.value("resources", &children);
    Ok(())
}
