//! A value of which each forked process has its own.
//!
//! ```text
//! in the parent       [parent's]
//! in its child        [parent's: left alone] -> [child's]
//! in a grandchild     [parent's: left alone] -> [child's: left alone] -> [grandchild's]
//! ```
//!
//! A thread that did not survive the fork may have been changing an ancestor's value, so that one is never dropped.

use std::mem::ManuallyDrop;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::fork::Generation;

pub(crate) struct PerProcess<T: Send + Sync> {
    generation: Generation,
    value: ManuallyDrop<T>,
    descendant: Link<T>,
}

/// The value of a forked process.
struct Descendant<T> {
    generation: Generation,
    /// Only threads of that process wait for this, so a later fork cannot leave anyone waiting.
    value: OnceLock<T>,
    descendant: Link<T>,
}

/// A pointer that is set at most once, without a lock.
struct Link<T>(AtomicPtr<Descendant<T>>);

impl<T: Send + Sync> PerProcess<T> {
    pub fn new(value: T) -> Self {
        Self { generation: Generation::current(), value: ManuallyDrop::new(value), descendant: Link::empty() }
    }

    /// The calling process's value. A forked child makes its own with `inherit`, from its nearest ancestor's.
    #[inline]
    pub fn get(&self, inherit: impl FnOnce(&T) -> T) -> &T {
        if self.generation.has_forked() { self.get_after_fork(inherit) } else { &self.value }
    }

    #[cold]
    #[inline(never)]
    fn get_after_fork(&self, inherit: impl FnOnce(&T) -> T) -> &T {
        let mut ancestors_value: &T = &self.value;
        let mut descendant = self.descendant.get_or_add();
        while descendant.generation.has_forked() {
            ancestors_value = descendant.value.get().unwrap_or(ancestors_value);
            descendant = descendant.descendant.get_or_add();
        }
        descendant.value.get_or_init(|| inherit(ancestors_value))
    }
}

impl<T> Link<T> {
    fn empty() -> Self {
        Self(AtomicPtr::default())
    }

    /// What the link points to. An empty link gets a place for the calling process.
    fn get_or_add(&self) -> &Descendant<T> {
        let mut pointer = self.0.load(Ordering::Acquire);
        if pointer.is_null() {
            let new =
                Descendant { generation: Generation::current(), value: OnceLock::new(), descendant: Self::empty() };
            let new = Box::into_raw(Box::new(new));
            pointer = match self.0.compare_exchange(pointer, new, Ordering::AcqRel, Ordering::Acquire) {
                Ok(_) => new,
                Err(another_threads) => {
                    // SAFETY: `new` is from `Box::into_raw` above, and no other thread has seen it.
                    drop(unsafe { Box::from_raw(new) });
                    another_threads
                }
            };
        }
        // SAFETY: a link that is set points to a box which is freed only when the link is dropped.
        unsafe { &*pointer }
    }
}

impl<T> Drop for Link<T> {
    fn drop(&mut self) {
        let pointer = *self.0.get_mut();
        if pointer.is_null() {
            return;
        }
        // SAFETY: the pointer is from `Box::into_raw`, and this link is its only owner.
        let descendant = unsafe { Box::from_raw(pointer) };
        if descendant.generation.has_forked() {
            std::mem::forget(descendant.value);
        }
    }
}

impl<T: Send + Sync> Drop for PerProcess<T> {
    fn drop(&mut self) {
        if !self.generation.has_forked() {
            // SAFETY: the value is not used again.
            unsafe { ManuallyDrop::drop(&mut self.value) };
        }
    }
}
