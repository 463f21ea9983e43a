//! Checks the manual against the product. `SNAPSHOTS=overwrite` updates its console blocks.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use strum::VariantArray;

use crate::project::{Project, get_repository_path};

const OPENING: &str = "```console\n";
const PROMPT: &str = "$ ";
/// Separates the output of one block from that of the next.
const SEPARATOR: &str = "\u{1e}";

fn list_pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(get_repository_path("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([get_repository_path("README.md")])
        .collect()
}

/// The page, with what the commands of its `console` blocks really print. They run in one shell, beside the examples.
fn replay_console_blocks(page: &str) -> String {
    let mut parts = page.split(OPENING);
    let introduction = parts.next().unwrap();
    let blocks: Vec<_> = parts.map(|part| part.split_once("```").unwrap()).collect();

    let examples = get_repository_path("examples");
    let mut script = format!("exec 2>&1; set +o pipefail; cp -r {} .\n", quote_for_shell(examples.to_str().unwrap()));
    // Echoes a command, and keeps the status of the one before for an `echo $?`.
    script += "show() { local status=$?; printf %s \"$1\"; return $status; }\n";
    for (block, _) in &blocks {
        for command in block.lines().filter_map(|line| line.strip_prefix(PROMPT)) {
            let built = command.replace("cargo run --release --", "accsim");
            script += &format!("show {}\n{built}\n", quote_for_shell(&format!("{PROMPT}{command}\n")));
        }
        script += &format!("show {SEPARATOR}\n");
    }

    let transcript = Project::new(&[]).run_shell(&script).stdout;
    let blocks = transcript.split(SEPARATOR).zip(blocks).map(|(real, (_, prose))| format!("{OPENING}{real}```{prose}"));
    introduction.to_owned() + &blocks.collect::<String>()
}

fn quote_for_shell(text: &str) -> String {
    shlex::try_quote(text).unwrap().into()
}

#[test]
fn console_blocks_match_command_output() {
    let pages = list_pages().into_iter().map(|path| (fs::read_to_string(&path).unwrap(), path));
    let pages: Vec<_> = pages.filter(|(text, _)| text.contains(OPENING)).collect();
    assert!(["README.md", "walkthrough.md"].iter().all(|name| pages.iter().any(|(_, path)| path.ends_with(name))));
    pages.par_iter().for_each(|(text, path)| {
        snapbox::assert_data_eq!(replay_console_blocks(text), snapbox::Data::read_from(path, None).raw());
    });
}

/// Returns the anchors that GitHub generates for the headings of `page`.
fn list_anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|character| character.is_alphanumeric() || " -_".contains(*character));
        kept.collect::<String>().trim().replace(' ', "-").to_lowercase()
    };
    fs::read_to_string(page).unwrap().lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn relative_links_resolve() {
    let mut broken = Vec::new();
    for page in list_pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists()
                || !(anchor.is_empty() || list_anchors(&target).iter().any(|known_anchor| known_anchor == anchor))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn readme_states_the_number_of_finding_kinds() {
    let claim = format!("There are {} [kinds of finding]", accsim::Kind::VARIANTS.len());
    assert!(fs::read_to_string(get_repository_path("README.md")).unwrap().contains(&claim));
}

#[test]
fn every_cited_rule_is_documented() {
    let ids = |files: &str| {
        let pattern = r"\b(PRES|REF|CL|ATT|MAP|DEC|HD|UPD|IF|IMP|ASY|EXE|DEV|ERR|AMB|OP|BND|GAP|FL)-[0-9]+";
        let command = format!("cd '{}' && grep -rhoE '{pattern}' {files}", get_repository_path("").display());
        Project::new(&[])
            .run_shell(&command)
            .assert_status(0)
            .stdout
            .lines()
            .map(str::to_owned)
            .collect::<BTreeSet<_>>()
    };
    let cited = ids("src sim docs tests");
    let defined = ids("docs/rules.md");
    assert_eq!(cited.difference(&defined).collect::<Vec<_>>(), [""; 0]);
}
