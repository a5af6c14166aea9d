//! The tools as they are listed. A model pays for every byte of this in each conversation.

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value, json};

pub const INSTRUCTIONS: &str = "famfile keeps the table of your sub-agents. It starts and stops none itself. \
    If you were told a famfile thread at the start, give it to every call. Call `check` before you say that you are done.";

pub fn tools() -> Vec<Tool> {
    let text = |description: &str| json!({"type": "string", "description": description});
    let flag = |description: &str| json!({"type": "boolean", "description": description});
    let part = || json!({"type": "integer", "description": "Which part of a long reply"});
    let reads = || ToolAnnotations::new().read_only(true);
    let writes = |is_destructive| ToolAnnotations::new().read_only(false).destructive(is_destructive);
    vec![
        tool(
            "spawn",
            "Record a sub-agent that you have started. Skip this if hooks record them for you.",
            json!({"id": text("A new id, such as port-api"), "brief": text("Its task, in a line"), "parent": text("The child that started it")}),
            &["id", "brief"],
            writes(false).idempotent(true),
        ),
        tool(
            "close",
            "Record a child's result. It replaces the child's progress note.",
            json!({
                "id": text("The child"),
                "result": text("Its result, in a line"),
                "failed": flag("It missed its pass condition"),
                "attempt": {"type": "integer", "description": "The attempt that the result is from, if past the first"},
            }),
            &["id", "result"],
            writes(true).idempotent(true),
        ),
        tool(
            "check",
            "Are all children closed? Only the words \"all children closed\" mean yes.",
            json!({"part": part()}),
            &[],
            reads(),
        ),
        tool(
            "status",
            "The totals, and each open child with its next step.",
            json!({"part": part()}),
            &[],
            reads(),
        ),
        tool("digest", "What belongs in a context-compaction summary.", json!({}), &[], reads()),
        tool(
            "show",
            "One child in full, with its history.",
            json!({"id": text("The child"), "result": flag("Give its whole result instead"), "handover": flag("Give what a successor needs instead"), "part": part()}),
            &["id"],
            reads(),
        ),
        tool(
            "wait",
            "Wait until a child is submitted, lost or closed, and get the results and the planned children that are ready. \
             It returns at once if nothing runs.",
            json!({
                "timeout": text("Such as 90s or 10m; 50s by default"),
                "every": flag("Wait for all that are running"),
                "stale_after": text("Also return once a child is stale: no sign of life for this long"),
                "since": text("The last wait's cursor, so as to miss no ending and hear none twice"),
            }),
            &[],
            reads(),
        ),
        tool(
            "batch",
            "Apply commands, one a line with shell quoting, all or none:\n\
             init [TITLE] [--review] [--new]\n\
             plan ID BRIEF [--after ID,ID] [--parent ID] [--owns PATH,PATH] [--reviewer WHO] [--role ROLE] [--set COLUMN=TEXT]\n\
             start ID [--worker WHO] | start --ready [--max-running N]\n\
             spawn ID BRIEF\n\
             progress ID TEXT [--percent N] [--attempt N]\n\
             submit ID SUMMARY [--artifact PATH] [--evidence TEXT] [--attempt N] [--epoch N]\n\
             accept ID... [--candidate C,C] [--by WHO] [--evidence TEXT]\n\
             revise ID FEEDBACK\n\
             close ID RESULT [--failed|--partial] [--amend]\n\
             update ID [--brief TEXT] [--result TEXT] [--parent ID] [--set COLUMN=TEXT]\n\
             cancel ID REASON [--scope attached|all] | detach ID | retry ID REASON\n\
             lost ID REASON [--attempt N] | lost --all REASON\n\
             reconcile ID --as running|submitted|failed --evidence TEXT\n\
             release ID --evidence TEXT\n\
             dismiss ID... --reason TEXT|--redone-by ID",
            json!({"commands": text("The lines")}),
            &["commands"],
            writes(true).idempotent(false),
        ),
    ]
}

fn tool(
    name: &'static str,
    description: &'static str,
    mut properties: Value,
    required: &[&str],
    hints: ToolAnnotations,
) -> Tool {
    properties["thread"] =
        json!({"type": "string", "description": "Your famfile thread, if you were told one"});
    let mut schema = Map::new();
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), properties);
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema.insert("additionalProperties".to_owned(), false.into());
    Tool::new(name, description, schema).with_annotations(hints.open_world(false))
}
