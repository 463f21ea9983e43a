//! Generates random loops, valid and invalid, for differential testing of the optimizer and the batched evaluator.

use std::fmt::Write;
use std::io;

use super::choices::ChoiceSource;
use crate::interpreter::Options;
use crate::ir::Module;
use crate::report::{Report, ReportContext, SourceFiles};
use crate::runtime::Environment;
use crate::{ir, syntax};

const FILE_NAME: &str = "loops.mlir";
const ARRAYS: [&str; 4] = ["%a", "%b", "%c", "%d"];
const SCALARS: [&str; 3] = ["%s", "%t", "%u"];
/// Each array has `2 * trip_count + ARRAY_PADDING` elements.
const ARRAY_PADDING: usize = 16;

/// Runs the program that `choices` select with and without optimization and batching.
///
/// Returns the number of batched iterations, or else the program and the results that differ.
pub fn compare_execution_modes(choices: &mut dyn ChoiceSource) -> Result<u64, String> {
    let text = LoopGenerator::new(choices).generate_program();
    let mut module = Module::default();
    let mut sources = SourceFiles::new(&[]);
    syntax::parse_module(&mut module, FILE_NAME, text.as_bytes()).map_err(|error| format!("{text}\n{error:?}"))?;
    ir::verify(&module, None).map_err(|error| format!("{text}\n{error:?}"))?;
    sources.add_ir(FILE_NAME, text.clone().into_bytes());
    let run_mode = |optimize, batching| {
        let mut stdout = Vec::new();
        let environment = Environment {
            arguments: Vec::new(),
            directory: Default::default(),
            stdin: &mut io::empty(),
            stdout: &mut stdout,
            stderr: &mut io::sink(),
        };
        let outcome = crate::driver::run_module(
            &module,
            &Options { batching, optimize, ..Options::default() },
            environment,
            &mut (),
        );
        let report = Report::new(ReportContext { sites: &*outcome.sites, sources: &sources }, &outcome, &[]);
        ((report, String::from_utf8_lossy_owned(stdout)), outcome.batched_iterations)
    };
    let (batched, iterations) = run_mode(true, true);
    let (scalar, _) = run_mode(true, false);
    let (reference, _) = run_mode(false, false);
    for (mode, result) in [("batched", batched), ("scalar", scalar)] {
        if result != reference {
            return Err(format!("{text}\n{mode}: {result:#?}\nreference: {reference:#?}"));
        }
    }
    Ok(iterations)
}

struct LoopGenerator<'c> {
    choices: &'c mut dyn ChoiceSource,
    text: String,
    value_count: usize,
    trip_count: usize,
    /// `Some` if each outermost loop is a nest, whose points have indices below `trip_count`.
    grid: Option<grid::Grid>,
    /// The row and the column of the enclosing nest.
    grid_indices: Vec<String>,
    /// `i32` or `f64`, with the suffix of its `arith` operations.
    ty: (&'static str, char),
    /// The percentage of choices that may be invalid or unbatchable.
    fault_percentage: usize,
    /// The indices of the enclosing loops, and the SSA names of the scalars inside them.
    indices: Vec<String>,
    scalars: [String; 3],
    local: Option<String>,
    is_on_device: bool,
    uses_paired_subscripts: bool,
}

/// `emit_line!` appends a line. `emit_value!` appends an operation and returns the name of its result.
macro_rules! emit_line {
    ($generator:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($generator.text, "{line}").expect("writing to a string succeeds");
    }};
}
macro_rules! emit_value {
    ($generator:ident, $($format:tt)*) => {{
        let operation = format!($($format)*);
        let name = $generator.allocate_name();
        emit_line!($generator, "{name} = {operation}");
        name
    }};
}

mod body;
mod grid;

impl<'c> LoopGenerator<'c> {
    fn new(choices: &'c mut dyn ChoiceSource) -> Self {
        let grid = (choices.choose_index(3) == 2).then(|| grid::Grid::new(choices));
        Self {
            trip_count: match grid {
                Some(grid) => grid.count_indices(),
                None if choices.choose_index(6) == 5 => 250 + choices.choose_index(50),
                None => 16 + choices.choose_index(54),
            },
            grid,
            grid_indices: Vec::new(),
            ty: [("i32", 'i'), ("f64", 'f')][choices.choose_index(2)],
            fault_percentage: [0, 3, 10, 30][choices.choose_index(4)],
            uses_paired_subscripts: choices.choose_index(2) == 1,
            choices,
            text: String::new(),
            value_count: 0,
            indices: Vec::new(),
            scalars: SCALARS.map(String::from),
            local: None,
            is_on_device: false,
        }
    }

