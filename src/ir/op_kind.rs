//! The closed set of operations that accsim knows by name.

macro_rules! op_kinds {
    ($($variant:ident $name:literal $(: $groups:expr)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum OpKind {
            $($variant,)*
            /// Any other operation: it can be read in generic form, and is unsupported if reached.
            Unknown,
        }

        impl OpKind {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Unknown => "unknown",
                }
            }

            /// MLIR's names for the groups that `operandSegmentSizes` counts; empty if operands are positional.
            #[inline]
            pub fn operand_groups(self) -> &'static [&'static str] {
                const GROUPS: &[&[&str]] = &[$([$($groups,)? &[] as &[&str]][0],)* &[]];
                GROUPS[self as usize]
            }
        }
    };
}

impl OpKind {
    /// Whether it represents one variable of a clause, before the construct.
    #[inline]
    pub fn is_data_entry(self) -> bool {
        self.operand_groups().get(1) == Some(&"varPtrPtr")
    }

    /// Whether it is paired with a data entry operation, after the construct.
    pub fn is_data_exit(self) -> bool {
        matches!(self, Self::AccCopyout | Self::AccDelete | Self::AccDetach | Self::AccUpdateHost)
    }

    /// An operation whose regions cannot use values from outside.
    pub fn is_isolated(self) -> bool {
        use OpKind::*;
        matches!(self, BuiltinModule | FuncFunc | FirGlobal | FirTypeInfo | FirLocal | FirDeclareReduction)
            || self.is_recipe()
            || matches!(self, AccGlobalCtor | AccGlobalDtor | LlvmMlirGlobal)
    }

    pub fn is_recipe(self) -> bool {
        matches!(self, Self::AccPrivateRecipe | Self::AccFirstprivateRecipe | Self::AccReductionRecipe)
    }

    pub fn is_terminator(self) -> bool {
        use OpKind::*;
        matches!(self, AccTerminator | AccYield | CfBr | CfCondBr | CfSwitch | FuncReturn | FirDoConcurrentLoop)
            || matches!(self, FirEnd | FirHasValue | FirResult | FirUnreachable | FirYield)
            || matches!(self, FirSelect | FirSelectCase | FirSelectRank | FirSelectType)
            || matches!(self, LlvmReturn | LlvmUnreachable | MemrefAllocaScopeReturn | MemrefAtomicYield)
            || matches!(self, ScfCondition | ScfForallInParallel | ScfReduce | ScfReduceReturn | ScfYield)
    }

    /// Whether each block in the regions of such an operation ends with a terminator.
    pub fn needs_terminators(self) -> bool {
        use OpKind::*;
        !matches!(self, BuiltinModule | AccKernelEnvironment | FirDoConcurrentLoop | ScfForallInParallel | Unknown)
    }

    pub fn is_loop(self) -> bool {
        use OpKind::*;
        matches!(self, AccLoop | FirDoConcurrentLoop | FirDoLoop | FirIterateWhile)
            || matches!(self, ScfFor | ScfForall | ScfParallel | ScfWhile)
    }

    /// The clauses that a data operation can come from, its default first. `acc.getdeviceptr` serves any.
    pub fn get_data_clauses(self) -> &'static [&'static str] {
        match self {
            Self::AccAttach => &["acc_attach"],
            Self::AccCache => &["acc_cache", "acc_cache_readonly"],
            Self::AccCopyin => &["acc_copyin", "acc_copyin_readonly", "acc_copy", "acc_reduction"],
            Self::AccCopyout => &["acc_copyout", "acc_copyout_zero", "acc_copy", "acc_reduction"],
            Self::AccCreate => &["acc_create", "acc_create_zero", "acc_copyout", "acc_copyout_zero"],
            Self::AccDeclareDeviceResident => &["acc_declare_device_resident"],
            Self::AccDeclareLink => &["acc_declare_link"],
            Self::AccDelete => &[
                "acc_delete",
                "acc_create",
                "acc_create_zero",
                "acc_copyin",
                "acc_copyin_readonly",
                "acc_present",
                "acc_no_create",
                "acc_declare_device_resident",
                "acc_declare_link",
            ],
            Self::AccDetach => &["acc_detach", "acc_attach"],
            Self::AccDeviceptr => &["acc_deviceptr"],
            Self::AccFirstprivate | Self::AccFirstprivateMap => &["acc_firstprivate"],
            Self::AccGetdeviceptr => &["acc_getdeviceptr"],
            Self::AccNocreate => &["acc_no_create"],
            Self::AccPresent => &["acc_present"],
            Self::AccPrivate => &["acc_private"],
            Self::AccReduction => &["acc_reduction"],
            Self::AccUpdateDevice => &["acc_update_device"],
            Self::AccUpdateHost => &["acc_update_host", "acc_update_self"],
            Self::AccUseDevice => &["acc_use_device"],
            _ => &[],
        }
    }

    pub fn is_compute_construct(self) -> bool {
        matches!(self, Self::AccParallel | Self::AccSerial | Self::AccKernels)
    }
}

