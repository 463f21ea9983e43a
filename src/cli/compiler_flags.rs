//! The flags that are passed to the compiler. Their order matters, and clap's derive macro would lose it.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

struct FlagDefinition {
    id: &'static str,
    short: char,
    /// The prefix of the value on the compiler's command line.
    prefix: &'static str,
    value_name: &'static str,
    help: &'static str,
}

const DEFINITIONS: [FlagDefinition; 4] = [
    FlagDefinition {
        id: "define",
        short: 'D',
        prefix: "-D",
        value_name: "NAME[=VALUE]",
        help: "Define a preprocessor macro",
    },
    FlagDefinition {
        id: "undefine",
        short: 'U',
        prefix: "-U",
        value_name: "NAME",
        help: "Undefine a preprocessor macro",
    },
    FlagDefinition {
        id: "feature",
        short: 'f',
        prefix: "-f",
        value_name: "FLAG",
        help: "Give the compiler one of its -f flags, as in -fdefault-real-8",
    },
    FlagDefinition {
        id: "other",
        short: 'X',
        prefix: "",
        value_name: "FLAG",
        help: "Give any flag to `flang -fc1` or clang, as in -X -cpp or -X -std=c++20",
    },
];

/// In command-line order.
pub struct CompilerFlags(pub Vec<String>);

impl Args for CompilerFlags {
    fn augment_args(command: Command) -> Command {
        command.args(DEFINITIONS.map(|flag| {
            let argument = Arg::new(flag.id).short(flag.short).value_name(flag.value_name).help(flag.help);
            argument.action(ArgAction::Append).allow_hyphen_values(flag.prefix.is_empty())
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for CompilerFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut indexed_flags = Vec::new();
        for flag in DEFINITIONS {
            let indices = matches.indices_of(flag.id).into_iter().flatten();
            for (index, value) in indices.zip(matches.get_many::<String>(flag.id).into_iter().flatten()) {
                indexed_flags.push((index, format!("{}{value}", flag.prefix)));
            }
        }
        indexed_flags.sort();
        Ok(Self(indexed_flags.into_iter().map(|(_, flag)| flag).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
