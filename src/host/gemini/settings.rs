//! Finds what in the settings of Gemini CLI, or of its fork Qwen Code, keeps hooks from running.
//!
//! Each check gives `doctor` one problem with its fix. Nothing is changed here.

use std::path::{Path, PathBuf};

use crate::host::adapter::Host;
use crate::host::json_file::read_settings;
use crate::host::setup::{InstallScope, InstallSite, SetupProblem};
use crate::store::fs::canonical;

pub struct GeminiSettings<'a> {
    pub host: Host,
    pub site: &'a InstallSite,
}

impl GeminiSettings<'_> {
    fn file(&self, scope: InstallScope) -> Option<PathBuf> {
        Some(self.host.places(self.site, scope).ok()?.hooks)
    }

    /// The boolean at the JSON `pointer` in the settings of `scope`.
    fn switch(&self, scope: InstallScope, pointer: &str) -> Option<bool> {
        read_settings(&self.file(scope)?)?.pointer(pointer)?.as_bool()
    }

    /// The problem of being in a subfolder while the only hooks, in `set_up`, are the project's. The host looks for a
    /// project's settings only in the folder in which it is started.
    pub fn subfolder_problem(&self, set_up: &[PathBuf]) -> Option<SetupProblem> {
        if self.site.start == self.site.top || set_up != [self.file(InstallScope::Project)?] {
            return None;
        }
        let name = self.host.name();
        let title = self.host.title();
        let top = self.site.top.display();
        Some(SetupProblem::new(
            format!("started in this subfolder, {title} does not read the project's settings"),
            format!("start it in {top}, or run `famfile install {name} --user`"),
        ))
    }

    /// The problem that the switch at `pointer` has the value `off`, which turns all hooks off. The project's settings
    /// override the user's.
    pub fn switch_problem(&self, pointer: &str, off: bool) -> Option<SetupProblem> {
        let mut scopes = [InstallScope::Project, InstallScope::User].into_iter();
        let (scope, value) = scopes.find_map(|scope| Some((scope, self.switch(scope, pointer)?)))?;
        let name = pointer.trim_start_matches('/').replace('/', ".");
        let remedy = format!("take `{name}` out of {}", self.file(scope)?.display());
        (value == off).then(|| SetupProblem::new("all hooks are turned off", remedy))
    }

    /// The problem that a settings file lists one of famfile's hooks as disabled. A hook without a name is listed by
    /// its command.
    pub fn disabled_problem(&self) -> Option<SetupProblem> {
        let own = format!("famfile hook {}", self.host.name());
        let disables_one = |file: &PathBuf| {
            let settings = read_settings(file).unwrap_or_default();
            let mut names = settings["hooksConfig"]["disabled"].as_array().into_iter().flatten();
            names.any(|name| name.as_str().is_some_and(|name| name.contains(&own)))
        };
        let file = [InstallScope::Project, InstallScope::User]
            .into_iter()
            .filter_map(|scope| self.file(scope))
            .find(disables_one)?;
        Some(SetupProblem::new(
            "famfile's hooks are turned off",
            format!("take them out of `hooksConfig.disabled` in {}", file.display()),
        ))
    }

    /// The problem that the host does not trust this folder. `moved_to` is where an environment variable has put the list of
    /// trusted folders, and `asks_by_default` says whether the host checks trust unless told not to.
    pub fn trust_problem(&self, moved_to: Option<PathBuf>, asks_by_default: bool) -> Option<SetupProblem> {
        if !self.switch(InstallScope::User, "/security/folderTrust/enabled").unwrap_or(asks_by_default) {
            return None;
        }
        let list = moved_to
            .or_else(|| Some(self.file(InstallScope::User)?.with_file_name("trustedFolders.json")))?;
        if is_trusted(&list, &self.site.start) {
            return None;
        }
        Some(SetupProblem::new(
            format!("{} does not trust this folder, so it runs no hooks here", self.host.title()),
            format!(
                "run `{}` here, and trust the folder when it asks or with /permissions",
                self.host.name()
            ),
        ))
    }
}

/// Whether the rules in the file `list` trust `folder`. Of those that cover it, the one with the longest path decides.
fn is_trusted(list: &Path, folder: &Path) -> bool {
    let rules = read_settings(list).unwrap_or_default();
    let folder = canonical(folder);
    let covering = rules.as_object().into_iter().flatten().filter(|(path, level)| {
        let path = Path::new(path);
        let covered = if *level == "TRUST_PARENT" { path.parent().unwrap_or(path) } else { path };
        folder.starts_with(canonical(covered))
    });
    covering.max_by_key(|(path, _)| path.len()).is_some_and(|(_, level)| level != "DO_NOT_TRUST")
}
