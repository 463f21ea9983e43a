//! The signature of every operation.
//!
//! Operands are `NAME:CLASS`, results follow `->`, attributes start with `$` and regions with `^`. A trailing `?` means
//! optional, and `*` any number. The classes are the variants of the enums in [`super::signature`].

use super::OpKind::{self, *};

const CLAUSE: &str = "bounds:bounds* asyncOperands:integer* $asyncOperandsDeviceType:devices? $asyncOnly:devices? \
                      $dataClause:enum $structured:bool $implicit:bool $modifiers:enum? $name:string?";
const ASYNC_WAIT: &str = "asyncOperands:integer* $asyncOperandsDeviceType:devices? $asyncOnly:devices? \
                          waitOperands:integer* $waitOperandsDeviceType:devices? $waitOnly:devices? \
                          $waitOperandsSegments:ints? $hasWaitDevnum:array?";
const SIZES: &str = "numGangs:integer* $numGangsSegments:ints? $numGangsDeviceType:devices? \
                     numWorkers:integer* $numWorkersDeviceType:devices? \
                     vectorLength:integer* $vectorLengthDeviceType:devices?";
const COMPUTE: &str = "ifCond:i1? selfCond:i1? reductionOperands:variable* privateOperands:variable* \
                       firstprivateOperands:variable* dataClauseOperands:variable* \
                       $selfAttr:unit? $defaultAttr:enum? $combined:unit? ^blocks";
const LEVELS: &str = "$gang:devices? $worker:devices? $vector:devices? $seq:devices?";
const LOOP: &str = "lowerbound:integer* upperbound:integer* step:integer* $inclusiveUpperbound:flags? \
                    gangOperands:integer* $gangOperandsArgType:array? $gangOperandsSegments:ints? \
                    $gangOperandsDeviceType:devices? workerNumOperands:integer* $workerNumOperandsDeviceType:devices? \
                    vectorOperands:integer* $vectorOperandsDeviceType:devices? \
                    tileOperands:integer* $tileOperandsSegments:ints? $tileOperandsDeviceType:devices? \
                    cacheOperands:variable* privateOperands:variable* firstprivateOperands:variable* \
                    reductionOperands:any* $collapse:array? $collapseDeviceType:devices? $independent:devices? \
                    $auto_:devices? $combined:enum? $unstructured:unit? -> any* ^blocks";
const DATA_OPERANDS: &str = "dataClauseOperands:variable*";
const TYPED_SYMBOL: &str = "$sym_name:string $type:type";
const STRIDED: &str = "offsets:index* sizes:index* strides:index* \
                       $static_offsets:longs $static_sizes:longs $static_strides:longs -> ranked";

