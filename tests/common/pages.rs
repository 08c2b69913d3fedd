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
