//! The values of MPI's named constants, which the standard leaves to each implementation.
//!
//! Object files contain these values, so none may change, and a list may grow only at its end.

use super::element::PREDEFINED_DATATYPES;
use super::error::ErrorClass;
use super::reduction::Operator;

/// Defines each constant, and lists it in `INTEGERS` for the interfaces.
macro_rules! integers {
    ($($name:ident = $value:expr,)*) => {
        $(pub const $name: i64 = $value;)*
        const INTEGERS: &[(&str, i64)] = &[$((stringify!($name), $name)),*];
    };
}

integers! {
    VERSION = 3, SUBVERSION = 1, SUCCESS = 0, ERR_LASTCODE = 99,
    ANY_SOURCE = -1, ANY_TAG = -1, PROC_NULL = -2, ROOT = -4, UNDEFINED = -32766, BSEND_OVERHEAD = 128,
    MAX_PROCESSOR_NAME = 256, MAX_ERROR_STRING = 256, MAX_LIBRARY_VERSION_STRING = 256, MAX_OBJECT_NAME = 64,
    MAX_INFO_KEY = 255, MAX_INFO_VAL = 1024, MAX_PORT_NAME = 256, MAX_DATAREP_STRING = 128,
    THREAD_SINGLE = 0, THREAD_FUNNELED = 1, THREAD_SERIALIZED = 2, THREAD_MULTIPLE = 3,
    IDENT = 0, CONGRUENT = 1, SIMILAR = 2, UNEQUAL = 3,
    COMM_TYPE_SHARED = 1, CART = 1, GRAPH = 2, DIST_GRAPH = 3,
    KEYVAL_INVALID = -1, TAG_UB = 10, HOST = 11, IO = 12, WTIME_IS_GLOBAL = 13, APPNUM = 14, LASTUSEDCODE = 15,
    UNIVERSE_SIZE = 16, WIN_BASE = 17, WIN_SIZE = 18, WIN_DISP_UNIT = 19, WIN_CREATE_FLAVOR = 20, WIN_MODEL = 21,
    ORDER_C = 0, ORDER_FORTRAN = 1,
    DISTRIBUTE_BLOCK = 0, DISTRIBUTE_CYCLIC = 1, DISTRIBUTE_NONE = 2, DISTRIBUTE_DFLT_DARG = -1,
    TYPECLASS_INTEGER = 1, TYPECLASS_REAL = 2, TYPECLASS_COMPLEX = 3,
    COMBINER_NAMED = 0, COMBINER_DUP = 1, COMBINER_CONTIGUOUS = 2, COMBINER_VECTOR = 3, COMBINER_HVECTOR_INTEGER = 4,
    COMBINER_HVECTOR = 5, COMBINER_INDEXED = 6, COMBINER_HINDEXED_INTEGER = 7, COMBINER_HINDEXED = 8,
    COMBINER_INDEXED_BLOCK = 9, COMBINER_STRUCT_INTEGER = 10, COMBINER_STRUCT = 11, COMBINER_SUBARRAY = 12,
    COMBINER_DARRAY = 13, COMBINER_F90_REAL = 14, COMBINER_F90_COMPLEX = 15, COMBINER_F90_INTEGER = 16,
    COMBINER_RESIZED = 17, COMBINER_HINDEXED_BLOCK = 18,
    LOCK_EXCLUSIVE = 1, LOCK_SHARED = 2, WIN_UNIFIED = 0, WIN_SEPARATE = 1,
    WIN_FLAVOR_CREATE = 1, WIN_FLAVOR_ALLOCATE = 2, WIN_FLAVOR_DYNAMIC = 3, WIN_FLAVOR_SHARED = 4,
    MODE_NOCHECK = 1, MODE_NOPRECEDE = 2, MODE_NOPUT = 4, MODE_NOSTORE = 8, MODE_NOSUCCEED = 16,
    MODE_CREATE = 1, MODE_RDONLY = 2, MODE_WRONLY = 4, MODE_RDWR = 8, MODE_DELETE_ON_CLOSE = 16, MODE_UNIQUE_OPEN = 32,
    MODE_EXCL = 64, MODE_APPEND = 128, MODE_SEQUENTIAL = 256,
    T_ERR_MEMORY = 60, T_ERR_NOT_INITIALIZED = 61, T_ERR_CANNOT_INIT = 62, T_ERR_INVALID = 63, T_ERR_INVALID_INDEX = 64,
    T_ERR_INVALID_ITEM = 65, T_ERR_INVALID_HANDLE = 66, T_ERR_INVALID_SESSION = 67, T_ERR_INVALID_NAME = 68,
    T_ERR_OUT_OF_HANDLES = 69, T_ERR_OUT_OF_SESSIONS = 70, T_ERR_CVAR_SET_NOT_NOW = 71, T_ERR_CVAR_SET_NEVER = 72,
    T_ERR_PVAR_NO_STARTSTOP = 73, T_ERR_PVAR_NO_WRITE = 74, T_ERR_PVAR_NO_ATOMIC = 75,
    SEEK_SET = 600, SEEK_CUR = 602, SEEK_END = 604, DISPLACEMENT_CURRENT = -54_278_278,
}

