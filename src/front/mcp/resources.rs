//! Offers each family's Markdown as an MCP resource, for a client that cannot open files.

use rmcp::model::{Resource, ResourceContents, ResourceTemplate};

use super::tools::in_thread;
use crate::base::error::Error;
use crate::command::Workspace;
use crate::command::markdown::ReadMarkdown;
use crate::command::status::ListThreads;

const OWN: &str = "famfile://family";
const OF_THREAD: &str = "famfile://thread/";
const MARKDOWN: &str = "text/markdown";

pub fn list(workspace: &Workspace) -> Vec<Resource> {
    let own = Resource::new(OWN, "subagents.md")
        .with_description("The table of sub-agents, where no thread is named");
    let mut resources = vec![own.with_mime_type(MARKDOWN)];
    let families = workspace.run(ListThreads).into_iter().flat_map(|threads| threads.families);
    for family in families.filter(|family| family.error.is_none()) {
        let resource = Resource::new(format!("{OF_THREAD}{}", family.label()), family.label())
            .with_title(family.name())
            .with_description(family.verdict.to_string());
        resources.push(resource.with_mime_type(MARKDOWN));
    }
    resources
}

pub fn templates() -> Vec<ResourceTemplate> {
    let template = ResourceTemplate::new(format!("{OF_THREAD}{{thread}}"), "thread");
    vec![template.with_description("The table of one thread's sub-agents").with_mime_type(MARKDOWN)]
}

/// `None` if `uri` is not one of this server's.
pub fn read(workspace: &Workspace, uri: &str) -> Option<Result<ResourceContents, Error>> {
    let thread = if uri == OWN { None } else { Some(uri.strip_prefix(OF_THREAD)?.to_owned()) };
    let markdown = in_thread(workspace, thread).run(ReadMarkdown);
    Some(markdown.map(|markdown| ResourceContents::text(markdown.text, uri).with_mime_type(MARKDOWN)))
}
