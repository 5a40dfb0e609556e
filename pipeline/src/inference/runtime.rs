//! Loads ONNX Runtime and chooses the device.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use byteorder::{ByteOrder, LE};
use ort::{
    LoadDynamicError,
    environment::Environment,
    ep::{self, cuda},
    logging::LogLevel,
    session::{Session, builder::SessionBuilder},
};

use super::{
    Flavour, InferenceError, Workload, install::packaged_library, pictures::PictureNetwork, server::Server, with_causes,
};
use crate::bundled;

const INSTALL_CUDA: &str = "run `polysign doctor --install cuda`";

/// Where networks run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Device {
    /// The processor.
    Cpu,
    /// An NVIDIA GPU.
    Cuda,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpu => "CPU",
            Self::Cuda => "CUDA",
        })
    }
}

/// Where the user wants networks to run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DeviceRequest {
    /// CUDA if it works, otherwise the CPU.
    #[default]
    Auto,
    /// This device, or an error.
    Only(Device),
}

/// A loaded ONNX Runtime, and the device chosen for it.
#[derive(Debug, Clone)]
pub struct Runtime {
    loaded: Loaded,
    request: DeviceRequest,
    /// The device and the reason for it, which change if a GPU fails.
    choice: Arc<Mutex<(Device, String)>>,
    /// The networks that are running on the GPU, by name. Each is joined when its last user is dropped.
    servers: Arc<Mutex<HashMap<&'static str, Arc<Server>>>>,
    placements: Arc<Mutex<BTreeMap<String, Device>>>,
}

#[derive(Debug, Clone)]
struct Loaded {
    environment: Environment,
    library: PathBuf,
}

impl Runtime {
    /// Loads the runtime, installing the CPU build first if there is none.
    ///
    /// A process can load only one build, so ask for CUDA first if at all.
    pub fn start(request: DeviceRequest) -> Result<Self, InferenceError> {
        Self::start_announcing(request, || {})
    }

    /// As [`Self::start`], calling `on_install` before any download, which takes a while.
    pub fn start_announcing(request: DeviceRequest, on_install: impl FnOnce()) -> Result<Self, InferenceError> {
        let reason = match request {
            DeviceRequest::Only(Device::Cuda) => return Self::start_cuda(request),
            DeviceRequest::Only(Device::Cpu) => "as asked".to_owned(),
            DeviceRequest::Auto => match Self::start_cuda(request) {
                Ok(runtime) => return Ok(runtime),
                Err(InferenceError::Cuda(cause)) => cause,
                Err(other) => other.to_string(),
            },
        };
        let library =
            if let Some(library) = library_override().or_else(packaged_library).or_else(|| Flavour::Cpu.installed()) {
                library
            } else {
                on_install();
                Flavour::Cpu.ensure()?
            };
        let loaded = load(&library, "run `polysign doctor --install cpu`")?;
        Ok(Self::new(loaded, request, Device::Cpu, reason))
    }

    fn new(loaded: Loaded, request: DeviceRequest, device: Device, reason: String) -> Self {
        let choice = Arc::new(Mutex::new((device, reason)));
        Self { loaded, request, choice, servers: Arc::default(), placements: Arc::default() }
    }

    fn start_cuda(request: DeviceRequest) -> Result<Self, InferenceError> {
        let gpu = nvidia_gpu().map_err(InferenceError::Cuda)?;
        let library = library_override().or_else(|| Flavour::Cuda.installed()).ok_or_else(|| {
            InferenceError::Cuda(format!("{gpu} is there, but the CUDA runtime is not installed; {INSTALL_CUDA}"))
        })?;
        preload_cuda_libraries()?;
        let runtime = Self::new(load(&library, INSTALL_CUDA)?, request, Device::Cuda, gpu);
        // Only a real run shows that the driver, the libraries and this GPU suit one another.
        PictureNetwork::load(&runtime, bundled::HAND_CROP).map_err(|cause| {
            InferenceError::Cuda(format!("{cause}; it needs NVIDIA driver 580 or later, then {INSTALL_CUDA}"))
        })?;
        Ok(runtime)
    }

    /// The device that heavy networks run on.
    pub fn device(&self) -> Device {
        self.choice().0
    }

