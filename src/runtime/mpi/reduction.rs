//! The operations of reductions and of accumulations.

use std::cmp::Ordering;
use std::rc::Rc;

use num_complex::Complex;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::arguments::{Callback, MpiCall, create_handle_error};
use super::buffer::Buffer;
use super::constants::{FIRST_OP, NULL};
use super::datatype::{Datatype, compute_true_bounds};
use super::element::{ElementType, ScalarType};
use super::error::{ErrorClass, MpiResult};
use super::payload::Payload;
use crate::runtime::ExecutionError;
use crate::runtime::integer::{decode_integer, encode_integer};
use crate::runtime::real::decode_real;

/// The predefined operations, in the order of their handles.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, VariantArray)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[rustfmt::skip]
pub enum Operator { Max, Min, Sum, Prod, Land, Band, Lor, Bor, Lxor, Bxor, Maxloc, Minloc, Replace, NoOp }

impl Operator {
    pub fn from_handle(handle: i64) -> Option<Self> {
        Self::VARIANTS.get(handle.wrapping_sub(FIRST_OP) as usize).copied()
    }

    /// The one type of the elements of `datatype`, if the operator is defined for it.
    pub fn check_datatype(self, datatype: &Datatype) -> MpiResult<ElementType> {
        use {Operator::*, ScalarType::*};
        let element = datatype.find_element_type().filter(|element| match (self, *element) {
            (Replace | NoOp, _) => false,
            (Maxloc | Minloc, element) => matches!(element, ElementType::Pair(Signed(_) | Real(_), _)),
            (_, ElementType::Scalar(Signed(_) | Unsigned(_) | Byte)) => true,
            (Max | Min | Sum | Prod, ElementType::Scalar(Real(_))) | (Sum | Prod, ElementType::Scalar(Complex(_))) => {
                true
            }
            (Land | Lor | Lxor, ElementType::Scalar(Logical(_))) => true,
            _ => false,
        });
        match element {
            Some(ElementType::Scalar(Signed(16) | Real(2 | 16) | Complex(32))) => {
                Err(ExecutionError::unsupported(format!("MPI_{self} of numbers of this kind")).into())
            }
            Some(element) => Ok(element),
            None => Err(ErrorClass::Op.with_message(format!("MPI_{self} is not a reduction of this datatype"))),
        }
    }

    /// Replaces each element of `right` by `left OP right`, which is undefined if either operand is.
    pub fn combine_payloads(self, element: ElementType, left: &Payload, right: &mut Payload) {
        right.merge_undefined(left);
        for (left, right) in left.bytes.chunks_exact(element.size()).zip(right.bytes.chunks_exact_mut(element.size())) {
            match element {
                ElementType::Scalar(scalar) => self.apply_to_scalars(scalar, left, right),
                ElementType::Pair(value, index) => {
                    let (left_value, left_index) = left.split_at(value.size());
                    let (right_value, right_index) = right.split_at(value.size());
                    let order = compare_scalars(value, left_value, right_value);
                    let order = if self == Self::Maxloc { order.reverse() } else { order };
                    if order.then(compare_scalars(index, left_index, right_index)).is_lt() {
                        right.copy_from_slice(left);
                    }
                }
                ElementType::LowerBound | ElementType::UpperBound => {}
            }
        }
    }

    fn apply_to_scalars(self, scalar: ScalarType, left: &[u8], right: &mut [u8]) {
        match (self, scalar) {
            (Self::Max | Self::Min, _) => {
                let preferred = if self == Self::Max { Ordering::Greater } else { Ordering::Less };
                if compare_scalars(scalar, left, right) == preferred {
                    right.copy_from_slice(left);
                }
            }
            (Self::Sum, ScalarType::Real(_)) => encode_real(decode_real(left) + decode_real(right), right),
            (_, ScalarType::Real(_)) => encode_real(decode_real(left) * decode_real(right), right),
            (_, ScalarType::Complex(size)) => {
                let half = usize::from(size / 2);
                let decode = |bytes: &[u8]| Complex::new(decode_real(&bytes[..half]), decode_real(&bytes[half..]));
                let result =
                    if self == Self::Sum { decode(left) + decode(right) } else { decode(left) * decode(right) };
                encode_real(result.re, &mut right[..half]);
                encode_real(result.im, &mut right[half..]);
            }
            _ => encode_integer(self.apply_to_integers(decode_integer(left), decode_integer(right)), right),
        }
    }

    fn apply_to_integers(self, left: i64, right: i64) -> i64 {
        match self {
            Self::Sum => left.wrapping_add(right),
            Self::Prod => left.wrapping_mul(right),
            Self::Land => (left != 0 && right != 0).into(),
            Self::Lor => (left != 0 || right != 0).into(),
            Self::Lxor => ((left != 0) != (right != 0)).into(),
            Self::Band => left & right,
            Self::Bor => left | right,
            _ => left ^ right,
        }
    }
}

