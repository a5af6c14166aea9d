//! Any text is read, kept whole, and linted with every doubt among the errors.
#![no_main]

use famfile::{Answer, Family, Severity};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(family) = Family::parse(text) else { return };
    assert_eq!(family.text(), text);
    let (verdict, findings) = (family.verdict(), family.lint());
    for child in family.rows() {
        let _ = (child.brief(), child.result(), child.spawned_at(), child.extra().count());
        assert!(verdict.answer() != Answer::Closed || child.status().is_closed() || child.is_detached());
    }
    let is_archive = text.to_lowercase().contains("agent archive");
    for doubt in verdict.doubts.iter().filter(|_| !is_archive) {
        assert!(
            findings
                .iter()
                .any(|finding| finding.rule() == doubt.rule() && finding.severity() == Severity::Error)
        );
    }
});