    /// The device that a network would be loaded on.
    pub fn device_for(&self, workload: Workload) -> Device {
        if workload == Workload::Light && self.request == DeviceRequest::Auto { Device::Cpu } else { self.device() }
    }

    /// Where each network that has been loaded runs, by name.
    pub fn placements(&self) -> Vec<(String, Device)> {
        self.placements.lock().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect()
    }

    pub(super) fn record(&self, network: &str, device: Device) {
        self.placements.lock().unwrap_or_else(PoisonError::into_inner).insert(network.to_owned(), device);
    }

    /// Why that device: the GPU's name, or what ruled CUDA out.
    pub fn reason(&self) -> String {
        self.choice().1.clone()
    }

    fn choice(&self) -> MutexGuard<'_, (Device, String)> {
        self.choice.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn note(&self, note: impl fmt::Display) {
        let reason = &mut self.choice().1;
        *reason = format!("{reason}; {note}");
    }

    pub(super) fn may_fall_back(&self) -> bool {
        self.request == DeviceRequest::Auto
    }

    /// Hands the work to the CPU after a fault on the GPU, unless the user asked for CUDA alone.
    pub(super) fn fall_back(&self, fault: &InferenceError) -> bool {
        let may = self.may_fall_back();
        if may {
            *self.choice() = (Device::Cpu, format!("the GPU failed, so the CPU took over: {fault}"));
        }
        may
    }

    /// The server of a network on the GPU, which `start` starts if this is the first to ask.
    pub(super) fn server(
        &self,
        name: &'static str,
        start: impl FnOnce() -> Result<Arc<Server>, InferenceError>,
    ) -> Result<Arc<Server>, InferenceError> {
        let mut servers = self.servers.lock().unwrap_or_else(PoisonError::into_inner);
        if !servers.contains_key(name) {
            servers.insert(name, start()?);
        }
        Ok(servers[name].clone())
    }

    /// A copy for a network to hold. A server that held itself would never be dropped.
    pub(super) fn without_servers(&self) -> Self {
        Self { servers: Arc::default(), ..self.clone() }
    }

    #[cfg(test)]
    pub(super) fn pretending_cuda(self, request: DeviceRequest) -> Self {
        Self::new(self.loaded, request, Device::Cuda, String::new())
    }

    /// The library that was loaded.
    pub fn library(&self) -> &Path {
        &self.loaded.library
    }

    /// The 8-bit hand network's weights have seven bits, so its sums cannot overflow without VNNI. Other processors
    /// have not been measured.
    pub(crate) fn prefers_int8(&self) -> bool {
        self.device() == Device::Cpu && cfg!(target_arch = "x86_64")
    }

    /// Mostly one thread a network, with stages side by side, wastes less than several threads in one.
    pub(super) fn on_cpu(&self, threads: usize) -> ort::Result<SessionBuilder> {
        // Each network's arena would keep its own peak for ever. The system's allocator shares memory between them.
        self.builder(ep::CPU::default().with_arena_allocator(false).build(), threads)
    }

    /// `as_graph` also refuses a network that would leave any node on the CPU.
    pub(super) fn on_cuda(&self, as_graph: bool) -> ort::Result<SessionBuilder> {
        // cuDNN's fallback engines, and its NHWC layout, both take far longer to start.
        let provider = ep::CUDA::default().with_conv_algorithm_search(cuda::ConvAlgorithmSearch::Heuristic);
        let builder = self.builder(provider.with_cuda_graph(as_graph).build(), 1)?;
        Ok(if as_graph { builder.with_disable_cpu_fallback()? } else { builder })
    }

    fn builder(&self, provider: ep::ExecutionProviderDispatch, threads: usize) -> ort::Result<SessionBuilder> {
        Ok(Session::builder(&self.loaded.environment)?
            .with_execution_providers([provider.error_on_failure()])?
            .with_intra_threads(threads)?
            // A thread that spins while it waits takes a core from the other stages.
            .with_intra_op_spinning(false)?
            .with_flush_to_zero()?)
    }
}

