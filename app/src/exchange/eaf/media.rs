//! The link from an EAF file to its recording.

use std::path::{self, Path};

use roxmltree::Node;

use super::nodes::children;

/// ELAN takes what follows `file://` as a path, and decodes no percent signs in it. So none are written.
fn address(path: &Path) -> String {
    let path = path.to_string_lossy().replace(path::MAIN_SEPARATOR, "/");
    match path.strip_prefix("//") {
        Some(on_server) => format!("file://{on_server}"),
        None => format!("file:///{}", path.trim_start_matches('/')),
    }
}

/// The way from a folder to a file, unless they are on different drives.
fn relative(file: &Path, folder: &Path) -> Option<String> {
    let shared = file.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let ups = folder.components().count() - shared;
    let rest: Vec<_> = file.components().skip(shared).map(|part| part.as_os_str().to_string_lossy()).collect();
    (shared > 0).then(|| if ups == 0 { "./".to_owned() } else { "../".repeat(ups) } + &rest.join("/"))
}

/// The recording's address, and its address from the file's folder, by which ELAN finds a moved pair.
pub(super) fn links(recording: &Path, folder: Option<&Path>) -> Vec<(&'static str, String)> {
    // A canonical path has no `..` or links to count as folders. On Windows it has a prefix that ELAN cannot read.
    let whole = |path: &Path| path.canonicalize().ok().filter(|_| cfg!(unix)).or_else(|| path::absolute(path).ok());
    let Some(recording) = whole(recording) else { return Vec::new() };
    let from_folder = folder.and_then(whole).and_then(|folder| relative(&recording, &folder));
    [("MEDIA_URL", address(&recording))].into_iter().chain(from_folder.map(|it| ("RELATIVE_MEDIA_URL", it))).collect()
}

pub(super) fn mime_type(recording: &Path) -> &'static str {
    match recording.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "mp4" | "m4v" => "video/mp4",
        "mpg" | "mpeg" => "video/mpeg",
        "mov" => "video/quicktime",
        "wav" => "audio/x-wav",
        "mp3" | "m4a" | "flac" | "ogg" | "opus" => "audio/*",
        "pose" => "unknown",
        _ => "video/*",
    }
}

/// The descriptor whose file has the recording's stem. A video comes before a sound that was taken from it.
pub(super) fn descriptor_of<'a, 'input>(root: Node<'a, 'input>, recording: &Path) -> Option<Node<'a, 'input>> {
    descriptors(root)
        .find(|node| Path::new(node.attribute("MEDIA_URL").unwrap_or("")).file_stem() == recording.file_stem())
}

fn descriptors<'a, 'input>(root: Node<'a, 'input>) -> impl Iterator<Item = Node<'a, 'input>> {
    let mut all: Vec<_> = children(root, "HEADER").flat_map(|header| children(header, "MEDIA_DESCRIPTOR")).collect();
    all.sort_by_key(|node| node.attribute("MIME_TYPE").is_some_and(|kind| kind.starts_with("audio")));
    all.into_iter()
}

/// The recording's time, in milliseconds, at the annotations' zero.
pub(super) fn time_origin(root: Node<'_, '_>, recording: &Path) -> anyhow::Result<f64> {
    let descriptor = descriptor_of(root, recording).or_else(|| descriptors(root).next());
    let text = descriptor.and_then(|node| node.attribute("TIME_ORIGIN")).map(str::trim).filter(|it| !it.is_empty());
    let origin = text.unwrap_or("0").parse().ok().filter(|origin: &f64| origin.is_finite());
    origin.ok_or_else(|| anyhow::anyhow!("its TIME_ORIGIN, {:?}, is not a number", text.unwrap_or_default()))
}
