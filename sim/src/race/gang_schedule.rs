//! The definition of which gang may execute which part of a `parallel` region (EXE-1, EXE-2, EXE-10).
//!
//! A region is a sequence of *phases*: its outermost gang loops, and the gang-redundant code between them. A *task* is
//! one iteration of such a loop, or one gang's execution of redundant code. Tasks are numbered in program order. Any
//! two of them are concurrent unless the schedule puts them on one gang, however many gangs actually run.

use crate::memory::Site;

/// A `parallel` region that may have several gangs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GangRegion {
    /// Whether it has `num_gangs` or a gang loop. Compilers launch one gang for any other region.
    pub has_several_gangs: bool,
    /// Whether redundant code may differ between gangs, because it reads a variable atomically.
    pub may_diverge: bool,
}

/// One execution of a loop whose iterations are partitioned among gangs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GangLoop {
    pub trip_count: u64,
    /// The argument of `gang(static:)`. It is not positive for `*`.
    pub static_size: Option<i64>,
    pub dimension: u8,
    pub site: Site,
}

/// What the schedule guarantees about two tasks, in ascending order of strength.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TaskRelation {
    Unrelated,
    /// The same iteration of two loops with equal trip counts. Many compilers put both on one gang.
    Aligned,
    SameGang,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Phase {
    first_task: u32,
    task_count: u32,
    /// `None` for gang-redundant code.
    pub gang_loop: Option<GangLoop>,
}

impl Phase {
    #[inline(always)]
    pub fn contains(&self, task: u32) -> bool {
        task.wrapping_sub(self.first_task) < self.task_count
    }

    /// The task of the iteration or the gang with `index`.
    #[inline(always)]
    pub fn get_task(&self, index: u64) -> u32 {
        self.first_task + index.min(u64::from(self.task_count - 1)) as u32
    }

    #[inline(always)]
    pub fn get_index(&self, task: u32) -> u32 {
        task - self.first_task
    }
}

/// The phases of the running region.
#[derive(Debug, Default)]
pub(super) struct GangSchedule {
    /// In ascending order of task number.
    phases: Vec<Phase>,
    /// The index of the phase that follows `current_phase` in the gangs that ran earlier.
    next_index: usize,
    pub current_phase: Phase,
    /// Tasks up to this number belong to earlier regions.
    last_stale_task: u32,
    last_task: u32,
}

/// Later iterations of a longer loop share one task.
const MAX_PHASE_TASKS: u32 = 1 << 30;

impl GangSchedule {
    /// Makes all earlier tasks stale.
    pub fn begin_region(&mut self) {
        self.phases.clear();
        self.last_stale_task = self.last_task;
    }

    /// Returns to the start of the region, for the next gang.
    pub fn rewind(&mut self) {
        self.next_index = 0;
    }

    /// Whether [`Self::begin_phase`] could run out of task numbers.
    pub fn is_exhausted(&self) -> bool {
        self.last_task > u32::MAX - MAX_PHASE_TASKS
    }

    /// Starts `gang_loop`, or redundant code for `gang_count` gangs. It resumes the phase if an earlier gang ran it.
    pub fn begin_phase(&mut self, gang_loop: Option<GangLoop>, gang_count: u64) {
        if self.phases.get(self.next_index).is_none_or(|phase| phase.gang_loop != gang_loop) {
            let count = gang_loop.map_or(gang_count, |gang_loop| gang_loop.trip_count);
            let task_count = count.clamp(1, MAX_PHASE_TASKS.into()) as u32;
            self.next_index = self.phases.len();
            self.phases.push(Phase { first_task: self.last_task + 1, task_count, gang_loop });
            self.last_task += task_count;
        }
        self.current_phase = self.phases[self.next_index];
        self.next_index += 1;
    }

    #[inline(always)]
    pub fn is_in_region(&self, task: u32) -> bool {
        task > self.last_stale_task
    }

    /// The phase of `task`, which must be in the region.
    #[inline(always)]
    pub fn find_phase(&self, task: u32) -> &Phase {
        if self.current_phase.contains(task) {
            return &self.current_phase;
        }
        &self.phases[self.phases.partition_point(|phase| phase.first_task <= task) - 1]
    }

    /// The relation between `earlier_task` and `task`, which is in the current phase.
    #[inline(always)]
    pub fn relate_tasks(&self, earlier_task: u32, task: u32) -> TaskRelation {
        let earlier_phase = self.find_phase(earlier_task);
        let (Some(earlier), Some(current)) = (&earlier_phase.gang_loop, &self.current_phase.gang_loop) else {
            return TaskRelation::Unrelated;
        };
        if earlier_task == task {
            return TaskRelation::SameGang;
        }
        let earlier_index = i64::from(earlier_phase.get_index(earlier_task));
        let index = i64::from(self.current_phase.get_index(task));
        let is_aligned = earlier_index == index && earlier.trip_count == current.trip_count;
        let is_same_gang = match (earlier.static_size, current.static_size) {
            _ if earlier.dimension != current.dimension => false,
            (Some(..=0), Some(..=0)) => is_aligned,
            (Some(earlier_size), Some(size)) => {
                earlier_size == size && (earlier_index == index || size > 1 && earlier_index / size == index / size)
            }
            _ if is_aligned => return TaskRelation::Aligned,
            _ => false,
        };
        if is_same_gang { TaskRelation::SameGang } else { TaskRelation::Unrelated }
    }

    #[cfg(test)]
    pub fn skip_tasks(&mut self, count: u32) {
        self.last_task += count;
    }
}