pub(super) fn get_notation(kind: OpKind) -> &'static [&'static str] {
    match kind {
        // acc
        AccAttach
        | AccCache
        | AccCopyin
        | AccCreate
        | AccDeclareDeviceResident
        | AccDeclareLink
        | AccDeviceptr
        | AccFirstprivate
        | AccFirstprivateMap
        | AccGetdeviceptr
        | AccNocreate
        | AccPresent
        | AccPrivate
        | AccReduction
        | AccUpdateDevice
        | AccUseDevice => &["var:variable varPtrPtr:pointer?", CLAUSE, "$varType:type $recipe:symbol? -> variable"],
        AccCopyout | AccUpdateHost => &["accVar:variable var:same(accVar) $varType:type", CLAUSE],
        AccDelete | AccDetach => &["accVar:variable", CLAUSE],
        AccBounds => &[
            "lowerbound:integer? upperbound:integer? extent:integer? stride:integer? startIdx:integer?",
            "$strideInBytes:bool? -> bounds",
        ],
        AccGetExtent | AccGetLowerbound | AccGetStride | AccGetUpperbound => &["value:bounds -> index"],
        // Only the expansion of `acc.compute_region` has results.
        AccParallel | AccKernels => &[ASYNC_WAIT, SIZES, COMPUTE, "-> any*"],
        AccSerial => &[ASYNC_WAIT, COMPUTE, "-> any*"],
        AccKernelEnvironment => &["dataClauseOperands:any*", ASYNC_WAIT, "^block"],
        AccData => &["ifCond:i1?", ASYNC_WAIT, DATA_OPERANDS, "$defaultAttr:enum? ^blocks"],
        AccUpdate => &["ifCond:i1?", ASYNC_WAIT, DATA_OPERANDS, "$ifPresent:unit?"],
        AccEnterData | AccExitData => &[
            "ifCond:i1? asyncOperand:integer? waitDevnum:integer? waitOperands:integer*",
            DATA_OPERANDS,
            "$async:unit? $wait:unit? $finalize:unit?",
        ],
        AccHostData => &["ifCond:i1?", DATA_OPERANDS, "$ifPresent:unit? ^blocks"],
        AccDeclare => &[DATA_OPERANDS, "^blocks"],
        AccDeclareEnter => &[DATA_OPERANDS, "-> token"],
        AccDeclareExit => &["token:token?", DATA_OPERANDS],
        AccGlobalCtor | AccGlobalDtor => &["$sym_name:string ^blocks"],
        AccLoop => &[LEVELS, LOOP],
        AccRoutine => &[
            LEVELS,
            "$sym_name:string $func_name:symbol $gangDim:array? $gangDimDeviceType:devices? $nohost:unit?",
            "$bindIdName:array? $bindIdNameDeviceType:devices? $bindStrName:array? $bindStrNameDeviceType:devices?",
        ],
        AccPrivateRecipe => &[TYPED_SYMBOL, "^blocks ^blocks?"],
        AccFirstprivateRecipe => &[TYPED_SYMBOL, "^blocks ^blocks ^blocks?"],
        AccReductionRecipe => &[TYPED_SYMBOL, "$reductionOperator:enum ^blocks ^blocks ^blocks?"],
        AccInit | AccShutdown => &["deviceNum:integer? ifCond:i1? $device_types:devices?"],
        AccSet => &["defaultAsync:integer? deviceNum:integer? ifCond:i1? $device_type:enum?"],
        AccWait => &["waitOperands:integer* asyncOperand:integer? waitDevnum:integer? ifCond:i1? $async:unit?"],
        AccAtomicRead => &["x:pointer v:pointer ifCond:i1? $element_type:type"],
        AccAtomicWrite => &["x:pointer expr:any ifCond:i1?"],
        AccAtomicUpdate => &["x:pointer ifCond:i1? ^block"],
        AccAtomicCapture => &["ifCond:i1? ^block"],
        AccTerminator | FirEnd | FirUnreachable | Unknown => &[],
        AccYield | FirResult | FirYield | FuncReturn | MemrefAllocaScopeReturn | ScfYield | CfBr => &["values:any*"],

        // acc, since LLVM 23
        AccComputeRegion => &["launchArgs:index* inputArgs:any* stream:any? $origin:string -> any* ^block"],
        AccParWidth => &["width:index? $par_dim:enum -> index"],
        AccPredicateRegion => &["^block"],
        AccReductionInit => &["var:variable bounds:bounds* $reductionOperator:enum -> variable ^blocks"],
        AccReductionCombine => &["target:variable source:same(target) $reductionOperator:enum $par_dims:enum?"],
        AccReductionCombineRegion => &["target:variable source:same(target) ^blocks"],
        AccReductionAccumulate => &["value:any target:pointer $reductionOperator:enum $par_dims:enum"],
        AccReductionAccumulateArray => &["target:variable bounds:bounds* $reductionOperator:enum $par_dims:enum"],
        AccPrivatize => &["values:index* $par_dims:enum? -> handle"],
        AccPrivateLocal => &["value:handle -> any"],
        AccUnwrapPrivate => &["value:handle -> pointer"],
        AccGpuSharedMemory => &["values:index* $num_copies:integer $static_upper_bound_bytes:integer -> ranked"],
        AccOnDevice => &["value:integer -> i1"],
        AccMapInfo => &[
            "var:any attachPoint:pointer? desc:any? bounds:bounds* size:integer?",
            "$varType:type? $elementSize:integer? $name:string? $descKind:enum? $mapFlags:enum -> same(var)",
        ],

        // affine, linalg, ub
        AffineApply | AffineMax | AffineMin => &["indices:index* $map:map -> index"],
        AffineLoad => &["memref:ranked indices:index* $map:map -> element(memref)"],
        AffineVectorLoad => &["memref:ranked indices:index* $map:map -> vector"],
        AffineStore | AffineVectorStore => &["value:any memref:ranked indices:index* $map:map"],
        AffinePrefetch => &["memref:ranked indices:index* $map:map"],
        AffineFor => &[
            "lowerBoundOperands:index* upperBoundOperands:index* inits:any*",
            "$lowerBoundMap:map $upperBoundMap:map $step:integer -> any* ^block",
        ],
        AffineIf => &["indices:index* $condition:map -> any* ^block ^block?"],
        AffineParallel => &[
            "indices:index* $lowerBoundsMap:map $lowerBoundsGroups:elements $upperBoundsMap:map",
            "$upperBoundsGroups:elements $steps:array $reductions:array -> any* ^block",
        ],
        AffineDelinearizeIndex => &["index:index dynamic_basis:index* $static_basis:longs -> index*"],
        AffineLinearizeIndex => &["multi_index:index* dynamic_basis:index* $static_basis:longs -> index"],
        AffineYield | LinalgYield => &["values:any*"],
        LinalgGeneric => &["values:any* $operandSegmentSizes:ints $indexing_maps:array -> any* ^block"],
        LinalgNamed => &["values:any* $operandSegmentSizes:ints? $indexing_maps:array? -> any* ^block?"],
        LinalgIndex => &["$dim:integer -> index"],
        UbPoison => &["-> any"],
        UbUnreachable => &[],

        // hlfir
        HlfirDeclare => &[
            "memref:refbox shape:shape? typeparams:integer* dummyScope:any? storage:ref?",
            "$uniq_name:string $fortran_attrs:enum? -> address refbox",
        ],
        HlfirAssign => &["value:any memref:address"],
        HlfirDesignate => &[
            "memref:address component_shape:shape? indices:integer* substring:integer* shape:shape? typeparams:integer*",
            "$component:string? $is_triplet:flags $complex_part:bool? -> address",
        ],
        HlfirParentComp => &["memref:address shape:shape? typeparams:integer* -> address"],
        HlfirAssociate => &["memref:any shape:shape? typeparams:integer* -> address address i1"],
        HlfirEndAssociate => &["memref:address flag:i1"],
        HlfirAsExpr => &["memref:address flag:i1? -> any"],
        HlfirNoReassoc | HlfirCharTrim | HlfirGetLength | HlfirShapeOf => &["value:any -> any"],
        HlfirGetExtent => &["value:shape $dim:integer -> index"],
        HlfirNull => &["-> any"],
        HlfirDestroy => &["value:any $finalize:unit?"],
        HlfirElemental => &["shape:shape mold:any? typeparams:integer* -> any ^block"],
        HlfirEvalInMem => &["shape:shape? typeparams:integer* -> any ^block"],
        HlfirYieldElement => &["value:any"],
        HlfirApply => &["memref:any indices:index* typeparams:integer* -> any"],
        HlfirCopyIn => &["value:box memref:ref flag:i1? -> box i1"],
        HlfirCopyOut => &["memref:ref flag:i1 value:box?"],
        HlfirConcat => &["values:any* length:integer -> any"],
        HlfirSetLength => &["value:any length:integer -> any"],
        HlfirCmpchar => &["lhs:any rhs:any $predicate:integer -> i1"],
        HlfirCharExtremum => &["values:any* $predicate:integer -> any"],
        HlfirIndex => &["lhs:any rhs:any back:any? -> integer"],
        HlfirAll | HlfirAny | HlfirCount => &["array:any dim:integer? -> any"],
        HlfirMaxval | HlfirMinval | HlfirProduct | HlfirSum => &["array:any dim:integer? mask:any? -> any"],
        HlfirMaxloc | HlfirMinloc => &["array:any dim:integer? mask:any? back:any? -> any"],
        HlfirDotProduct | HlfirMatmul | HlfirMatmulTranspose => &["lhs:any rhs:any -> any"],
        HlfirTranspose => &["array:any -> any"],
        HlfirCshift => &["array:any shift:any dim:integer? -> any"],
        HlfirEoshift => &["array:any shift:any boundary:any? dim:integer? -> any"],
        HlfirReshape => &["array:any new_shape:any pad:any? order:any? -> any"],
        HlfirRegionAssign => &["^block ^block ^block?"],
        HlfirYield => &["value:any ^block?"],
        HlfirElementalAddr => &["shape:shape mold:any? typeparams:integer* ^block ^block?"],
        HlfirForall => &["^block ^block ^block? ^block"],
        HlfirForallIndex => &["value:integer $name:string -> ref"],
        HlfirForallMask | HlfirWhere => &["^block ^block"],
        HlfirElsewhere => &["^block? ^block"],
        HlfirExactlyOnce => &["-> any ^block"],

        // vector
        VectorBroadcast => &["value:any -> vector"],
        VectorShapeCast => &["value:vector -> vector"],
        VectorExtract => &["source:vector indices:integer* $static_position:longs? -> any"],
        VectorInsert => &["value:any target:vector indices:integer* $static_position:longs? -> same(target)"],
        VectorFromElements => &["values:any* -> vector"],
        VectorToElements => &["value:vector -> element(value)*"],
        VectorLoad => &["base:ranked indices:index* -> vector"],
        VectorStore => &["value:vector base:ranked indices:index*"],
        VectorMaskedload | VectorExpandload => &["base:ranked indices:index* mask:vector value:vector -> same(value)"],
        VectorMaskedstore | VectorCompressstore => &["base:ranked indices:index* mask:vector value:vector"],
        VectorGather => &["base:any indices:index* offsets:vector mask:vector value:vector -> same(value)"],
        VectorScatter => &["base:any indices:index* offsets:vector mask:vector value:vector"],
        VectorTransferRead => {
            &["base:any indices:index* padding:any mask:vector? $permutation_map:map? $in_bounds:array? -> vector"]
        }
        VectorTransferWrite => {
            &["value:vector base:any indices:index* mask:vector? $permutation_map:map? $in_bounds:array? -> any?"]
        }
        VectorReduction => &["source:vector initial:any? $kind:enum -> element(source)"],
        VectorStep => &["-> vector"],
        VectorCreateMask => &["values:index* -> vector"],
        VectorConstantMask => &["$mask_dim_sizes:longs -> vector"],
        VectorShuffle => &["lhs:vector rhs:vector $mask:any -> vector"],
        VectorInterleave => &["lhs:vector rhs:same(lhs) -> vector"],
        VectorDeinterleave => &["value:vector -> vector vector"],
        VectorExtractStridedSlice => &["value:vector $offsets:array $strides:array -> vector"],
        VectorInsertStridedSlice => &["value:vector target:vector $offsets:array $strides:array -> same(target)"],

        // arith, math, complex, index
        ArithAddf | ArithDivf | ArithMaximumf | ArithMaxnumf | ArithMinimumf | ArithMinnumf | ArithMulf | ArithRemf
        | ArithSubf | MathAtan2 | MathCopysign | MathPowf => &["lhs:float rhs:same(lhs) -> same(lhs)"],
        ArithAddi | ArithAndi | ArithCeildivsi | ArithCeildivui | ArithDivsi | ArithDivui | ArithFloordivsi
        | ArithMaxsi | ArithMaxui | ArithMinsi | ArithMinui | ArithMuli | ArithOri | ArithRemsi | ArithRemui
        | ArithShli | ArithShrsi | ArithShrui | ArithSubi | ArithXori | MathIpowi => {
            &["lhs:int rhs:same(lhs) -> same(lhs)"]
        }
        ArithAdduiExtended => &["lhs:int rhs:same(lhs) -> same(lhs) bool(lhs)"],
        ArithMulsiExtended | ArithMuluiExtended => &["lhs:int rhs:same(lhs) -> same(lhs) same(lhs)"],
        ArithCmpf => &["lhs:float rhs:same(lhs) $predicate:integer -> bool(lhs)"],
        ArithCmpi => &["lhs:int rhs:same(lhs) $predicate:integer -> bool(lhs)"],
        ArithConstant => &["$value:any -> any"],
        ArithSelect => &["condition:fixed lhs:any rhs:same(lhs) -> same(lhs)"],
        ArithBitcast | ComplexBitcast | FirConvert => &["value:any -> any"],
        ArithExtf | ArithTruncf => &["value:float -> float"],
        ArithExtsi | ArithExtui | ArithTrunci => &["value:fixed -> fixed"],
        ArithFptosi | ArithFptoui => &["value:float -> fixed"],
        ArithSitofp | ArithUitofp => &["value:fixed -> float"],
        ArithIndexCast | ArithIndexCastui => &["value:int -> int"],
        IndexCasts | IndexCastu => &["value:integer -> integer"],
        ArithNegf | MathAbsf | MathAcos | MathAcosh | MathAsin | MathAsinh | MathAtan | MathAtanh | MathCbrt
        | MathCeil | MathCos | MathCosh | MathErf | MathErfc | MathExp | MathExp2 | MathExpm1 | MathFloor | MathLog
        | MathLog10 | MathLog1p | MathLog2 | MathRound | MathRoundeven | MathRsqrt | MathSin | MathSinh | MathSqrt
        | MathTan | MathTanh | MathTrunc => &["value:float -> same(value)"],
        MathAbsi | MathCtlz | MathCtpop | MathCttz => &["value:int -> same(value)"],
        MathClampf | MathFma => &["a:float b:same(a) c:same(a) -> same(a)"],
        MathFpowi => &["lhs:float rhs:int -> same(lhs)"],
        MathIsfinite | MathIsinf | MathIsnan | MathIsnormal => &["value:float -> bool(value)"],
        MathSincos => &["value:float -> same(value) same(value)"],
        ComplexAbs | ComplexAngle | ComplexIm | ComplexRe => &["value:complex -> element(value)"],
        ComplexAdd | ComplexAtan2 | ComplexDiv | ComplexMul | ComplexPow | ComplexSub | FirAddc | FirDivc | FirMulc
        | FirSubc => &["lhs:complex rhs:same(lhs) -> same(lhs)"],
        ComplexConj | ComplexCos | ComplexExp | ComplexExpm1 | ComplexLog | ComplexLog1p | ComplexNeg
        | ComplexRsqrt | ComplexSign | ComplexSin | ComplexSqrt | ComplexTan | ComplexTanh | FirNegc => {
            &["value:complex -> same(value)"]
        }
        ComplexConstant => &["$value:array -> complex"],
        ComplexCreate => &["lhs:float rhs:same(lhs) -> complex"],
        ComplexEq | ComplexNeq => &["lhs:complex rhs:same(lhs) -> i1"],
        ComplexPowi => &["lhs:complex rhs:fixed -> same(lhs)"],
        IndexAdd | IndexAnd | IndexCeildivs | IndexCeildivu | IndexDivs | IndexDivu | IndexFloordivs | IndexMaxs
        | IndexMaxu | IndexMins | IndexMinu | IndexMul | IndexOr | IndexRems | IndexRemu | IndexShl | IndexShrs
        | IndexShru | IndexSub | IndexXor => &["lhs:index rhs:index -> index"],
        IndexBoolConstant => &["$value:bool -> i1"],
        IndexCmp => &["lhs:index rhs:index $pred:enum -> i1"],
        IndexConstant => &["$value:integer -> index"],
        IndexSizeof => &["-> index"],

        // builtin, func, cf, scf, vector
        BuiltinModule => &["$sym_name:string? ^block"],
        BuiltinUnrealizedConversionCast => &["values:any* -> any*"],
        FuncFunc => &["$sym_name:string $function_type:type $sym_visibility:string? $arg_attrs:array? ^blocks?"],
        FuncCall => &["values:any* $callee:symbol -> any*"],
        FuncCallIndirect => &["callee:function values:any* -> any*"],
        FuncConstant => &["$value:symbol -> function"],
        CfAssert => &["condition:i1 $msg:string"],
        CfCondBr => &["condition:i1 trueDestOperands:any* falseDestOperands:any*"],
        CfSwitch => {
            &["flag:integer defaultOperands:any* caseOperands:any* $case_values:elements? $case_operand_segments:ints"]
        }
        ScfCondition => &["condition:i1 values:any*"],
        ScfExecuteRegion => &["-> any* ^blocks"],
        ScfFor => &["lowerBound:int upperBound:same(lowerBound) step:same(lowerBound) initArgs:any* -> any* ^block"],
        ScfForall => &[
            "dynamicLowerBound:index* dynamicUpperBound:index* dynamicStep:index* outputs:any*",
            "$staticLowerBound:longs $staticUpperBound:longs $staticStep:longs -> any* ^block",
        ],
        ScfForallInParallel | FirDoConcurrent => &["^block"],
        ScfIf | FirIf => &["condition:i1 -> any* ^block ^block?"],
        ScfIndexSwitch => &["value:index $cases:longs -> any* ^block ^block*"],
        ScfParallel => &["lowerBound:index* upperBound:index* step:index* initVals:any* -> any* ^block"],
        ScfReduce => &["values:any* ^block*"],
        ScfReduceReturn | MemrefAtomicYield | FirHasValue => &["value:any"],
        ScfWhile => &["values:any* -> any* ^block ^block"],
        VectorPrint => &["value:any? $punctuation:enum? $stringLiteral:any?"],

        // memref, llvm
        MemrefAlloc | MemrefAlloca => &["dynamicSizes:index* symbolOperands:index* $alignment:integer? -> ranked"],
        MemrefAllocaScope => &["-> any* ^block"],
        MemrefAssumeAlignment => &["memref:ranked $alignment:integer -> same(memref)?"],
        MemrefAtomicRmw => &["value:any memref:ranked indices:index* $kind:integer -> element(memref)"],
        MemrefGenericAtomicRmw => &["memref:ranked indices:index* -> element(memref) ^block"],
        MemrefCast | MemrefMemorySpaceCast => &["value:memref -> memref"],
        MemrefCollapseShape => &["source:ranked $reassociation:array -> ranked"],
        MemrefExpandShape => {
            &["source:ranked output_shape:index* $reassociation:array $static_output_shape:longs -> ranked"]
        }
        MemrefCopy => &["source:memref target:memref"],
        MemrefDealloc => &["value:memref"],
        MemrefDim => &["source:memref index:index -> index"],
        MemrefDistinctObjects => &["values:ranked* -> ranked*"],
        MemrefExtractAlignedPointerAsIndex | MemrefRank => &["value:memref -> index"],
        MemrefExtractStridedMetadata => &["value:ranked -> ranked index index*"],
        MemrefGetGlobal => &["$name:symbol -> ranked"],
        MemrefGlobal => &[TYPED_SYMBOL],
        MemrefLoad => &["memref:ranked indices:index* -> element(memref)"],
        MemrefStore => &["value:any memref:ranked indices:index*"],
        MemrefPrefetch => &["memref:ranked indices:index*"],
        MemrefRealloc => &["source:ranked size:index? -> ranked"],
        MemrefReinterpretCast => &["source:memref", STRIDED],
        MemrefSubview => &["source:ranked", STRIDED],
        MemrefReshape => &["source:memref shape:ranked -> memref"],
        MemrefTranspose => &["source:ranked $permutation:map -> ranked"],
        MemrefView => &["source:ranked shift:index sizes:index* -> ranked"],
        LlvmAlloca => &["size:fixed $elem_type:type -> llvmptr"],
        LlvmCall => &["values:any* $callee:symbol? $var_callee_type:type? -> any*"],
        LlvmExtractvalue => &["container:any $position:longs -> any"],
        LlvmInsertvalue => &["container:any value:any $position:longs -> same(container)"],
        LlvmGetelementptr => &["base:llvmptr indices:fixed* $rawConstantIndices:ints $elem_type:type -> llvmptr"],
        LlvmInttoptr => &["value:fixed -> llvmptr"],
        LlvmPtrtoint => &["value:llvmptr -> fixed"],
        LlvmMlirAddressof => &["$global_name:symbol -> llvmptr"],
        LlvmMlirGlobal => &["$sym_name:string $global_type:type $linkage:enum? $value:any? ^block?"],
        LlvmMlirGlobalCtors => &["$ctors:array $priorities:array"],
        LlvmMlirGlobalDtors => &["$dtors:array $priorities:array"],
        LlvmReturn => &["value:any?"],
        LlvmUnreachable | LlvmFence => &[],
        LlvmFunc => &["$sym_name:string $function_type:type $linkage:enum? $arg_attrs:array? ^blocks?"],
        LlvmIcmp => &["lhs:any rhs:same(lhs) $predicate:integer -> bool(lhs)"],
        LlvmBitcast => &["value:any -> any"],
        LlvmFreeze => &["value:any -> same(value)"],
        LlvmMlirConstant => &["$value:any -> any"],
        LlvmIntr => &["values:any* -> any*"],
        LlvmAtomicrmw => &["address:llvmptr value:any $bin_op:integer -> same(value)"],
        LlvmCmpxchg => &["address:llvmptr expected:any value:same(expected) -> any"],
        LlvmIntrMemcpy | LlvmIntrMemmove => &["target:llvmptr source:llvmptr length:fixed"],
        LlvmIntrMemset => &["target:llvmptr value:fixed length:fixed"],
        LlvmIntrStackrestore => &["value:llvmptr"],
        LlvmIntrStacksave => &["-> llvmptr"],
        LlvmLoad => &["address:llvmptr -> any"],
        LlvmStore => &["value:any address:llvmptr"],

        // fir
        LlvmMlirZero | LlvmMlirUndef | FirUndefined | FirZeroBits | FirDummyScope | FirAbsent => &["-> any"],
        FirAddressOf => &["$symbol:symbol -> address"],
        FirAlloca | FirAllocmem => &["typeparams:integer* shape:integer* $in_type:type -> ref"],
        FirArrayCoor => &["memref:refbox shape:shape? slice:slice? indices:coordinate* typeparams:integer* -> ref"],
        FirAssumedSizeExtent => &["-> integer"],
        FirBoxAddr => &["values:address -> address"],
        FirBoxcharLen => &["values:boxchar -> integer"],
        FirBoxDims => &["box:box dimension:integer -> integer integer integer"],
        FirBoxElesize | FirBoxTypecode | FirBoxTotalElements => &["values:box -> integer"],
        FirBoxIsalloc | FirBoxIsarray | FirBoxIsptr | FirIsAssumedSize | FirBoxTdesc => &["values:box -> any"],
        FirBoxOffset => &["box:ref $field:integer -> ref"],
        FirBoxRank => &["values:refbox -> integer"],
        FirBoxprocHost => &["values:boxproc -> ref"],
        FirCall => &["values:any* $callee:symbol? -> any*"],
        FirCharConvert => &["from:ref count:integer to:ref"],
        FirCmpc => &["lhs:complex rhs:same(lhs) $predicate:integer -> i1"],
        FirCoordinateOf => &["base:refbox coordinates:coordinate* $baseType:type $field_indices:ints? -> ref"],
        FirCopy => &["source:ref target:ref"],
        FirDeclare => &[
            "memref:refbox shape:shape? typeparams:integer* dummyScope:any? storage:ref?",
            "$uniq_name:string $fortran_attrs:enum? -> refbox",
        ],
        FirDeclareReduction => &[TYPED_SYMBOL, "^block? ^blocks ^blocks ^blocks? ^blocks? ^blocks?"],
        FirLocal => &[TYPED_SYMBOL, "$locality_specifier_type:enum ^blocks? ^blocks? ^blocks?"],
        FirDispatch => &["object:box values:any* $method:string $pass_arg_pos:integer? -> any*"],
        FirDoConcurrentLoop => &[
            "lowerBound:index* upperBound:index* step:index* localVars:any* reduceVars:any*",
            "$local_syms:array? $reduce_syms:array? ^block",
        ],
        FirDoLoop => &[
            "lowerBound:int upperBound:same(lowerBound) step:same(lowerBound) reduceOperands:any* initArgs:any* -> any* ^block",
        ],
        FirIterateWhile => &["lowerBound:index upperBound:index step:index iterateIn:i1 initArgs:any* -> any* ^block"],
        FirDtComponent => &["$name:string $lower_bounds:longs? $init_val:symbol?"],
        FirDtEntry => &["$method:string $proc:symbol"],
        FirEmbox => &["memref:ref shape:shape? slice:slice? typeparams:integer* sourceBox:box? -> box"],
        FirEmboxchar => &["memref:ref length:integer -> boxchar"],
        FirEmboxproc => &["function:any host:ref? -> boxproc"],
        FirExtractValue => &["aggregate:any $coor:array -> any"],
        FirInsertValue => &["aggregate:any value:any $coor:array -> same(aggregate)"],
        FirInsertOnRange => &["aggregate:array value:any $coor:elements -> same(aggregate)"],
        FirFieldIndex | FirLenParamIndex => &["typeparams:integer* $field_id:string $on_type:type -> coordinate"],
        FirFreemem => &["value:ref"],
        FirGlobal => &[TYPED_SYMBOL, "$linkName:string? ^block?"],
        FirGlobalLen => &["$lenparam:string $intval:integer"],
        FirIsAssumedSizeExtent => &["values:integer -> i1"],
        FirIsContiguousBox => &["box:box -> i1"],
        FirIsPresent => &["values:any -> i1"],
        FirLoad => &["memref:ref -> element(memref)"],
        FirStore => &["value:any memref:ref"],
        FirNoReassoc => &["value:any -> same(value)"],
        FirPackArray => &["array:box typeparams:integer* -> same(array)"],
        FirUnpackArray => &["temporary:box original:same(temporary)"],
        FirPrefetch => &["memref:ref"],
        FirRebox => &["box:box shape:shape? slice:slice? -> box"],
        FirReboxAssumedRank => &["box:refbox $lbs_modifier:integer -> box"],
        FirSaveResult => &["value:any memref:ref shape:shape? typeparams:integer*"],
        FirSelect | FirSelectCase | FirSelectRank | FirSelectType => {
            &["selector:any compareArgs:any* targetArgs:any* $case_tags:array $target_operand_offsets:ints"]
        }
        FirShape | FirShapeShift | FirShift => &["values:integer* -> shape"],
        FirSlice => &["triples:integer* fields:coordinate* substr:integer* -> slice"],
        FirStringLit => &["$size:integer $xlist:any? -> char"],
        FirTypeDesc => &["$in_type:type -> any"],
        FirTypeInfo => &[TYPED_SYMBOL, "$parent_type:type? ^block? ^block?"],
        FirUnboxchar => &["values:boxchar -> ref integer"],
        FirUnboxproc => &["values:boxproc -> function ref"],
        FirUseStmt => &["$module_name:string"],
        FirVolatileCast => &["value:refbox -> refbox"],
    }
}
