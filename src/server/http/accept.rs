//! Whether a request's Accept header allows a media type.

use http::HeaderMap;
use http::header::ACCEPT;

/// As RFC 9110 has it: no header allows anything, the most exact range decides, and `q=0` forbids.
pub fn allows(headers: &HeaderMap, media_type: &str) -> bool {
    let values = headers
        .get_all(ACCEPT)
        .iter()
        .filter_map(|value| value.to_str().ok());
    let mut ranges = (values.flat_map(|value| value.split(',')))
        .filter(|range| !range.trim().is_empty())
        .peekable();
    let (kind, _) = media_type.split_once('/').unwrap_or_default();
    let matching = ["*/*", &format!("{kind}/*"), media_type];
    let verdict = |range: &str| {
        let mut parts = range.split(';').map(str::trim);
        let name = parts.next()?;
        let exactness = matching
            .iter()
            .position(|it| it.eq_ignore_ascii_case(name))?;
        let weight = parts.find_map(|part| part.strip_prefix(['q', 'Q'])?.strip_prefix('='));
        Some((
            exactness,
            weight.is_none_or(|weight| weight.parse() != Ok(0.0)),
        ))
    };
    ranges.peek().is_none()
        || ranges
            .filter_map(verdict)
            .max()
            .is_some_and(|(_, allowed)| allowed)
}
