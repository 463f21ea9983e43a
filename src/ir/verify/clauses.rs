//! The clauses of `acc` directives agree with their lists of device types, and with each other.

use super::{OpVerifier, Result, require};
use crate::ir::Attribute;
use crate::ir::OpKind::*;
use crate::ir::keys::{AttributeKey, OperandGroup};
use crate::ir::{acc, keys};

type ArrayKey = AttributeKey<keys::Array>;

/// Where an operation stores the values of a clause.
#[derive(Clone, Copy)]
enum ClauseValues {
    Operands(OperandGroup),
    Attributes(ArrayKey),
}

/// Each clause that can follow `device_type`: its values, the value count of each occurrence, and its device types.
const CLAUSE_LISTS: [(ClauseValues, Option<AttributeKey<keys::Integers>>, ArrayKey); 13] = [
    (ClauseValues::Operands(acc::ASYNC_OPERANDS), None, acc::ASYNC_DEVICE_TYPES),
    (ClauseValues::Operands(acc::WAIT_OPERANDS), Some(acc::WAIT_SEGMENTS), acc::WAIT_DEVICE_TYPES),
    (ClauseValues::Operands(acc::NUM_GANGS), Some(acc::NUM_GANGS_SEGMENTS), acc::NUM_GANGS_DEVICE_TYPES),
    (ClauseValues::Operands(acc::NUM_WORKERS), None, acc::NUM_WORKERS_DEVICE_TYPES),
    (ClauseValues::Operands(acc::VECTOR_LENGTH), None, acc::VECTOR_LENGTH_DEVICE_TYPES),
    (ClauseValues::Operands(acc::GANG_OPERANDS), Some(acc::GANG_SEGMENTS), acc::GANG_DEVICE_TYPES),
    (ClauseValues::Operands(acc::WORKER_OPERANDS), None, acc::WORKER_DEVICE_TYPES),
    (ClauseValues::Operands(acc::VECTOR_OPERANDS), None, acc::VECTOR_DEVICE_TYPES),
    (ClauseValues::Operands(acc::TILE_OPERANDS), Some(acc::TILE_SEGMENTS), acc::TILE_DEVICE_TYPES),
    (ClauseValues::Attributes(acc::COLLAPSE), None, acc::COLLAPSE_DEVICE_TYPES),
    (ClauseValues::Attributes(acc::GANG_DIMS), None, acc::GANG_DIM_DEVICE_TYPES),
    (ClauseValues::Attributes(acc::BIND_ID_NAMES), None, acc::BIND_ID_DEVICE_TYPES),
    (ClauseValues::Attributes(acc::BIND_STR_NAMES), None, acc::BIND_STR_DEVICE_TYPES),
];

const GANG: &[ArrayKey] = &[acc::GANG, acc::GANG_DEVICE_TYPES, acc::GANG_DIM_DEVICE_TYPES];
const WORKER: &[ArrayKey] = &[acc::WORKER, acc::WORKER_DEVICE_TYPES];
const VECTOR: &[ArrayKey] = &[acc::VECTOR, acc::VECTOR_DEVICE_TYPES];

impl OpVerifier<'_, '_> {
    pub(super) fn check_clauses(self) -> Result {
        let op = self.op;
        for (values, segments, device_types) in CLAUSE_LISTS {
            if op.kind.signature().attributes.iter().any(|part| part.name == device_types.name()) {
                self.check_device_type_count(values, segments, device_types)?;
            }
        }
        let waits = op.get_attribute(acc::HAS_WAIT_DEVNUM);
        let is_flags = waits.iter().all(|flag| matches!(flag, Attribute::Bool(_)));
        let is_valid = waits.is_empty() || waits.len() == op.get_attribute(acc::WAIT_DEVICE_TYPES).len();
        require!(self, is_flags && is_valid, "needs one flag in `hasWaitDevnum` for each `wait` clause");
        let too_many = op.get_attribute(acc::NUM_GANGS_SEGMENTS).iter().any(|&size| size > 3);
        require!(self, !too_many, "can have at most three values in `num_gangs`");

        self.check_disjoint_device_types(
            "`async` both with and without a value",
            &[&[acc::ASYNC_ONLY], &[acc::ASYNC_DEVICE_TYPES]],
        )?;
        self.check_disjoint_device_types(
            "`wait` both with and without values",
            &[&[acc::WAIT_ONLY], &[acc::WAIT_DEVICE_TYPES]],
        )?;
        for (bare, group) in [(acc::ASYNC, acc::ASYNC_OPERAND), (acc::WAIT, acc::WAIT_OPERANDS)] {
            let both = op.get_attribute(bare) && !op.get_operands(group).is_empty();
            require!(self, !both, "has `{bare}` both with and without a value");
        }
        require!(
            self,
            op.get_operands(acc::WAIT_DEVNUM).is_empty() || self.count_operands(acc::WAIT_OPERANDS) > 0,
            "has `wait_devnum` without `wait`"
        );

        match op.kind {
            AccLoop => self.check_loop_clauses(),
            AccRoutine => self.check_routine_level(),
            _ => Ok(()),
        }
    }

