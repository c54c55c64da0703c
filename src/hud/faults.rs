//! The errors of one script: each is reported once, and shown with a count.

use crate::options::Options;
use crate::script::Fault;
use crate::ui::Banner;

/// How long an error stays on screen after it last happened.
const SHOWN_SECONDS: f64 = 10.0;
const MAX_FAULTS: usize = 16;

struct Repeated {
    fault: Fault,
    count: u64,
    last_time: f64,
}

#[derive(Default)]
pub(super) struct Faults {
    /// Why the saved version is not the one that runs. It stays until a save works.
    pub standing: Option<Fault>,
    /// Errors of the running version, one for each line.
    repeated: Vec<Repeated>,
    pub has_had_any: bool,
}

impl Faults {
    pub fn stand(&mut self, fault: Fault, options: &Options) {
        options.say(&fault.to_string());
        (self.standing, self.has_had_any) = (Some(fault), true);
    }

    pub fn repeat(&mut self, fault: Fault, time: f64, options: &Options) {
        self.has_had_any = true;
        let has_room = self.repeated.len() < MAX_FAULTS;
        match self.repeated.iter_mut().find(|known| (known.fault.line, &known.fault.file) == (fault.line, &fault.file))
        {
            Some(known) => *known = Repeated { fault, count: known.count + 1, last_time: time },
            None if has_room => {
                options.say(&fault.to_string());
                self.repeated.push(Repeated { fault, count: 1, last_time: time });
            }
            None => {}
        }
    }

    /// Forgets the errors of a version that has ended, and reports how often they happened.
    pub fn close(&mut self, options: &Options) {
        for Repeated { fault, count, .. } in self.repeated.drain(..).filter(|known| known.count > 1) {
            let place = fault.line.map_or_else(|| fault.file.clone(), |line| format!("line {line} of {}", fault.file));
            options.say(&format!("luahud: {place} failed {count} times"));
        }
    }

    fn recent(&self, time: f64) -> impl Iterator<Item = &Repeated> {
        self.repeated.iter().filter(move |known| time - known.last_time < SHOWN_SECONDS)
    }

    pub fn message(&self, time: f64) -> Option<String> {
        self.standing.as_ref().or_else(|| self.recent(time).next().map(|known| &known.fault)).map(Fault::to_string)
    }

    pub fn add_banners(&self, time: f64, is_running: bool, banners: &mut Vec<Banner>) {
        let banner = |fault: &Fault, aside: String| Banner {
            heading: Some(fault.heading()),
            aside,
            message: fault.message.clone(),
            source: fault.line.zip(fault.source.clone()),
        };
        let status = if is_running { "the last good version runs on" } else { "waiting for a save" };
        banners.extend(self.standing.iter().map(|fault| banner(fault, status.into())));
        let times = |count: u64| if count > 1 { format!("{count} times") } else { String::new() };
        banners.extend(self.recent(time).take(2).map(|known| banner(&known.fault, times(known.count))));
    }
}
