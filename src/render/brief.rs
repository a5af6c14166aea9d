//! The reports that take a line or two: `digest`, `path`, `fmt`, `merge` and `lint --explain`.

use super::{Output, Render, Terminal};
use crate::base::text::count;
use crate::command::digest::Digest;
use crate::command::format::Formatted;
use crate::command::lint::Explanation;

impl Render for Digest {
    fn render(&self, _: Terminal) -> Output {
        Output::text(self.digest.clone())
    }
}

impl Render for Explanation {
    fn render(&self, _: Terminal) -> Output {
        Output::text(self.explanation.clone())
    }
}

impl Render for Formatted {
    fn render(&self, _: Terminal) -> Output {
        if let Some(diff) = &self.diff {
            return Output::text(diff.clone());
        }
        let mut output = Output::default();
        for path in &self.changed {
            output.line(format!(
                "{} {}",
                if self.is_dry { "would format" } else { "formatted" },
                path.display()
            ));
        }
        output.line(format!(
            "{} read: {} already formatted",
            count(self.files, "file"),
            self.files - self.changed.len()
        ));
        output
    }
}
