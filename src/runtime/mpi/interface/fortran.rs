//! The Fortran source of `mpif.h` and of the modules `mpi` and `mpi_f08`.

use strum::VariantArray;

use crate::runtime::mpi::constants::{
    FORTRAN_INTEGERS, HANDLE_TYPES, SENTINEL_BLOCK_PREFIX, STATUS_SIZE, Sentinel, iter_integers,
    list_predefined_handles,
};
use crate::runtime::mpi::parameter::{Parameter, ParameterKind};
use crate::runtime::mpi::table::{MpiRoutine, ROUTINES};

/// The result type, the name and the parameters of each function.
const FUNCTIONS: [(&str, &str, &str); 4] = [
    ("real(8)", "MPI_Wtime", ""),
    ("real(8)", "MPI_Wtick", ""),
    ("integer(8)", "MPI_Aint_add", "base, disp"),
    ("integer(8)", "MPI_Aint_diff", "addr1, addr2"),
];

const NULL_CONVERSION: &str = "external MPI_CONVERSION_FN_NULL";

const F08_DECLARATIONS: &str = "\
type, bind(c) :: MPI_Status
integer(4) :: MPI_SOURCE, MPI_TAG, MPI_ERROR, bytes(2)
end type
abstract interface
subroutine MPI_User_function(invec, inoutvec, len, datatype)
import
type(c_ptr), value :: invec, inoutvec
integer(4) :: len
type(MPI_Datatype) :: datatype
end subroutine
end interface";

/// Generates `mpif.h`, which is valid in both fixed and free source form.
pub fn generate_header() -> String {
    let mut lines = declare_constants(false);
    lines.extend(FUNCTIONS.map(|(ty, name, _)| format!("{ty}, external :: {name}")));
    let callbacks = ROUTINES.iter().filter(|routine| routine.is_callback());
    lines.extend(callbacks.map(|routine| format!("external MPI_{}", routine.name)));
    lines.push(NULL_CONVERSION.into());
    lines.iter().map(|line| format!("      {line}\n")).collect()
}

pub fn generate_module() -> String {
    let lines = [declare_constants(false), declare_procedures(false)].concat();
    format!("module mpi\n{}\nend module\n", lines.join("\n"))
}

pub fn generate_f08_module() -> String {
    let mut lines = vec!["use, intrinsic :: iso_c_binding, only: c_ptr\nprivate :: c_ptr".to_owned()];
    for ty in HANDLE_TYPES {
        lines.push(format!("type, bind(c) :: MPI_{ty}\ninteger(4) :: MPI_VAL\nend type"));
        for (operator, suffix) in [("==", "eq"), ("/=", "ne")] {
            lines.push(format!(
                "interface operator({operator})\nelemental logical function MPI_{ty}_{suffix}_f08(a, b)\nimport\n\
                 type(MPI_{ty}), intent(in) :: a, b\nend function\nend interface"
            ));
        }
    }
    lines.push(F08_DECLARATIONS.into());
    lines.extend(declare_constants(true));
    lines.extend(declare_procedures(true));
    format!("module mpi_f08\n{}\nend module\n", lines.join("\n"))
}

fn declare_constants(is_f08: bool) -> Vec<String> {
    let declare_integer = |name: &str, value| format!("integer(4), parameter :: MPI_{name} = {value}");
    let mut lines: Vec<_> = iter_integers().map(|(name, value)| declare_integer(&name, value)).collect();
    lines.extend(FORTRAN_INTEGERS.map(|(name, value)| declare_integer(name, value)));
    for (ty, name, value) in list_predefined_handles() {
        lines.push(if is_f08 {
            format!("type(MPI_{ty}), parameter :: MPI_{name} = MPI_{ty}({value})")
        } else {
            declare_integer(&name, value)
        });
    }
    for name in ["SUBARRAYS_SUPPORTED", "ASYNC_PROTECTS_NONBLOCKING"] {
        lines.push(format!("logical, parameter :: MPI_{name} = .{is_f08}."));
    }
    for sentinel in Sentinel::VARIANTS {
        let (ty, shape) = match sentinel {
            Sentinel::StatusIgnore if is_f08 => ("type(MPI_Status)", String::new()),
            Sentinel::StatusesIgnore if is_f08 => ("type(MPI_Status)", "(1)".into()),
            Sentinel::StatusIgnore => ("integer(4)", format!("({STATUS_SIZE})")),
            Sentinel::StatusesIgnore => ("integer(4)", format!("({STATUS_SIZE}, 1)")),
            Sentinel::Bottom | Sentinel::InPlace => ("integer(4)", String::new()),
            Sentinel::ErrcodesIgnore | Sentinel::Unweighted | Sentinel::WeightsEmpty => ("integer(4)", "(1)".into()),
            Sentinel::ArgvNull => ("character", "(1)".into()),
            Sentinel::ArgvsNull => ("character", "(1, 1)".into()),
        };
        lines.push(format!("{ty} :: MPI_{sentinel}{shape}"));
        lines.push(format!("common /{SENTINEL_BLOCK_PREFIX}{sentinel}/ MPI_{sentinel}"));
    }
    lines
}

