//! FL-37: a `.mod` file spells a conversion as `int(n,kind=8)`, even where `int` is the name of a variable.

use bstr::ByteSlice;

use super::lexer::is_name_byte;

/// Ends the first line of a `.mod` file, before the checksum of the other lines.
const CHECKSUM_PREFIX: &str = "!mod$ v1 sum:";

/// Repairs the `.mod` files of one compilation, in any order.
pub fn repair_conversions(modules: &mut [Vec<u8>]) {
    // A module records the checksums of those that it uses, so a repair changes its users too.
    let mut changed_checksums = Vec::new();
    loop {
        let change_count = changed_checksums.len();
        modules.iter_mut().for_each(|module| repair_module_file(module, &mut changed_checksums));
        if changed_checksums.len() == change_count {
            return;
        }
    }
}

/// Applies `changed_checksums`, and adds the old and the new checksum of `module` if it changes.
fn repair_module_file(module: &mut Vec<u8>, changed_checksums: &mut Vec<(Vec<u8>, String)>) {
    let Some((header, body)) = module.split_once_str("\n") else { return };
    let Some((signature, old_checksum)) = header.split_once_str(CHECKSUM_PREFIX) else { return };
    let mut new_body = replace_shadowed_conversions(body);
    for (old, new) in changed_checksums.iter() {
        new_body = new_body.replace(old, new);
    }
    if new_body != body {
        let checksum = format!("{:016x}", compute_checksum(&new_body));
        changed_checksums.push((old_checksum.to_vec(), checksum.clone()));
        *module = [signature, CHECKSUM_PREFIX.as_bytes(), checksum.as_bytes(), b"\n", &new_body].concat();
    }
}

/// The 64-bit FNV-1a hash.
fn compute_checksum(text: &[u8]) -> u64 {
    text.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// Whether `line` declares or imports an entity with the name `int`.
fn declares_int(line: &[u8]) -> bool {
    let is_declaration = |index: usize| {
        (line[..index].ends_with(b"::") || line[..index].ends_with(b"only:"))
            && !line.get(index + "int".len()).is_some_and(|&next| is_name_byte(next))
    };
    !line.starts_with(b"intrinsic") && line.find_iter("int").any(is_declaration)
}

fn opens_procedure(line: &[u8]) -> bool {
    !line.contains_str("::") && (line.contains_str("subroutine ") || line.contains_str("function "))
}

fn replace_shadowed_conversions(body: &[u8]) -> Vec<u8> {
    let mut lines: Vec<_> = body.lines_with_terminator().map(Vec::from).collect();
    // The first line of each open scope, and whether the scope declares `int`.
    let mut scopes = vec![(0, false)];
    for index in 0..lines.len() {
        if opens_procedure(&lines[index]) {
            scopes.push((index, false));
        } else if lines[index] == b"end\n" {
            if let Some((start, true)) = scopes.pop() {
                lines[start..index].iter_mut().for_each(replace_conversions);
            }
        } else if let Some((_, is_shadowed)) = scopes.last_mut() {
            *is_shadowed |= declares_int(&lines[index]);
        }
    }
    lines.concat()
}

/// Replaces each `int(n,kind=8)` by `(n+0_8)`. Where `int` is shadowed, only flang converts, and only integers.
fn replace_conversions(line: &mut Vec<u8>) {
    for start in line.rfind_iter("int(").collect::<Vec<_>>() {
        let open = start + "int".len();
        let mut depth = 0;
        let length = line[open..].iter().position(|&byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        });
        if !line[..start].last().is_some_and(|&previous| is_name_byte(previous))
            && let Some(length) = length
            && let Some((operand, kind)) = line[open..open + length].rsplit_once_str(",kind=")
            && kind.iter().all(u8::is_ascii_digit)
        {
            let sum = [operand, b"+0_", kind].concat();
            line.splice(start..open + length, sum);
        }
    }
}
