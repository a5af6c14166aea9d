//! `Claim`: one path, glob or resource name that a row owns, and the test of whether two claims overlap.
//!
//! Claims are compared by whole path components, without looking at the disk. Where it is not certain whether two
//! could touch one file, they count as overlapping.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};

use super::ProjectPaths;

/// One item of an `owns` cell, split into path components.
#[derive(Debug, Clone)]
pub struct Claim {
    /// As it is written.
    pub text: String,
    components: Vec<String>,
    /// How many components come before the first with a wildcard in it.
    fixed: usize,
    /// One for each component from that one on. A malformed pattern has none, and stands for its own text alone.
    matchers: OnceLock<Vec<Option<GlobMatcher>>>,
}

impl Claim {
    /// The claims in `list`, which is the text of an `owns` cell.
    pub fn all(list: &str, project_paths: &ProjectPaths) -> Vec<Self> {
        split_claims(list).into_iter().map(|text| Self::new(text, project_paths)).collect()
    }

    /// The claim on exactly the file at `path`. Wildcard characters in its name are taken literally.
    pub fn of_file(path: &str, project_paths: &ProjectPaths) -> Self {
        let components = components(path, project_paths.ignores_case);
        Self { text: path.to_owned(), fixed: components.len(), components, matchers: OnceLock::new() }
    }

    fn new(text: String, project_paths: &ProjectPaths) -> Self {
        // `{a, b}` means the same as `{a,b}`.
        let pattern = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
        let mut components = components(&pattern, project_paths.ignores_case);
        let root = project_paths
            .root
            .as_ref()
            .map(|root| self::components(&root.to_string_lossy(), project_paths.ignores_case));
        if let Some(root) = root.filter(|root| components.starts_with(root)) {
            components.drain(..root.len());
        }
        // `src/*` and `src/**` cover all that is in `src`, and so are the folder itself.
        while components.pop_if(|last| matches!(last.as_str(), "*" | "**")).is_some() {}
        let fixed =
            components.iter().take_while(|component| !component.contains(['*', '?', '[', '{'])).count();
        Self { text, components, fixed, matchers: OnceLock::new() }
    }

    /// The components before any wildcard. Two claims can overlap only if one of these starts with the other.
    pub fn prefix(&self) -> &[String] {
        &self.components[..self.fixed]
    }

    /// The same for every spelling of one claim, such as `./src/a/` and `src/a/**`.
    pub fn normal_form(&self) -> String {
        self.components.join("/")
    }

    fn is_glob(&self) -> bool {
        self.fixed < self.components.len()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let prefixes_meet = self.prefix().iter().zip(other.prefix()).all(|(one, other)| one == other);
        prefixes_meet
            && match (self.is_glob(), other.is_glob()) {
                (true, false) => self.may_match(&other.components),
                (false, true) => other.may_match(&self.components),
                _ => true,
            }
    }

    /// Whether this covers all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.components == other.components
            || (!self.is_glob() && other.prefix().starts_with(&self.components))
    }

    /// Whether this glob matches `path`, a folder above it, or something that could be inside it. The fixed prefixes
    /// are already known to agree.
    fn may_match(&self, path: &[String]) -> bool {
        let matchers = self.matchers.get_or_init(|| {
            let compile = |pattern: &String| GlobBuilder::new(pattern).backslash_escape(false).build().ok();
            self.components[self.fixed..]
                .iter()
                .map(|pattern| Some(compile(pattern)?.compile_matcher()))
                .collect()
        });
        let names = path.get(self.fixed..).unwrap_or_default();
        // How many of `names` the patterns so far can have matched. After a `**` there are several possibilities.
        let mut used = vec![0];
        for (pattern, matcher) in self.components[self.fixed..].iter().zip(matchers) {
            let Some(&fewest) = used.first() else { return false };
            if pattern == "**" {
                // A name without an extension may be a folder, in which anything could match.
                if names.last().is_none_or(|name| !name.trim_start_matches('.').contains('.')) {
                    return true;
                }
                used = (fewest..names.len()).collect();
                continue;
            }
            if used.last() == Some(&names.len()) && !self.components.iter().any(|pattern| pattern == "**") {
                return true;
            }
            let matches = |name: &String| {
                name == pattern || matcher.as_ref().is_some_and(|matcher| matcher.is_match(name))
            };
            used = used
                .into_iter()
                .filter(|&count| names.get(count).is_some_and(matches))
                .map(|count| count + 1)
                .collect();
        }
        !used.is_empty() || names.is_empty()
    }
}

