//! Asks fontconfig which installed family stands for a name such as `Arial`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

type FcPointer = *mut c_void;

const FAMILY: &CStr = c"family";
/// `FcMatchPattern` and `FcResultMatch`.
const MATCH_PATTERN: c_int = 0;
const RESULT_MATCH: c_int = 0;

/// The library, with a configuration of our own, so that a host's use of it is not disturbed.
pub(crate) struct Fontconfig {
    config: FcPointer,
    config_destroy: unsafe extern "C" fn(FcPointer),
    config_substitute: unsafe extern "C" fn(FcPointer, FcPointer, c_int) -> c_int,
    default_substitute: unsafe extern "C" fn(FcPointer),
    font_match: unsafe extern "C" fn(FcPointer, FcPointer, *mut c_int) -> FcPointer,
    pattern_create: unsafe extern "C" fn() -> FcPointer,
    pattern_destroy: unsafe extern "C" fn(FcPointer),
    pattern_add_string: unsafe extern "C" fn(FcPointer, *const c_char, *const c_char) -> c_int,
    pattern_get_string: unsafe extern "C" fn(FcPointer, *const c_char, c_int, *mut *const c_char) -> c_int,
}

/// # Safety
///
/// `library` must be open, and `F` must be the type of a pointer to the named function.
unsafe fn function<F: Copy>(library: FcPointer, name: &CStr) -> Option<F> {
    // SAFETY: the caller's promise.
    unsafe {
        let address = libc::dlsym(library, name.as_ptr());
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}

impl Fontconfig {
    /// `None` where fontconfig is not installed.
    pub fn load() -> Option<Self> {
        // SAFETY: the library is what its name says, and these are its functions' types. It is never closed.
        unsafe {
            let library = libc::dlopen(c"libfontconfig.so.1".as_ptr(), libc::RTLD_LAZY);
            if library.is_null() {
                return None;
            }
            let load_config: unsafe extern "C" fn() -> FcPointer = function(library, c"FcInitLoadConfigAndFonts")?;
            Some(Self {
                config_destroy: function(library, c"FcConfigDestroy")?,
                config_substitute: function(library, c"FcConfigSubstitute")?,
                default_substitute: function(library, c"FcDefaultSubstitute")?,
                font_match: function(library, c"FcFontMatch")?,
                pattern_create: function(library, c"FcPatternCreate")?,
                pattern_destroy: function(library, c"FcPatternDestroy")?,
                pattern_add_string: function(library, c"FcPatternAddString")?,
                pattern_get_string: function(library, c"FcPatternGetString")?,
                config: ptr::NonNull::new(load_config())?.as_ptr(),
            })
        }
    }

    /// The installed family that fontconfig gives for a name that it knows.
    ///
    /// It has a match for any name at all, so for a misspelt one this is `None`.
    pub fn matching_family(&self, name: &str) -> Option<String> {
        let matched = self.pattern(&[name])?.best_match()?.families().into_iter().next()?;
        let is_other_spelling = matched.replace(' ', "").eq_ignore_ascii_case(&name.replace(' ', ""));
        (is_other_spelling || self.has_rule_for(name)).then_some(matched)
    }

    /// Whether the configuration treats this name otherwise than a similar one that is nonsense.
    fn has_rule_for(&self, name: &str) -> bool {
        // The nonsense contains the name, since some rules guess from a part such as "sans".
        let nonsense = format!("{name} qzx");
        let substitutes = |name: &str, generic: &str| {
            let mut families = self.pattern(&[name, generic])?.families();
            families.retain(|family| family != name);
            Some(families)
        };
        // A name with no generic family gets sans-serif, which would hide a rule that says just that.
        ["serif", "monospace"].into_iter().any(|generic| substitutes(name, generic) != substitutes(&nonsense, generic))
    }

    /// A pattern of these families, with the configuration's rules applied.
    fn pattern(&self, families: &[&str]) -> Option<Pattern<'_>> {
        // SAFETY: the configuration and the pattern are live, and the pattern copies each string.
        unsafe {
            let pattern = Pattern::owning(self, (self.pattern_create)())?;
            for &family in families {
                let family = CString::new(family).ok()?;
                (self.pattern_add_string)(pattern.handle, FAMILY.as_ptr(), family.as_ptr());
            }
            (self.config_substitute)(self.config, pattern.handle, MATCH_PATTERN);
            (self.default_substitute)(pattern.handle);
            Some(pattern)
        }
    }
}

impl Drop for Fontconfig {
    fn drop(&mut self) {
        // SAFETY: the configuration is ours, and every pattern has been dropped.
        unsafe { (self.config_destroy)(self.config) }
    }
}

struct Pattern<'a> {
    library: &'a Fontconfig,
    handle: FcPointer,
}

impl<'a> Pattern<'a> {
    /// # Safety
    ///
    /// `handle` must be null, or a pattern that is ours to destroy.
    unsafe fn owning(library: &'a Fontconfig, handle: FcPointer) -> Option<Self> {
        (!handle.is_null()).then(|| Self { library, handle })
    }

    fn best_match(&self) -> Option<Self> {
        let mut result = 0;
        // SAFETY: the configuration and the pattern are live, and the match is a new pattern.
        unsafe { Self::owning(self.library, (self.library.font_match)(self.library.config, self.handle, &mut result)) }
    }

    fn families(&self) -> Vec<String> {
        let get_string = self.library.pattern_get_string;
        let mut families = Vec::new();
        let mut family = ptr::null();
        // SAFETY: the pattern is live, and each string that it gives is copied at once.
        unsafe {
            while get_string(self.handle, FAMILY.as_ptr(), families.len() as c_int, &mut family) == RESULT_MATCH {
                families.push(CStr::from_ptr(family).to_string_lossy().into_owned());
            }
        }
        families
    }
}

impl Drop for Pattern<'_> {
    fn drop(&mut self) {
        // SAFETY: the pattern is ours.
        unsafe { (self.library.pattern_destroy)(self.handle) }
    }
}
