//! `tree --format html`: one page that loads nothing from outside, and reads without its script.

mod heading;
mod notes;
mod rows;
mod text;
mod timeline;

use self::text::escaped;
use super::Output;
use crate::view::page::Page;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn page(page: &Page) -> Output {
    Output::text(format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}: {headline}</title>
<style>{STYLE}</style>
</head>
<body>
{header}<main>
{open}<div>
{tree}{timeline}</div>
{notes}</main>
<script>{SCRIPT}</script>
</body>
</html>
"#,
        title = escaped(&page.family.public_name()),
        headline = page.family.verdict,
        header = heading::header(page),
        open = rows::open_section(&page.family),
        tree = rows::tree_section(page),
        timeline = timeline::section(page),
        notes = notes::section(&page.notes),
    ))
}
