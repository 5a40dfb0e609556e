//! Keeps the window's memory flat.

/// By default glibc gives each thread a heap of its own, and keeps ever larger freed blocks in it. With frames, sound
/// and tensors passing between twenty threads, that held twice the memory that was in use.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the allocator has no safe interface")]
pub(super) fn return_freed_blocks() {
    for (setting, value) in [(libc::M_ARENA_MAX, 2), (libc::M_MMAP_THRESHOLD, 1 << 20)] {
        // SAFETY: it takes two integers, and changes only how later blocks are placed.
        unsafe { libc::mallopt(setting, value) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn return_freed_blocks() {}