const DATA_ENTRY: &[&str] = &["var", "varPtrPtr", "bounds", "asyncOperands"];
const PARALLEL: &[&str] = &[
    "asyncOperands",
    "waitOperands",
    "numGangs",
    "numWorkers",
    "vectorLength",
    "ifCond",
    "selfCond",
    "reductionOperands",
    "privateOperands",
    "firstprivateOperands",
    "dataClauseOperands",
];
const COPY_TO_HOST: &[&str] = &["accVar", "var", "bounds", "asyncOperands"];
const RELEASE: &[&str] = &["accVar", "bounds", "asyncOperands"];
const SELECT: &[&str] = &["selector", "compareArgs", "targetArgs"];
const ENTER_EXIT: &[&str] = &["ifCond", "asyncOperand", "waitDevnum", "waitOperands", "dataClauseOperands"];
const DATA: &[&str] = &["ifCond", "asyncOperands", "waitOperands", "dataClauseOperands"];
const LOOP: &[&str] = &[
    "lowerbound",
    "upperbound",
    "step",
    "gangOperands",
    "workerNumOperands",
    "vectorOperands",
    "tileOperands",
    "cacheOperands",
    "privateOperands",
    "firstprivateOperands",
    "reductionOperands",
];
const SERIAL: &[&str] = &[
    "asyncOperands",
    "waitOperands",
    "ifCond",
    "selfCond",
    "reductionOperands",
    "privateOperands",
    "firstprivateOperands",
    "dataClauseOperands",
];

