//! The git branch of a directory, read from `HEAD`: git itself would cost a process a row.

use std::fs;
use std::path::Path;

pub fn of(dir: &Path) -> Option<String> {
    let git = dir.ancestors().map(|dir| dir.join(".git")).find(|git| git.exists())?;
    // In a worktree or a submodule, `.git` is a file that points at the real directory.
    let git = match first_line(&git) {
        Some(link) => git.parent()?.join(link.strip_prefix("gitdir: ")?),
        None => git,
    };
    let head = first_line(&git.join("HEAD"))?;
    match head.strip_prefix("ref: refs/heads/") {
        // A reftable repository keeps its real HEAD elsewhere.
        Some(".invalid") => None,
        Some(branch) => Some(branch.to_owned()),
        None => head.get(..7).map(str::to_owned),
    }
}

fn first_line(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() < 8192)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).lines().next()?.to_owned())
}