/// A status holds the source, the tag, the error code, and the low and high halves of the byte count.
pub const STATUS_SIZE: usize = 5;

pub const FORTRAN_INTEGERS: [(&str, i64); 8] = [
    ("STATUS_SIZE", STATUS_SIZE as i64),
    ("SOURCE", 1),
    ("TAG", 2),
    ("ERROR", 3),
    ("ADDRESS_KIND", 8),
    ("OFFSET_KIND", 8),
    ("COUNT_KIND", 8),
    ("INTEGER_KIND", 4),
];

/// The null handle of every type. Other handles are unique across all types.
pub const NULL: i64 = 0;
pub const COMM_WORLD: i64 = 1;
pub const COMM_SELF: i64 = 2;
pub const ERRORS_ARE_FATAL: i64 = 3;
pub const ERRORS_RETURN: i64 = 4;
pub const GROUP_EMPTY: i64 = 5;
pub const INFO_ENV: i64 = 6;
pub const MESSAGE_NO_PROC: i64 = 7;
pub const FIRST_DATATYPE: i64 = 100;
pub const FIRST_OP: i64 = 200;
pub const FIRST_NEW_HANDLE: i64 = 1000;

pub const HANDLE_TYPES: [&str; 10] =
    ["Comm", "Datatype", "Errhandler", "File", "Group", "Info", "Message", "Op", "Request", "Win"];

/// An argument that has a meaning by its address alone. In C, that address is the discriminant.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::FromRepr, strum::VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
#[repr(u64)]
pub enum Sentinel {
    Bottom,
    InPlace,
    StatusIgnore,
    StatusesIgnore,
    ErrcodesIgnore,
    Unweighted,
    WeightsEmpty,
    ArgvNull,
    ArgvsNull,
}

/// In Fortran, each sentinel is the only variable of a common block, whose name is this and the sentinel's.
pub const SENTINEL_BLOCK_PREFIX: &str = "accsim_mpi_";

/// In the objects of release 0.1, `MPI_IN_PLACE` and the ignored statuses are constants that start with these integers.
pub const STORED_SENTINEL: [i32; 4] = [1_296_124_255, -1_597_463_007, 2_038_074_743, -86_028_121];

/// The name, without `MPI_`, and the value of each integer constant of all bindings.
pub fn iter_integers() -> impl Iterator<Item = (String, i64)> {
    let classes = <ErrorClass as strum::VariantArray>::VARIANTS.iter();
    let classes = classes.map(|&class| (format!("ERR_{class}"), class as i64));
    INTEGERS.iter().map(|&(name, value)| (name.to_owned(), value)).chain(classes)
}

/// The type, name and value of each predefined handle.
pub fn list_predefined_handles() -> Vec<(&'static str, String, i64)> {
    let named = [
        ("Comm", "COMM_WORLD", COMM_WORLD),
        ("Comm", "COMM_SELF", COMM_SELF),
        ("Errhandler", "ERRORS_ARE_FATAL", ERRORS_ARE_FATAL),
        ("Errhandler", "ERRORS_RETURN", ERRORS_RETURN),
        ("Group", "GROUP_EMPTY", GROUP_EMPTY),
        ("Info", "INFO_ENV", INFO_ENV),
        ("Message", "MESSAGE_NO_PROC", MESSAGE_NO_PROC),
    ];
    let mut handles = Vec::from(named.map(|(ty, name, value)| (ty, name.to_owned(), value)));
    for (value, (name, _)) in (FIRST_DATATYPE..).zip(PREDEFINED_DATATYPES) {
        handles.push(("Datatype", name.to_string(), value));
    }
    for (value, operator) in (FIRST_OP..).zip(<Operator as strum::VariantArray>::VARIANTS) {
        handles.push(("Op", operator.to_string(), value));
    }
    handles.extend(HANDLE_TYPES.map(|ty| (ty, format!("{}_NULL", ty.to_uppercase()), NULL)));
    handles
}
