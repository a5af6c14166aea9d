//! Answers in the manner of real models, with the result and the verdict of each.

use proptest::prelude::*;

use super::{says_it_failed, substance};

#[track_caller]
fn assert_results(cases: &[(&str, &str)]) {
    let results: Vec<String> =
        cases.iter().map(|(answer, _)| substance(Some(answer)).unwrap_or_default()).collect();
    assert_eq!(results, Vec::from_iter(cases.iter().map(|(_, result)| *result)));
}

#[test]
fn chatter_rules_and_bare_headings_are_passed_over() {
    assert_results(&[
        (
            "Excellent! I now have the full picture. Let me write it up.\n\n---\n\n## Summary\n\nRefunds lock the whole table.",
            "Refunds lock the whole table.",
        ),
        (
            "I have read all 14 files. Time to report.\n\n# Findings\n\nTwo routes skip the check.",
            "Two routes skip the check.",
        ),
        (
            "That covers it.\n\nHere is my report on `billing`:\n\n## 1. Overview\n\nIt has no retries.",
            "It has no retries.",
        ),
        ("***\n\n**Summary:**\n\nThe cache is never cleared.", "The cache is never cleared."),
        ("Here is what I found:\n\nThe flag is read only at start-up.", "The flag is read only at start-up."),
        (
            "I looked into it.\n\n- `a.rs` leaks a handle\n- `b.rs` is fine",
            "a.rs leaks a handle; b.rs is fine",
        ),
        (
            "Got it! That settles it.\n\nThe parser drops a line that has no ending.",
            "The parser drops a line that has no ending.",
        ),
        ("<results>\n<answer>\nIt is in router.ts\n</answer>\n</results>", "It is in router.ts"),
        (
            "## Results\n\n| File | State |\n|---|---|\n| a.rs | ok |\n| b.rs | slow |",
            "a.rs | ok; b.rs | slow",
        ),
    ]);
}

#[test]
fn the_same_holds_in_other_languages() {
    assert_results(&[
        (
            "Parfait ! J'ai tout ce qu'il faut.\n\n## Résumé\n\nLe cache n'est **jamais** vidé.",
            "Le cache n'est jamais vidé.",
        ),
        ("¡Perfecto! El índice ya existe.", "El índice ya existe."),
        (
            "Ich habe jetzt alles beisammen.\n\n---\n\n### Zusammenfassung\n\nDer Import hängt an einer Sperre.",
            "Der Import hängt an einer Sperre.",
        ),
        (
            "Отлично! Теперь всё ясно.\n\n## Итог\n\nЗапрос не использует индекс.",
            "Запрос не использует индекс.",
        ),
        ("调查完毕，结果如下：\n\n## 总结\n\n退款查询缺少索引。", "退款查询缺少索引。"),
        ("完璧です！設定は起動時にだけ読まれます。", "設定は起動時にだけ読まれます。"),
    ]);
}

#[test]
fn an_opening_that_reports_something_stays() {
    assert_results(&[
        ("All 14 tests pass.\n\n## Details\n\nNothing else changed.", "All 14 tests pass."),
        ("PASS: no regressions\n\n- ran the suite", "PASS: no regressions"),
        ("The cause is in `retry_after`.\n\n- it ignores the header", "The cause is in retry_after."),
        ("Found 2 leaks:\n\n1. a.rs\n2. b.rs", "Found 2 leaks: a.rs; b.rs"),
        (
            "## Why refunds time out under load\n\nA missing index.",
            "Why refunds time out under load: A missing index.",
        ),
        ("It is fixed.\n\nTell me if you need more.", "It is fixed."),
        ("Done\nAt length", "Done"),
        ("Done!", "Done!"),
        ("## Summary", "Summary"),
        ("All good.\n\n---", "All good."),
        ("✅", "✅"),
    ]);
}

#[test]
fn only_marks_are_taken_out_of_the_text() {
    assert_results(&[
        (
            "**Two** files, _both_ in [the docs](https://example.com/a), use ``a`b``",
            "Two files, both in the docs, use a`b",
        ),
        ("Moved __init__.py, src/*.rs and tests/*.rs", "Moved __init__.py, src/*.rs and tests/*.rs"),
        ("It returns Vec<T> &amp; C:\\a\\_b, 2*3*4", "It returns Vec<T> &amp; C:\\a\\_b, 2*3*4"),
        ("{\n  \"open\": 2,\n  \"closed\": 5\n}", "\"open\": 2, \"closed\": 5"),
    ]);
}

#[test]
fn a_failing_verdict_is_part_of_the_result() {
    assert_results(&[
        ("Checked the three routes.\n\n**VERDICT: FAIL**", "VERDICT: FAIL — Checked the three routes."),
        ("## Result\nFAIL: 3 tests are red", "FAIL: 3 tests are red"),
        ("Failed: no access\n\n## Log\n\nSee below.", "Failed: no access — See below."),
    ]);
}

#[test]
fn a_verdict_is_a_token_and_never_a_sentence() {
    for answer in [
        "FAIL",
        "**FAILED** to build",
        "Failed: could not build",
        "❌ BLOCKED - needs a login",
        "_Error_: no such file",
        "**Final status:** FAILED",
        "Status: failed",
        "## Result\n\nFAIL: 3 tests are red\n\nThe log is attached.",
        "Checked it.\n\n- **Verdict**: FAIL",
        "ERROR: 0.5 is out of range",
    ] {
        assert!(says_it_failed(answer), "{answer}");
    }
    for answer in [
        "",
        "Failed tests are now fixed.",
        "Error handling is in error.rs.",
        "3 passed, 0 FAILED",
        "FAILED: 0",
        "Passed: 12\n**Failed:** none.",
        "ERROR_CODE is set in main.",
        "FAIL-safe added",
        "Error::new takes a message.",
        "Log level: ERROR",
        "Status: PASS\nEarlier runs said FAIL.",
        "It has two fields:\n- data: the rows\n- error: a message",
        "It prints:\n```\nERROR: gone\n```",
        "Fixed.\nERROR: was the old message\nIt is gone.",
    ] {
        assert!(!says_it_failed(answer), "{answer}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn any_answer_with_text_gives_one_short_line(answer in r"([*_`#>|\[\]()<!:. \n-]|\n\n|```|é|孩|FAIL|a){0,40}") {
        let result = substance(Some(&answer));
        prop_assert_eq!(result.is_some(), !answer.trim().is_empty());
        prop_assert!(result.is_none_or(|line| !line.is_empty() && !line.contains('\n') && line.chars().count() <= 160));
    }
}
