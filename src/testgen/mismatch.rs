//! Describes how an implementation's behavior differs from the expected behavior.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// A short description that is identical for every program that triggers the same defect.
    pub symptom: String,
    /// The program's standard output.
    pub output: String,
    /// Standard error, or accsim's findings.
    pub messages: String,
}

impl Mismatch {
    pub const WRONG_OUTPUT: &str = "wrong output";
    pub const PANIC: &str = "accsim panicked";
    /// Starts each symptom of a pass that gives no valid IR.
    pub const PASS_FAILURE: &str = "the pass ";

    /// Returns a comment that describes the mismatch, one line for each element.
    pub fn format_summary(&self, expected_output: Option<&str>) -> Vec<String> {
        let mut lines = vec![format!("Symptom:  {}", abbreviate_text(&self.symptom))];
        if let Some(expected) = expected_output {
            lines.push(format!("Expected: {}", abbreviate_text(expected)));
            lines.push(format!("Printed:  {}", abbreviate_text(&self.output)));
        }
        if !self.messages.trim().is_empty() {
            lines.push(format!("Messages: {}", abbreviate_text(&self.messages)));
        }
        lines
    }

    pub fn is_pass_failure(&self) -> bool {
        self.symptom.starts_with(Self::PASS_FAILURE)
    }
}

/// Shortens `text` to one line that is safe inside a comment.
fn abbreviate_text(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    // In C, a backslash would continue the comment on the next line.
    let line: String =
        line.chars().filter(|&character| !character.is_control() && character != '\\').take(400).collect();
    if line.is_empty() { "nothing".into() } else { line }
}

/// Compares `output` with `expected`, ignoring whitespace differences and a byte order mark.
pub fn compare_output(expected: &str, output: String) -> Option<Mismatch> {
    if output.trim_prefix('\u{feff}').split_whitespace().eq(expected.split_whitespace()) {
        return None;
    }
    // Text from a program that prints only numbers is a crash message.
    let is_text = |line: &str| line.contains(char::is_alphabetic);
    let symptom = match output.lines().find(|line| is_text(line)).filter(|_| !is_text(expected)) {
        Some(message) => format!("crash: {}", mask_numbers(message)),
        None => Mismatch::WRONG_OUTPUT.into(),
    };
    Some(Mismatch { symptom, output, messages: String::new() })
}

/// Returns the symptom of a command that failed with `status` and wrote `stderr`.
pub(super) fn describe_crash(status: ExitStatus, stderr: &str) -> String {
    format!("crash: {}", describe_failure(status, stderr))
}

/// Returns the line of `stderr` that explains `status`, or else the status.
pub(super) fn describe_failure(status: ExitStatus, stderr: &str) -> String {
    let mut lines = stderr.lines().filter(|line| line.contains(char::is_alphabetic));
    // Compiler warnings may precede the error. gfortran's "Backtrace for this error" follows the actual message.
    let is_error = |line: &str| line.to_lowercase().contains("error") && !line.starts_with("Backtrace");
    let is_runtime_message = |line: &str| line.starts_with("libgomp:") || line.contains("signal");
    let message = lines.clone().find(|line| is_error(line) || is_runtime_message(line)).or_else(|| lines.next());
    match (message, status.signal()) {
        (Some(line), _) => mask_numbers(line),
        (None, Some(signal)) => format!("signal {signal}"),
        (None, None) => status.to_string(),
    }
}

/// Replaces the addresses, sizes and line numbers in `message` with `N`, so that duplicates compare equal.
pub fn mask_numbers(message: &str) -> String {
    let mut masked = String::new();
    for token in message.trim().split_inclusive(|character: char| !character.is_alphanumeric()) {
        if token.starts_with(|character: char| character.is_ascii_digit()) {
            masked.push('N');
            masked += token.trim_start_matches(char::is_alphanumeric);
        } else {
            masked += &token.replace(char::is_control, "");
        }
    }
    masked.chars().take(120).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crash_symptom_uses_the_error_and_skips_warnings() {
        let describe =
            |text: &str| describe_crash(ExitStatus::from_raw(1 << 8), &format!(":3:1: warning: ignoring 1\n{text}"));
        assert_eq!(describe("\nlibgomp: attach count underflow"), "crash: libgomp: attach count underflow");
        assert_eq!(describe("Got signal 11\nBacktrace for this error:"), "crash: Got signal N");
        assert_eq!(describe_crash(ExitStatus::from_raw(9), ""), "crash: signal 9");
    }

    #[test]
    fn output_comparison_ignores_whitespace() {
        let get_symptom = |output: &str| compare_output("1\n20\n", output.into()).map(|mismatch| mismatch.symptom);
        assert_eq!(get_symptom("\u{feff} 1\r\n20"), None);
        assert_eq!(get_symptom("1\n2\n0\n").unwrap(), "wrong output");
        assert_eq!(
            get_symptom("1\nlibgomp: [0x7ffe12,+24] is not mapped\n").unwrap(),
            "crash: libgomp: [N,+N] is not mapped"
        );
    }
}
