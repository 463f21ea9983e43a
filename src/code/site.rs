//! Debug information: the source entities behind each site of the lowered code.

use std::sync::Arc;

use accsim_sim::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLocation<'a> {
    pub file: &'a str,
    pub line: u32,
    /// In bytes.
    pub column: u32,
}

/// The file, the line and the column of a [`SourceLocation`], as an owned key of a map.
pub type LocationKey = (String, u32, u32);

impl SourceLocation<'_> {
    pub fn to_key(self) -> LocationKey {
        (self.file.to_owned(), self.line, self.column)
    }
}

/// The properties of a site's operation that decide how a finding names its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperationClass {
    /// Reads a variable, a member or an element by its address.
    Load,
    /// Reads the descriptor of a pointer or an allocatable.
    DescriptorLoad,
    /// A call or a copy, which accesses several variables.
    MultipleOperands,
    /// The end of a procedure or of a block, which frees all its variables.
    ScopeExit,
    Other,
}

/// A data clause, or a call of the OpenACC routine that is equivalent to one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClauseInfo {
    /// For example `copyin` or `update self`.
    pub keyword: String,
    pub form: ClauseForm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseForm {
    Explicit,
    Implicit,
    Routine(&'static str),
}

impl ClauseInfo {
    pub fn has_keyword(&self, keywords: &[&str]) -> bool {
        keywords.contains(&self.keyword.as_str())
    }
}

/// A statement or a directive before which a report can propose a new directive.
#[derive(Clone, Copy)]
pub struct InsertionPoint<'a> {
    pub location: Option<SourceLocation<'a>>,
    pub is_compute_construct: bool,
    /// A site in the same procedure.
    pub scope: Site,
}

/// A scalar that an independent loop with no `reduction` clause for it updates from its own value.
#[derive(Clone, Copy)]
pub struct MissingReduction<'a> {
    /// The operator for the clause, if it is `+` or `*`.
    pub operator: Option<char>,
    /// The loop's construct, if that is a combined one.
    pub combined_construct: Option<InsertionPoint<'a>>,
}

pub type SharedSiteTable<'m> = Arc<dyn SiteTable + Send + Sync + 'm>;

/// Answers queries about sites. Answers are computed on demand, since a run with no finding needs none.
pub trait SiteTable {
    /// The location of the site's operation, or else that of the nearest enclosing one.
    fn find_location(&self, site: Site) -> Option<SourceLocation<'_>>;

    /// The call that the site's procedure was inlined into.
    fn get_inlined_caller(&self, site: Site) -> Option<Site>;

    /// Whether the site is one of several that replace a runtime call or a copy.
    fn is_expansion(&self, site: Site) -> bool;

    /// Whether two sites come from one operation, as the copies that inlining makes do.
    fn is_same_operation(&self, first: Site, second: Site) -> bool;

    /// Whether the site is the compiler's own call of the main program.
    fn is_startup_call(&self, site: Site) -> bool;

    /// Whether the site is in a system header or a built-in library, where no finding is reported.
    fn is_library_code(&self, site: Site) -> bool;

    /// Whether the site is a call of an MPI routine.
    fn is_mpi_call(&self, site: Site) -> bool;

    fn classify_operation(&self, site: Site) -> OperationClass;

    /// The name of the procedure that contains the site.
    fn find_procedure_name(&self, site: Site) -> Option<String>;

    /// The variable that the site allocates, accesses or names in a clause, without subscripts.
    fn find_variable_name(&self, site: Site) -> Option<String>;

    /// The name that IR text gives the value of that variable, without its `%`.
    fn find_value_name(&self, site: Site) -> Option<&str>;

    /// The variable with `subscripts`. If there are none, a load's constant subscripts are used.
    fn find_element_name(&self, site: Site, subscripts: &[i64]) -> Option<String>;

    /// The variable that the call at the site passes as the argument at `index`.
    fn find_argument_name(&self, site: Site, index: usize) -> Option<String>;

    /// Whether the site accesses what its variable points to, and not the variable itself.
    fn names_pointer_target(&self, site: Site) -> bool;

    /// The number of members that a load or a store selects after the last pointer that it follows.
    fn count_inner_members(&self, site: Site) -> usize;

    /// Whether the site allocates the compiler's copy of an expression or of a noncontiguous argument.
    fn is_temporary_allocation(&self, site: Site) -> bool;

    /// Whether the procedure that contains the site declares the variable `name`.
    fn is_name_in_scope(&self, site: Site, name: &str) -> bool;

    fn find_clause(&self, site: Site) -> Option<ClauseInfo>;

    /// The dialect's name for the operator, such as `add`, if the site is a `reduction` clause.
    fn find_reduction_operator(&self, site: Site) -> Option<&str>;

    /// Whether the site is a clause of an `enter data` directive.
    fn is_enter_data_clause(&self, site: Site) -> bool;

    /// Whether the site is a clause of a `declare` directive.
    fn is_declare_clause(&self, site: Site) -> bool;

    /// The location of the directive that lists the clause at the site.
    fn find_clause_directive(&self, site: Site) -> Option<SourceLocation<'_>>;

    /// Whether the directive of the clause or the statement at the site computes its queue number at run time.
    fn has_variable_queue(&self, site: Site) -> bool;

    /// Whether the load or the store at the site is part of an accumulation that needs a `reduction` clause.
    fn find_missing_reduction(&self, site: Site) -> Option<MissingReduction<'_>>;

    /// The name of the directive at the site, such as `enter data`.
    fn find_directive_name(&self, site: Site) -> Option<String>;

    /// The outermost compute construct that is at the site or encloses it.
    fn find_compute_construct(&self, site: Site) -> Option<InsertionPoint<'_>>;

    /// The end of the `data` construct that the clause at the site belongs to.
    fn find_region_end(&self, site: Site) -> Option<InsertionPoint<'_>>;

    /// The site's statement, or the outermost loop around it that can run no directive.
    fn find_host_statement(&self, site: Site) -> InsertionPoint<'_>;
}
