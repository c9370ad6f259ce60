//! The former names of formats, for callers that have not moved to the descriptors yet.
#![allow(dead_code, non_upper_case_globals, non_snake_case)]

use super::descriptor::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Skill,
    Fabric,
}

pub fn owner_at(path: &std::path::Path) -> Option<Family> {
    super::layout::folder_format(path).map(|format| match format == Format::SKILL {
        true => Family::Skill,
        false => Family::Fabric,
    })
}

impl Format {
    pub const Drupal: Self = Self::DRUPAL;
    pub const TotalCms: Self = Self::TOTAL_CMS;

    pub fn Markdown(_: Family) -> Self {
        Self::SKILL
    }
}
