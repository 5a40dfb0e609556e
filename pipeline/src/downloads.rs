//! Pretrained models from huggingface.co, pinned by checksum. Nothing here runs unless the user asks for it.

use std::{
    fs::{self, File, TryLockError},
    io::{self, Read, Write},
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::Duration,
};

use ureq::{
    Agent,
    tls::{RootCerts, TlsConfig},
};

use crate::files;

const HUB: &str = "https://huggingface.co";
/// How long a server may stay silent, which is also the longest that a cancellation waits.
const PATIENCE: Duration = Duration::from_secs(20);
/// How many broken connections a file may have before its download fails.
const ATTEMPTS: usize = 4;

/// The speech recogniser.
pub static WHISPER: Download = Download {
    name: "whisper-base",
    repository: "openai/whisper-base",
    revision: "e37978b90ca9030d5170a5c07aadb050351a65bb",
    files: &[
        Pinned::new("config.json", 1983, "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1"),
        Pinned::new("generation_config.json", 3807, "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4"),
        Pinned::new("vocab.json", 835_550, "8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9"),
        Pinned::new(
            "model.safetensors",
            290_403_936,
            "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        ),
    ],
};

/// The English voice.
pub static VOICE: Download = Download {
    name: "piper-ljspeech",
    repository: "rhasspy/piper-voices",
    revision: "787e2bde51f316fdd6727dbe37b765f37c766413",
    files: &[
        Pinned::new(
            "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx.json",
            4972,
            "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
        ),
        Pinned::new(
            "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
            63_531_379,
            "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
        ),
    ],
};

/// All that hearing and speaking need.
pub static SPEECH: [&Download; 2] = [&WHISPER, &VOICE];

/// The files of one model.
#[derive(Debug)]
pub struct Download {
    /// Its folder in the cache.
    name: &'static str,
    /// Whose it is, on the hub.
    pub repository: &'static str,
    revision: &'static str,
    files: &'static [Pinned],
}

#[derive(Debug)]
struct Pinned {
    /// In the repository. Only its last part is kept on the disk.
    path: &'static str,
    bytes: u64,
    sha256: &'static str,
}

/// How far an installation has got, in bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// Including what earlier attempts fetched.
    pub done: u64,
    /// Of all its files.
    pub total: u64,
}

/// Why a model could not be fetched. What did arrive is kept for the next attempt.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message says it")]
pub enum DownloadError {
    #[error("cannot store the speech models: this user has no cache folder; set XDG_CACHE_HOME")]
    NoCache,
    #[error("cannot write {}: {cause}", path.display())]
    Disk { path: PathBuf, cause: io::Error },
    #[error("cannot download {file}: {cause}; check the connection and try again, or set HF_ENDPOINT to a mirror")]
    Network { file: String, cause: String },
    #[error("the download of {file} does not match its checksum, and was deleted; try again")]
    Checksum { file: String },
    #[error("the download was cancelled")]
    Cancelled,
}

impl Download {
    /// Where it is kept, whether or not it is there yet.
    pub fn folder(&self) -> Result<PathBuf, DownloadError> {
        Ok(dirs::cache_dir().ok_or(DownloadError::NoCache)?.join("polysign").join(self.name))
    }

    /// Its folder, if all of it is there. A file gets its name only after its checksum has been verified.
    pub fn installed(&self) -> Option<PathBuf> {
        let has = |folder: &Path, file: &Pinned| length_of(&file.place_in(folder)) == file.bytes;
        self.folder().ok().filter(|folder| self.files.iter().all(|file| has(folder, file)))
    }

    /// The size of all its files.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    fn fetch(&self, endpoint: &str, folder: &Path, report: &mut Report<'_>) -> Result<(), DownloadError> {
        fs::create_dir_all(folder).map_err(disk(folder))?;
        // Two copies of the app may start together: the second waits, then finds the first one's work.
        let lock = File::create(folder.join(".lock")).map_err(disk(folder))?;
        while let Err(TryLockError::WouldBlock) = lock.try_lock() {
            report(0)?;
            thread::sleep(Duration::from_millis(200));
        }
        let (agent, mut before) = (agent(), 0);
        for file in self.files {
            let place = file.place_in(folder);
            if !file.matches(&place) {
                let url = format!("{endpoint}/{}/resolve/{}/{}", self.repository, self.revision, file.path);
                file.fetch(&agent, &url, &place, &mut |done| report(before + done))?;
            }
            before += file.bytes;
            report(before)?;
        }
        Ok(())
    }
}