fn declare_procedures(is_f08: bool) -> Vec<String> {
    let mut lines = vec![NULL_CONVERSION.to_owned()];
    let suffix = if is_f08 { "_f08" } else { "" };
    for (ty, name, parameters) in FUNCTIONS {
        let declaration = if parameters.is_empty() { String::new() } else { format!("{ty} :: {parameters}\n") };
        lines.push(format!(
            "interface {name}\n{ty} function {name}{suffix}({parameters})\n{declaration}end function\nend interface"
        ));
    }
    for routine in ROUTINES.iter() {
        // A generic name cannot be an actual argument.
        if is_f08 && !routine.is_callback() {
            lines.push(format!("interface MPI_{}", routine.name));
            lines.push(declare_subroutine(routine, suffix, is_f08));
        } else {
            lines.extend(["interface".into(), declare_subroutine(routine, "", is_f08)]);
        }
        lines.push("end interface".into());
    }
    lines
}

fn declare_subroutine(routine: &MpiRoutine, suffix: &str, is_f08: bool) -> String {
    let mut names: Vec<_> = routine.parameters.iter().map(|parameter| parameter.name).collect();
    let mut declarations: String =
        routine.parameters.iter().map(|parameter| declare_parameter(parameter, is_f08) + "\n").collect();
    if routine.has_ierror() {
        names.push("ierror");
        declarations += if is_f08 { "integer(4), optional :: ierror\n" } else { "integer(4) :: ierror\n" };
    }
    format!("subroutine MPI_{}{suffix}({})\nimport\n{declarations}end subroutine", routine.name, names.join(", &\n"))
}

/// No parameter has an intent, so a call never changes what flang assumes of its arguments.
fn declare_parameter(parameter: &Parameter, is_f08: bool) -> String {
    let name = parameter.name;
    let shape = if parameter.is_array { "(*)" } else { "" };
    match parameter.kind {
        ParameterKind::Choice if is_f08 => format!("type(*) :: {name}(..)"),
        ParameterKind::Descriptor => format!("type(*) :: {name}(..)"),
        ParameterKind::Pointer if is_f08 => format!("type(c_ptr) :: {name}"),
        // flang rejects an element of an assumed-shape array for an assumed-size dummy, but accepts any rank for a scalar.
        ParameterKind::Choice | ParameterKind::Pointer => format!("type(*) :: {name}\n!dir$ ignore_tkr {name}"),
        ParameterKind::Handle(ty) if is_f08 => format!("type(MPI_{ty}) :: {name}{shape}"),
        ParameterKind::Status if is_f08 => format!("type(MPI_Status) :: {name}{shape}"),
        ParameterKind::Status | ParameterKind::Ranges => format!("integer(4) :: {name}(*)"),
        ParameterKind::Integer | ParameterKind::Handle(_) | ParameterKind::LegacyAddress => {
            format!("integer(4) :: {name}{shape}")
        }
        ParameterKind::Wide(_) => format!("integer(8) :: {name}{shape}"),
        ParameterKind::Attribute(size) => format!("integer({size}) :: {name}"),
        ParameterKind::Logical => format!("logical(4) :: {name}{shape}"),
        ParameterKind::Text => format!("character(*) :: {name}{shape}"),
        ParameterKind::Procedure => format!("external :: {name}"),
    }
}