/// A sum or a product of two `f32` values that is rounded first to `f64` is still rounded correctly.
fn encode_real(value: f64, bytes: &mut [u8]) {
    encode_integer(if bytes.len() == 4 { (value as f32).to_bits().into() } else { value.to_bits() as i64 }, bytes);
}

fn compare_scalars(scalar: ScalarType, left: &[u8], right: &[u8]) -> Ordering {
    match scalar {
        ScalarType::Real(_) => decode_real(left).partial_cmp(&decode_real(right)).unwrap_or(Ordering::Equal),
        ScalarType::Signed(_) => decode_integer(left).cmp(&decode_integer(right)),
        _ => left.iter().rev().cmp(right.iter().rev()),
    }
}

/// An operation, with the datatype of its operands.
pub enum Reducer {
    Predefined(Operator, ElementType),
    User { function: Callback, datatype: Rc<Datatype>, datatype_handle: i64 },
}

impl MpiCall<'_, '_> {
    /// Reads the arguments `op` and `datatype`.
    pub fn read_reducer(&mut self) -> MpiResult<Reducer> {
        let handle = self.read_integer("op")?;
        let datatype = self.read_committed_datatype("datatype")?;
        match (Operator::from_handle(handle), self.state.operations.get(&handle).copied()) {
            (Some(operator), _) => Ok(Reducer::Predefined(operator, operator.check_datatype(&datatype)?)),
            (_, Some((function, _))) => {
                Ok(Reducer::User { function, datatype, datatype_handle: self.read_integer("datatype")? })
            }
            _ => Err(create_handle_error(ErrorClass::Op, "op", handle, "operation")),
        }
    }

    /// Replaces `right` by `left OP right`.
    pub fn apply_reducer(&mut self, reducer: &Reducer, left: &Payload, right: &mut Payload) -> MpiResult {
        let (function, datatype, datatype_handle) = match reducer {
            Reducer::Predefined(operator, element) => {
                operator.combine_payloads(*element, left, right);
                return Ok(());
            }
            Reducer::User { function, datatype, datatype_handle } => (*function, datatype, *datatype_handle),
        };
        let count = left.bytes.len() as u64 / datatype.size.max(1);
        if count == 0 {
            return Ok(());
        }
        let blocks = datatype.list_blocks(0, count as usize)?;
        let (lower, upper) = compute_true_bounds(&blocks);
        // The function may copy whole structs, with their padding.
        let upper = upper.max(datatype.lower_bound().wrapping_add(datatype.extent().wrapping_mul(count as i64)));
        let lower = lower.min(datatype.lower_bound());
        let mut origins = Vec::new();
        for operand in [left, &*right] {
            let origin = self.call.allocate_untyped(upper.wrapping_sub(lower) as u64)?.offset(lower.wrapping_neg());
            self.write_payload(&Buffer::from_blocks(origin, &blocks), operand)?;
            origins.push(origin);
        }
        self.invoke_callback(function, &origins, &[(count as i64, 4, true), (datatype_handle, 4, true)])?;
        *right = self.read_payload(&Buffer::from_blocks(origins[1], &blocks))?;
        Ok(origins.iter().try_for_each(|origin| self.call.free_heap(origin.offset(lower)))?)
    }
}

pub fn create_operation(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let operation = (mpi.get_callback("user_fn"), mpi.read_integer("commute")? != 0);
    let handle = mpi.write_new_handle("op")?;
    mpi.state.operations.insert(handle, operation);
    Ok(())
}

pub fn free_operation(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_integer("op")?;
    let operation = mpi.state.operations.remove(&handle);
    operation.ok_or_else(|| create_handle_error(ErrorClass::Op, "op", handle, "user-defined operation"))?;
    mpi.write_integer("op", NULL)
}

pub fn get_commutativity(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let handle = mpi.read_integer("op")?;
    let is_commutative = mpi.state.operations.get(&handle).is_none_or(|&(_, is_commutative)| is_commutative);
    mpi.write_flag("commute", is_commutative)
}

pub fn reduce_locally(mpi: &mut MpiCall<'_, '_>) -> MpiResult {
    let reducer = mpi.read_reducer()?;
    let input = mpi.get_buffer(["inbuf", "count", "datatype"])?;
    let output = mpi.get_buffer(["inoutbuf", "count", "datatype"])?;
    let left = mpi.read_payload(&input)?;
    let mut right = mpi.read_payload(&output)?;
    mpi.apply_reducer(&reducer, &left, &mut right)?;
    mpi.write_payload(&output, &right)
}
