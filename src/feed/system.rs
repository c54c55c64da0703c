//! The built-in `sys.` and `proc.` figures, sampled only while something reads them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::time::{Duration, Instant};

use sysinfo::{Networks, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::store::Store;
use crate::sync::{lock, spawn};

const PERIOD: Duration = Duration::from_millis(500);
/// A rate needs two readings at least this far apart.
const WARM_UP: Duration = Duration::from_millis(210);
const MIB: f64 = (1 << 20) as f64;

/// Gives `store` the system's figures, and those of `process`. Only the first call for a store counts.
///
/// Nothing is sampled, and no thread starts, until one of those keys is read.
pub fn sample_system(store: &Store, process: Option<u32>) {
    let weak = store.weak();
    let (is_wanted, demands) = (Arc::new(AtomicBool::new(false)), OnceLock::new());
    let sampler = move || {
        if is_wanted.swap(true, Relaxed) {
            return;
        }
        let (done, first_sample) = mpsc::channel();
        let demands = demands.get_or_init(|| {
            let (demands, incoming) = mpsc::channel::<mpsc::Sender<()>>();
            let (weak, is_wanted) = (weak.clone(), is_wanted.clone());
            let _ = spawn("system", move || {
                let Some(mut sampler) = Sampler::new(process) else { return };
                for done in incoming {
                    if sampler.last.is_none_or(|last| last.elapsed() > 4 * PERIOD) {
                        sampler.refresh();
                        std::thread::sleep(WARM_UP);
                    }
                    let Some(store) = weak() else { return };
                    sampler.sample(&store);
                    drop((store, done));
                    std::thread::sleep(PERIOD);
                    is_wanted.store(false, Relaxed);
                }
            });
            Mutex::new(demands)
        });
        // A simulated clock has no later frame in which the figures could turn up.
        if lock(demands).send(done).is_ok() && weak().is_some_and(|store| store.is_simulated()) {
            let _ = first_sample.recv();
        }
    };
    store.set_sampler(|| Box::new(sampler));
}

struct Sampler {
    system: System,
    networks: Option<Networks>,
    process: Option<Pid>,
    last: Option<Instant>,
}

impl Sampler {
    fn new(process: Option<u32>) -> Option<Self> {
        Some(Self {
            system: System::new().ok()?,
            networks: Networks::new().ok(),
            process: process.map(Pid::from_u32),
            last: None,
        })
    }

    /// Returns the seconds since the refresh before.
    fn refresh(&mut self) -> f64 {
        self.system.refresh_cpu_usage();
        self.system.refresh_memory();
        if let Some(networks) = &mut self.networks {
            networks.refresh(true);
        }
        if let Some(process) = self.process {
            let figures = ProcessRefreshKind::nothing().with_cpu().with_memory().with_tasks();
            self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), true, figures);
        }
        self.last.replace(Instant::now()).map_or(1.0, |last| last.elapsed().as_secs_f64())
    }

    fn sample(&mut self, store: &Store) {
        let seconds = self.refresh();
        let (system, time) = (&self.system, store.now());
        let set = |key: &str, number: f64, unit: &str| {
            store.table().set(key, ((number * 10.0).round() / 10.0).into(), unit, time)
        };
        set("sys.cpu", system.global_cpu_usage().into(), "%");
        for (index, cpu) in system.cpus().iter().enumerate() {
            set(&format!("sys.cpu.{}", index + 1), cpu.usage().into(), "%");
        }
        set("sys.memory", system.used_memory() as f64 / MIB, "MiB");
        set("sys.memory_total", system.total_memory() as f64 / MIB, "MiB");
        if let Ok(load) = System::load_average() {
            store.table().set("sys.load", load.one.into(), "", time);
        }
        let outward = || self.networks.iter().flat_map(|networks| networks.iter()).filter(|(name, _)| *name != "lo");
        let rate = |bytes: u64| bytes as f64 / 1024.0 / seconds;
        set("sys.net_rx", rate(outward().map(|(_, data)| data.received()).sum()), "KiB/s");
        set("sys.net_tx", rate(outward().map(|(_, data)| data.transmitted()).sum()), "KiB/s");
        if let Some(process) = self.process.and_then(|process| system.process(process)) {
            set("proc.cpu", process.cpu_usage().into(), "%");
            set("proc.memory", process.memory() as f64 / MIB, "MiB");
            let others = process.tasks().into_iter().flatten().filter(|&&task| task != process.pid());
            store.table().set("proc.threads", (others.count() + 1).into(), "", time);
        }
    }
}
