//! The figures of a process together with its descendants.
//!
//! Only the tree's own entries in /proc are read, so the cost follows its size and not the machine's.

use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::sys::procfs::{self, ProcessInfo};

pub(super) struct ProcessTree {
    /// A process whose children belong to the tree, though it does not.
    wrapper: Option<u32>,
    /// Processes that do not belong to the tree, and nor do their descendants.
    left_out: Vec<u32>,
    /// The members at the last look. They stay members when their parents end.
    members: FxHashMap<u32, ProcessInfo>,
}

#[derive(Default)]
pub(super) struct TreeFigures {
    /// The processor time that was used since the last look.
    pub busy_time: Duration,
    pub resident_bytes: u64,
    pub threads: u64,
}

impl ProcessTree {
    pub fn of(root: u32) -> Self {
        let members = ProcessInfo::of(root).map(|info| (root, info)).into_iter().collect();
        Self { wrapper: None, left_out: Vec::new(), members }
    }

    /// The descendants of a wrapper, but for its helpers.
    #[cfg(feature = "cli")]
    pub fn below(wrapper: u32, helpers: Vec<u32>) -> Self {
        Self { wrapper: Some(wrapper), left_out: helpers, ..Self::of(wrapper) }
    }

    /// `None` once every member has ended.
    pub fn look(&mut self) -> Option<TreeFigures> {
        let members = self.find_members();
        let mut figures = TreeFigures::default();
        let mut gained_time = Duration::ZERO;
        for member in members.values() {
            gained_time += self.total_time(member);
            if !member.has_ended && Some(member.id) != self.wrapper {
                figures.resident_bytes += member.resident_bytes;
                figures.threads += member.threads;
            }
        }
        // A member that was reaped has handed its time to its parent, which thus also tells of those too brief to see.
        let mut counted_time = Duration::ZERO;
        for earlier in self.members.values() {
            if self.has_heir_among(earlier, &members) {
                counted_time += self.total_time(earlier);
            }
        }
        figures.busy_time = gained_time.saturating_sub(counted_time);
        self.members = members;
        (figures.threads > 0).then_some(figures)
    }

    fn total_time(&self, member: &ProcessInfo) -> Duration {
        if Some(member.id) == self.wrapper { member.reaped_time } else { member.own_time + member.reaped_time }
    }

    /// Whether an earlier member, or an ancestor that has taken its time over, is still there.
    fn has_heir_among(&self, earlier: &ProcessInfo, members: &FxHashMap<u32, ProcessInfo>) -> bool {
        let line = std::iter::successors(Some(earlier), |member| self.members.get(&member.parent));
        // The bound guards against a circle, which reused ids could make.
        line.take(self.members.len()).any(|member| members.get(&member.id).is_some_and(|now| now.start == member.start))
    }

    fn find_members(&self) -> FxHashMap<u32, ProcessInfo> {
        let mut unvisited = Vec::new();
        for earlier in self.members.values() {
            unvisited.extend(ProcessInfo::of(earlier.id).filter(|now| now.start == earlier.start));
        }
        let mut members: FxHashMap<_, _> = unvisited.iter().map(|member| (member.id, *member)).collect();
        while let Some(parent) = unvisited.pop() {
            for id in procfs::children_of(parent.id) {
                if !members.contains_key(&id)
                    && !self.left_out.contains(&id)
                    && let Some(child) = ProcessInfo::of(id)
                {
                    members.insert(id, child);
                    unvisited.push(child);
                }
            }
        }
        members
    }
}