/// The claims between the commas of `list`, less any backticks or bold around each. A comma inside `{…}` or `[…]` is part of a glob.
pub fn split_claims(list: &str) -> Vec<String> {
    // For each open bracket: its closer, and how many commas came before it.
    let mut open = Vec::new();
    let mut commas = Vec::new();
    for (at, c) in list.char_indices() {
        match c {
            ',' => commas.push(at),
            '{' => open.push(('}', commas.len())),
            '[' => open.push((']', commas.len())),
            // The commas inside brackets are dropped only when those close, since an unclosed bracket is plain text.
            _ => {
                if let Some((_, commas_before)) = open.pop_if(|(closer, _)| *closer == c) {
                    commas.truncate(commas_before);
                }
            }
        }
    }
    let starts = [0].into_iter().chain(commas.iter().map(|comma| comma + 1));
    let items =
        starts.zip(commas.iter().copied().chain([list.len()])).map(|(start, end)| list[start..end].trim());
    // In `**/gen/**` the stars are a glob's.
    let bare =
        |item: &str| if item.starts_with("**/") { item.to_owned() } else { without_markup(item).to_owned() };
    items.map(bare).filter(|item| !item.is_empty()).collect()
}

/// `item` less any backticks or bold around it.
pub fn without_markup(item: &str) -> &str {
    ["**", "`"].iter().fold(item, |item, mark| {
        item.strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark)).unwrap_or(item)
    })
}

/// The components of `path`, with `.` and `..` resolved and either kind of slash accepted.
fn components(path: &str, ignores_case: bool) -> Vec<String> {
    let path = if ignores_case { path.to_lowercase() } else { path.to_owned() };
    let mut components = Vec::new();
    if path.starts_with(['/', '\\']) {
        components.push("/".to_owned());
    }
    for component in path.split(['/', '\\']) {
        match component {
            "" | "." => {}
            ".." if components.pop_if(|last| last != "..").is_some() => {}
            component => components.push(component.to_owned()),
        }
    }
    components
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overlap(one: &str, other: &str, ignores_case: bool) -> bool {
        let project_paths = ProjectPaths { root: Some("/home/project".into()), ignores_case };
        let claim = |text: &str| Claim::all(text, &project_paths).remove(0);
        assert_eq!(claim(one).overlaps(&claim(other)), claim(other).overlaps(&claim(one)), "{one} {other}");
        claim(one).overlaps(&claim(other))
    }

    #[test]
    fn claims_overlap_where_they_can_touch_one_file() {
        for (one, other) in [
            ("src", "src/main.rs"),
            ("./src/../src", "src\\main.rs"),
            ("/home/project/src", "src/main.rs"),
            ("src/*", "src/net/tcp.rs"),
            ("src/*.rs", "src/main.rs"),
            ("src/*.rs", "src"),
            ("src/*.rs", "."),
            ("src/*.{rs,toml}", "src/a.toml"),
            ("src/*/mod.rs", "src/net"),
            ("src/n*", "src/net/tcp.rs"),
            ("src/**/*.rs", "src/main.rs"),
            ("src/**/*.rs", "src/net"),
            ("**/*.rs", "src/net/tcp.rs"),
            ("src/*.rs", "src/net/*.md"),
            ("app/[id]", "app/[id]/page.tsx"),
            ("app/[id]", "app/i"),
            ("app/[", "app/["),
        ] {
            assert!(overlap(one, other, false), "{one} and {other}");
        }
    }

    #[test]
    fn other_claims_do_not() {
        for (one, other) in [
            ("src", "src2"),
            ("/elsewhere/src", "src"),
            ("src/*.rs", "src/notes.md"),
            ("src/*.rs", "src/net/tcp.rs"),
            ("src/*.rs", "docs/*.rs"),
            ("src/*/mod.rs", "src/net/tcp.rs"),
            ("src/**/*.rs", "src/net/notes.md"),
            ("app/[id]", "app/list"),
            ("Src", "src"),
        ] {
            assert!(!overlap(one, other, false), "{one} and {other}");
        }
    }

    #[test]
    fn a_comma_inside_a_glob_does_not_end_the_claim() {
        assert_eq!(
            split_claims("src/{a,{b,c}}.rs,x[1,2], `docs`, **/gen/**"),
            ["src/{a,{b,c}}.rs", "x[1,2]", "docs", "**/gen/**"]
        );
        assert_eq!(split_claims("a{, b, {c,d}"), ["a{", "b", "{c,d}"]);
        assert!(overlap("src/{a, b}.rs", "src/b.rs", false));
    }

    #[test]
    fn case_does_not_count_where_the_file_system_ignores_it() {
        assert!(overlap("/Home/Project/Src/*.RS", "src/main.rs", true));
    }
}
