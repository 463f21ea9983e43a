//! Turns the machine's events into findings, one for each kind and source location.

use std::cell::RefCell;

use accsim_sim::ErrorKind::{Dangling, InvalidAddress, OutOfBounds, WrongMemorySpace};
use accsim_sim::{Address, Event, EventKind, Hazard, Site};
use hashbrown::HashMap;

use super::Interpreter;
use super::options::RunObserver;
use crate::code::{CallInstruction, DeviceFault, LocationKey, MemoryAccess, OperationClass, SourceLocation};
use crate::diagnostics::{Finding, FindingDetail, FindingKind, Level, TerminationReason, WholeUpdateEffect};
use crate::runtime::{ExecutionError, Result};

pub(super) struct FindingCollector<'r> {
    observer: &'r mut dyn RunObserver,
    pub findings: Vec<Finding>,
    /// The index of the finding that counts a kind at a site, or `None` if that kind is suppressed there.
    indices_by_site: HashMap<(FindingKind, Site, Option<Site>), Option<usize>>,
    /// The same by file, line and column, since inlining gives one location several sites.
    indices_by_location: HashMap<(FindingKind, LocationKey, Option<LocationKey>), usize>,
    /// The innermost instruction that failed.
    pub error_site: Option<Site>,
    /// Identifies the current execution of a runtime call, or of the instructions that replace one.
    pub operation_serial: u64,
    /// By finding index, the last `operation_serial` that it was counted for.
    counted_serials: HashMap<usize, u64>,
    /// The subscripts of the access whose events are being reported.
    pub subscripts: Vec<i64>,
    /// The first word of each argument of the call whose events are being reported.
    arguments: Vec<Address>,
    /// Caches whether each site is in library code, which every call of a runtime routine queries.
    library_sites: RefCell<Vec<Option<bool>>>,
}

impl<'r> FindingCollector<'r> {
    pub fn new(observer: &'r mut dyn RunObserver) -> Self {
        Self {
            observer,
            findings: Vec::new(),
            indices_by_site: HashMap::new(),
            indices_by_location: HashMap::new(),
            error_site: None,
            operation_serial: 0,
            counted_serials: HashMap::new(),
            subscripts: Vec::new(),
            arguments: Vec::new(),
            library_sites: RefCell::default(),
        }
    }

    /// Discards what was recorded about an error that the program has handled.
    pub fn clear_error(&mut self) {
        self.error_site = None;
        self.arguments.clear();
    }
}

impl Interpreter<'_, '_> {
    fn is_library_code(&self, site: Site) -> bool {
        let index = site.0 as usize;
        let mut flags = self.collector.library_sites.borrow_mut();
        if flags.len() <= index {
            flags.resize(index + 1, None);
        }
        *flags[index].get_or_insert_with(|| self.program.sites().is_library_code(site))
    }

    /// `site` and the calls that led to it, innermost first, including inlined ones, except those in library code.
    fn iter_user_sites(&self, site: Site) -> impl Iterator<Item = Site> {
        let sites = self.program.sites();
        let calls = [site].into_iter().chain(self.procedures.call_stack.iter().rev().copied());
        let calls = calls.flat_map(|call| std::iter::successors(Some(call), |&call| sites.get_inlined_caller(call)));
        calls.filter(|&call| !self.is_library_code(call))
    }

    /// The user's calls that led to `site`, innermost first.
    pub fn collect_call_stack(&self, site: Site) -> Vec<Site> {
        let sites = self.program.sites();
        self.iter_user_sites(site).skip(1).filter(|&call| !sites.is_startup_call(call)).collect()
    }

    /// `site`, or if it is in library code, the user's call that led to it.
    #[inline]
    pub fn find_user_site(&self, site: Site) -> Site {
        if !self.is_library_code(site) {
            return site;
        }
        self.iter_user_sites(site).next().unwrap_or(site)
    }

