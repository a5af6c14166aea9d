//! Fixes, folding and formatting lose no child, open no gate, and converge in one run.
#![no_main]

use famfile::testing::{Style, format, LintOptions, fix};
use famfile::{Answer, Family};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(family) = Family::parse(text) else { return };
    let options = LintOptions { max_lines: Some(16), ..LintOptions::default() };
    let fix = |family: &Family| fix(family, &options, None, "2026-03-10T09:45:00Z".parse().unwrap()).family;
    let fixed = fix(&family);
    assert_eq!(fix(&fixed).text(), fixed.text());
    if family.verdict().answer() == Answer::Unknown {
        return;
    }
    assert_eq!(fixed.verdict().answer(), family.verdict().answer());
    assert!(family.rows().all(|child| fixed.get(child.id()).is_some_and(|row| row.state() == child.state())));
    for style in [None, Some(Style::Padded)] {
        let Ok(formatted) = format(&family, style) else { continue };
        assert_eq!(format(&formatted, style).unwrap().text(), formatted.text());
    }
});
