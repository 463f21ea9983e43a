//! The groups of operands in the generic forms of older releases.

use crate::ir::OpKind::{self, *};

const SIZES: &str = "asyncOperands waitOperands numGangs numWorkers vectorLength ifCond selfCond";
const LISTS: &str =
    "copy copyin copyin_readonly copyout copyout_zero create create_zero no_create present deviceptr attach";
const PRIVATE: &str = "privateOperands firstprivateOperands";
const STANDALONE: &str = "ifCond asyncOperand waitDevnum waitOperands";
const UPDATE: &str = "ifCond asyncOperands waitDevnum waitOperands deviceType";
const DATA: &str = "dataClauseOperands";

/// The groups of an operation with this many segments, if that is not LLVM 22's number or order.
///
/// April 2023 appended `dataClauseOperands` to LLVM 16's groups, so a layout may be used without its last.
pub(in crate::syntax) fn find_legacy_layout(kind: OpKind, segments: usize) -> Option<Vec<&'static str>> {
    let pieces: &[&str] = match (kind, segments) {
        (_, 3) if kind.is_data_entry() => &["var varPtrPtr bounds"],
        (_, 3) if matches!(kind, AccCopyout | AccUpdateHost) => &["var accVar bounds"],
        (AccDelete | AccDetach, 2) => &["accVar bounds"],
        (AccParallel, 21 | 22) => &[SIZES, "reductionOperands", LISTS, PRIVATE, DATA],
        (AccKernels, 18 | 19) => &[SIZES, LISTS, DATA],
        (AccKernels, 8) => &[SIZES, DATA],
        (AccSerial, 18 | 19) => &["asyncOperands waitOperands ifCond selfCond reductionOperands", LISTS, PRIVATE, DATA],
        (AccData, 12 | 13) => &["ifCond", LISTS, DATA],
        (AccData, 2) => &["ifCond", DATA],
        (AccData, 5) => &["ifCond asyncOperands waitDevnum waitOperands", DATA],
        (AccEnterData, 8 | 9) => &[STANDALONE, "copyin create create_zero attach", DATA],
        (AccExitData, 7 | 8) => &[STANDALONE, "copyout delete detach", DATA],
        (AccUpdate, 7 | 8) => &[UPDATE, "update_host update_device", DATA],
        (AccUpdate, 6) => &[UPDATE, DATA],
        (AccInit | AccShutdown, 3) => &["deviceType deviceNum ifCond"],
        (AccLoop, 7) => &["Num Static workerNumOperands vectorOperands tileOperands privateOperands reductionOperands"],
        (AccLoop, 10) => &[
            "lowerbound upperbound step gangOperands workerNumOperands vectorOperands tileOperands cacheOperands",
            "privateOperands reductionOperands",
        ],
        _ => return None,
    };
    Some(pieces.iter().flat_map(|piece| piece.split(' ')).take(segments).collect())
}
