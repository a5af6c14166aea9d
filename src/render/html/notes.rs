//! The file's notes as HTML that runs nothing and loads nothing.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use crate::base::text::printable;

pub fn section(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, harmless(Parser::new_ext(markdown, options)).into_iter());
    if html.is_empty() {
        return html;
    }
    // An entity can spell a control character, so they are taken out after rendering.
    format!("<section id=\"notes\"><h2>Notes</h2>\n<div>{}</div></section>\n", printable(&html))
}

/// Makes text of raw HTML and of unsafe links, and a link of an image, which would otherwise be fetched.
fn harmless<'a>(events: impl Iterator<Item = Event<'a>>) -> Vec<Event<'a>> {
    let mut kept = Vec::new();
    let mut html_block = String::new();
    // What ends each link or image that has begun.
    let mut endings = Vec::new();
    for event in events {
        match event {
            Event::InlineHtml(text) => kept.push(Event::Text(without_comments(&text).into())),
            Event::Html(text) => html_block += &text,
            Event::Start(Tag::HtmlBlock) => {}
            Event::End(TagEnd::HtmlBlock) => {
                let text = without_comments(&std::mem::take(&mut html_block));
                if !text.trim().is_empty() {
                    kept.extend([
                        Event::Start(Tag::Paragraph),
                        Event::Text(text.into()),
                        Event::End(TagEnd::Paragraph),
                    ]);
                }
            }
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                if is_safe(&dest_url) && endings.is_empty() {
                    kept.push(Event::Start(Tag::Link { link_type, dest_url, title, id }));
                    endings.push(Event::End(TagEnd::Link));
                } else if link_type == LinkType::Autolink {
                    endings.push(Event::Text("".into()));
                } else {
                    endings.push(Event::Text(format!(" ({dest_url})").into()));
                }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                // An image may have no words of its own, and a link without words cannot be seen.
                if let Some(Event::Start(Tag::Link { dest_url, .. })) = kept.last() {
                    kept.push(Event::Text(dest_url.clone()));
                }
                kept.extend(endings.pop());
            }
            Event::Start(Tag::Heading { level, id, classes, attrs }) => {
                kept.push(Event::Start(Tag::Heading { level: lowered(level), id, classes, attrs }));
            }
            Event::End(TagEnd::Heading(level)) => kept.push(Event::End(TagEnd::Heading(lowered(level)))),
            event => kept.push(event),
        }
    }
    kept
}

/// A comment is hidden wherever else the file is shown, so its writer has not meant it for readers.
fn without_comments(mut html: &str) -> String {
    let mut shown = String::new();
    while let Some(start) = html.find("<!--") {
        shown += &html[..start];
        // The dashes that open a comment can close it too, as in `<!-->`.
        html = html[start + 2..].split_once("-->").map_or("", |(_, after)| after);
    }
    shown + html
}

/// Whether a link is relative, or for the web or for mail.
fn is_safe(url: &str) -> bool {
    match url.split_once(':') {
        Some((scheme, _)) if !scheme.contains(['/', '?', '#']) => {
            ["http", "https", "mailto"].iter().any(|safe| scheme.eq_ignore_ascii_case(safe))
        }
        _ => true,
    }
}

/// A heading's level below the page's own two.
fn lowered(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from((level as usize + 1).max(3)).unwrap_or(HeadingLevel::H6)
}
