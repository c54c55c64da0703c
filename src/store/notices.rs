//! What the user must be told: things that were dropped or refused, with their counts, and plain messages.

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
    /// `None` for a plain message.
    loss: Option<Loss>,
    text: String,
    count: u64,
    /// `None` until a frame has seen the notice.
    sighting: Option<Sighting>,
    /// The count when the notice was last reported, or 0.
    reported_count: u64,
}

/// What frames have seen of a notice, in seconds on the store's clock.
struct Sighting {
    first_time: f64,
    /// When the count was last seen to grow.
    growth_time: f64,
    count: u64,
}

impl Notice {
    fn new(loss: Option<Loss>, text: String, count: u64) -> Self {
        Self { loss, text, count, sighting: None, reported_count: 0 }
    }

    fn message(&self) -> String {
        if self.loss.is_some() { format!("{}: {}", self.text, self.count) } else { self.text.clone() }
    }
}

#[derive(Default)]
pub(super) struct Notices(Vec<Notice>);

/// The notices of one frame.
#[derive(Default)]
pub(crate) struct DueNotices {
    pub to_show: Vec<String>,
    pub to_report: Vec<String>,
}

/// Which counts to report.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counts {
    /// Each once, when it has had time to settle.
    Settled,
    /// Also those that are still settling, or have grown since they were reported.
    All,
}

impl Notices {
    pub fn lose(&mut self, loss: Loss, count: u64) {
        match self.0.iter_mut().find(|notice| notice.loss == Some(loss)) {
            Some(notice) => notice.count += count,
            None => self.0.push(Notice::new(Some(loss), loss.describe(), count)),
        }
    }

    pub fn tell(&mut self, text: &str) {
        if self.0.len() < MAX_NOTICES && !self.0.iter().any(|notice| notice.text == text) {
            self.0.push(Notice::new(None, text.into(), 1));
        }
    }

    /// Each loss with its count.
    #[cfg(feature = "lua")]
    pub fn losses(&self) -> impl Iterator<Item = (Loss, u64)> {
        self.0.iter().filter_map(|notice| Some((notice.loss?, notice.count)))
    }

    /// A count is reported once it has had time to settle, and again at the last call if it has grown since.
    pub fn due(&mut self, now: f64, counts: Counts) -> DueNotices {
        let mut due = DueNotices::default();
        for notice in &mut self.0 {
            let count = notice.count;
            let sighting = notice.sighting.get_or_insert(Sighting { first_time: now, growth_time: now, count });
            if sighting.count != count {
                sighting.count = count;
                sighting.growth_time = now;
            }
            let is_shown = now - sighting.growth_time < SHOWN_SECONDS;
            let has_settled = notice.loss.is_none() || now - sighting.first_time >= SETTLE_SECONDS;
            if is_shown {
                due.to_show.push(notice.message());
            }
            let is_first_report_due = has_settled && notice.reported_count == 0;
            if count > notice.reported_count && (is_first_report_due || counts == Counts::All) {
                due.to_report.push(notice.message());
                notice.reported_count = count;
            }
        }
        due
    }
}