    #[inline(always)]
    pub fn drain_events(&mut self) -> Result<()> {
        if self.machine.has_events() { self.dispatch_events() } else { Ok(()) }
    }

    #[cold]
    fn dispatch_events(&mut self) -> Result<()> {
        for event in self.machine.take_events() {
            match event {
                Event { site, kind: EventKind::Hazard(hazard) } => match *hazard {
                    // The data of `declare` may stay mapped until the program ends.
                    Hazard::LeakedMapping { .. } if self.program.sites().is_declare_clause(site) => {}
                    hazard => {
                        let detail = FindingDetail::from_hazard(hazard, site, self.program.sites());
                        self.report_finding(detail, site)?
                    }
                },
                event => self.collector.observer.on_event(&event, self.rank, self.program.sites()),
            }
        }
        Ok(())
    }

    /// Reports the events of `access` with its subscripts, and then fails with `error` if there is one.
    #[cold]
    pub fn report_access_events(
        &mut self,
        access: &MemoryAccess,
        frame: &[u64],
        error: Option<accsim_sim::Error>,
    ) -> Result<()> {
        self.collector.subscripts.extend(access.subscripts.iter().skip(1).map(|&slot| frame[slot] as i64));
        self.drain_events()?;
        if let Some(error) = error {
            let error = self.attribute_error_to_array(error, access, frame);
            return Err(self.locate_error(error, access.site));
        }
        self.collector.subscripts.clear();
        Ok(())
    }

    /// A large subscript can give an address in another allocation. The error is then out-of-bounds for the array.
    fn attribute_error_to_array(
        &self,
        error: accsim_sim::Error,
        access: &MemoryAccess,
        frame: &[u64],
    ) -> accsim_sim::Error {
        let data = access.compute_span(frame);
        if let Some(array) = access.subscripts.first().map(|&slot| Address(frame[slot]))
            && !array.is_same_allocation(data.start)
            && let Some(allocation) = self.machine.allocation_info(array)
            && let InvalidAddress { access, .. }
            | WrongMemorySpace { access, .. }
            | Dangling { access, .. }
            | OutOfBounds { access, .. } = *error.kind()
        {
            return accsim_sim::Error::new(error.site(), OutOfBounds { data, access, allocation });
        }
        error
    }

    /// Reports the events of `call` with the names of its arguments, and then fails with `error` if there is one.
    #[cold]
    pub fn report_call_events(
        &mut self,
        call: &CallInstruction,
        frame: &[u64],
        error: Option<ExecutionError>,
    ) -> Result<()> {
        let starts = [0].into_iter().chain(call.argument_ends.iter().copied());
        self.collector.arguments =
            starts.filter_map(|start| Some(Address(frame[*call.argument_words.get(usize::from(start))?]))).collect();
        self.collector.operation_serial += 1;
        self.drain_events()?;
        if let Some(error) = error {
            return Err(self.locate_error(error, call.site));
        }
        self.collector.arguments.clear();
        Ok(())
    }

    /// Adds a nonfatal finding, or increments the count of the one that has its kind and location.
    pub fn report_finding(&mut self, detail: FindingDetail, site: Site) -> Result<()> {
        let Some(index) = self.find_finding_index(&detail, self.find_user_site(site)) else { return Ok(()) };
        // The number of reads in one call depends on how it is implemented, so the call counts once.
        let is_one_operation = self.program.sites().is_expansion(site) || !self.collector.arguments.is_empty();
        let serial = self.collector.operation_serial;
        if is_one_operation && self.collector.counted_serials.insert(index, serial) == Some(serial) {
            return Ok(());
        }
        if let Some(finding) = self.collector.findings.get_mut(index) {
            finding.count += 1;
            return Ok(());
        }
        let level = self.options.get_level(detail.kind()).unwrap_or(Level::Error);
        let flush_result = self.runtime.flush();
        self.add_finding(detail, level, site);
        flush_result
    }

