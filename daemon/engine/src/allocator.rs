//! Tunes glibc's allocator for a process that lives for days. Other allocators are left as they are.
#![allow(unsafe_code, reason = "only the C library can change its allocator")]

/// glibc gives each thread a heap, and each keeps what it once needed. Any thread may get the next
/// compaction, so the daemon would grow until every heap was large enough for one.
pub fn use_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes two integers, and is called before any other thread exists.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// By itself glibc returns only the end of its heap, and a rebuild leaves gaps all through it.
pub(crate) fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes an integer, locks the heap, and touches nothing that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}