    /// `device_types` has one entry for each occurrence of a clause.
    fn check_device_type_count(
        self,
        values: ClauseValues,
        segments: Option<AttributeKey<keys::Integers>>,
        device_types: ArrayKey,
    ) -> Result {
        let (clause, count) = match (values, segments) {
            (ClauseValues::Operands(group), Some(sizes)) => {
                let segments = self.split_segments(group, sizes)?;
                require!(self, segments.iter().all(|segment| !segment.is_empty()), "has an empty clause in `{group}`");
                (group.name(), segments.len())
            }
            (ClauseValues::Operands(group), None) => (group.name(), self.count_operands(group)),
            (ClauseValues::Attributes(key), _) => (key.name(), self.op.get_attribute(key).len()),
        };
        require!(
            self,
            count == self.op.get_attribute(device_types).len(),
            "needs one of `{device_types}` for each of `{clause}`"
        );
        Ok(())
    }

    /// No device type is in more than one of these sets of arrays.
    fn check_disjoint_device_types(self, description: &str, sets: &[&[ArrayKey]]) -> Result {
        let mut seen = hashbrown::HashMap::new();
        for (index, set) in sets.iter().enumerate() {
            for device in set.iter().flat_map(|&name| self.op.get_attribute(name)) {
                require!(self, *seen.entry(device.as_str()).or_insert(index) == index, "has {description}");
            }
        }
        Ok(())
    }

    /// A level for the default device type excludes levels for other device types.
    fn check_routine_level(self) -> Result {
        let levels = [GANG, WORKER, VECTOR, &[acc::SEQ]];
        self.check_disjoint_device_types("more than one of `gang`, `worker`, `vector` and `seq`", &levels)?;
        let devices: Vec<_> = levels.concat().iter().flat_map(|&name| self.op.get_attribute(name)).collect();
        let defaults = devices.iter().filter(|&&device| *device == Attribute::create_default_device_type()).count();
        require!(
            self,
            defaults == 0 || defaults == devices.len(),
            "has a level for all device types, and another for one"
        );
        Ok(())
    }

    fn check_loop_clauses(self) -> Result {
        let attributes = &self.op.attributes;
        self.check_disjoint_device_types(
            "more than one of `auto`, `independent` and `seq`",
            &[&[acc::AUTO], &[acc::INDEPENDENT], &[acc::SEQ]],
        )?;
        self.check_disjoint_device_types(
            "`gang`, `worker` or `vector` together with `seq`",
            &[&[acc::SEQ], &[GANG, WORKER, VECTOR].concat()],
        )?;
        for name in
            [WORKER, VECTOR, &[acc::GANG, acc::COLLAPSE_DEVICE_TYPES, acc::SEQ, acc::INDEPENDENT, acc::AUTO]].concat()
        {
            let mut seen = hashbrown::HashSet::new();
            require!(
                self,
                attributes.read(name).iter().all(|item| seen.insert(item.as_str())),
                "has a device type twice in `{name}`"
            );
        }
        let kinds = attributes.read(acc::GANG_ARG_TYPES);
        let is_kind = |kind: &Attribute| matches!(kind, Attribute::Enum { name, .. } if name == "acc.gang_arg_type");
        require!(
            self,
            kinds.len() == self.count_operands(acc::GANG_OPERANDS) && kinds.iter().all(is_kind),
            "needs a kind for each `gang` operand"
        );
        let counts = attributes.read(acc::COLLAPSE).iter().all(|count| count.as_integer().is_some());
        require!(self, counts, "needs integers in `collapse`");
        Ok(())
    }
}
