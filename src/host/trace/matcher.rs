//! `trace match`: whether a prompt asks for work to be fanned out to sub-agents.
//!
//! The keywords and their order are those of the `subagent-trace` script, so that both give the same answer.

use regex::Regex;
use serde_json::{Value, json};

use crate::family::brief_key;

/// Each language's keywords. The first that a prompt holds is its answer, and `N` stands for any number.
const KEYWORDS: [(&str, &[&str]); 2] = [
    (
        "zh",
        &[
            "分发子任务",
            "分发",
            "并行 agent",
            "并行子 agent",
            "并行 N 个",
            "子 agent 调查",
            "fan out 中文",
            "fàn chū",
            "派 N 个 agent",
        ],
    ),
    ("en", &["fan out", "fan-out", "subagent", "spawn agent", "parallel agents", "delegate", "sub-agent"]),
];

const NUMBER: &str = r"(\d+|[n一二两三四五六七八九十几多]+)";

/// The script's answer for `prompt`. Case and spacing do not count.
pub fn find_keyword(prompt: &str) -> Value {
    let prompt = brief_key(prompt);
    for (language, keywords) in KEYWORDS {
        if let Some(keyword) = keywords.iter().find_map(|keyword| as_found(keyword, &prompt)) {
            return json!({"matched": true, "language": language, "matchedKeyword": keyword});
        }
    }
    json!({"matched": false, "language": null, "matchedKeyword": null})
}

/// `keyword`, with the prompt's own number in it, if the prompt holds it.
fn as_found(keyword: &str, prompt: &str) -> Option<String> {
    let pattern = Regex::new(&keyword.replace(' ', "").replace('N', NUMBER)).ok()?;
    let number = pattern.captures(prompt)?.get(1).map_or("", |number| number.as_str());
    Some(keyword.replace('N', number))
}
