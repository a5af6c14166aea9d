//! What is known of a family as a whole: which host writes it, and whether its title was made of a prompt.
//!
//! A title that is the start of a prompt is left out of what is made for other people. Only a digest of it is kept
//! here.

use serde::{Deserialize, Serialize};

use super::{Sidecar, append_line, last_line};
use crate::base::error::{Error, Result};
use crate::base::names::fingerprint;
use crate::base::text::letters_of;

pub const FILE: &str = "family.jsonl";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    /// The name of the host whose hooks last wrote the family.
    pub host: Option<String>,
    /// A digest of each title that a hook has made of a prompt. `None` where the hooks that began the family did not note them.
    pub prompts: Option<Vec<String>>,
}

impl About {
    /// Whether the family's `title` may be the start of a prompt, and not one that a person or a command chose.
    pub fn may_be_prompt(&self, title: &str) -> bool {
        self.prompts.as_ref().map_or(self.host.is_some(), |prompts| prompts.contains(&digest(title)))
    }

    /// The same after a hook of `host` has written, and has offered `prompt` as the title.
    #[must_use]
    fn after_hook(&self, host: &str, prompt: Option<&str>) -> Self {
        let mut prompts = if self.host.is_none() { Some(Vec::new()) } else { self.prompts.clone() };
        if let Some(prompts) = &mut prompts {
            let new = prompt.map(digest).filter(|digest| !prompts.contains(digest));
            prompts.extend(new);
        }
        Self { host: Some(host.to_owned()), prompts }
    }
}

/// A digest of the letters of `title`. A formatter may change its punctuation, which does not make it a person's.
fn digest(title: &str) -> String {
    fingerprint(letters_of(title))
}

impl Sidecar {
    pub fn about(&self) -> About {
        self.readable(FILE).and_then(|path| last_line(&path)).unwrap_or_default()
    }

    /// Notes that `host` has written the family, and has offered `prompt` as its title. False if that was known.
    pub fn note_host(&self, host: &str, prompt: Option<&str>) -> Result<bool> {
        let before = self.about();
        let about = before.after_hook(host, prompt);
        if about == before {
            return Ok(false);
        }
        self.create()?;
        let path = self.folder.join(FILE);
        append_line(&path, &about).map(|()| true).map_err(|cause| Error::io("write the file", &path, &cause))
    }
}
