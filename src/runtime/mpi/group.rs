//! Groups of ranks (MPI 3.1, 6.3).

use std::rc::Rc;

use super::arguments::{MpiCall, create_handle_error};
use super::constants::{GROUP_EMPTY, IDENT, NULL, PROC_NULL, SIMILAR, UNDEFINED, UNEQUAL};
use super::error::{ErrorClass, MpiResult};

/// The rank in the job of each member.
pub type Group = Rc<[usize]>;

/// The rank in `group` of the rank `job_rank` of the job.
pub fn find_member(group: &[usize], job_rank: usize) -> Option<usize> {
    group.iter().position(|&member| member == job_rank)
}

/// Validates the argument `name`, whose value is `rank`, for a group of `size` members.
pub fn check_rank(name: &str, rank: i64, size: usize) -> MpiResult<usize> {
    let class = if name == "root" { ErrorClass::Root } else { ErrorClass::Rank };
    let valid_rank = usize::try_from(rank).ok().filter(|&rank| rank < size);
    valid_rank.ok_or_else(|| class.with_message(format!("{name}={rank} is out of range for a group of size {size}")))
}

pub fn compare_members(first: &[usize], second: &[usize]) -> i64 {
    if first == second {
        IDENT
    } else if first.len() == second.len() && first.iter().all(|member| second.contains(member)) {
        SIMILAR
    } else {
        UNEQUAL
    }
}

impl MpiCall<'_, '_> {
    pub fn read_group(&mut self, name: &str) -> MpiResult<Group> {
        let handle = self.read_integer(name)?;
        self.state
            .groups
            .get(&handle)
            .cloned()
            .ok_or_else(|| create_handle_error(ErrorClass::Group, name, handle, "group"))
    }

    /// Assigns a new handle of `group` to the argument `newgroup`, or else to `group`.
    pub fn write_group(&mut self, group: Group) -> MpiResult {
        let name = self.select_parameter(&["newgroup", "group"]);
        if group.is_empty() {
            return self.write_integer(name, GROUP_EMPTY);
        }
        let handle = self.write_new_handle(name)?;
        self.state.groups.insert(handle, group);
        Ok(())
    }

    /// The distinct ranks that the argument `ranks` or `ranges` names in a group of `size` members.
    fn read_selected_ranks(&mut self, size: usize) -> MpiResult<Vec<usize>> {
        let mut ranks = Vec::new();
        for index in 0..self.read_count("n")? {
            if self.has_parameter("ranks") {
                ranks.push(check_rank("an element of ranks", self.read_element("ranks", index)?, size)?);
                continue;
            }
            let first = self.read_element("ranges", 3 * index)?;
            let last = self.read_element("ranges", 3 * index + 1)?;
            let stride = self.read_element("ranges", 3 * index + 2)?;
            if stride == 0 {
                return Err(ErrorClass::Arg.with_message("a range has stride=0"));
            }
            for step in 0..(last - first + stride) / stride {
                ranks.push(check_rank("a rank of a range", first + step * stride, size)?);
            }
        }
        let mut is_selected = vec![false; size];
        match ranks.iter().find(|&&rank| std::mem::replace(&mut is_selected[rank], true)) {
            Some(rank) => Err(ErrorClass::Rank.with_message(format!("rank {rank} is named twice"))),
            None => Ok(ranks),
        }
    }
}

pub fn get_own_rank(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let rank = find_member(&mpi.read_group("group")?, mpi.state.rank);
    mpi.write_integer("rank", rank.map_or(UNDEFINED, |rank| rank as i64))
}

pub fn translate_ranks(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let first = mpi.read_group("group1")?;
    let second = mpi.read_group("group2")?;
    for (index, rank) in mpi.read_array("ranks1", "n")?.into_iter().enumerate() {
        let translated = if rank == PROC_NULL {
            PROC_NULL
        } else {
            let member = first[check_rank("an element of ranks1", rank, first.len())?];
            find_member(&second, member).map_or(UNDEFINED, |rank| rank as i64)
        };
        mpi.write_element("ranks2", index, translated)?;
    }
    Ok(())
}

pub fn compare_groups(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let result = compare_members(&mpi.read_group("group1")?, &mpi.read_group("group2")?);
    mpi.write_integer("result", result)
}

pub fn compute_group_union(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let first = mpi.read_group("group1")?;
    let second = mpi.read_group("group2")?;
    mpi.write_group(first.iter().chain(second.iter().filter(|member| !first.contains(member))).copied().collect())
}

/// Keeps the members of `group1` that are in `group2` if `keeps_common`, and otherwise those that are not.
pub fn filter_group(mpi: &mut MpiCall<'_, '_>, keeps_common: bool) -> MpiResult {
    let first = mpi.read_group("group1")?;
    let second = mpi.read_group("group2")?;
    mpi.write_group(first.iter().copied().filter(|member| second.contains(member) == keeps_common).collect())
}

pub fn include_ranks(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let group = mpi.read_group("group")?;
    let ranks = mpi.read_selected_ranks(group.len())?;
    mpi.write_group(ranks.into_iter().map(|rank| group[rank]).collect())
}

pub fn exclude_ranks(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let group = mpi.read_group("group")?;
    let ranks = mpi.read_selected_ranks(group.len())?;
    mpi.write_group((0..group.len()).filter(|rank| !ranks.contains(rank)).map(|rank| group[rank]).collect())
}

pub fn free_group(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    if !mpi.read_group("group")?.is_empty() {
        let handle = mpi.read_integer("group")?;
        mpi.state.groups.remove(&handle);
    }
    mpi.write_integer("group", NULL)
}
