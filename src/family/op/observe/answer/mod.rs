//! Reads a child's answer for its row: the one line that stands for it, and whether the child says that it failed.
//!
//! Both go by the Markdown's structure and by a few fixed tokens, and never by what a sentence means. They must therefore
//! work in any language. An answer with any text in it always gives a result.

mod blocks;
mod substance;
#[cfg(test)]
mod tests;
mod verdict;

pub use self::substance::substance;
pub use self::verdict::says_it_failed;
