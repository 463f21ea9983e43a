//! `mpi.h`.

use strum::VariantArray;

use crate::runtime::mpi::constants::{HANDLE_TYPES, STATUS_SIZE, Sentinel, iter_integers, list_predefined_handles};
use crate::runtime::mpi::parameter::{Parameter, ParameterKind};
use crate::runtime::mpi::table::{MpiRoutine, ROUTINES};

const TYPES: &str = "\
typedef long MPI_Aint;
typedef long long MPI_Offset, MPI_Count;
typedef int MPI_Fint;
typedef struct { int MPI_SOURCE, MPI_TAG, MPI_ERROR, accsim_bytes[2]; } MPI_Status;
typedef void MPI_User_function(void *, void *, int *, MPI_Datatype *);
typedef void MPI_Comm_errhandler_function(MPI_Comm *, int *, ...), MPI_Handler_function(MPI_Comm *, int *, ...);
typedef MPI_Comm_errhandler_function MPI_Win_errhandler_function, MPI_File_errhandler_function;
typedef int MPI_Copy_function(int, int, void *, void *, void *, int *), MPI_Delete_function(int, int, void *, void *);
typedef MPI_Copy_function MPI_Comm_copy_attr_function, MPI_Type_copy_attr_function, MPI_Win_copy_attr_function;
typedef MPI_Delete_function MPI_Comm_delete_attr_function, MPI_Type_delete_attr_function, MPI_Win_delete_attr_function;
typedef int MPI_Grequest_query_function(void *, MPI_Status *), MPI_Grequest_free_function(void *);
typedef int MPI_Grequest_cancel_function(void *, int);
typedef int MPI_Datarep_conversion_function(void *, MPI_Datatype, int, void *, MPI_Offset, void *);
#define MPI_CONVERSION_FN_NULL ((MPI_Datarep_conversion_function *)0)";

const FUNCTIONS: &str = "\
double MPI_Wtime(void), MPI_Wtick(void), PMPI_Wtime(void), PMPI_Wtick(void);
#define MPI_Aint_add(base, disp) ((MPI_Aint)(base) + (MPI_Aint)(disp))
#define MPI_Aint_diff(addr1, addr2) ((MPI_Aint)(addr1) - (MPI_Aint)(addr2))
#define MPI_Status_c2f(from, to) (__builtin_memcpy(to, from, sizeof(MPI_Status)), MPI_SUCCESS)
#define MPI_Status_f2c MPI_Status_c2f
#define MPI_Pcontrol(...) MPI_SUCCESS";

pub fn generate_c_header() -> String {
    let mut lines = vec!["#pragma once\n#ifdef __cplusplus\nextern \"C\" {\n#endif".to_owned()];
    for ty in HANDLE_TYPES {
        let prefix = if ty == "Datatype" { "Type" } else { ty };
        lines.push(format!("typedef int MPI_{ty};"));
        lines.extend(["c2f", "f2c"].map(|suffix| format!("#define MPI_{prefix}_{suffix}(handle) ((int)(handle))")));
    }
    lines.extend([TYPES.into(), FUNCTIONS.into(), format!("#define MPI_F_STATUS_SIZE {STATUS_SIZE}")]);
    lines.extend(iter_integers().map(|(name, value)| format!("#define MPI_{name} ({value})")));
    lines.extend(list_predefined_handles().iter().map(|(_, name, value)| format!("#define MPI_{name} {value}")));
    lines.extend(Sentinel::VARIANTS.iter().map(|&sentinel| define_sentinel(sentinel)));
    lines.extend(
        ROUTINES
            .iter()
            .filter(|routine| !matches!(routine.name, "Pcontrol" | "Sizeof" | "F_sync_reg"))
            .map(declare_function),
    );
    lines.push("#ifdef __cplusplus\n}\n#endif\n".into());
    lines.join("\n")
}

fn define_sentinel(sentinel: Sentinel) -> String {
    let (ty, address) = match sentinel {
        Sentinel::Bottom | Sentinel::InPlace => ("void *", sentinel as u64),
        Sentinel::StatusIgnore | Sentinel::StatusesIgnore => ("MPI_Status *", sentinel as u64),
        Sentinel::ErrcodesIgnore | Sentinel::Unweighted | Sentinel::WeightsEmpty => ("int *", sentinel as u64),
        Sentinel::ArgvNull => ("char **", 0),
        Sentinel::ArgvsNull => ("char ***", 0),
    };
    format!("#define MPI_{sentinel} (({ty}){address})")
}

fn declare_function(routine: &MpiRoutine) -> String {
    let mut types = Vec::new();
    if routine.takes_command_line() {
        types.push("int *, char ***".to_owned());
    }
    types.extend(routine.parameters.iter().map(format_type));
    let list = if types.is_empty() { "void".into() } else { types.join(", ") };
    format!("int MPI_{name}({list}), PMPI_{name}({list});", name = routine.name)
}

fn format_type(parameter: &Parameter) -> String {
    let qualifier = if parameter.is_output { "" } else { "const " };
    let element = match parameter.kind {
        ParameterKind::Choice | ParameterKind::Descriptor => return format!("{qualifier}void *"),
        ParameterKind::Status => return format!("{qualifier}MPI_Status *"),
        ParameterKind::Text if parameter.is_array => return "char **".into(),
        ParameterKind::Text => return format!("{qualifier}char *"),
        ParameterKind::Attribute(_) | ParameterKind::Pointer => return "void *".into(),
        ParameterKind::Ranges => return "int [][3]".into(),
        ParameterKind::Procedure if parameter.name == "function" => return "MPI_Handler_function *".into(),
        ParameterKind::Procedure => {
            let (initial, rest) = parameter.name.trim_suffix("_fn").split_at(1);
            return format!("MPI_{}{rest}_function *", initial.to_uppercase());
        }
        ParameterKind::Handle(name) | ParameterKind::Wide(name) => format!("MPI_{name}"),
        ParameterKind::LegacyAddress => "MPI_Aint".into(),
        ParameterKind::Integer | ParameterKind::Logical => "int".into(),
    };
    if parameter.is_output || parameter.is_array { format!("{qualifier}{element} *") } else { element }
}
