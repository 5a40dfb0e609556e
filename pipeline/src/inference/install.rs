//! Fetches ONNX Runtime from Microsoft's wheels into the user's cache.

use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use super::InferenceError;

/// The release of ONNX Runtime that is installed.
pub const RUNTIME_VERSION: &str = "1.32.0";

/// A build of ONNX Runtime.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    /// The CPU alone: a 28 MB download.
    Cpu,
    /// With the CUDA provider, CUDA and cuDNN: over a gigabyte.
    Cuda,
}

impl Flavour {
    /// Where this build is kept, whether or not it is there yet.
    pub fn folder(self) -> Result<PathBuf, InferenceError> {
        let name = match self {
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
        };
        let cache = dirs::cache_dir().ok_or(InferenceError::NoCache)?;
        Ok(cache.join(format!("polysign/onnxruntime-{RUNTIME_VERSION}-{name}")))
    }

    /// The runtime's library, if this build is installed.
    pub fn installed(self) -> Option<PathBuf> {
        Some(library_in(&self.folder().ok()?)).filter(|library| library.is_file())
    }

    /// Installs this build unless it is there, and returns its library.
    pub fn ensure(self) -> Result<PathBuf, InferenceError> {
        self.install(false)
    }

    /// Installs this build afresh, and returns its library. A failure leaves the old copy in place.
    pub fn reinstall(self) -> Result<PathBuf, InferenceError> {
        self.install(true)
    }

    fn install(self, replace: bool) -> Result<PathBuf, InferenceError> {
        let folder = self.folder()?;
        let library = library_in(&folder);
        let cache_error = |cause| InferenceError::Cache { folder: folder.clone(), cause };
        let parent = folder.parent().ok_or(InferenceError::NoCache)?;
        fs::create_dir_all(parent).map_err(cache_error)?;

        // Two copies of the app may start together: the second waits, then finds the first one's work.
        let lock = fs::File::create(parent.join("install.lock")).map_err(cache_error)?;
        lock.lock().map_err(cache_error)?;
        if replace || !library.is_file() {
            // Renamed into place once whole, so that an interrupted download is never taken for a runtime.
            let staging = tempfile::tempdir_in(parent).map_err(cache_error)?;
            self.download(staging.path())?;
            if folder.exists() {
                fs::remove_dir_all(&folder).map_err(cache_error)?;
            }
            fs::rename(staging.path(), &folder).map_err(cache_error)?;
        }
        Ok(library)
    }

    /// pip knows the user's package index, proxy and certificates, so it does the download.
    fn download(self, target: &Path) -> Result<(), InferenceError> {
        let mut pip = Command::new(if cfg!(windows) { "python" } else { "python3" });
        // `-m` imports from the working folder, which must not be one that holds other people's files.
        pip.current_dir(target).stdin(Stdio::null()).env("PIP_REQUIRE_VIRTUALENV", "false");
        pip.args(["-m", "pip", "install", "--quiet", "--no-input", "--no-compile", "--no-user"]);
        pip.args(["--disable-pip-version-check", "--retries=1", "--timeout=20"]);
        // Only the C library is used, so any Python's wheel serves, whichever Python is installed.
        pip.args(["--only-binary=:all:", "--python-version=3.12", "--target"]).arg(target);
        let package = match self {
            Self::Cpu => {
                pip.arg("--no-deps");
                format!("onnxruntime=={RUNTIME_VERSION}")
            }
            Self::Cuda => format!("onnxruntime-gpu[cuda,cudnn]=={RUNTIME_VERSION}"),
        };
        let cause = match pip.arg(&package).output() {
            Ok(output) if output.status.success() && library_in(target).is_file() => return Ok(()),
            Ok(output) => {
                let log = String::from_utf8_lossy(&output.stderr);
                format!("pip says \"{}\"", log.trim().lines().last().unwrap_or("nothing"))
            }
            Err(error) => format!("cannot run python3: {error}"),
        };
        Err(InferenceError::Install { package, cause })
    }
}

/// The copy that came with the program.
pub(super) fn packaged_library() -> Option<PathBuf> {
    packaged_with(&std::env::current_exe().ok()?)
}

/// A portable package has it beside the program, and a system package in its own folder of libraries.
fn packaged_with(program: &Path) -> Option<PathBuf> {
    let folder = program.parent()?;
    let folders = [Some(folder.to_owned()), folder.parent().map(|prefix| prefix.join("lib/polysign"))];
    folders.into_iter().flatten().map(|folder| folder.join(library_name())).find(|library| library.is_file())
}

fn library_in(folder: &Path) -> PathBuf {
    folder.join("onnxruntime/capi").join(library_name())
}

fn library_name() -> String {
    match std::env::consts::OS {
        "windows" => "onnxruntime.dll".to_owned(),
        "macos" => format!("libonnxruntime.{RUNTIME_VERSION}.dylib"),
        _ => format!("libonnxruntime.so.{RUNTIME_VERSION}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_beside_the_program_is_found_before_the_systems() {
        let prefix = tempfile::tempdir().unwrap();
        let program = prefix.path().join("bin/polysign");
        assert_eq!(packaged_with(&program), None);
        for folder in ["lib/polysign", "bin"].map(|folder| prefix.path().join(folder)) {
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join(library_name()), "").unwrap();
            assert_eq!(packaged_with(&program), Some(folder.join(library_name())));
        }
    }
}
