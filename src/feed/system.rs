//! The built-in `sys.` and `proc.` figures, sampled only while something reads them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use sysinfo::{Networks, System};

use super::process_tree::{ProcessTree, TreeFigures};
use crate::store::{Store, Value, WeakStore};
use crate::sync::lock;
use crate::sys::fork::Generation;
use crate::sys::spawn::spawn;

const PERIOD: Duration = Duration::from_millis(500);
/// A rate needs two readings at least this far apart.
const WARM_UP: Duration = Duration::from_millis(210);
/// A reading that is older than this would give a rate that says little about the present.
const STALE_TIME: Duration = Duration::from_secs(2);
const KIB: f64 = (1 << 10) as f64;
const MIB: f64 = (1 << 20) as f64;

/// Gives `store` the system's figures, and those of `process` with its descendants. Only the first call for a store
/// counts.
///
/// Nothing is sampled, and no thread starts, until one of those keys is read.
pub fn sample_system(store: &Store, process: Option<u32>) {
    sample_with(store, process.map(ProcessTree::of));
}

pub(super) fn sample_with(store: &Store, tree: Option<ProcessTree>) {
    store.set_sample_request(|| {
        let trigger = SampleTrigger {
            store: store.downgrade(),
            generation: Generation::current(),
            is_requested: Arc::default(),
            thread: Mutex::new(SamplerThread::NotStarted(tree)),
        };
        Box::new(move || trigger.request_sample())
    });
}

/// Dropped once the sample is in the store.
type SampleRequest = mpsc::Sender<()>;

enum SamplerThread {
    NotStarted(Option<ProcessTree>),
    Running(mpsc::Sender<SampleRequest>),
}

/// Turns reads of the built-in keys into at most one sample in each period.
struct SampleTrigger {
    store: WeakStore,
    /// A forked child has no sampler's thread, and may have its locks held.
    generation: Generation,
    /// This is set from a request until its period is over.
    is_requested: Arc<AtomicBool>,
    thread: Mutex<SamplerThread>,
}

impl SampleTrigger {
    fn request_sample(&self) {
        if self.generation.has_forked() || self.is_requested.swap(true, Relaxed) {
            return;
        }
        let (request, answered) = mpsc::channel();
        let mut thread = lock(&self.thread);
        if let SamplerThread::NotStarted(tree) = &mut *thread {
            *thread = SamplerThread::Running(self.start_thread(tree.take()));
        }
        if let SamplerThread::Running(requests) = &*thread {
            let _ = requests.send(request);
        }
        drop(thread);
        // A simulated clock has no later frame in which the figures could turn up.
        if self.store.upgrade().is_some_and(|store| store.is_simulated()) {
            let _ = answered.recv();
        }
    }

    fn start_thread(&self, tree: Option<ProcessTree>) -> mpsc::Sender<SampleRequest> {
        let (requests, incoming) = mpsc::channel();
        let weak_store = self.store.clone();
        let is_requested = self.is_requested.clone();
        let _ = spawn("system", move || {
            let Some(mut sampler) = Sampler::new(tree) else { return };
            for request in incoming {
                sampler.warm_up();
                let Some(store) = weak_store.upgrade() else { return };
                sampler.sample(&store);
                drop(store);
                drop(request);
                std::thread::sleep(PERIOD);
                is_requested.store(false, Relaxed);
            }
        });
        requests
    }
}

struct Sampler {
    system: System,
    networks: Option<Networks>,
    tree: Option<ProcessTree>,
    tree_figures: Option<TreeFigures>,
    last_refresh: Option<Instant>,
}

impl Sampler {
    fn new(tree: Option<ProcessTree>) -> Option<Self> {
        let system = System::new().ok()?;
        Some(Self { system, networks: Networks::new().ok(), tree, tree_figures: None, last_refresh: None })
    }

    /// Makes sure that there is a recent reading for rates to start from.
    fn warm_up(&mut self) {
        if self.last_refresh.is_none_or(|time| time.elapsed() > STALE_TIME) {
            self.refresh();
            std::thread::sleep(WARM_UP);
        }
    }

    /// Returns the seconds since the refresh before.
    fn refresh(&mut self) -> f64 {
        self.system.refresh_cpu_usage();
        self.system.refresh_memory();
        if let Some(networks) = &mut self.networks {
            networks.refresh(true);
        }
        self.tree_figures = self.tree.as_mut().and_then(ProcessTree::look);
        match self.last_refresh.replace(Instant::now()) {
            Some(time) => time.elapsed().as_secs_f64(),
            None => 1.0,
        }
    }

    fn sample(&mut self, store: &Store) {
        let seconds = self.refresh();
        let time = store.now();
        let set = |key: &str, value: Value, unit: &str| store.table().set(key, value, unit, time);

        set("sys.cpu", to_tenths(self.system.global_cpu_usage().into()), "%");
        for (index, cpu) in self.system.cpus().iter().enumerate() {
            set(&format!("sys.cpu.{}", index + 1), to_tenths(cpu.usage().into()), "%");
        }
        set("sys.memory", to_tenths(self.system.used_memory() as f64 / MIB), "MiB");
        set("sys.memory_total", to_tenths(self.system.total_memory() as f64 / MIB), "MiB");
        if let Ok(load) = System::load_average() {
            set("sys.load", load.one.into(), "");
        }

        let mut received_bytes = 0;
        let mut sent_bytes = 0;
        for (name, network) in self.networks.iter().flat_map(|networks| networks.iter()) {
            if name != "lo" {
                received_bytes += network.received();
                sent_bytes += network.transmitted();
            }
        }
        set("sys.net_rx", to_tenths(received_bytes as f64 / KIB / seconds), "KiB/s");
        set("sys.net_tx", to_tenths(sent_bytes as f64 / KIB / seconds), "KiB/s");

        if let Some(figures) = &self.tree_figures {
            set("proc.cpu", to_tenths(100.0 * figures.busy_time.as_secs_f64() / seconds), "%");
            set("proc.memory", to_tenths(figures.resident_bytes as f64 / MIB), "MiB");
            set("proc.threads", figures.threads.into(), "");
        }
    }
}

fn to_tenths(number: f64) -> Value {
    Value::Number((number * 10.0).round() / 10.0)
}
