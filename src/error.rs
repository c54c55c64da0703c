//! The one error type: a sentence for a person, with a kind for code to look at.

use std::fmt;
use std::sync::Arc;

/// What sort of thing went wrong. Code tells errors apart by this, and never by their messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument, an option or the contents of a file make no sense.
    InvalidInput,
    /// A call was made at the wrong time, or on the wrong thread.
    InvalidState,
    /// Something that was asked for by name is not there: a font, a monitor, a running overlay.
    NotFound,
    /// The sandbox does not allow it.
    NotTrusted,
    /// A value is past one of the [`limits`](crate::limits).
    LimitExceeded,
    /// The frame holds as many records or widgets as it can, so nothing more can be drawn in it.
    FrameFull,
    /// A script has used up its memory.
    OutOfMemory,
    /// A script has used up its stack.
    StackOverflow,
    /// Lua code failed to compile, or raised an error.
    Script,
    /// The operating system failed or refused. The error's source has its answer.
    Io,
    /// There is no display to open a window on.
    NoDisplay,
    /// The connection to the display has ended.
    DisplayLost,
    /// The desktop or the GL driver lacks something that is needed.
    Unsupported,
    /// An error that a host made with [`Error::new`], or a bug in this crate.
    Other,
}

/// What went wrong, as a message that names the cause and, where there is one, the cure.
///
/// ```
/// use std::error::Error;
///
/// let error = luahud::Image::open("absent.png").unwrap_err();
/// assert_eq!(error.kind(), luahud::ErrorKind::Io);
/// assert!(error.source().is_some_and(|source| source.is::<std::io::Error>()));
/// ```
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

/// These are boxed so that a `Result` stays small on the drawing path.
#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error with this message, of the kind [`ErrorKind::Other`].
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self::with_kind(ErrorKind::Other, message)
    }

    /// An error of this kind, with this message.
    #[cold]
    pub fn with_kind(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), source: None }))
    }

    /// An error of the kind [`ErrorKind::Io`], with the message `what: cause`.
    #[cold]
    pub fn io(what: impl fmt::Display, cause: impl Into<std::io::Error>) -> Self {
        let cause = cause.into();
        Self::with_kind(ErrorKind::Io, format!("{what}: {cause}")).with_source(cause)
    }

    /// The same error, with the lower-level one that caused it. The message should already tell that cause.
    #[cold]
    pub fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Arc::new(source));
        self
    }

    /// The same kind and source under another message, which is made from the present one.
    #[cold]
    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.message = reword(&self.0.message);
        self
    }

    /// The same error, with `; cure` after its message.
    #[cold]
    pub fn with_cure(self, cure: impl fmt::Display) -> Self {
        self.reworded(|message| format!("{message}; {cure}"))
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

/// Errors are equal if they would tell a person the same. Their sources are not compared.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.kind() == other.kind() && self.message() == other.message()
    }
}

impl Eq for Error {}

// A source is never changed after it is stored, so no panic can leave one half updated.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

/// Makes an [`Error`] from a kind and a format string.
macro_rules! error {
    ($kind:ident, $($format:tt)*) => {
        $crate::error::Error::with_kind($crate::error::ErrorKind::$kind, format!($($format)*))
    };
}

/// Returns early with an [`Error`] made from a kind and a format string.
macro_rules! fail {
    ($($arguments:tt)*) => { return Err($crate::error::error!($($arguments)*)) };
}

pub(crate) use {error, fail};

/// The candidate that is most like `name`, ignoring case.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |candidate: &str| strsim::jaro_winkler(&name, &candidate.to_lowercase());
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// The error for a `name` that is not among the `known` ones.
pub(crate) fn unknown(what: &str, name: &str, known: &[&str]) -> Error {
    let best = nearest(name, known.iter().copied()).unwrap_or_default();
    error!(InvalidInput, "unknown {what} '{}'; did you mean '{best}'? (known: {})", excerpt(name), known.join(", "))
}

/// The start of a text that may be huge, for quoting in a message.
pub(crate) fn excerpt(text: &str) -> String {
    shorten(text, 200)
}

/// At most `limit` characters of `text`, with an ellipsis if any were cut.
pub(crate) fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `text` with its control characters written as escapes, so that it cannot drive a terminal.
///
/// ```
/// assert_eq!(luahud::printable("a\x1b[2Jb"), "a\\u{1b}[2Jb");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\n' && c != '\t' {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
