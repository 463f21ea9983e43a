//! Generates the statements, the subscripts and the expressions of loop bodies.

use std::fmt::Write;

use super::{ARRAY_PADDING, ARRAYS, LoopGenerator, SCALARS};

impl LoopGenerator<'_> {
    pub fn emit_body(&mut self) {
        for _ in 0..=self.choices.choose_index(3) {
            self.emit_statement();
        }
    }

    fn emit_statement(&mut self) {
        let (ty, suffix) = self.ty;
        let array = self.format_array_type();
        let is_max_depth = self.indices.len() > 2;
        match self.choices.choose_index(if is_max_depth { 7 } else { 13 }) {
            0..3 => {
                let target = if self.should_inject_fault() {
                    self.choose_element(&ARRAYS)
                } else {
                    self.choose_element(&ARRAYS[..2])
                };
                let value = self.emit_expression(2);
                let subscript = self.emit_subscript(false);
                emit_line!(self, "memref.store {value}, {target}[{subscript}] : {array}");
            }
            3 => {
                let scalar = self.scalars[0].clone();
                let value = self.emit_expression(1);
                self.emit_accumulation(&format!("{scalar}[] : memref<{ty}>"), &value);
            }
            4 => {
                let value = self.emit_expression(1);
                let subscript = self.emit_subscript(true);
                match self.is_on_device && !self.should_inject_fault() {
                    true => {
                        let old = emit_value!(
                            self,
                            "memref.atomic_rmw add{suffix} {value}, %b[{subscript}] : ({ty}, {array}) -> {ty}"
                        );
                        if self.sample_bool() {
                            let subscript = self.emit_subscript(false);
                            emit_line!(self, "memref.store {old}, %a[{subscript}] : {array}");
                        }
                    }
                    false => self.emit_accumulation(&format!("%b[{subscript}] : {array}"), &value),
                }
            }
            5 => {
                let value = self.emit_expression(1);
                emit_line!(self, "memref.store {value}, %t[] : memref<{ty}>");
                let reloaded = emit_value!(self, "memref.load %t[] : memref<{ty}>");
                let subscript = self.emit_subscript(false);
                emit_line!(self, "memref.store {reloaded}, %a[{subscript}] : {array}");
            }
            6 if self.is_on_device => {
                if let Some(local) = self.local.clone() {
                    let value = self.emit_expression(1);
                    let subscript = self.emit_bounded_index(4);
                    emit_line!(self, "memref.store {value}, {local}[{subscript}] : memref<4x{ty}>");
                }
            }
            6 => {
                let step = self.emit_number();
                self.emit_accumulation(&format!("%u[] : memref<{ty}>"), &step);
            }
            7 | 8 => {
                let a = self.emit_expression(1);
                let b = self.emit_expression(1);
                let index = self.indices[0].clone();
                let condition = emit_value!(
                    self,
                    "arith.cmp{suffix} {}, {a}, {b} : {ty}",
                    if suffix == 'f' { "olt" } else { "slt" }
                );
                emit_line!(self, "scf.if {condition} {{");
                self.with_loop_index(index.clone(), Self::emit_body);
                emit_line!(self, "}} else {{");
                if self.should_inject_fault() {
                    self.emit_print(&a);
                }
                self.with_loop_index(index, Self::emit_statement);
                emit_line!(self, "}}");
            }
            9 if self.is_on_device && self.sample_bool() => {
                let count = self.choose_element(&[2, 2, 7]);
                self.emit_independent_loop(&[count], "", true, Self::emit_body);
            }
            9 => {
                let end = if self.sample_bool() { self.emit_index(3) } else { self.emit_bounded_index(4) };
                self.emit_for_loop(&end, Self::emit_body);
            }
            10 => {
                let start = self.emit_index(0);
                let end = self.emit_bounded_index(3);
                let one = self.emit_index(1);
                let [before, index] = [(); 2].map(|()| self.allocate_name());
                emit_value!(self, "scf.while ({before} = {start}) : (index) -> index {{");
                let condition = emit_value!(self, "arith.cmpi slt, {before}, {end} : index");
                emit_line!(self, "scf.condition({condition}) {before} : index\n}} do {{\n^bb0({index}: index):");
                self.with_loop_index(index.clone(), Self::emit_body);
                let next = emit_value!(self, "arith.addi {index}, {one} : index");
                emit_line!(self, "scf.yield {next} : index\n}}");
            }
            _ => {
                let local = emit_value!(self, "memref.alloca() : memref<4x{ty}>");
                let initialized_count = if self.should_inject_fault() { 3 } else { 4 };
                self.emit_counted_loop(initialized_count, |generator| {
                    let value = generator.emit_expression(1);
                    emit_line!(
                        generator,
                        "memref.store {value}, {local}[{}] : memref<4x{ty}>",
                        generator.indices[generator.indices.len() - 1]
                    );
                });
                self.local = Some(local);
            }
        }
    }

    fn emit_accumulation(&mut self, operand: &str, value: &str) {
        let old = emit_value!(self, "memref.load {operand}");
        let new = emit_value!(self, "arith.add{} {old}, {value} : {}", self.ty.1, self.ty.0);
        emit_line!(self, "memref.store {new}, {operand}");
    }

    /// Emits a pseudo-random index in `0..limit`.
    fn emit_bounded_index(&mut self, limit: usize) -> String {
        let factor = self.choose_element(&[1, 5, 11]);
        let index = self.choose_loop_index();
        let factor = self.emit_index(factor);
        let limit = self.emit_index(limit);
        let product = emit_value!(self, "arith.muli {index}, {factor} : index");
        let remainder = self.choose_element(&["remui", "remsi"]);
        emit_value!(self, "arith.{remainder} {product}, {limit} : index")
    }

    /// Emits a subscript. Unless `allows_conflict`, it is usually unique to the outermost iteration.
    fn emit_subscript(&mut self, allows_conflict: bool) -> String {
        let outer_index = self.indices[0].clone();
        if !allows_conflict && !self.should_inject_fault() {
            // Gives each iteration of a two-trip inner loop a distinct element.
            let Some(inner) = self.indices.get(1).cloned().filter(|_| self.uses_paired_subscripts) else {
                return outer_index;
            };
            let two = self.emit_index(2);
            let even = emit_value!(self, "arith.muli {outer_index}, {two} : index");
            let odd = emit_value!(self, "arith.remui {inner}, {two} : index");
            let odd = if inner == outer_index { self.emit_index(0) } else { odd };
            return emit_value!(self, "arith.addi {even}, {odd} : index");
        }
        let small = self.choices.choose_index(3);
        let large = 2 * self.trip_count + ARRAY_PADDING - usize::from(!self.should_inject_fault());
        let small = self.emit_index(small);
        let large = self.emit_index(large);
        let inner = self.choose_loop_index();
        match self.choices.choose_index(6) {
            0 => small,
            1 => emit_value!(self, "arith.addi {outer_index}, {small} : index"),
            2 => emit_value!(self, "arith.addi {outer_index}, {inner} : index"),
            3 => emit_value!(self, "arith.subi {large}, {outer_index} : index"),
            4 => self.emit_bounded_index(self.trip_count + 1),
            _ => self.emit_bounded_index(7),
        }
    }

    pub fn emit_converted_index(&mut self) -> String {
        let index = self.emit_bounded_index(13);
        let integer = emit_value!(self, "arith.index_cast {index} : index to i32");
        if self.ty.1 == 'f' { emit_value!(self, "arith.sitofp {integer} : i32 to f64") } else { integer }
    }

    fn emit_expression(&mut self, depth: usize) -> String {
        let (ty, suffix) = self.ty;
        let array = self.format_array_type();
        match (self.choices.choose_index(7 + 4 * depth), self.local.clone()) {
            (0, _) => self.emit_number(),
            (1, _) => self.emit_converted_index(),
            (2, _) => {
                let scalar = if self.should_inject_fault() {
                    self.choose_element(&self.scalars.clone())
                } else {
                    SCALARS[2].into()
                };
                emit_value!(self, "memref.load {scalar}[] : memref<{ty}>")
            }
            (3 | 4, Some(local)) => {
                let subscript = self.emit_bounded_index(4);
                emit_value!(self, "memref.load {local}[{subscript}] : memref<4x{ty}>")
            }
            (3..7, _) => {
                let source = self.choose_element(&ARRAYS);
                let subscript = self.emit_subscript(ARRAYS[2..].contains(&source));
                emit_value!(self, "memref.load {source}[{subscript}] : {array}")
            }
            _ => {
                let a = self.emit_expression(depth - 1);
                let b = self.emit_expression(depth - 1);
                let other = match suffix {
                    'f' => "maxnumf".into(),
                    _ => if self.should_inject_fault() { "divsi" } else { "maxsi" }.to_owned(),
                };
                let operation = self.choose_element(&[
                    format!("add{suffix}"),
                    format!("sub{suffix}"),
                    format!("mul{suffix}"),
                    other,
                ]);
                emit_value!(self, "arith.{operation} {a}, {b} : {ty}")
            }
        }
    }
}
