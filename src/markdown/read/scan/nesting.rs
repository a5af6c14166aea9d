//! Tracks which section a row belongs to in the indented form, where `Children of` sections are nested inside a
//! table.
//!
//! The open sections form a stack. A row that is indented less than a section ends that section, and belongs to an
//! enclosing one.

/// A section that a row may still belong to.
#[derive(Debug, Clone, Copy)]
pub struct OpenSection {
    /// The index of the section in the document.
    pub section: usize,
    /// The indentation of its first row or header. Until it has one, that of its heading.
    pub indent: usize,
    /// Its latest table.
    pub table: Option<usize>,
    /// False once prose or another table has ended that table.
    pub is_running: bool,
}

/// The top-level section and the `Children of` sections open within it, each indented more than the last.
pub struct OpenSections {
    top: OpenSection,
    inner: Vec<OpenSection>,
}

impl OpenSections {
    pub fn new(section: usize) -> Self {
        Self { top: OpenSection { section, indent: 0, table: None, is_running: false }, inner: Vec::new() }
    }

    /// The innermost open section.
    pub fn current(&mut self) -> &mut OpenSection {
        self.inner.last_mut().unwrap_or(&mut self.top)
    }

    /// Opens a `Children of` section whose heading is at `indent`.
    pub fn open(&mut self, section: usize, indent: usize) {
        self.inner.pop_if(|empty| empty.table.is_none() && empty.indent >= indent);
        self.inner.push(OpenSection { section, indent, table: None, is_running: false });
    }

    /// The section that a row at `indent` would belong to.
    pub fn section_at(&self, indent: usize) -> OpenSection {
        self.inner.iter().rfind(|open_section| open_section.indent <= indent).copied().unwrap_or(self.top)
    }

    /// Ends the sections that a row at `indent` stands outside of.
    pub fn return_to(&mut self, indent: usize) {
        while self.inner.pop_if(|open_section| open_section.indent > indent).is_some() {}
    }

    /// Starts a table in the current section. The first one fixes the section's indentation.
    pub fn start_table(&mut self, table: usize, indent: usize) {
        if let Some(first) = self.inner.pop_if(|open_section| open_section.table.is_none()) {
            while self.inner.pop_if(|open_section| open_section.indent >= indent).is_some() {}
            self.inner.push(OpenSection { indent, ..first });
        }
        let open_section = self.current();
        open_section.table = Some(table);
        open_section.is_running = true;
    }

    /// Records that text at `indent` ends the current table, and each enclosing table that is indented at least as
    /// far.
    pub fn interrupt(&mut self, indent: usize) {
        self.current().is_running = false;
        for open_section in self
            .inner
            .iter_mut()
            .rev()
            .chain([&mut self.top])
            .take_while(|open_section| open_section.indent >= indent)
        {
            open_section.is_running = false;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_stands_in_the_innermost_section_that_is_indented_no_more_than_it() {
        let mut nesting = OpenSections::new(0);
        nesting.start_table(0, 0);
        for (section, indent) in [(1, 2), (2, 4)] {
            nesting.open(section, 0);
            nesting.start_table(section, indent);
        }
        assert_eq!([0, 1, 2, 3, 9].map(|indent| nesting.section_at(indent).section), [0, 0, 1, 1, 2]);
        nesting.interrupt(2);
        assert_eq!([0, 2, 4].map(|indent| nesting.section_at(indent).is_running), [true, false, false]);
    }
}
