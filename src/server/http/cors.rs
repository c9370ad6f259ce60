//! CORS, for the browser origins in `server.allowed_origins` and no others.

use http::header::{self, ORIGIN};
use http::{HeaderMap, HeaderValue, StatusCode};
use url::{Position, Url};

use super::response::{self, Response};

/// Each is spelled as a browser would send it.
pub struct AllowedOrigins(Vec<String>);

impl AllowedOrigins {
    pub fn new(origins: &[String]) -> Result<Self, String> {
        let normalize = |origin: &String| {
            let is_origin =
                |url: &Url| url.has_host() && matches!(&url[Position::BeforePath..], "" | "/");
            match Url::parse(origin).ok().filter(is_origin) {
                Some(url) if !origin.contains(['*', '@']) => {
                    Ok(url[..Position::BeforePath].to_owned())
                }
                _ => Err(format!(
                    "allowed_origins takes exact origins such as https://app.example.org, with no path or wildcard, which {origin:?} is not"
                )),
            }
        };
        origins
            .iter()
            .map(normalize)
            .collect::<Result<_, _>>()
            .map(Self)
    }

    pub fn contains(&self, origin: &HeaderValue) -> bool {
        self.0.iter().any(|allowed| origin == allowed)
    }

    /// Lets a page read the response, if the request came from an allowed origin.
    pub fn add_headers(&self, request: &HeaderMap, response: &mut HeaderMap) {
        if let Some(origin) = request.get(ORIGIN).filter(|origin| self.contains(origin)) {
            let exposed = HeaderValue::from_static("mcp-session-id, www-authenticate, retry-after");
            response.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
            response.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
            response.insert(header::VARY, ORIGIN.into());
        }
    }
}

/// Answers a browser's preflight request, which never carries credentials.
pub fn preflight(request: &HeaderMap) -> Response {
    let mut response = response::empty(StatusCode::NO_CONTENT);
    let headers = response.headers_mut();
    let methods = HeaderValue::from_static("GET, POST, DELETE");
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, methods);
    headers.insert(header::ACCESS_CONTROL_MAX_AGE, 600.into());
    if let Some(requested) = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, requested.clone());
    }
    response
}
