//! The least that a Rust program can do to change a file safely: lock, read, write, sync, rename, sync the folder.

use std::fs::{self, File};
use std::io::Write;

fn main() -> std::io::Result<()> {
    let lock = File::create(".lock")?;
    lock.lock()?;
    let bytes = fs::read("subagents.md")?;
    let mut temporary = File::create(".tmp")?;
    temporary.write_all(&bytes)?;
    temporary.sync_all()?;
    fs::rename(".tmp", "subagents.md")?;
    File::open(".")?.sync_all()?;
    fs::remove_file(".lock")?;
    println!("{}", bytes.len());
    Ok(())
}
