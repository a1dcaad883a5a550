//! The page's files, which are built into the program. They hold nothing of an incident, so they need no login.

use actix_web::{HttpRequest, HttpResponse};
use include_dir::{Dir, include_dir};

use super::Failure;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/console/web");

pub async fn file(request: HttpRequest) -> Result<HttpResponse, Failure> {
    let path = request.path().trim_start_matches('/');
    let path = if path.is_empty() || path.ends_with('/') { format!("{path}index.html") } else { path.to_owned() };
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    let file = FILES.get_file(&path).ok_or_else(|| Failure::not_found("there is no such page"))?;
    Ok(HttpResponse::Ok().content_type(kind).body(file.contents()))
}
