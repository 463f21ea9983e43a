//! flang's symbol names, in which capital letters separate lower-case Fortran names.

/// The scopes that enclose `symbol`, and then its own name.
pub fn split_symbol(symbol: &str) -> Vec<&str> {
    match symbol.strip_prefix("_Q") {
        Some(mangled) => {
            mangled.split(|letter: char| letter.is_ascii_uppercase()).filter(|name| !name.is_empty()).collect()
        }
        None => vec![symbol],
    }
}

/// Whether `symbol` is the mangled name of a Fortran entity, and not a C name.
pub fn is_fortran_symbol(symbol: &str) -> bool {
    symbol.starts_with("_Q")
}

/// Whether `symbol` belongs to the compiler's runtime library, or is an LLVM intrinsic.
pub fn is_runtime_symbol(symbol: &str) -> bool {
    symbol.starts_with("_Fortran") || symbol.starts_with("llvm.")
}

/// The symbol by which the other language knows an external procedure without `bind(c)`: `_QPsolve` and `solve_`.
pub fn convert_external_symbol(symbol: &str) -> Option<String> {
    match symbol.strip_prefix("_QP") {
        Some(name) => Some(format!("{name}_")),
        None => symbol.strip_suffix('_').map(|name| format!("_QP{name}")),
    }
}

/// Whether `symbol` names a C function or a Fortran external procedure, and is not reserved for a compiler's library.
pub fn is_external_name(symbol: &str) -> bool {
    !symbol.trim_prefix("_QP").starts_with('_') && !symbol.contains('.')
}

/// The routine of flang's runtime for LEN_TRIM of a default string.
pub const LEN_TRIM_ROUTINE: &str = "_FortranALenTrim1";

/// The symbol of the main program.
pub const MAIN_PROGRAM: &str = "_QQmain";

/// The routine that copies a noncontiguous argument to a temporary.
pub const COPY_IN_ROUTINE: &str = "_FortranACopyInAssign";

/// The routines that raise a complex number to an integer power, in single and in double precision.
pub const COMPLEX_POWER_ROUTINES: [&str; 2] = ["_FortranAcpowk", "_FortranAzpowk"];

/// The same, in quadruple precision.
pub const QUAD_COMPLEX_POWER_ROUTINE: &str = "_FortranAcqpowk";

/// The name of the runtime routine `symbol`, such as `Assign`.
pub fn strip_runtime_prefix(symbol: &str) -> Option<&str> {
    symbol.strip_prefix("_FortranA")
}