    /// The index that the finding of `detail` at `site` has, or will have. `None` if it is suppressed.
    fn find_finding_index(&mut self, detail: &FindingDetail, site: Site) -> Option<usize> {
        let kind = detail.kind();
        let other_site = detail.find_distinguishing_site();
        let FindingCollector { indices_by_site, indices_by_location, findings, observer, .. } = &mut self.collector;
        let sites = self.program.sites();
        *indices_by_site.entry((kind, site, other_site)).or_insert_with(|| {
            if self.options.get_level(kind).is_none() || !observer.is_finding_enabled(kind, site, sites) {
                return None;
            }
            let find_key = |site| sites.find_location(site).map(SourceLocation::to_key);
            let Some(location) = find_key(site) else { return Some(findings.len()) };
            let key = (kind, location, other_site.and_then(find_key));
            Some(*indices_by_location.entry(key).or_insert(findings.len()))
        })
    }

    /// Reports the faults that need no execution. Each has a site of its own.
    pub fn report_device_faults(&mut self) {
        for DeviceFault { kind, site, name } in self.program.check_device_code() {
            let detail = FindingDetail::DeviceCode(kind);
            let kind = detail.kind();
            if let Some(level) = self.options.get_level(kind)
                && self.collector.observer.is_finding_enabled(kind, site, self.program.sites())
            {
                let stack = Vec::new();
                self.push_finding(Finding {
                    kind,
                    level,
                    site,
                    count: 1,
                    ranks: Vec::new(),
                    detail,
                    variable: name,
                    stack,
                    whole_update: None,
                });
            }
        }
    }

    pub fn add_fatal_finding(&mut self, detail: FindingDetail, site: Site) -> TerminationReason {
        self.add_finding(detail, Level::Error, site);
        TerminationReason::Stopped
    }

    fn add_finding(&mut self, detail: FindingDetail, level: Level, site: Site) {
        let mut stack = self.collect_call_stack(site);
        // A runtime routine that library code calls has the site of the user's call, which is also on the stack.
        if let Some(index) = stack.iter().position(|&call| call == site) {
            stack.drain(..=index);
        }
        let finding = Finding {
            kind: detail.kind(),
            level,
            site: self.find_user_site(site),
            count: 1,
            ranks: self.rank.into_iter().collect(),
            variable: self.find_faulting_variable(&detail, site),
            stack,
            whole_update: WholeUpdateEffect::from_stale_read(&detail, &self.machine),
            detail,
        };
        self.push_finding(finding);
    }

    fn push_finding(&mut self, finding: Finding) {
        self.collector.observer.on_finding(&finding, self.program.sites());
        self.collector.findings.push(finding);
    }

    fn find_faulting_variable(&self, detail: &FindingDetail, site: Site) -> Option<String> {
        let sites = self.program.sites();
        let class = sites.classify_operation(site);
        let address = detail.find_address();
        let find_by_site = || sites.find_element_name(site, &self.collector.subscripts);
        let find_by_origin = || sites.find_variable_name(self.machine.allocation_info(address?)?.origin);
        let find_by_argument = || {
            let address = address?;
            let index = self.collector.arguments.iter().position(|argument| argument.is_same_allocation(address))?;
            sites.find_argument_name(site, index)
        };
        match (detail, class) {
            (FindingDetail::Program(_) | FindingDetail::Deadlock(_), _) => None,
            (FindingDetail::Hazard(Hazard::FreedWhileMapped { mapping }), _) => {
                sites.find_variable_name(mapping.origin)
            }
            // The end of a scope frees all its variables, so only the other access names the one that races.
            (FindingDetail::Hazard(Hazard::AsyncRace { earlier, .. }), OperationClass::ScopeExit) => {
                sites.find_variable_name(earlier.1)
            }
            (_, OperationClass::MultipleOperands | OperationClass::ScopeExit) => {
                find_by_argument().or_else(find_by_origin).or_else(find_by_site)
            }
            _ => find_by_site().or_else(find_by_origin),
        }
    }
}