op_kinds! {
    AccAtomicCapture "acc.atomic.capture",
    AccAtomicRead "acc.atomic.read",
    AccAtomicUpdate "acc.atomic.update",
    AccAtomicWrite "acc.atomic.write",
    AccAttach "acc.attach": DATA_ENTRY,
    AccBounds "acc.bounds": &["lowerbound", "upperbound", "extent", "stride", "startIdx"],
    AccCache "acc.cache": DATA_ENTRY,
    AccCopyin "acc.copyin": DATA_ENTRY,
    AccCopyout "acc.copyout": COPY_TO_HOST,
    AccCreate "acc.create": DATA_ENTRY,
    AccData "acc.data": DATA,
    AccDeclare "acc.declare",
    AccDeclareDeviceResident "acc.declare_device_resident": DATA_ENTRY,
    AccDeclareEnter "acc.declare_enter",
    AccDeclareExit "acc.declare_exit": &["token", "dataClauseOperands"],
    AccDeclareLink "acc.declare_link": DATA_ENTRY,
    AccDelete "acc.delete": RELEASE,
    AccDetach "acc.detach": RELEASE,
    AccDeviceptr "acc.deviceptr": DATA_ENTRY,
    AccEnterData "acc.enter_data": ENTER_EXIT,
    AccExitData "acc.exit_data": ENTER_EXIT,
    AccFirstprivate "acc.firstprivate": DATA_ENTRY,
    AccFirstprivateRecipe "acc.firstprivate.recipe",
    AccFirstprivateMap "acc.firstprivate_map": DATA_ENTRY,
    AccGetExtent "acc.get_extent",
    AccGetLowerbound "acc.get_lowerbound",
    AccGetStride "acc.get_stride",
    AccGetUpperbound "acc.get_upperbound",
    AccGetdeviceptr "acc.getdeviceptr": DATA_ENTRY,
    AccGlobalCtor "acc.global_ctor",
    AccGlobalDtor "acc.global_dtor",
    AccHostData "acc.host_data": &["ifCond", "dataClauseOperands"],
    AccInit "acc.init": &["deviceNum", "ifCond"],
    AccKernelEnvironment "acc.kernel_environment": &["dataClauseOperands", "asyncOperands", "waitOperands"],
    AccKernels "acc.kernels": PARALLEL,
    AccLoop "acc.loop": LOOP,
    AccNocreate "acc.nocreate": DATA_ENTRY,
    AccParallel "acc.parallel": PARALLEL,
    AccPresent "acc.present": DATA_ENTRY,
    AccPrivate "acc.private": DATA_ENTRY,
    AccPrivateRecipe "acc.private.recipe",
    AccReduction "acc.reduction": DATA_ENTRY,
    AccReductionRecipe "acc.reduction.recipe",
    AccRoutine "acc.routine",
    AccSerial "acc.serial": SERIAL,
    AccSet "acc.set": &["defaultAsync", "deviceNum", "ifCond"],
    AccShutdown "acc.shutdown": &["deviceNum", "ifCond"],
    AccTerminator "acc.terminator",
    AccUpdate "acc.update": DATA,
    AccUpdateDevice "acc.update_device": DATA_ENTRY,
    AccUpdateHost "acc.update_host": COPY_TO_HOST,
    AccUseDevice "acc.use_device": DATA_ENTRY,
    AccWait "acc.wait": &["waitOperands", "asyncOperand", "waitDevnum", "ifCond"],
    AccYield "acc.yield",
    ArithAddf "arith.addf",
    ArithAddi "arith.addi",
    ArithAdduiExtended "arith.addui_extended",
    ArithAndi "arith.andi",
    ArithBitcast "arith.bitcast",
    ArithCeildivsi "arith.ceildivsi",
    ArithCeildivui "arith.ceildivui",
    ArithCmpf "arith.cmpf",
    ArithCmpi "arith.cmpi",
    ArithConstant "arith.constant",
    ArithDivf "arith.divf",
    ArithDivsi "arith.divsi",
    ArithDivui "arith.divui",
    ArithExtf "arith.extf",
    ArithExtsi "arith.extsi",
    ArithExtui "arith.extui",
    ArithFloordivsi "arith.floordivsi",
    ArithFptosi "arith.fptosi",
    ArithFptoui "arith.fptoui",
    ArithIndexCast "arith.index_cast",
    ArithIndexCastui "arith.index_castui",
    ArithMaximumf "arith.maximumf",
    ArithMaxnumf "arith.maxnumf",
    ArithMaxsi "arith.maxsi",
    ArithMaxui "arith.maxui",
    ArithMinimumf "arith.minimumf",
    ArithMinnumf "arith.minnumf",
    ArithMinsi "arith.minsi",
    ArithMinui "arith.minui",
    ArithMulf "arith.mulf",
    ArithMuli "arith.muli",
    ArithMulsiExtended "arith.mulsi_extended",
    ArithMuluiExtended "arith.mului_extended",
    ArithNegf "arith.negf",
    ArithOri "arith.ori",
    ArithRemf "arith.remf",
    ArithRemsi "arith.remsi",
    ArithRemui "arith.remui",
    ArithSelect "arith.select",
    ArithShli "arith.shli",
    ArithShrsi "arith.shrsi",
    ArithShrui "arith.shrui",
    ArithSitofp "arith.sitofp",
    ArithSubf "arith.subf",
    ArithSubi "arith.subi",
    ArithTruncf "arith.truncf",
    ArithTrunci "arith.trunci",
    ArithUitofp "arith.uitofp",
    ArithXori "arith.xori",
    BuiltinModule "builtin.module",
    BuiltinUnrealizedConversionCast "builtin.unrealized_conversion_cast",
    CfAssert "cf.assert",
    CfBr "cf.br",
    CfCondBr "cf.cond_br": &["condition", "trueDestOperands", "falseDestOperands"],
    CfSwitch "cf.switch": &["flag", "defaultOperands", "caseOperands"],
    ComplexAbs "complex.abs",
    ComplexAdd "complex.add",
    ComplexAngle "complex.angle",
    ComplexAtan2 "complex.atan2",
    ComplexBitcast "complex.bitcast",
    ComplexConj "complex.conj",
    ComplexConstant "complex.constant",
    ComplexCos "complex.cos",
    ComplexCreate "complex.create",
    ComplexDiv "complex.div",
    ComplexEq "complex.eq",
    ComplexExp "complex.exp",
    ComplexExpm1 "complex.expm1",
    ComplexIm "complex.im",
    ComplexLog "complex.log",
    ComplexLog1p "complex.log1p",
    ComplexMul "complex.mul",
    ComplexNeg "complex.neg",
    ComplexNeq "complex.neq",
    ComplexPow "complex.pow",
    ComplexPowi "complex.powi",
    ComplexRe "complex.re",
    ComplexRsqrt "complex.rsqrt",
    ComplexSign "complex.sign",
    ComplexSin "complex.sin",
    ComplexSqrt "complex.sqrt",
    ComplexSub "complex.sub",
    ComplexTan "complex.tan",
    ComplexTanh "complex.tanh",
    FirAbsent "fir.absent",
    FirAddc "fir.addc",
    FirAddressOf "fir.address_of",
    FirAlloca "fir.alloca": &["typeparams", "shape"],
    FirAllocmem "fir.allocmem": &["typeparams", "shape"],
    FirArrayCoor "fir.array_coor": &["memref", "shape", "slice", "indices", "typeparams"],
    FirAssumedSizeExtent "fir.assumed_size_extent",
    FirBoxAddr "fir.box_addr",
    FirBoxDims "fir.box_dims",
    FirBoxElesize "fir.box_elesize",
    FirBoxIsalloc "fir.box_isalloc",
    FirBoxIsarray "fir.box_isarray",
    FirBoxIsptr "fir.box_isptr",
    FirBoxOffset "fir.box_offset",
    FirBoxRank "fir.box_rank",
    FirBoxTdesc "fir.box_tdesc",
    FirBoxTotalElements "fir.box_total_elements",
    FirBoxTypecode "fir.box_typecode",
    FirBoxcharLen "fir.boxchar_len",
    FirBoxprocHost "fir.boxproc_host",
    FirCall "fir.call",
    FirCharConvert "fir.char_convert",
    FirCmpc "fir.cmpc",
    FirConvert "fir.convert",
    FirCoordinateOf "fir.coordinate_of",
    FirCopy "fir.copy",
    FirDeclare "fir.declare": &["memref", "shape", "typeparams", "dummyScope", "storage"],
    FirDeclareReduction "fir.declare_reduction",
    FirDispatch "fir.dispatch",
    FirDivc "fir.divc",
    FirDoConcurrent "fir.do_concurrent",
    FirDoConcurrentLoop "fir.do_concurrent.loop": &["lowerBound", "upperBound", "step", "localVars", "reduceVars"],
    FirDoLoop "fir.do_loop": &["lowerBound", "upperBound", "step", "reduceOperands", "initArgs"],
    FirDtComponent "fir.dt_component",
    FirDtEntry "fir.dt_entry",
    FirDummyScope "fir.dummy_scope",
    FirEmbox "fir.embox": &["memref", "shape", "slice", "typeparams", "sourceBox"],
    FirEmboxchar "fir.emboxchar",
    FirEmboxproc "fir.emboxproc",
    FirEnd "fir.end",
    FirExtractValue "fir.extract_value",
    FirFieldIndex "fir.field_index",
    FirFreemem "fir.freemem",
    FirGlobal "fir.global",
    FirGlobalLen "fir.global_len",
    FirHasValue "fir.has_value",
    FirIf "fir.if",
    FirInsertOnRange "fir.insert_on_range",
    FirInsertValue "fir.insert_value",
    FirIsAssumedSize "fir.is_assumed_size",
    FirIsAssumedSizeExtent "fir.is_assumed_size_extent",
    FirIsContiguousBox "fir.is_contiguous_box",
    FirIsPresent "fir.is_present",
    FirIterateWhile "fir.iterate_while",
    FirLenParamIndex "fir.len_param_index",
    FirLoad "fir.load",
    FirLocal "fir.local",
    FirMulc "fir.mulc",
    FirNegc "fir.negc",
    FirNoReassoc "fir.no_reassoc",
    FirPackArray "fir.pack_array",
    FirPrefetch "fir.prefetch",
    FirRebox "fir.rebox": &["box", "shape", "slice"],
    FirReboxAssumedRank "fir.rebox_assumed_rank",
    FirResult "fir.result",
    FirSaveResult "fir.save_result": &["value", "memref", "shape", "typeparams"],
    FirSelect "fir.select": SELECT,
    FirSelectCase "fir.select_case": SELECT,
    FirSelectRank "fir.select_rank": SELECT,
    FirSelectType "fir.select_type": SELECT,
    FirShape "fir.shape",
    FirShapeShift "fir.shape_shift",
    FirShift "fir.shift",
    FirSlice "fir.slice": &["triples", "fields", "substr"],
    FirStore "fir.store",
    FirStringLit "fir.string_lit",
    FirSubc "fir.subc",
    FirTypeDesc "fir.type_desc",
    FirTypeInfo "fir.type_info",
    FirUnboxchar "fir.unboxchar",
    FirUnboxproc "fir.unboxproc",
    FirUndefined "fir.undefined",
    FirUnpackArray "fir.unpack_array",
    FirUnreachable "fir.unreachable",
    FirUseStmt "fir.use_stmt",
    FirVolatileCast "fir.volatile_cast",
    FirYield "fir.yield",
    FirZeroBits "fir.zero_bits",
    FuncCall "func.call",
    FuncCallIndirect "func.call_indirect",
    FuncConstant "func.constant",
    FuncFunc "func.func",
    FuncReturn "func.return",
    IndexAdd "index.add",
    IndexAnd "index.and",
    IndexBoolConstant "index.bool.constant",
    IndexCasts "index.casts",
    IndexCastu "index.castu",
    IndexCeildivs "index.ceildivs",
    IndexCeildivu "index.ceildivu",
    IndexCmp "index.cmp",
    IndexConstant "index.constant",
    IndexDivs "index.divs",
    IndexDivu "index.divu",
    IndexFloordivs "index.floordivs",
    IndexMaxs "index.maxs",
    IndexMaxu "index.maxu",
    IndexMins "index.mins",
    IndexMinu "index.minu",
    IndexMul "index.mul",
    IndexOr "index.or",
    IndexRems "index.rems",
    IndexRemu "index.remu",
    IndexShl "index.shl",
    IndexShrs "index.shrs",
    IndexShru "index.shru",
    IndexSizeof "index.sizeof",
    IndexSub "index.sub",
    IndexXor "index.xor",
    LlvmAlloca "llvm.alloca",
    LlvmCall "llvm.call",
    LlvmExtractvalue "llvm.extractvalue",
    LlvmGetelementptr "llvm.getelementptr",
    LlvmInsertvalue "llvm.insertvalue",
    LlvmInttoptr "llvm.inttoptr",
    LlvmIntrMemcpy "llvm.intr.memcpy",
    LlvmIntrMemmove "llvm.intr.memmove",
    LlvmIntrMemset "llvm.intr.memset",
    LlvmIntrStackrestore "llvm.intr.stackrestore",
    LlvmIntrStacksave "llvm.intr.stacksave",
    LlvmLoad "llvm.load",
    LlvmMlirAddressof "llvm.mlir.addressof",
    LlvmMlirGlobal "llvm.mlir.global",
    LlvmMlirGlobalCtors "llvm.mlir.global_ctors",
    LlvmMlirGlobalDtors "llvm.mlir.global_dtors",
    LlvmMlirZero "llvm.mlir.zero",
    LlvmPtrtoint "llvm.ptrtoint",
    LlvmReturn "llvm.return",
    LlvmStore "llvm.store",
    LlvmUnreachable "llvm.unreachable",
    MathAbsf "math.absf",
    MathAbsi "math.absi",
    MathAcos "math.acos",
    MathAcosh "math.acosh",
    MathAsin "math.asin",
    MathAsinh "math.asinh",
    MathAtan "math.atan",
    MathAtan2 "math.atan2",
    MathAtanh "math.atanh",
    MathCbrt "math.cbrt",
    MathCeil "math.ceil",
    MathClampf "math.clampf",
    MathCopysign "math.copysign",
    MathCos "math.cos",
    MathCosh "math.cosh",
    MathCtlz "math.ctlz",
    MathCtpop "math.ctpop",
    MathCttz "math.cttz",
    MathErf "math.erf",
    MathErfc "math.erfc",
    MathExp "math.exp",
    MathExp2 "math.exp2",
    MathExpm1 "math.expm1",
    MathFloor "math.floor",
    MathFma "math.fma",
    MathFpowi "math.fpowi",
    MathIpowi "math.ipowi",
    MathIsfinite "math.isfinite",
    MathIsinf "math.isinf",
    MathIsnan "math.isnan",
    MathIsnormal "math.isnormal",
    MathLog "math.log",
    MathLog10 "math.log10",
    MathLog1p "math.log1p",
    MathLog2 "math.log2",
    MathPowf "math.powf",
    MathRound "math.round",
    MathRoundeven "math.roundeven",
    MathRsqrt "math.rsqrt",
    MathSin "math.sin",
    MathSincos "math.sincos",
    MathSinh "math.sinh",
    MathSqrt "math.sqrt",
    MathTan "math.tan",
    MathTanh "math.tanh",
    MathTrunc "math.trunc",
    MemrefAlloc "memref.alloc": &["dynamicSizes", "symbolOperands"],
    MemrefAlloca "memref.alloca": &["dynamicSizes", "symbolOperands"],
    MemrefAllocaScope "memref.alloca_scope",
    MemrefAllocaScopeReturn "memref.alloca_scope.return",
    MemrefAssumeAlignment "memref.assume_alignment",
    MemrefAtomicRmw "memref.atomic_rmw",
    MemrefAtomicYield "memref.atomic_yield",
    MemrefCast "memref.cast",
    MemrefCollapseShape "memref.collapse_shape",
    MemrefCopy "memref.copy",
    MemrefDealloc "memref.dealloc",
    MemrefDim "memref.dim",
    MemrefDistinctObjects "memref.distinct_objects",
    MemrefExpandShape "memref.expand_shape",
    MemrefExtractAlignedPointerAsIndex "memref.extract_aligned_pointer_as_index",
    MemrefExtractStridedMetadata "memref.extract_strided_metadata",
    MemrefGenericAtomicRmw "memref.generic_atomic_rmw",
    MemrefGetGlobal "memref.get_global",
    MemrefGlobal "memref.global",
    MemrefLoad "memref.load",
    MemrefMemorySpaceCast "memref.memory_space_cast",
    MemrefPrefetch "memref.prefetch",
    MemrefRank "memref.rank",
    MemrefRealloc "memref.realloc",
    MemrefReinterpretCast "memref.reinterpret_cast": &["source", "offsets", "sizes", "strides"],
    MemrefReshape "memref.reshape",
    MemrefStore "memref.store",
    MemrefSubview "memref.subview": &["source", "offsets", "sizes", "strides"],
    MemrefTranspose "memref.transpose",
    MemrefView "memref.view",
    ScfCondition "scf.condition",
    ScfExecuteRegion "scf.execute_region",
    ScfFor "scf.for",
    ScfForall "scf.forall": &["dynamicLowerBound", "dynamicUpperBound", "dynamicStep", "outputs"],
    ScfForallInParallel "scf.forall.in_parallel",
    ScfIf "scf.if",
    ScfIndexSwitch "scf.index_switch",
    ScfParallel "scf.parallel": &["lowerBound", "upperBound", "step", "initVals"],
    ScfReduce "scf.reduce",
    ScfReduceReturn "scf.reduce.return",
    ScfWhile "scf.while",
    ScfYield "scf.yield",
    VectorPrint "vector.print",
}