/// Takes the bytes so far, and fails if the user has cancelled.
type Report<'a> = dyn FnMut(u64) -> Result<(), DownloadError> + 'a;

/// Fetches whatever is missing or damaged, going on from where an earlier attempt stopped.
///
/// `on_progress` is called often, and cancels by returning `Break`. `HF_ENDPOINT` names another server.
pub fn install(
    downloads: &[&Download],
    mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<(), DownloadError> {
    let endpoint = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
    let endpoint = endpoint.as_deref().unwrap_or(HUB).trim_end_matches('/');
    let (total, mut before) = (downloads.iter().map(|download| download.bytes()).sum(), 0);
    for download in downloads {
        let mut report = |done| match on_progress(Progress { done: before + done, total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(DownloadError::Cancelled),
        };
        download.fetch(endpoint, &download.folder()?, &mut report)?;
        before += download.bytes();
    }
    Ok(())
}

impl Pinned {
    const fn new(path: &'static str, bytes: u64, sha256: &'static str) -> Self {
        Self { path, bytes, sha256 }
    }

    fn name(&self) -> &'static str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }

    fn place_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.name())
    }

    fn matches(&self, path: &Path) -> bool {
        files::file_hash(path).is_ok_and(|hash| hash == self.sha256)
    }

    fn fetch(&self, agent: &Agent, url: &str, place: &Path, report: &mut Report<'_>) -> Result<(), DownloadError> {
        let part = place.with_added_extension("part");
        let mut attempts = 0;
        while length_of(&part) < self.bytes {
            let had = length_of(&part);
            attempts += 1;
            match self.append(agent, url, &part, report) {
                // A connection that broke after some progress is worth another.
                Err(DownloadError::Network { .. }) if length_of(&part) > had && attempts < ATTEMPTS => {}
                outcome => outcome?,
            }
        }
        if !self.matches(&part) {
            fs::remove_file(&part).map_err(disk(&part))?;
            return Err(DownloadError::Checksum { file: self.name().to_owned() });
        }
        fs::rename(&part, place).map_err(disk(place))
    }

    /// Adds the rest of the file to `part`.
    fn append(&self, agent: &Agent, url: &str, part: &Path, report: &mut Report<'_>) -> Result<(), DownloadError> {
        let network = |cause: String| DownloadError::Network { file: self.name().to_owned(), cause };
        let mut done = length_of(part);
        report(done)?;
        let response = agent.get(url).header("Range", format!("bytes={done}-")).call();
        let response = response.map_err(|cause| network(cause.to_string()))?;
        // A server that ignores the range sends the whole file.
        if response.status() != ureq::http::StatusCode::PARTIAL_CONTENT {
            done = 0;
            File::create(part).map_err(disk(part))?;
        }
        let mut file = File::options().create(true).append(true).open(part).map_err(disk(part))?;
        let (mut body, mut buffer) = (response.into_body().into_reader().take(self.bytes - done), vec![0; 1 << 16]);
        while done < self.bytes {
            let count = body.read(&mut buffer).map_err(|cause| network(cause.to_string()))?;
            if count == 0 {
                return Err(network(format!("it ended after {done} of {} bytes", self.bytes)));
            }
            file.write_all(&buffer[..count]).map_err(disk(part))?;
            done += count as u64;
            report(done)?;
        }
        file.sync_all().map_err(disk(part))
    }
}

/// It trusts the system's certificates, and uses the proxy that the environment names.
#[allow(deprecated, reason = "ring builds with any C compiler, and these are public files with pinned checksums")]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder().tls_config(tls.build());
    config.timeout_connect(Some(PATIENCE)).timeout_per_read(Some(PATIENCE)).build().into()
}

