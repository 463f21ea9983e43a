//! The typed key of each operand group and attribute that accsim reads, by dialect. A misspelled key does not compile.
//!
//! The `unlisted` attributes are in no signature: they are discardable, or fields of a struct, or not verified.

macro_rules! dialects {
    ($(
        $(#[$documentation:meta])*
        $dialect:ident $prefix:literal {
            $(operands { $($group:ident = $group_name:literal,)* })?
            $(attributes { $($key:ident: $reader:ident = $name:literal,)* })?
            $(unlisted { $($unlisted_key:ident: $unlisted_reader:ident = $unlisted_name:literal,)* })?
        }
    )*) => {
        $(
            $(#[$documentation])*
            pub mod $dialect {
                use crate::ir::keys;

                $($(pub const $group: keys::OperandGroup = keys::OperandGroup::new($group_name);)*)?
                $($(pub const $key: keys::AttributeKey<keys::$reader> = keys::AttributeKey::new($name);)*)?
                $($(
                    pub const $unlisted_key: keys::AttributeKey<keys::$unlisted_reader> =
                        keys::AttributeKey::new($unlisted_name);
                )*)?
            }
        )*

        #[test]
        fn keys_agree_with_signatures() {$(
            $($(tests::assert_operand_group($prefix, $dialect::$group);)*)?
            $($(tests::assert_attribute($prefix, $dialect::$key, stringify!($reader));)*)?
            $($(tests::assert_unlisted_attribute($prefix, $dialect::$unlisted_key);)*)?
        )*}
    };
}

dialects! {
    /// Operations of any dialect that define a symbol.
    symbol "" {
        attributes {
            NAME: Text = "sym_name",
            TYPE: TypeValue = "type",
            VISIBILITY: Text = "sym_visibility",
        }
    }

    /// The `acc` dialect.
    acc "acc." {
        operands {
            VAR = "var",
            VAR_PTR_PTR = "varPtrPtr",
            ACC_VAR = "accVar",
            BOUNDS = "bounds",
            DATA_OPERANDS = "dataClauseOperands",
            PRIVATE_OPERANDS = "privateOperands",
            FIRSTPRIVATE_OPERANDS = "firstprivateOperands",
            REDUCTION_OPERANDS = "reductionOperands",
            IF_COND = "ifCond",
            SELF_COND = "selfCond",
            TOKEN = "token",
            ASYNC_OPERAND = "asyncOperand",
            ASYNC_OPERANDS = "asyncOperands",
            WAIT_OPERANDS = "waitOperands",
            WAIT_DEVNUM = "waitDevnum",
            DEVICE_NUM = "deviceNum",
            DEFAULT_ASYNC = "defaultAsync",
            NUM_GANGS = "numGangs",
            LOWERBOUND = "lowerbound",
            UPPERBOUND = "upperbound",
            STEP = "step",
            EXTENT = "extent",
            STRIDE = "stride",
            START_INDEX = "startIdx",
            GANG_OPERANDS = "gangOperands",
            NUM_WORKERS = "numWorkers",
            VECTOR_LENGTH = "vectorLength",
            TILE_OPERANDS = "tileOperands",
            WORKER_OPERANDS = "workerNumOperands",
            VECTOR_OPERANDS = "vectorOperands",
            LAUNCH_OPERANDS = "launchArgs",
            INPUT_OPERANDS = "inputArgs",
            STREAM = "stream",
            TARGET = "target",
            ATTACH_POINT = "attachPoint",
            DESCRIPTOR = "desc",
            SIZE = "size",
        }
        attributes {
            NAME: Text = "name",
            DATA_CLAUSE: Text = "dataClause",
            MODIFIERS: FlagSet = "modifiers",
            IMPLICIT: Flag = "implicit",
            STRUCTURED: Integer = "structured",
            VAR_TYPE: TypeValue = "varType",
            RECIPE: Text = "recipe",
            REDUCTION_OPERATOR: Text = "reductionOperator",
            STRIDE_IN_BYTES: Flag = "strideInBytes",
            DEFAULT: Text = "defaultAttr",
            SELF: Flag = "selfAttr",
            COMBINED: Flag = "combined",
            FINALIZE: Flag = "finalize",
            IF_PRESENT: Flag = "ifPresent",
            ELEMENT_TYPE: TypeValue = "element_type",
            ASYNC: Flag = "async",
            ASYNC_ONLY: Array = "asyncOnly",
            ASYNC_DEVICE_TYPES: Array = "asyncOperandsDeviceType",
            WAIT: Flag = "wait",
            WAIT_ONLY: Array = "waitOnly",
            WAIT_DEVICE_TYPES: Array = "waitOperandsDeviceType",
            WAIT_SEGMENTS: Integers = "waitOperandsSegments",
            HAS_WAIT_DEVNUM: Array = "hasWaitDevnum",
            DEVICE_TYPE: Any = "device_type",
            DEVICE_TYPES: Array = "device_types",
            NUM_GANGS_DEVICE_TYPES: Array = "numGangsDeviceType",
            NUM_GANGS_SEGMENTS: Integers = "numGangsSegments",
            INCLUSIVE_UPPERBOUND: Integers = "inclusiveUpperbound",
            UNSTRUCTURED: Flag = "unstructured",
            COLLAPSE: Array = "collapse",
            COLLAPSE_DEVICE_TYPES: Array = "collapseDeviceType",
            SEQ: Array = "seq",
            AUTO: Array = "auto_",
            INDEPENDENT: Array = "independent",
            GANG: Array = "gang",
            GANG_DEVICE_TYPES: Array = "gangOperandsDeviceType",
            GANG_SEGMENTS: Integers = "gangOperandsSegments",
            GANG_ARG_TYPES: Array = "gangOperandsArgType",
            GANG_DIM_DEVICE_TYPES: Array = "gangDimDeviceType",
            GANG_DIMS: Array = "gangDim",
            NUM_WORKERS_DEVICE_TYPES: Array = "numWorkersDeviceType",
            VECTOR_LENGTH_DEVICE_TYPES: Array = "vectorLengthDeviceType",
            TILE_SEGMENTS: Integers = "tileOperandsSegments",
            TILE_DEVICE_TYPES: Array = "tileOperandsDeviceType",
            WORKER: Array = "worker",
            WORKER_DEVICE_TYPES: Array = "workerNumOperandsDeviceType",
            VECTOR: Array = "vector",
            VECTOR_DEVICE_TYPES: Array = "vectorOperandsDeviceType",
            FUNC_NAME: Text = "func_name",
            NOHOST: Flag = "nohost",
            BIND_ID_NAMES: Array = "bindIdName",
            BIND_ID_DEVICE_TYPES: Array = "bindIdNameDeviceType",
            BIND_STR_NAMES: Array = "bindStrName",
            BIND_STR_DEVICE_TYPES: Array = "bindStrNameDeviceType",
            ORIGIN: Text = "origin",
            PAR_DIM: Text = "par_dim",
            PAR_DIMS: FlagSet = "par_dims",
            MAP_FLAGS: FlagSet = "mapFlags",
            DESCRIPTOR_KIND: FlagSet = "descKind",
        }
        unlisted {
            LOOP_PAR_DIMS: FlagSet = "acc.par_dims",
            ACTIVE_PAR_DIMS: FlagSet = "acc.active_par_dims",
            BLOCK_REDUNDANT: Flag = "acc.gpu_block_redundant",
            DECLARE: Fields = "acc.declare",
            DECLARE_ACTION: Fields = "acc.declare_action",
            PRE_ALLOC: Text = "preAlloc",
            POST_ALLOC: Text = "postAlloc",
            PRE_DEALLOC: Text = "preDealloc",
            POST_DEALLOC: Text = "postDealloc",
        }
    }

    /// The `affine` dialect.
    affine "affine." {
        operands {
            INDICES = "indices",
            LOWER_OPERANDS = "lowerBoundOperands",
            UPPER_OPERANDS = "upperBoundOperands",
            INITIAL_VALUES = "inits",
            MULTI_INDEX = "multi_index",
            DYNAMIC_BASIS = "dynamic_basis",
        }
        attributes {
            MAP: Map = "map",
            CONDITION: Map = "condition",
            LOWER_MAP: Map = "lowerBoundMap",
            UPPER_MAP: Map = "upperBoundMap",
            STEP: Integer = "step",
            LOWER_MAPS: Map = "lowerBoundsMap",
            UPPER_MAPS: Map = "upperBoundsMap",
            LOWER_GROUPS: Any = "lowerBoundsGroups",
            UPPER_GROUPS: Any = "upperBoundsGroups",
            STEPS: Array = "steps",
            REDUCTIONS: Array = "reductions",
            STATIC_BASIS: Integers = "static_basis",
        }
    }

    /// The `arith` dialect.
    arith "arith." {
        attributes {
            VALUE: Any = "value",
            INTEGER_VALUE: Integer = "value",
            PREDICATE: Integer = "predicate",
        }
        unlisted {
            OVERFLOW_FLAGS: FlagSet = "overflowFlags",
            ROUNDING_MODE: Integer = "roundingmode",
        }
    }

    /// The `cf` dialect.
    cf "cf." {
        operands {
            TRUE_OPERANDS = "trueDestOperands",
            FALSE_OPERANDS = "falseDestOperands",
            DEFAULT_OPERANDS = "defaultOperands",
            CASE_OPERANDS = "caseOperands",
        }
        attributes {
            MESSAGE: Text = "msg",
            CASE_VALUES: Any = "case_values",
            CASE_SEGMENTS: Integers = "case_operand_segments",
        }
    }

    /// The `complex` dialect.
    complex "complex." {
        attributes {
            PARTS: Array = "value",
        }
    }

    /// flang's FIR dialect.
    fir "fir." {
        operands {
            SHAPE = "shape",
            SLICE = "slice",
            INDICES = "indices",
            TYPE_PARAMETERS = "typeparams",
            SOURCE_BOX = "sourceBox",
            DUMMY_SCOPE = "dummyScope",
            STORAGE = "storage",
            TRIPLES = "triples",
            FIELDS = "fields",
            SUBSTRING = "substr",
            COORDINATES = "coordinates",
            ARGUMENTS = "values",
            COMPARE_ARGS = "compareArgs",
            TARGET_ARGS = "targetArgs",
            LOWER_BOUND = "lowerBound",
            UPPER_BOUND = "upperBound",
            STEP = "step",
            INIT_ARGS = "initArgs",
            ITERATE_IN = "iterateIn",
            LOCAL_VARS = "localVars",
            REDUCE_VARS = "reduceVars",
        }
        attributes {
            UNIQUE_NAME: Text = "uniq_name",
            VARIABLE_FLAGS: FlagSet = "fortran_attrs",
            SYMBOL: Text = "symbol",
            IN_TYPE: TypeValue = "in_type",
            BASE_TYPE: TypeValue = "baseType",
            ON_TYPE: TypeValue = "on_type",
            FIELD_ID: Text = "field_id",
            FIELD_INDICES: Integers = "field_indices",
            BOX_FIELD: Integer = "field",
            LOWER_BOUND_MODIFIER: Integer = "lbs_modifier",
            MEMBER_PATH: Array = "coor",
            ELEMENT_RANGE: Any = "coor",
            CASE_TAGS: Array = "case_tags",
            TARGET_SEGMENTS: Integers = "target_operand_offsets",
            LOCAL_SYMBOLS: Array = "local_syms",
            REDUCE_SYMBOLS: Array = "reduce_syms",
            METHOD: Text = "method",
            PROCEDURE: Text = "proc",
            COMPONENT_NAME: Text = "name",
            DEFAULT_VALUE: Text = "init_val",
            PASS_ARG_POSITION: Integer = "pass_arg_pos",
            PARENT_TYPE: TypeValue = "parent_type",
            LINK_NAME: Text = "linkName",
            STRING_CODES: Any = "xlist",
        }
        unlisted {
            STRING_VALUE: Any = "value",
            COMPARE_SEGMENTS: Integers = "compare_operand_offsets",
            INITIAL_VALUE: Any = "initVal",
            CONSTANT: Flag = "constant",
            FINAL_VALUE: Flag = "finalValue",
            INNERMOST: Flag = "innermost",
            PINNED: Flag = "pinned",
            NO_INIT: Flag = "no_init",
            BINDC_NAME: Text = "bindc_name",
            FUNCTION_BINDC_NAME: Text = "fir.bindc_name",
            HOST_SYMBOL: Text = "fir.host_symbol",
            KIND_MAP: Any = "fir.kindmap",
        }
    }

    /// The `func` dialect. `fir.call` also has `CALLEE`.
    func "func." {
        attributes {
            CALLEE: Text = "callee",
            FUNCTION: Text = "value",
            FUNCTION_TYPE: TypeValue = "function_type",
            PARAMETER_ATTRIBUTES: Array = "arg_attrs",
        }
    }

    /// flang's HLFIR dialect. Its shapes, indices and type parameters have the keys of `fir`.
    hlfir "hlfir." {
        operands {
            COMPONENT_SHAPE = "component_shape",
            SUBSTRING = "substring",
            MOLD = "mold",
            DIM = "dim",
            MASK = "mask",
            BACK = "back",
            BOUNDARY = "boundary",
            PAD = "pad",
            ORDER = "order",
        }
        attributes {
            COMPONENT: Text = "component",
            IS_TRIPLET: Integers = "is_triplet",
            COMPLEX_PART: Integer = "complex_part",
            DIMENSION: Integer = "dim",
            FINALIZE: Flag = "finalize",
        }
        unlisted {
            REALLOCATES: Flag = "realloc",
            KEEPS_LENGTH: Flag = "keep_lhs_length_if_realloc",
            IS_TEMPORARY: Flag = "temporary_lhs",
            SKIPS_REBOX: Flag = "skip_rebox",
        }
    }

    /// The `index` dialect.
    index "index." {
        attributes {
            PREDICATE: Text = "pred",
        }
    }

    /// The `linalg` dialect.
    linalg "linalg." {
        attributes {
            SEGMENTS: Integers = "operandSegmentSizes",
            INDEXING_MAPS: Array = "indexing_maps",
            DIMENSION: Integer = "dim",
        }
        unlisted {
            DIMENSIONS: Integers = "dimensions",
            PERMUTATION: Integers = "permutation",
            STRIDES: Any = "strides",
            DILATIONS: Any = "dilations",
            KIND: Text = "kind",
            CAST: Text = "cast",
        }
    }

    /// The `llvm` dialect.
    llvm "llvm." {
        attributes {
            ELEMENT_TYPE: TypeValue = "elem_type",
            RAW_INDICES: Integers = "rawConstantIndices",
            POSITION: Integers = "position",
            GLOBAL_NAME: Text = "global_name",
            GLOBAL_TYPE: TypeValue = "global_type",
            GLOBAL_LINKAGE: Text = "linkage",
            INITIAL_VALUE: Any = "value",
            VARIADIC_CALLEE_TYPE: TypeValue = "var_callee_type",
            CONSTRUCTORS: Array = "ctors",
            DESTRUCTORS: Array = "dtors",
            PRIORITIES: Array = "priorities",
            ATOMIC_OPERATION: Integer = "bin_op",
        }
        unlisted {
            LINKAGE: Any = "llvm.linkage",
            BY_VALUE_TYPE: TypeValue = "llvm.byval",
            FLOAT_CLASSES: Integer = "bit",
            ORDERING: Integer = "ordering",
        }
    }

    /// The `memref` dialect.
    memref "memref." {
        operands {
            MEMREF = "memref",
            SOURCE = "source",
            VALUE = "value",
            INDICES = "indices",
            DYNAMIC_SIZES = "dynamicSizes",
            SIZE = "size",
            OFFSETS = "offsets",
            SIZES = "sizes",
            STRIDES = "strides",
            OUTPUT_SHAPE = "output_shape",
        }
        attributes {
            NAME: Text = "name",
            ALIGNMENT: Integer = "alignment",
            KIND: Integer = "kind",
            REASSOCIATION: Array = "reassociation",
            PERMUTATION: Map = "permutation",
            STATIC_OFFSETS: Integers = "static_offsets",
            STATIC_SIZES: Integers = "static_sizes",
            STATIC_STRIDES: Integers = "static_strides",
            STATIC_OUTPUT_SHAPE: Integers = "static_output_shape",
        }
        unlisted {
            INITIAL_VALUE: Any = "initial_value",
        }
    }

    /// The `scf` dialect.
    scf "scf." {
        operands {
            LOWER_BOUND = "lowerBound",
            UPPER_BOUND = "upperBound",
            STEP = "step",
            INIT_ARGS = "initArgs",
            INIT_VALS = "initVals",
            OUTPUTS = "outputs",
            DYNAMIC_LOWER_BOUND = "dynamicLowerBound",
            DYNAMIC_UPPER_BOUND = "dynamicUpperBound",
            DYNAMIC_STEP = "dynamicStep",
        }
        attributes {
            CASES: Integers = "cases",
            STATIC_LOWER_BOUND: Integers = "staticLowerBound",
            STATIC_UPPER_BOUND: Integers = "staticUpperBound",
            STATIC_STEP: Integers = "staticStep",
        }
        unlisted {
            UNSIGNED_COMPARISON: Flag = "unsignedCmp",
        }
    }

    /// The `omp` dialect, which the Fortran front end replaces.
    omp "omp." {
        unlisted {
            SEGMENT_SIZES: Integers = "operandSegmentSizes",
            PRIVATE_SYMBOLS: Array = "private_syms",
            REDUCTION_SYMBOLS: Array = "reduction_syms",
        }
    }

    /// Source-level properties that a front end records. An opaque pointer of C or C++ has neither a name nor a type.
    source "source." {
        unlisted {
            // The name of the variable that an `llvm.alloca`, `llvm.mlir.addressof` or `llvm.getelementptr` gives.
            VARIABLE: Text = "source.variable",
            // The member that an address selects, or that a load selects first.
            MEMBER: Text = "source.member",
            // The index of an address is a subscript, or the first factor of a product is.
            SUBSCRIPT: Flag = "source.subscript",
            // The number of elements of the array that a subscript selects from, if it is a constant.
            EXTENT: Integer = "source.extent",
            // An `llvm.alloca` of the compiler's own.
            TEMPORARY: Flag = "source.temporary",
            // An `llvm.alloca` for a call of `alloca`, whose memory outlives the iteration of a loop.
            PERSISTENT: Flag = "source.persistent",
            // A load of data with padding or with unused bit-fields.
            PARTLY_DEFINED: Flag = "source.partly_defined",
            // The type, with all its members, that the data of an `llvm.intr.memcpy` probably has.
            LAYOUT: TypeValue = "source.layout",
            // The elements of the next outer `acc.bounds` are pointers to this dimension.
            FOLLOWS_POINTER: Flag = "source.follows_pointer",
            // A data entry operation names a substring, a complex part or a strided section of its variable.
            NAMES_PART: Flag = "source.names_part",
            // The last result of a call says whether it threw an exception.
            CATCHES: Flag = "source.catches",
            FUNCTION: Text = "source.function",
            // The last parameter of a definition is the address of its variadic arguments.
            VARIADIC: Flag = "source.variadic",
            // A declaration that takes a struct by value, or has a type with no translation.
            HAS_NO_NATIVE_PROTOTYPE: Flag = "source.no_native_prototype",
            // A function of a system header, whose findings are reported at the user's call.
            LIBRARY: Flag = "source.library",
            // The extent of an `acc.bounds` is the size of the whole variable in bytes.
            BYTE_COUNT: Flag = "source.byte_count",
            // A compute construct that was an `acc.compute_region`, to which every variable is passed by address.
            COMPUTE_REGION: Flag = "source.compute_region",
            // An allocation of which each thread has its own copy, so that no iterations race on it.
            THREAD_PRIVATE: Flag = "source.thread_private",
            // The unsupported feature that an unknown operation replaces.
            FEATURE: Text = "source.feature",
        }
    }

    /// The `vector` dialect.
    vector "vector." {
        operands {
            BASE = "base",
            INDICES = "indices",
            OFFSETS = "offsets",
            MASK = "mask",
            VALUE = "value",
            PADDING = "padding",
        }
        attributes {
            POSITION: Integers = "static_position",
            KIND: Text = "kind",
            MASK_SIZES: Integers = "mask_dim_sizes",
            SHUFFLE_MASK: Any = "mask",
            SLICE_OFFSETS: Array = "offsets",
            PERMUTATION_MAP: Map = "permutation_map",
            IN_BOUNDS: Array = "in_bounds",
            PUNCTUATION: Text = "punctuation",
            STRING_LITERAL: Any = "stringLiteral",
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::keys::{AttributeKey, OperandGroup};
    use crate::ir::signature::AttributeClass;
    use crate::ir::{OpKind, OpSignature};

    fn iter_signatures(prefix: &str) -> impl Iterator<Item = &'static OpSignature> {
        OpKind::ALL.iter().filter(move |kind| kind.name().starts_with(prefix)).map(|kind| kind.signature())
    }

    fn iter_classes(prefix: &str, name: &str) -> impl Iterator<Item = AttributeClass> {
        let attributes = iter_signatures(prefix).flat_map(|signature| &signature.attributes);
        attributes.filter(move |part| part.name == name).map(|part| part.class)
    }

    pub fn assert_operand_group(prefix: &str, group: OperandGroup) {
        let is_listed = iter_signatures(prefix).any(|signature| signature.find_operand_group(group.name()).is_some());
        assert!(is_listed, "no `{prefix}` operation has the operand group `{group}`");
    }

    pub fn assert_attribute<R>(prefix: &str, key: AttributeKey<R>, reader: &str) {
        use AttributeClass::*;
        let is_readable = |class| {
            matches!(
                (reader, class),
                ("Any", _)
                    | ("Flag", Unit | Bool)
                    | ("Integer", Integer | Bool | Any)
                    | ("Text", String | Symbol | Enum)
                    | ("FlagSet", Enum)
                    | ("TypeValue", Type)
                    | ("Map", Map)
                    | ("Array", Array | Devices)
                    | ("Integers", Flags | Ints | Longs)
            )
        };
        assert!(iter_classes(prefix, key.name()).any(is_readable), "no `{prefix}` operation has `{key}` as {reader}");
    }

    pub fn assert_unlisted_attribute<R>(prefix: &str, key: AttributeKey<R>) {
        assert_eq!(iter_classes(prefix, key.name()).count(), 0, "a `{prefix}` signature lists `{key}`");
    }
}
