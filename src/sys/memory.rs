//! The heap.

/// Hands free memory back to the system, which the C library would keep.
pub(crate) fn return_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: this has no preconditions.
    let _ = unsafe { libc::malloc_trim(0) };
}
