//! The defects of parallel code that lowering finds from the uses of a variable. Each is reported if it executes.

use accsim_sim::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParallelDefect {
    /// A misuse of the variable of the `reduction` clause at the site (EXE-12).
    Reduction(ReductionMisuse, Site),
    /// The loop at `loop_site` names no level, and accumulates into the variable of its construct's `reduction`.
    ImplicitReduction { clause_site: Site, loop_site: Site },
    /// Every gang adds the same term, in a region whose number of gangs the compiler chooses (EXE-10).
    RedundantUpdate,
    /// The gang loop at `loop_site` uses the value that an earlier iteration left in a gang's scalar (EXE-11).
    CarriedValue { read_site: Site, loop_site: Site },
    /// Another gang loop uses, at `read_site`, the value that this one leaves in a gang's scalar (EXE-13).
    CarriedBetweenLoops { read_site: Site },
    /// The lanes of the loop at `loop_site` use the scalar of a gang's `private` clause as a temporary (EXE-11).
    SharedTemporary { clause_site: Site, loop_site: Site },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReductionMisuse {
    /// An assignment discards a contribution.
    Assigned,
    WrongOperator,
    /// The partial value has an effect on other data, or on control flow.
    PartialValue,
    /// The worker or vector loop at the site accumulates with no clause of its own.
    MissingInnerClause(Site),
    /// The iterations of the enclosing loop at the site share the variable that the clause updates.
    MissingOuterClause(Site),
    /// The gangs share the variable, and the access at the site is in the same region.
    AccessedInRegion(Site),
}
