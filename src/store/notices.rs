//! What the user must be told once: things that were dropped or refused, with their counts, and plain messages.

use crate::limits;

const MAX_NOTICES: usize = 64;
/// How long a notice stays on screen after its count last grew.
const SHOWN_SECONDS: f64 = 8.0;
/// A count is reported this long after it began, so that the report of a burst has all of it.
const SETTLE_SECONDS: f64 = 1.0;

/// Why something was not taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    LongLine,
    DeepJson,
    Backlog,
    Keys,
    LongKey,
    TextValues,
    #[cfg(feature = "lua")]
    Skipped,
}

impl Loss {
    fn describe(self) -> String {
        match self {
            Self::LongLine => format!("lines dropped for being over the limit of {} MiB", limits::LINE_BYTES >> 20),
            Self::DeepJson => format!("JSON lines dropped for nesting deeper than the limit of {}", limits::DEPTH),
            Self::Backlog => {
                format!("lines dropped because the overlay was over {} MiB behind", limits::BACKLOG_BYTES >> 20)
            }
            Self::Keys => format!("new keys refused at the limit of {}", limits::KEYS),
            Self::LongKey => format!("keys refused for being over the limit of {} bytes", limits::KEY_BYTES),
            Self::TextValues => format!("text values refused at the limit of {} MiB in all", limits::VALUE_BYTES >> 20),
            #[cfg(feature = "lua")]
            Self::Skipped => "lines that hud.on_line skipped to keep up (they still reached the store)".into(),
        }
    }
}

struct Notice {
    loss: Option<Loss>,
    text: String,
    count: u64,
    /// When a frame first saw it, and last saw its count grow. Then, that count.
    seen: Option<(f64, f64, u64)>,
    is_reported: bool,
}

#[derive(Default)]
pub(super) struct Notices(Vec<Notice>);

/// The notices of one frame.
#[derive(Default)]
pub(crate) struct Due {
    pub to_show: Vec<String>,
    pub to_report: Vec<String>,
}

impl Notices {
    pub fn lose(&mut self, loss: Loss, count: u64) {
        match self.0.iter_mut().find(|notice| notice.loss == Some(loss)) {
            Some(notice) => notice.count += count,
            None => {
                self.0.push(Notice { loss: Some(loss), text: loss.describe(), count, seen: None, is_reported: false })
            }
        }
    }

    pub fn tell(&mut self, text: &str) {
        if self.0.len() < MAX_NOTICES && !self.0.iter().any(|notice| notice.text == text) {
            self.0.push(Notice { loss: None, text: text.into(), count: 1, seen: None, is_reported: false });
        }
    }

    #[cfg(feature = "lua")]
    pub fn losses(&self) -> impl Iterator<Item = (Loss, u64)> {
        self.0.iter().filter_map(|notice| notice.loss.zip(Some(notice.count)))
    }

    /// `is_last` reports what is still waiting to be.
    pub fn due(&mut self, now: f64, is_last: bool) -> Due {
        let mut due = Due::default();
        for notice in &mut self.0 {
            let (first, grown, count) = notice.seen.get_or_insert((now, now, notice.count));
            if std::mem::replace(count, notice.count) != notice.count {
                *grown = now;
            }
            let message = || {
                if notice.loss.is_some() { format!("{}: {}", notice.text, notice.count) } else { notice.text.clone() }
            };
            if now - *grown < SHOWN_SECONDS {
                due.to_show.push(message());
            }
            if !notice.is_reported && (is_last || notice.loss.is_none() || now - *first >= SETTLE_SECONDS) {
                due.to_report.push(message());
                notice.is_reported = true;
            }
        }
        due
    }
}
