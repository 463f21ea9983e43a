//! The cases of the dialects' enums, each list in the order of its numeric values.

/// The values of `#acc<data_clause ..>`. April 2023's numbers for them start at 1.
pub const DATA_CLAUSES: &str = "acc_copyin acc_copyin_readonly acc_copy acc_copyout acc_copyout_zero acc_present \
    acc_create acc_create_zero acc_delete acc_attach acc_detach acc_no_create acc_private acc_firstprivate \
    acc_deviceptr acc_getdeviceptr acc_update_host acc_update_self acc_update_device acc_use_device acc_reduction \
    acc_declare_device_resident acc_declare_link acc_cache acc_cache_readonly";

/// The cases of an enum, separated by spaces.
pub fn get_cases(name: &str) -> Option<&'static str> {
    Some(match name {
        "acc.combined_constructs" => "kernels_loop parallel_loop serial_loop",
        "acc.data_clause" => DATA_CLAUSES,
        "acc.data_clause_modifier" => "none zero readonly alwaysin alwaysout always capture",
        "acc.defaultvalue" => "present none",
        "acc.device_type" => "none star default host multicore nvidia radeon",
        "acc.gang_arg_type" => "Num Dim Static",
        "acc.par_dim" | "acc.par_dims" | "acc.active_par_dims" => {
            "sequential block_x block_y block_z thread_x thread_y thread_z"
        }
        "acc.reduction_operator" => {
            "none add mul max min iand ior xor eqv neqv land lor minnumf maxnumf minimumf maximumf"
        }
        "arith.atomic_rmw" => {
            "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
        }
        "arith.cmpf" => "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true",
        "arith.cmpi" | "index.cmp_predicate" => "eq ne slt sle sgt sge ult ule ugt uge",
        "arith.rounding_mode" => "to_nearest_even downward upward toward_zero to_nearest_away",
        "fir.box_field" => "base_addr derived_type",
        "fir.locality_specifier_type" => "local local_init",
        "fir.lower_bound_modifier" => "preserve ones zeroes",
        "hlfir.extremum" => "min max",
        "llvm.atomic_operation" => "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin",
        "llvm.comdat" => "any exactmatch largest nodeduplicate samesize",
        "llvm.ordering" => "not_atomic unordered monotonic consume acquire release acq_rel seq_cst",
        "vector.punctuation" => "no_punctuation newline comma open close",
        _ => return None,
    })
}

/// The enum that an attribute of this name holds.
pub fn find_attribute_enum(name: &str) -> Option<&'static str> {
    Some(match name {
        "combined" => "acc.combined_constructs",
        "dataClause" => "acc.data_clause",
        "defaultAttr" => "acc.defaultvalue",
        "descKind" => "acc.desc_kind",
        "device_type" => "acc.device_type",
        "fastmath" => "arith.fastmath",
        "fortran_attrs" => "fir.var_attrs",
        "heuristics" => "fir.pack_array_heuristics",
        "locality_specifier_type" => "fir.locality_specifier_type",
        "mapFlags" => "acc.map_flags",
        "modifiers" => "acc.data_clause_modifier",
        "overflowFlags" => "arith.overflow",
        "pred" => "index.cmp_predicate",
        "procedure_attrs" => "fir.proc_attrs",
        "punctuation" => "vector.punctuation",
        "reductionOperator" => "acc.reduction_operator",
        _ => return None,
    })
}

/// `max` or `min` for a reduction operator that also specifies the treatment of NaN; otherwise `operator` itself.
pub fn get_base_operator(operator: &str) -> &str {
    match operator {
        "maxnumf" | "maximumf" => "max",
        "minnumf" | "minimumf" => "min",
        _ => operator,
    }
}

/// The number of a case.
pub fn find_case_number(name: &str, case: &str) -> Option<usize> {
    get_cases(name)?.split(' ').position(|item| item == case)
}

/// The case of a number.
pub fn find_case_name(name: &str, number: i64) -> Option<&'static str> {
    get_cases(name)?.split(' ').nth(number.try_into().ok()?)
}