/// Whether every array that is passed by value to the runtime routine `name` must be allocated or associated.
pub fn requires_argument_data(name: &str) -> bool {
    const PREFIXES: &str = "Sum Product Maxval Minval Maxloc Minloc Findloc AllDim Any Count Parity IAll IAny IParity \
        Norm2 DotProduct Matmul Reduce Transpose Reshape Spread Pack Unpack Cshift Eoshift RandomNumber Size Shape \
        Lbound Ubound PushArrayConstructorValue AllocatableAllocateSource PointerAllocateSource";
    matches!(name, "All" | "Assign" | "AssignExplicitLengthCharacter" | "ioOutputDescriptor" | "ioInputDescriptor")
        || PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

/// Whether the runtime routine `name`, if it has a result, computes it from the elements of its arguments.
pub fn is_array_reduction(name: &str) -> bool {
    const PREFIXES: &str = "Sum Product Maxval Minval Any Count Parity IAll IAny IParity Norm2 DotProduct";
    name == "All" || PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
}

/// Whether `name` is that of the memory that an ALLOCATE statement allocates.
pub fn is_allocation_name(name: &str) -> bool {
    is_fortran_symbol(name) && name.ends_with(".alloc")
}

/// The last name in `symbol`; a C name is unchanged.
pub fn demangle(symbol: &str) -> &str {
    match symbol.rsplit_once(|letter: char| letter.is_ascii_uppercase()) {
        Some((_, name)) if is_fortran_symbol(symbol) => name,
        _ => symbol,
    }
}

/// Whether the compiler generated `symbol`, as for a literal constant.
pub fn is_generated_symbol(symbol: &str) -> bool {
    symbol.starts_with("_QQ")
}

/// The symbol of the global that describes the derived type `record_name`: `_QMmE.dt.t.4` for `_QMmTtK4`.
pub fn get_type_info_symbol(record_name: &str) -> String {
    let (scope, name) = record_name.rsplit_once('T').unwrap_or(("", record_name));
    format!("{scope}E.dt.{}", name.replace("KN", ".-").replace('K', "."))
}

/// Whether `symbol` is a table that flang generates for its runtime. No Fortran name contains a dot.
pub fn is_compiler_table(symbol: &str) -> bool {
    is_fortran_symbol(symbol) && symbol.contains("E.")
}

/// Whether `record_name` is one of the built-in types that include `c_ptr` and `c_funptr`.
pub fn is_c_pointer_type(record_name: &str) -> bool {
    record_name.starts_with("_QM__fortran_builtinsT__builtin_c_")
}

/// Whether the variable `symbol` is declared in a BLOCK construct.
pub fn is_block_variable(symbol: &str) -> bool {
    symbol.contains('B')
}

/// Whether `name` is that of any temporary.
pub fn is_temporary_name(name: &str) -> bool {
    name.starts_with(".tmp")
}

/// Whether `name` is that of a temporary that holds the value of an array expression.
pub fn is_expression_temporary(name: &str) -> bool {
    matches!(name, ARRAY_TEMPORARY | ".tmp.arrayctor" | ".tmp.where")
}

/// The name that [`is_expression_temporary`] accepts for the value of an array expression.
pub const ARRAY_TEMPORARY: &str = ".tmp.array";

/// The symbol of the routine `name` of flang's runtime.
pub fn get_runtime_symbol(name: &str) -> String {
    format!("_FortranA{name}")
}

/// Whether `symbol` is a routine that `ieee_set_halting_mode` calls to enable halting.
pub fn enables_halting(symbol: &str) -> bool {
    matches!(symbol, "_FortranAfeenableexcept" | "feenableexcept")
}

/// Whether `symbol` is the routine that `ieee_get_flag` calls.
pub fn tests_exception_flags(symbol: &str) -> bool {
    matches!(symbol, "_FortranAfetestexcept" | "fetestexcept")
}

/// Whether the runtime routine `name` may do arithmetic on the reals of an array.
pub fn computes_with_arrays(name: &str) -> bool {
    let is_arithmetic = ["Sum", "Product", "DotProduct", "Matmul", "Norm2"]
        .iter()
        .any(|stem| name.trim_prefix("Cpp").starts_with(stem));
    let is_exact = ["Integer", "Logical"].iter().any(|category| name.contains(category))
        && !name.contains("Real")
        && !name.contains("Complex");
    is_arithmetic && !is_exact
}

/// Whether `path` is the compiled interface of a module, and not a source file.
pub fn is_module_file(path: &str) -> bool {
    path.ends_with(".mod")
}

/// The name of the Fortran program unit that contains `symbol`. That of the main program is empty.
pub fn get_program_unit(symbol: &str) -> Option<&str> {
    if symbol == MAIN_PROGRAM {
        return Some("");
    }
    symbol.strip_prefix("_Q")?.get(1..)?.split(|letter: char| letter.is_ascii_uppercase()).next()
}

/// Whether a Fortran module or submodule contains `symbol`.
pub fn is_module_entity(symbol: &str) -> bool {
    symbol.starts_with("_QM")
}

/// The name of the Fortran procedure that declares the variable `symbol`. That of the main program is empty.
pub fn get_variable_owner(symbol: &str) -> Option<&str> {
    let (_, rest) = symbol.strip_prefix("_Q")?.rsplit_once('F')?;
    rest.split(|letter: char| letter.is_ascii_uppercase()).next()
}

/// Whether `symbol` is a C++ function that is defined inside another, such as the call operator of a lambda.
pub fn is_cpp_local_function(symbol: &str) -> bool {
    symbol.starts_with("_ZZ")
}

/// Whether `symbol` implements a STOP or ERROR STOP statement.
pub fn is_stop_routine(symbol: &str) -> bool {
    strip_runtime_prefix(symbol).is_some_and(|name| name.starts_with("StopStatement"))
}

/// Whether `symbol`, which no input defines, is certain to be in no compiler's device library.
pub fn is_host_library_symbol(symbol: &str) -> bool {
    const INTRINSIC_MODULE_PREFIXES: [&str; 4] = ["_QM__", "_QMiso_", "_QMieee_", "_QMopenacc"];
    let is_intrinsic = INTRINSIC_MODULE_PREFIXES.iter().any(|prefix| symbol.starts_with(prefix));
    is_fortran_symbol(symbol) && !is_intrinsic || symbol.starts_with("MPI_")
}

/// The qualified name of the C++ entity `symbol`, without parameters. Any other symbol is unchanged.
pub fn demangle_cxx_name(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let parsed = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    parsed.and_then(|parsed| parsed.demangle_with_options(&options).ok()).unwrap_or_else(|| symbol.to_owned())
}

/// The C++ type whose `std::type_info` has `mangled_name`.
pub fn demangle_cxx_type(mangled_name: &str) -> String {
    demangle_cxx_name(&format!("_ZTS{}", mangled_name.trim_prefix('*'))).trim_prefix("typeinfo name for ").to_owned()
}
