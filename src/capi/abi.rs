//! Lets structs gain fields without breaking a host that is already compiled.
//!
//! A host says at `luahud_open` which version of the header it was compiled with, and its structs are read only as
//! far as they went in that version. So, to add a field: put it last, make zero its default, raise
//! `LUAHUD_ABI_VERSION`, and give its offset as the struct's size in the versions before.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::error::{Result, fail};

/// The version of the structs in this header. A library accepts its own and every earlier one.
pub const LUAHUD_ABI_VERSION: u32 = 2;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn luahud_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The library's LUAHUD_ABI_VERSION.
#[unsafe(no_mangle)]
pub extern "C" fn luahud_abi_version() -> u32 {
    LUAHUD_ABI_VERSION
}

/// A struct that the host fills in.
///
/// # Safety
///
/// Zero must be a valid value of every field, and no size may be more than the struct's.
pub(super) unsafe trait HostStruct: Sized {
    /// Its size in that version of the header.
    #[inline(always)]
    fn size_in(_version: u32) -> usize {
        size_of::<Self>()
    }
}

/// The version of the header that a host was compiled with.
#[derive(Clone, Copy)]
pub(super) struct Abi(u32);

impl Abi {
    pub(super) const FIRST_VERSION: u32 = 1;

    pub fn new(version: u32) -> Result<Self> {
        if !(Self::FIRST_VERSION..=LUAHUD_ABI_VERSION).contains(&version) {
            let known = format!("this library knows those from 1 to {LUAHUD_ABI_VERSION}");
            fail!(Unsupported, "the program has version {version} of luahud.h, and {known}; install a newer libluahud");
        }
        Ok(Self(version))
    }

    /// A copy of the host's struct. The fields that its version lacks are zero, and for null, all are.
    ///
    /// # Safety
    ///
    /// `given` must be null, or point to such a struct of this version.
    #[inline(always)]
    pub unsafe fn read<T: HostStruct>(self, given: *const T) -> T {
        // SAFETY: the caller promises that many bytes, and the trait that zeroes are valid for the rest.
        unsafe {
            if !given.is_null() && self.0 == LUAHUD_ABI_VERSION {
                return given.read();
            }
            let mut copy = MaybeUninit::<T>::zeroed();
            if !given.is_null() {
                copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(given.cast(), T::size_in(self.0));
            }
            copy.assume_init()
        }
    }
}

/// A number for which zero stands for the default.
#[inline(always)]
pub(super) fn unless_zero<T: Default + PartialEq>(number: T) -> Option<T> {
    (number != T::default()).then_some(number)
}
