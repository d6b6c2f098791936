//! The manual keeps in step with the code.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use crate::support::{Run, Sandbox, repository};

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// The first group of each match.
fn all(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn pages() -> Vec<String> {
    let docs = fs::read_dir(repository().join("docs"))
        .unwrap()
        .map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    docs.filter(|path| path.ends_with(".md")).chain(["README.md".into(), "README.ja.md".into()]).collect()
}

fn commands(sandbox: &Sandbox) -> BTreeSet<String> {
    &all(r"(?m)^  ([a-z]+)  +[A-Z]", &sandbox.cts(&["--help"]).run().success()) - &["help".to_owned()].into()
}

#[test]
fn the_usage_page_lists_exactly_the_commands_and_their_flags() {
    let (sandbox, usage) = (Sandbox::new(), read("docs/usage.md"));
    assert_eq!(all(r"`cts ([a-z]+)", &usage), commands(&sandbox));
    for command in commands(&sandbox) {
        let help = sandbox.cts(&[&command, "--help"]).run().success();
        let flags = &all(r"(?m)^ +(?:-\w, )?--([a-z-]+)", &help) - &["help".to_owned(), "client".to_owned()].into();
        let documented = all(&format!("`cts {command}\\b([^`]*)`"), &usage).into_iter().collect::<String>();
        assert_eq!(all("--([a-z-]+)", &documented), flags, "{command}");
        assert!(help.contains("Example"), "{command}");
    }
}

#[test]
fn every_page_names_only_real_commands_options_and_files() {
    let internal = ["sync".to_owned()].into();
    let (commands, options) = (&commands(&Sandbox::new()) | &internal, all("(@cts_[a-z_]+)", &read("docs/options.md")));
    for page in pages() {
        let text = read(&page);
        assert_eq!(&all("`cts ([a-z]+)", &text) - &commands, BTreeSet::new(), "{page}");
        assert_eq!(&all("(@cts_[a-z_]*[a-z])\\b", &text) - &options, BTreeSet::new(), "{page}");
        for link in all(r"\]\(([^)#]+)", &text) {
            assert!(repository().join(&page).with_file_name(&link).exists(), "{page}: {link}");
        }
    }
}

#[test]
fn the_options_page_lists_exactly_the_options_and_their_defaults() {
    let pairs = |pattern: &str, text: &str| -> BTreeSet<_> {
        Regex::new(pattern).unwrap().captures_iter(text).map(|found| format!("{}={}", &found[1], &found[2])).collect()
    };
    let in_code = pairs(r#"\("(\w+)", Kind::\w+, "(.*)"\)"#, &read("src/tmux/options.rs"));
    assert_eq!(pairs(r"(?m)^\| `@cts_(\w+)` \| `?([^`| ]*)`? ?\|", &read("docs/options.md")), in_code);
    assert!(in_code.len() > 10);
}

#[test]
fn the_scripting_page_lists_exactly_the_fields_of_a_row() {
    let sandbox = Sandbox::new();
    let row = sandbox.launch("api").start().row();
    let first_column = all(r"(?m)^\| (`[^|]*)", &read("docs/scripting.md")).into_iter().collect::<String>();
    assert_eq!(all(r"`(\w+)`", &first_column), row.as_object().unwrap().keys().cloned().collect());
}