    fn allocate_name(&mut self) -> String {
        self.value_count += 1;
        format!("%v{}", self.value_count)
    }

    fn choose_element<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.choices.choose_index(options.len())].clone()
    }

    fn choose_loop_index(&mut self) -> String {
        self.choose_element(&[&self.indices[..], &self.grid_indices].concat())
    }

    fn sample_bool(&mut self) -> bool {
        self.choices.choose_index(2) == 1
    }

    fn should_inject_fault(&mut self) -> bool {
        self.choices.choose_index(100) + self.fault_percentage >= 100
    }

    fn format_array_type(&self) -> String {
        format!("memref<{}x{}>", 2 * self.trip_count + ARRAY_PADDING, self.ty.0)
    }

    fn emit_index(&mut self, value: usize) -> String {
        emit_value!(self, "arith.constant {value} : index")
    }

    fn emit_number(&mut self) -> String {
        let value = self.choices.choose_index(7);
        if self.ty.1 == 'f' {
            emit_value!(self, "arith.constant 0.{value} : f64")
        } else {
            emit_value!(self, "arith.constant {value} : i32")
        }
    }

    fn generate_program(mut self) -> String {
        let (ty, suffix) = self.ty;
        let array = self.format_array_type();
        let len = 2 * self.trip_count + ARRAY_PADDING;
        emit_line!(
            self,
            "acc.reduction.recipe @sum : memref<{ty}> reduction_operator <add> init {{\n^bb0(%x: memref<{ty}>):"
        );
        let zero = emit_value!(self, "arith.constant {} : {ty}", if suffix == 'f' { "0.0" } else { "0" });
        emit_line!(
            self,
            "%y = memref.alloca() : memref<{ty}>\nmemref.store {zero}, %y[] : memref<{ty}>\nacc.yield %y : memref<{ty}>"
        );
        emit_line!(
            self,
            "}} combiner {{\n^bb0(%x: memref<{ty}>, %y: memref<{ty}>):\n%p = memref.load %x[] : memref<{ty}>"
        );
        emit_line!(self, "%q = memref.load %y[] : memref<{ty}>\n%r = arith.add{suffix} %p, %q : {ty}");
        emit_line!(self, "memref.store %r, %x[] : memref<{ty}>\nacc.yield %x : memref<{ty}>\n}}\nfunc.func @main() {{");
        for scalar in SCALARS {
            emit_line!(self, "{scalar} = memref.alloca() : memref<{ty}>");
            if !self.should_inject_fault() {
                let value = self.emit_number();
                emit_line!(self, "memref.store {value}, {scalar}[] : memref<{ty}>");
            }
        }
        for name in ARRAYS {
            emit_line!(self, "{name} = memref.alloc() : {array}");
            let initialized_count = if self.should_inject_fault() { self.trip_count / 2 } else { len };
            self.emit_counted_loop(initialized_count, |generator| {
                let value = generator.emit_converted_index();
                let subscript = generator.indices[0].clone();
                emit_line!(generator, "memref.store {value}, {name}[{subscript}] : {array}");
            });
        }
        for name in ARRAYS {
            if self.should_inject_fault() {
                let entry = emit_value!(self, "acc.copyin varPtr({name} : {array}) -> {array} {{structured = false}}");
                emit_line!(self, "acc.enter_data dataOperands({entry} : {array})");
            }
        }
        for _ in 0..=self.choices.choose_index(3) {
            if self.sample_bool() { self.emit_kernel() } else { self.emit_sequential_nest() }
        }
        emit_line!(self, "acc.wait");
        for name in ARRAYS {
            self.emit_counted_loop(len, |generator| {
                let value = emit_value!(generator, "memref.load {name}[{}] : {array}", generator.indices[0]);
                generator.emit_print(&value);
            });
        }
        for scalar in SCALARS {
            let value = emit_value!(self, "memref.load {scalar}[] : memref<{ty}>");
            self.emit_print(&value);
        }
        emit_line!(self, "return\n}}");
        self.text
    }

    /// Prints the exact bit pattern of `value`.
    fn emit_print(&mut self, value: &str) {
        let (bits, ty) = if self.ty.1 == 'f' {
            (emit_value!(self, "arith.bitcast {value} : f64 to i64"), "i64")
        } else {
            (value.into(), "i32")
        };
        emit_line!(self, "vector.print {bits} : {ty}");
    }

    fn with_loop_index(&mut self, index: String, body: impl FnOnce(&mut Self)) {
        let local = self.local.clone();
        self.indices.push(index);
        body(self);
        self.indices.pop();
        self.local = local;
    }

    fn emit_counted_loop(&mut self, count: usize, body: impl FnOnce(&mut Self)) {
        let end = self.emit_index(count);
        self.emit_for_loop(&end, body);
    }

    fn emit_for_loop(&mut self, end: &str, body: impl FnOnce(&mut Self)) {
        let start = self.emit_index(0);
        let step = self.emit_index(1);
        let index = self.allocate_name();
        emit_line!(self, "scf.for {index} = {start} to {end} step {step} {{");
        self.with_loop_index(index, body);
        emit_line!(self, "}}");
    }

    fn emit_kernel(&mut self) {
        let queue = self.choices.choose_index(2);
        let gangs = self.choose_element(&[1, 1, 3]);
        let [queue, gangs] = [queue, gangs].map(|number| emit_value!(self, "arith.constant {number} : i32"));
        let queue = if self.should_inject_fault() { format!("async({queue} : i32)") } else { String::new() };
        let sized_construct = format!("acc.parallel num_gangs({{{gangs} : i32}})");
        let construct = self.choose_element(&["acc.kernels", "acc.parallel", &sized_construct]);
        emit_line!(self, "{construct} {queue} {{");
        self.is_on_device = true;
        let static_size = self.choose_element(&[1, 1, 4]);
        let static_size = emit_value!(self, "arith.constant {static_size} : i32");
        let is_static = self.sample_bool();
        let gang_clause = if is_static { format!("gang({{static={static_size} : i32}})") } else { String::new() };
        for _ in 0..self.choose_element(&[1, 1, 2, 3]) {
            if self.should_inject_fault() {
                // Gang-redundant code.
                self.emit_sequential_nest();
            } else {
                self.emit_independent_nest(&gang_clause);
            }
        }
        self.is_on_device = false;
        emit_line!(self, "{}\n}}", if construct == "acc.kernels" { "acc.terminator" } else { "acc.yield" });
    }

    /// Emits one collapsed loop for each of `counts`. If it `has_reduction`, the clause is missing only as a fault.
    fn emit_independent_loop(
        &mut self,
        counts: &[usize],
        level_clause: &str,
        has_reduction: bool,
        body: impl FnOnce(&mut Self),
    ) {
        let ty = self.ty.0;
        let scalars = self.scalars.clone();
        let mut clauses = String::new();
        if has_reduction && !self.should_inject_fault() {
            self.scalars[0] =
                emit_value!(self, "acc.reduction varPtr({} : memref<{ty}>) recipe(@sum) -> memref<{ty}>", scalars[0]);
            clauses = format!("reduction({} : memref<{ty}>)", self.scalars[0]);
        }
        let start = self.emit_index(0);
        let step = self.emit_index(1);
        let ends: Vec<_> = counts.iter().map(|&count| self.emit_index(count)).collect();
        let mut indices: Vec<_> = counts.iter().map(|_| self.allocate_name()).collect();
        let arguments = indices.iter().map(|index| format!("{index} : index")).collect::<Vec<_>>().join(", ");
        let types = vec!["index"; counts.len()].join(", ");
        let [starts, ends, steps] = [vec![start; counts.len()], ends, vec![step; counts.len()]]
            .map(|values| format!("({} : {types})", values.join(", ")));
        emit_line!(self, "acc.loop {level_clause} {clauses} control({arguments}) = {starts} to {ends} step {steps} {{");
        let depth = self.indices.len();
        let innermost = indices.pop().expect("`counts` is not empty");
        self.indices.extend(indices);
        self.with_loop_index(innermost, body);
        self.indices.truncate(depth);
        emit_line!(self, "acc.yield\n}} attributes {{independent = [#acc.device_type<none>]}}");
        self.scalars = scalars;
    }
}
