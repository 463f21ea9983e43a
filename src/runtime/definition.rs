//! The table entry with which a library defines a routine.

use super::signature::RoutineSignature;

/// What a routine may do besides compute its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RoutineEffects {
    /// It uses no library state and returns no address, so a batch may call it for each lane.
    Pure,
    /// It may modify memory and its library's state, or call back into the program.
    Stateful,
    /// It is an OpenACC routine, so the device must be initialized before it runs.
    Device,
}

#[derive(Clone, Copy)]
pub struct RoutineDefinition<F> {
    pub function: F,
    pub signature: RoutineSignature,
    pub effects: RoutineEffects,
}

impl<F> RoutineDefinition<F> {
    pub fn map_function<G>(self, convert: impl FnOnce(F) -> G) -> RoutineDefinition<G> {
        RoutineDefinition { function: convert(self.function), signature: self.signature, effects: self.effects }
    }
}

/// Builds a constant signature from `(required [optional]) -> result`, which are names of `ValueKind` variants.
macro_rules! signature {
    (($($required:ident)* $([$($optional:ident)*])?) $(-> $result:ident)?) => {const {
        use $crate::runtime::signature::{RoutineSignature, ValueKind};
        let result: &[ValueKind] = &[$(ValueKind::$result)?];
        RoutineSignature::new(&[$(ValueKind::$required),*], &[$($(ValueKind::$optional),*)?], result.first().copied())
    }};
}

/// Defines `find_routine`, which looks up a name in a table of `"name" (parameters) -> result => body` entries.
///
/// The header gives the entries' [`RoutineEffects`], which a variant name before an entry overrides.
macro_rules! routines {
    (
        $default_effects:ident |$call:ident, $state:ident: &$state_type:ty|
        $($($effects:ident)? $($name:literal)|+ ($($parameters:tt)*) $(-> $result:ident)? => $body:expr,)*
    ) => {
        #[allow(unused_variables, unreachable_code, clippy::unit_arg, clippy::diverging_sub_expression)]
        #[allow(clippy::type_complexity, clippy::useless_conversion)]
        pub(in crate::runtime) fn find_routine(
            name: &str,
        ) -> Option<
            $crate::runtime::definition::RoutineDefinition<
                fn(
                    &mut $crate::runtime::call::RoutineCall<'_>,
                    &$state_type,
                ) -> $crate::runtime::Result<$crate::runtime::call::ReturnValue>,
            >,
        > {
            use $crate::runtime::definition::{RoutineDefinition, RoutineEffects};
            match name {
                $($($name)|+ => Some(RoutineDefinition {
                    function: |$call, $state| Ok($body.into()),
                    signature: signature!(($($parameters)*) $(-> $result)?),
                    effects: [$(RoutineEffects::$effects,)? RoutineEffects::$default_effects][0],
                }),)*
                _ => None,
            }
        }
    };
}
