//! The examples in a page of the manual.

use super::{Sandbox, read, repository};

pub struct Block {
    /// What follows the opening fence.
    pub info: String,
    pub text: String,
}

pub fn blocks(page: &str) -> Vec<Block> {
    let text = read(repository(page));
    let fenced = text.split("\n```").skip(1).step_by(2);
    let split = fenced.map(|block| block.split_once('\n').unwrap());
    split.map(|(info, text)| Block { info: info.to_owned(), text: format!("{text}\n") }).collect()
}

impl Block {
    /// The file that the block is the contents of.
    pub fn title(&self) -> Option<&str> {
        self.info.split('"').nth(1)
    }
}

/// Writes each titled block to its file.
pub fn write_files(page: &str, sandbox: &Sandbox) {
    for block in blocks(page) {
        block.title().inspect(|path| sandbox.write(path, &block.text));
    }
}

/// Goes down a page as a reader would, and returns the number of commands that were run.
///
/// A block with a `title` is written to that file. In a `console` block each `$` line is run, and
/// what follows must be what it prints; a last line of `...` stands for the rest.
pub fn follow(page: &str, sandbox: &Sandbox, is_run: fn(&str) -> bool) -> usize {
    let mut commands = 0;
    for block in blocks(page) {
        block.title().inspect(|path| sandbox.write(path, &block.text));
        let text = format!("\n{}", block.text.trim_end());
        let steps =
            text.split("\n$ ").skip(1).map(|step| step.split_once('\n').unwrap_or((step, "")));
        for (command, shown) in
            steps.filter(|(command, _)| block.info == "console" && is_run(command))
        {
            let run = sandbox.shell(command);
            let printed = run.both();
            match shown.strip_suffix("...") {
                Some(start) => assert!(printed.starts_with(start), "{page}: {command}\n{printed}"),
                None => assert!(printed.trim_end() == shown, "{page}: {command}\n{printed}"),
            }
            assert!(run.code == Some(0) || !shown.is_empty(), "{page}: {command}");
            commands += 1;
        }
    }
    commands
}

/// The short help of a command and of each command below it, with their names.
pub fn help_texts(command: &str) -> Vec<(String, String)> {
    let help = Sandbox::new().run(&format!("{command} -h")).ok().stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap_or_default().lines();
    let names = listed.map_while(|line| line.split_whitespace().next());
    let below = names
        .filter(|name| *name != "help")
        .flat_map(|name| help_texts(format!("{command} {name}").trim()));
    [(command.to_owned(), help.clone())].into_iter().chain(below).collect()
}
