//! The least that a Rust program can do to answer from a file.

fn main() -> std::io::Result<()> {
    println!("{}", std::fs::read("subagents.md")?.len());
    Ok(())
}
