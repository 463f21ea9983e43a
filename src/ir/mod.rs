//! MLIR's structure in memory: operations, regions, blocks and values in arenas, with interned types.
//!
//! There is one internal form, whatever syntax the input had: LLVM 22's generic form. Operands are in its order,
//! properties and attributes share one dictionary under its names, and an attribute that has its default may be absent.

mod affine_map;
pub mod aliases;
mod attribute;
mod block_order;
mod builder;
pub(crate) mod by_name;
mod dialects;
pub mod enums;
pub mod keys;
mod location;
mod module;
mod op_kind;
mod operation;
mod release;
mod signature;
mod signatures;
mod type_text;
mod types;
mod verify;

pub use affine_map::{AffineExpression, AffineMap, AffineOperator, AffineTerm};
pub use attribute::{Attribute, Attributes, DYNAMIC, DYNAMIC_FIELD};
pub use builder::{InsertionPoint, OpBuilder};
pub use dialects::{
    acc, affine, arith, cf, complex, fir, func, hlfir, index, linalg, llvm, memref, omp, scf, source, symbol, vector,
};
pub use location::{FileId, Location};
pub use module::{BlockData, BlockId, Module, OpId, RegionId, ValueDefinition, ValueId};
pub use op_kind::OpKind;
pub use operation::{Op, Operation};
pub use release::{LlvmRelease, NewerSyntax, SyntaxUpgrade};
pub use signature::{Arity, OpSignature, TypeClass, TypeConstraint};
pub use types::{
    DenseLayout, Extent, FloatKind, PointerKind, RecordBody, RecordId, Signedness, StridedLayout, Type, TypeKind,
    TypeTable,
};
pub use verify::{VerifyError, verify, verify_units};
