//! The message for a subscript that is outside the bounds of its dimension.

use super::builder::DiagnosticBuilder;
use crate::code::{OperationClass, SubscriptRole, SubscriptValues};
use crate::diagnostics::InvalidSubscript;

impl DiagnosticBuilder<'_> {
    pub(super) fn describe_invalid_subscript(&mut self, subscript: &InvalidSubscript) {
        if self.context.sites.classify_operation(self.site) == OperationClass::Load {
            self.point_at_read();
        }
        let SubscriptValues { index, lower, extent } = subscript.values;
        let bounds = match extent {
            ..0 => format!("{lower}:*"),
            // In C, `0:3` would read as a start and a length.
            _ if self.context.is_c_family(self.site) => format!("[0, {}]", extent - 1),
            _ => format!("{lower}:{}", i128::from(lower) + i128::from(extent) - 1),
        };
        let variable = self.quote_variable();
        let (subject, dimension) = match subscript.role {
            SubscriptRole::Element { dimension } => (self.quote_element(), dimension),
            SubscriptRole::Section { dimension } => (format!("a section of {variable}"), dimension),
            SubscriptRole::Member { dimension, ref member } => (format!("member `{member}` of {variable}"), dimension),
            SubscriptRole::Operand { dimension } => {
                let message = format!("{variable} is out of bounds: it has too few elements for this array expression");
                self.point_at_read();
                return self.set_message(message, format!("dimension {dimension} of this operand has extent {extent}"));
            }
            SubscriptRole::Substring => {
                let message =
                    format!("a substring of {variable} is out of bounds: position {index} is not in {bounds}");
                return self.set_message(message, format!("the string has length {extent}"));
            }
        };
        if let Some(available_extent) = subscript.available_extent {
            let subject = if matches!(subscript.role, SubscriptRole::Element { .. }) { subject } else { variable };
            self.set_message(
                format!("{subject} is out of bounds: the actual argument is smaller than the dummy argument"),
                format!(
                    "dimension {dimension} has extent {extent}, of which the actual argument covers {available_extent}"
                ),
            );
            return self
                .set_help("declare the dummy argument with the size of the actual argument, or pass a larger one");
        }
        self.set_message(
            format!("{subject} is out of bounds: subscript {index} of dimension {dimension} is not in {bounds}"),
            format!("dimension {dimension} has the bounds {bounds}"),
        );
    }
}