/// Whether this is an x86 processor with instructions for 8-bit dot products.
pub(crate) fn has_vnni() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512vnni") || is_x86_feature_detected!("avxvnni");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The name of the first NVIDIA GPU, or why there is none to use.
pub fn nvidia_gpu() -> Result<String, String> {
    let output = Command::new("nvidia-smi")
        .args(["--query-gpu=name", "--format=csv,noheader"])
        .stdin(Stdio::null())
        .output()
        .map_err(|_| "no NVIDIA GPU was found (nvidia-smi is missing); with one, install its driver".to_owned())?;
    let text = String::from_utf8_lossy(&output.stdout);
    let first = text.trim().lines().next().unwrap_or("it lists none");
    if output.status.success() && !text.trim().is_empty() {
        Ok(first.to_owned())
    } else {
        Err(format!("no NVIDIA GPU was found (nvidia-smi: {first}); check the driver"))
    }
}

fn library_override() -> Option<PathBuf> {
    std::env::var_os("ORT_DYLIB_PATH").and_then(|path| std::path::absolute(path).ok())
}

/// The wheels' libraries are on no search path, so they are loaded before the provider asks for them.
/// Those that the cache lacks are looked for on the system's path.
fn preload_cuda_libraries() -> Result<(), InferenceError> {
    #[cfg(target_os = "linux")]
    ort::util::preload_dylib("libcuda.so.1").map_err(|_| {
        InferenceError::Cuda("the driver's libcuda.so.1 was not found; install NVIDIA driver 580 or later".to_owned())
    })?;
    let wheels = Flavour::Cuda.folder()?.join("nvidia");
    let folders = if cfg!(windows) { ["cu13/bin/x86_64", "cudnn/bin"] } else { ["cu13/lib", "cudnn/lib"] };
    for (folder, names) in folders.into_iter().zip([cuda::CUDA_DYLIBS, cuda::CUDNN_DYLIBS]) {
        for name in names {
            let cached = wheels.join(folder).join(name);
            let path = if cached.is_file() { cached } else { PathBuf::from(name) };
            ort::util::preload_dylib(&path).map_err(|error| {
                InferenceError::Cuda(format!("it needs {name} ({}); {INSTALL_CUDA}", with_causes(&error)))
            })?;
        }
    }
    Ok(())
}

/// The loader would not refuse half a library, but crash on it. A 64-bit ELF file says where its last table starts.
fn is_cut_short(library: &Path) -> bool {
    let mut header = [0; 48];
    let length = File::open(library).and_then(|mut file| file.read_exact(&mut header).and(file.metadata()));
    header.starts_with(b"\x7fELF\x02") && length.is_ok_and(|facts| facts.len() <= LE::read_u64(&header[40..]))
}

/// Microsoft's builds keep an identifier for the machine and report each start, before their API can be told not to.
/// Only this variable stops that. Loading the runtime calls this, but a program with threads should call it first.
#[allow(unsafe_code, reason = "the runtime has no other switch")]
pub fn disable_telemetry() {
    const SWITCH: &str = "ORT_DISABLE_TELEMETRY";
    if std::env::var_os(SWITCH).is_none_or(|value| value != "1") {
        // SAFETY: Rust's own readers of the environment take a lock. A thread in C that reads it at this moment is
        // the hazard, which calling this before any thread starts rules out.
        unsafe { std::env::set_var(SWITCH, "1") };
    }
}

fn load(library: &Path, cure: &'static str) -> Result<Loaded, InferenceError> {
    static LOADED: Mutex<Option<Loaded>> = Mutex::new(None);
    let mut slot = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(loaded) = &*slot {
        return Ok(loaded.clone());
    }
    let cure = if library_override().is_some() { "correct ORT_DYLIB_PATH, or unset it" } else { cure };
    let failed = |cause| InferenceError::Load { path: library.to_owned(), cause, cure };
    if is_cut_short(library) {
        return Err(failed("the file is cut short".to_owned()));
    }
    disable_telemetry();
    let builder = ort::init_from(library).map_err(|error| match error {
        LoadDynamicError::BadVersion { version_str, path } => InferenceError::TooOld { path, found: version_str, cure },
        LoadDynamicError::Dlopen { error, .. } => failed(with_causes(&error)),
        other => failed(other.to_string()),
    })?;
    let environment = builder.with_telemetry(false).build().map_err(|error| failed(error.to_string()))?;
    // Failures come back as errors; the runtime would print each one too.
    environment.set_log_level(LogLevel::Fatal);
    Ok(slot.insert(Loaded { environment, library: library.to_owned() }).clone())
}
