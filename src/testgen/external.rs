//! Builds and runs a test case with the user's shell command, and checks its output.

use std::io;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::mismatch::{Mismatch, compare_output, describe_crash};
use super::shell::{ScriptResult, run_script};

/// A shell command in which `$1` replaces each `{}`, so that the shell never parses the file name.
#[derive(Clone, Debug, PartialEq)]
pub struct ExternalTestCommand {
    script: String,
}

impl FromStr for ExternalTestCommand {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut script = String::new();
        let mut open_quote = None;
        let mut has_placeholder = false;
        let mut characters = text.chars().peekable();
        while let Some(character) = characters.next() {
            if character == '{' && characters.next_if_eq(&'}').is_some() {
                has_placeholder = true;
                script += match open_quote {
                    None => r#""${1}""#,
                    Some('"') => "${1}",
                    Some(_) => r#"'"${1}"'"#,
                };
                continue;
            }
            script.push(character);
            match (character, open_quote) {
                ('\\', None | Some('"')) => script.extend(characters.next()),
                ('"' | '\'', None) => open_quote = Some(character),
                _ if open_quote == Some(character) => open_quote = None,
                _ => {}
            }
        }
        has_placeholder.ok_or("the command needs `{}` as the placeholder for the source file")?;
        Ok(Self { script })
    }
}

impl ExternalTestCommand {
    /// Runs the command on a temporary file with the name `file_name` and the contents `source`.
    pub fn check_source(
        &self,
        file_name: &str,
        source: &str,
        expected_output: &str,
        timeout: Duration,
        interrupt: &AtomicBool,
    ) -> io::Result<Option<Mismatch>> {
        let ScriptResult { status, output, messages } =
            run_script(&self.script, file_name, source.as_bytes(), timeout, interrupt)?;
        Ok(match status {
            None => Some(Mismatch { symptom: "hang".into(), output, messages }),
            Some(status) if !status.success() => {
                Some(Mismatch { symptom: describe_crash(status, &messages.replace(file_name, "")), output, messages })
            }
            Some(_) => compare_output(expected_output, output).map(|mismatch| Mismatch { messages, ..mismatch }),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;
    use std::process::Command;

    use super::*;

    #[test]
    fn placeholder_expands_to_one_argument_in_any_quoting() {
        let command: ExternalTestCommand = r#"printf '<%s>' {} "{}.x" '{}' \"{} "'{}""#.parse().unwrap();
        let name = "a b;$(c)*";
        let output = Command::new("sh").args(["-c", &command.script, "sh", name]).output().unwrap().stdout;
        assert_eq!(String::from_utf8(output).unwrap(), format!("<{name}><{name}.x><{name}><\"{name}><'{name}>"));
        assert_matches!("gfortran".parse::<ExternalTestCommand>(), Err(_));
    }
}
