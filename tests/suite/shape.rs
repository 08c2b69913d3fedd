//! The direction of imports, and who may touch the outside.

use std::path::PathBuf;

use crate::common::*;

/// Each may import from those in the groups before its own.
const LAYERS: [&[&str]; 13] = [
    &["diagnostic"],
    &["yaml"],
    &["model"],
    &["input"],
    &["plan"],
    &["check"],
    &["render"],
    &["cluster"],
    &["diff"],
    &["export", "import", "verify"],
    &["workspace"],
    &["store"],
    &["cli"],
];
const OUTER: [&str; 2] = ["store", "cli"];

fn rust_files(path: PathBuf) -> Vec<PathBuf> {
    match path.is_dir() {
        true => entries(path).into_iter().flat_map(rust_files).collect(),
        false => Vec::from_iter(path.extension().is_some_and(|it| it == "rs").then_some(path)),
    }
}

/// Each line of code in a module, less comments and tests, with its file.
fn code(module: &str) -> Vec<(String, String)> {
    let files = rust_files(repository("src").join(module));
    let lines = files.iter().filter(|path| !path.ends_with("tests.rs")).flat_map(|path| {
        let text = read(path);
        let lines = text.split("\n#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = lines.filter(|line| !line.trim_start().starts_with("//"));
        Vec::from_iter(code.map(|line| (path.display().to_string(), line.to_owned())))
    });
    let lines: Vec<_> = lines.collect();
    assert!(!lines.is_empty(), "{module}");
    lines
}

#[test]
fn every_file_is_in_a_layer() {
    let found = entries(repository("src")).into_iter();
    let mut expected = [LAYERS.concat(), vec!["lib.rs", "main.rs"]].concat();
    expected.sort_unstable();
    assert_eq!(
        Vec::from_iter(found.map(|it| it.file_name().unwrap().display().to_string())),
        expected
    );
}

#[test]
fn a_module_imports_only_from_those_above_it() {
    for (depth, group) in LAYERS.iter().enumerate() {
        for module in *group {
            let allowed = [LAYERS[..depth].concat(), vec![module]].concat();
            for (file, line) in code(module) {
                assert!(!line.contains("super::super::"), "{file}: {line}");
                for path in line.split("crate::").skip(1) {
                    let named = path.split(|c: char| !c.is_ascii_lowercase()).next().unwrap();
                    assert!(allowed.contains(&named), "{file}: {line}");
                }
            }
        }
    }
}

#[test]
fn only_the_outer_layer_touches_files_the_clock_or_the_environment_and_none_a_socket() {
    let sockets = ["TcpStream", "TcpListener", "UdpSocket", "ToSocketAddrs", "UnixStream"];
    let outside = [
        "fs::",
        "std::fs",
        "env::",
        "std::env",
        "process::",
        "std::time",
        "::now",
        "stdin()",
        "stdout()",
        "stderr()",
        "print!",
        "println!",
        "walkdir",
        ".exists()",
        ".is_dir()",
        ".is_file()",
        ".is_symlink()",
        "metadata()",
        ".canonicalize()",
        ".read_dir()",
        ".read_link()",
        "feature =",
    ];
    // An item may be for the command line alone, but none has a second form for the library.
    let cli_only =
        [r#"#[cfg(feature = "cli")]"#, r#"#[cfg_attr(not(feature = "cli"), allow(dead_code))]"#];
    for module in LAYERS.concat() {
        let barred = [&sockets[..], if OUTER.contains(&module) { &[] } else { &outside }].concat();
        for (file, line) in
            code(module).into_iter().filter(|(_, line)| !cli_only.contains(&line.trim()))
        {
            assert!(
                !barred.iter().chain(&["dead_code"]).any(|it| line.contains(it)),
                "{file}: {line}"
            );
        }
    }
}

#[test]
fn no_message_of_the_core_names_a_flag_or_a_command() {
    for module in LAYERS.concat().into_iter().filter(|it| !OUTER.contains(it)) {
        // Only the command line asks for steps, so theirs may.
        for (file, mut line) in
            code(module).into_iter().filter(|(file, _)| !file.contains("runbook"))
        {
            // A note of drift, which only the command line asks for too, leads to those steps.
            if file.ends_with("facts.rs") {
                line = line.replace("`--replace-lagging`", "");
            }
            let has_flag = line
                .split("`-")
                .skip(1)
                .any(|it| it.trim_start_matches('-').starts_with(char::is_alphabetic));
            assert!(!has_flag && !line.contains("`capvgen "), "{file}: {line}");
        }
    }
}

#[test]
fn day_two_reads_types_and_never_picks_at_json() {
    for (file, line) in ["cluster", "diff", "import", "verify"].into_iter().flat_map(code) {
        assert!(!line.contains("json!") && !line.contains(".pointer"), "{file}: {line}");
    }
}

/// The words of each `super::…` path in a text, with those between its braces.
fn imported_from_parent(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let paths = text.split("super::").skip(1).map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap(),
        None => rest.split(|c| !is_word(c)).next().unwrap(),
    });
    let words = paths.flat_map(|path| path.split(move |c| !is_word(c)));
    words.filter(|word| !word.is_empty()).collect()
}

#[test]
fn no_two_files_of_a_folder_import_each_other() {
    let mut imports = std::collections::BTreeSet::new();
    for file in rust_files(repository("src")) {
        let Ok(parent) = std::fs::read_to_string(file.with_file_name("mod.rs")) else { continue };
        // A name that the folder exports again stands for the file that it comes from.
        let home_of = |name: &str| {
            let mut exports = parent.split(';').filter_map(|item| item.split_once("pub use "));
            exports.find_map(|(_, path)| {
                let (module, names) = path.split_once("::")?;
                names.split([',', '{', '}']).any(|listed| listed.trim() == name).then_some(module)
            })
        };
        let text = read(&file);
        for name in imported_from_parent(text.split("#[cfg(test)]").next().unwrap()) {
            let other = file.with_file_name(format!("{}.rs", home_of(name).unwrap_or(name)));
            if other.exists() && other != file {
                imports.insert((file.clone(), other));
            }
        }
    }
    assert!(imports.len() > 100, "{}", imports.len());
    for (one, other) in &imports {
        assert!(!imports.contains(&(other.clone(), one.clone())), "{one:?} and {other:?}");
    }
}
