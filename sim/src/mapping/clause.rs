//! Data clauses, and the host data that they specify.

use thin_vec::ThinVec;

use crate::diagnostics::TransferDirection;
use crate::memory::{Address, Site, Span};

/// The keyword of a data clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Copy,
    Copyin,
    Copyout,
    Create,
    Present,
    NoCreate,
    Delete,
    Attach,
    Detach,
}

/// `always` sets both `always_in` and `always_out`. `capture` has no effect on a discrete device (CL-16).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClauseModifiers {
    pub zero: bool,
    pub readonly: bool,
    pub always_in: bool,
    pub always_out: bool,
}

/// An array section: one or more contiguous ranges of equal length, at constant strides.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Section {
    /// The smallest span that contains every element.
    pub span: Span,
    /// The extent and the byte stride of each noncontiguous dimension, innermost first.
    strided_dimensions: ThinVec<(u64, u64)>,
}

impl Section {
    #[inline]
    pub fn new(start: Address, len: u64) -> Self {
        Span::new(start, len).into()
    }

    /// `dimensions` yields the extent and the byte stride of each dimension, innermost first.
    #[inline(always)]
    pub fn strided(
        first_element: Address,
        element_size: u64,
        dimensions: impl IntoIterator<Item = (u64, i64)>,
    ) -> Self {
        let mut span = Span::new(first_element, element_size);
        let mut strided_dimensions = ThinVec::new();
        for (extent, stride) in dimensions {
            let Some(last_index) = extent.checked_sub(1) else { return Self::new(first_element, 0) };
            let last_offset = last_index.saturating_mul(stride.unsigned_abs());
            if last_offset != 0 && (stride.unsigned_abs() != span.len || !strided_dimensions.is_empty()) {
                strided_dimensions.push((extent, stride.unsigned_abs()));
            }
            if stride < 0 {
                span.start.0 = span.start.0.wrapping_sub(last_offset);
            }
            span.len = span.len.saturating_add(last_offset);
        }
        if element_size == 0 { Self::new(first_element, 0) } else { Self { span, strided_dimensions } }
    }

    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.strided_dimensions.is_empty()
    }

    /// Whether it is null or has zero length. Such a section has no entry (PRES-4, AMB-4).
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.span.len == 0 || self.span.start.is_null()
    }

    #[inline]
    pub(super) fn iter_contiguous_ranges(&self) -> impl Iterator<Item = Span> {
        let dimensions = self.strided_dimensions.as_slice();
        let range_len = self.span.len - dimensions.iter().map(|(extent, stride)| (extent - 1) * stride).sum::<u64>();
        let range_count: u64 = dimensions.iter().map(|(extent, _)| extent).product();
        (0..range_count).map(move |mut index| {
            let mut start = self.span.start;
            for (extent, stride) in dimensions {
                start.0 += index % extent * stride;
                index /= extent;
            }
            Span::new(start, range_len)
        })
    }
}

impl From<Span> for Section {
    #[inline]
    fn from(span: Span) -> Self {
        Self { span, strided_dimensions: ThinVec::new() }
    }
}

/// The host storage of a pointer or a descriptor. Its first eight bytes are the address of the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerStorage(pub Span);

/// One variable in one data clause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataClause {
    pub action: Action,
    pub modifiers: ClauseModifiers,
    /// If the variable is a pointer, its target (ATT-2).
    pub data: Section,
    /// The pointer to attach on entry and detach on exit.
    pub pointer: Option<PointerStorage>,
    /// An implicit clause accepts a noncontiguous section, and maps its whole span (AMB-15).
    pub is_implicit: bool,
    pub site: Site,
}

impl DataClause {
    pub fn new(action: Action, data: Section, site: Site) -> Self {
        Self { action, modifiers: ClauseModifiers::default(), data, pointer: None, is_implicit: false, site }
    }

    pub(super) fn is_reference_counted(&self) -> bool {
        !self.is_attach_or_detach() && !self.data.is_empty()
    }

    pub(super) fn is_attach_or_detach(&self) -> bool {
        matches!(self.action, Action::Attach | Action::Detach)
    }

    pub(super) fn has_transfer(&self, direction: TransferDirection) -> bool {
        match direction {
            TransferDirection::ToDevice => matches!(self.action, Action::Copy | Action::Copyin),
            TransferDirection::ToHost => matches!(self.action, Action::Copy | Action::Copyout),
        }
    }
}

/// One variable of an `update` directive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UpdateClause {
    pub direction: TransferDirection,
    pub data: Section,
    pub site: Site,
}
