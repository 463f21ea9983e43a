//! The custom form of every operation, in the notation of [`super::format`].

mod acc;
mod acc_codegen;
mod affine;
mod arith;
mod clauses;
mod common;
mod control;
mod fir;
mod fir_control;
mod hlfir;
mod linalg;
mod llvm;
mod memref;
mod vector;

use super::format::FormatDirective;
use crate::ir::OpKind;

/// The fragments of a description, which are concatenated.
type FormDescription = &'static [&'static str];

pub(super) fn get_form_description(kind: OpKind) -> Option<FormDescription> {
    let dialects = [
        acc::get_form,
        acc_codegen::get_form,
        affine::get_form,
        arith::get_form,
        control::get_form,
        fir::get_form,
        fir_control::get_form,
        hlfir::get_form,
        linalg::get_form,
        llvm::get_form,
        memref::get_form,
        vector::get_form,
    ];
    dialects.iter().find_map(|form| form(kind))
}

/// The form of the alias `name` of `kind`.
pub(super) fn get_alias_form(name: &str, kind: OpKind) -> Option<FormDescription> {
    match name {
        "gpu.func" => Some(&["symbol() signature() [[ kernel=gpu.kernel ]] attributes() optional_body()"]),
        "vector.splat" => Some(&["%value attrs() : results()"]),
        _ if name.starts_with("llvm.") => llvm::get_alias_form(name, kind),
        _ => get_form_description(kind),
    }
}

pub(super) fn find_directive(name: &str) -> Option<&'static FormatDirective> {
    let tables = [
        acc::DIRECTIVES,
        acc_codegen::DIRECTIVES,
        affine::DIRECTIVES,
        arith::DIRECTIVES,
        clauses::DIRECTIVES,
        common::DIRECTIVES,
        control::DIRECTIVES,
        fir::DIRECTIVES,
        fir_control::DIRECTIVES,
        hlfir::DIRECTIVES,
        linalg::DIRECTIVES,
        llvm::DIRECTIVES,
        memref::DIRECTIVES,
        vector::DIRECTIVES,
    ];
    tables.into_iter().flatten().find(|directive| directive.name == name)
}