fn length_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |facts| facts.len())
}

fn disk(path: &Path) -> impl FnOnce(io::Error) -> DownloadError {
    move |cause| DownloadError::Disk { path: path.to_owned(), cause }
}

#[cfg(test)]
mod tests {
    use std::{
        io::{BufRead, BufReader},
        net::TcpListener,
    };

    use super::*;

    const CONTENT: &str = "The quick brown fox jumps over the lazy dog";
    static MODEL: Download = Download {
        name: "test",
        repository: "owner/model",
        revision: "abc",
        files: &[Pinned::new("sub/fox", 43, "d7a8fbb307d7809469ca9abcb0082e4f8d5651e46d3cdb762d02d0bf37c9e592")],
    };

    /// A status, the length that is promised, and the body that is sent.
    type Reply = (u16, usize, &'static str);

    /// Installs from a server that gives `replies` in turn. Returns the outcome and the range of each request.
    fn install_from(folder: &Path, replies: &[Reply], cancel_at: u64) -> (Result<(), DownloadError>, Vec<String>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (endpoint, replies) = (format!("http://{}", listener.local_addr().unwrap()), replies.to_vec());
        let (log, requests) = crossbeam_channel::bounded(8);
        let serve = move || {
            for ((status, length, body), stream) in replies.into_iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
                let head: Vec<_> = lines.collect();
                assert_eq!(head[0], "GET /owner/model/resolve/abc/sub/fox HTTP/1.1");
                log.send(head.iter().find_map(|line| line.strip_prefix("range: ")).unwrap().to_owned()).unwrap();
                write!(stream, "HTTP/1.1 {status} X\r\nContent-Length: {length}\r\n\r\n{body}").ok();
            }
        };
        thread::Builder::new().name("hub".into()).spawn(serve).unwrap();
        let mut report = |done| if done >= cancel_at { Err(DownloadError::Cancelled) } else { Ok(()) };
        (MODEL.fetch(&endpoint, folder, &mut report), requests.try_iter().collect())
    }

    fn content(folder: &Path) -> Option<String> {
        fs::read_to_string(folder.join("fox")).ok()
    }

    #[test]
    fn a_broken_or_cancelled_download_goes_on_from_where_it_stopped() {
        let folder = tempfile::tempdir().unwrap();
        let replies = [(206, 43, &CONTENT[..10]), (206, 33, &CONTENT[10..20])];
        let (outcome, ranges) = install_from(folder.path(), &replies, 20);
        assert!(matches!(outcome, Err(DownloadError::Cancelled)) && content(folder.path()).is_none());
        assert_eq!(ranges, ["bytes=0-", "bytes=10-"]);

        let (outcome, ranges) = install_from(folder.path(), &[(206, 23, &CONTENT[20..])], u64::MAX);
        outcome.unwrap();
        assert_eq!((ranges, content(folder.path()).unwrap()), (vec!["bytes=20-".to_owned()], CONTENT.to_owned()));
        install_from(folder.path(), &[], u64::MAX).0.unwrap();
    }

    #[test]
    fn a_damaged_file_is_fetched_again_even_from_a_server_that_ignores_ranges() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("fox"), CONTENT.to_uppercase()).unwrap();
        fs::write(folder.path().join("fox.part"), &CONTENT[..7]).unwrap();
        install_from(folder.path(), &[(200, 43, CONTENT)], u64::MAX).0.unwrap();
        assert_eq!(content(folder.path()).unwrap(), CONTENT);
    }

    #[test]
    fn a_wrong_or_missing_file_is_never_installed() {
        let folder = tempfile::tempdir().unwrap();
        let wrong = (200, 43, "The quick brown fox jumps over the lazy cat");
        assert!(matches!(install_from(folder.path(), &[wrong], u64::MAX).0, Err(DownloadError::Checksum { .. })));
        assert!(!folder.path().join("fox.part").exists());
        assert!(install_from(folder.path(), &[(404, 0, "")], u64::MAX).0.unwrap_err().to_string().contains("404"));
        assert_eq!(content(folder.path()), None);
    }
}
