//! The table of languages: ours, in `languages.toml`, with the user's changes on top.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use etcetera::BaseStrategy;
use serde::Deserialize;

use super::installation::find_tool;
use crate::support::path::Shown;
use crate::text::clean::Text;

const BUILT_IN: &str = include_str!("languages.toml");
/// What is replaced in that table on Windows.
const ON_WINDOWS: [(&str, &str); 2] = [
    // A program would load whichever libstdc++ is first on the PATH, and testlib would want CRLF.
    ("\"g++ ", "\"g++ -static -DFOR_LINUX "),
    // The stack of node.exe is 8 MiB, whatever it is told.
    ("--stack-size={stack_kb}", "--stack-size=7000"),
];
const PLACEHOLDERS: [&str; 8] =
    ["sources", "main", "flags", "program", "build", "class", "memory_mb", "stack_kb"];

/// The keys that hold only for our own compiler and its like.
const ABOUT_THE_COMPILER: [&str; 3] = ["dependency_flags", "reads_only_sources", "precompiled"];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Language {
    /// The name of its table.
    #[serde(skip)]
    pub key: String,
    pub name: String,
    pub extensions: Vec<String>,
    pub compile: Template,
    pub run: Template,
    /// Added to `compile`, these make it print every file that it reads, as rules for `make`.
    pub dependency_flags: Template,
    /// Whether `compile` reads none of the user's files but the sources that it is given.
    pub reads_only_sources: bool,
    /// Sets of standard headers that are worth precompiling, the most useful first.
    pub precompiled: Vec<String>,
    /// The environment variables that name another compiler or interpreter, and that add flags.
    pub tool_variable: Option<String>,
    pub flags_variable: Option<String>,
    /// The argument that makes the tool print its version, if it is not `--version`.
    pub version_argument: Option<String>,
    /// What a virtual machine takes for itself, beyond the memory limit that it is told of.
    pub extra_memory_mb: u64,
    /// What the program prints to standard error when it has run out of memory.
    pub out_of_memory: Option<String>,
    /// Whether an executable file that starts with `#!` is left to run by itself.
    pub shebang: bool,
}

/// The words of a command, with placeholders such as `{program}` in them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Template(pub Vec<String>);

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(command: String) -> Result<Template, String> {
        let names = command.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        for name in names.filter(|name| name.chars().all(|c| c.is_ascii_lowercase() || c == '_')) {
            if !name.is_empty() && !PLACEHOLDERS.contains(&name) {
                let known = PLACEHOLDERS.join(", ");
                return Err(format!("there is no placeholder {{{name}}}; there are {known}"));
            }
        }
        shlex::split(&command).map(Template).ok_or_else(|| "a quote is not closed".into())
    }
}

impl Language {
    pub fn has_extension_of(&self, file: &Path) -> bool {
        file.extension()
            .is_some_and(|extension| self.extensions.iter().any(|own| extension == &**own))
    }

    /// Whether it needs its sources as it runs.
    pub fn runs_sources(&self) -> bool {
        self.run.0.iter().any(|word| word.contains("{main}") || word.contains("{sources}"))
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.compile.0.iter().chain(&self.run.0).any(|word| word.contains(placeholder))
    }
}

/// The user's languages come first, so that they can take over an extension.
#[derive(Clone)]
pub struct Languages(Vec<Language>);

impl Languages {
    /// With the changes in `file`, or else in the user's usual file if there is one.
    pub fn load(file: Option<&Path>) -> io::Result<Languages> {
        let Some(file) = file.map(Path::to_owned).or_else(usual_file) else {
            return Ok(Languages::with_changes("").expect("our own table is valid"));
        };
        let read = || {
            let text = io::read_to_string(Text::new(Box::new(fs::File::open(&file)?), None)?)?;
            Languages::with_changes(&text).map_err(io::Error::other)
        };
        read().map_err(|error| io::Error::other(format!("cannot read {}: {error}", file.shown())))
    }

    fn with_changes(changes: &str) -> Result<Languages, String> {
        type Tables = BTreeMap<String, toml::Table>;
        // Read as languages first, since only that places a wrong key or type by its line.
        toml::from_str::<BTreeMap<String, Language>>(changes).map_err(|error| error.to_string())?;
        let parse = |text: &str| toml::from_str::<Tables>(text).map_err(|error| error.to_string());
        let mut built_in = BUILT_IN.to_owned();
        for (usual, own) in ON_WINDOWS.iter().filter(|_| cfg!(windows)) {
            built_in = built_in.replace(usual, own);
        }
        let mut ours = parse(&built_in)?;
        let mut tables = Vec::new();
        for (key, changed) in parse(changes)? {
            let mut table = ours.remove(&key).unwrap_or_default();
            if has_another_compiler(&table, &changed) {
                table.retain(|key, _| !ABOUT_THE_COMPILER.contains(&key));
            }
            table.extend(changed);
            tables.push((key, table));
        }
        let language = |(key, table): (String, toml::Table)| {
            let mut language: Language = table.try_into().map_err(|error| format!("{error}"))?;
            if language.extensions.is_empty() || language.run.0.is_empty() {
                return Err(format!("[{key}] is a new language, and needs `extensions` and `run`"));
            }
            if language.name.is_empty() {
                language.name = key.clone();
            }
            language.key = key;
            for extension in &mut language.extensions {
                *extension = extension.trim_start_matches('.').into();
            }
            Ok(language)
        };
        tables.into_iter().chain(ours).map(language).collect::<Result<_, _>>().map(Languages)
    }

    /// Letter case counts only where it tells two languages apart, as with `.c` and `.C`.
    pub fn of_file(&self, file: &Path) -> Option<&Language> {
        let extension = file.extension()?.to_str()?;
        let with = |wanted: &str| {
            self.0.iter().find(|language| language.extensions.iter().any(|own| own == wanted))
        };
        with(extension).or_else(|| with(&extension.to_lowercase()))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Language> {
        self.0.iter_mut()
    }

    pub fn with_key(&self, key: &str) -> Option<&Language> {
        self.0.iter().find(|language| language.key == key)
    }

    /// Has `tool` take the place of `usual`, if it is installed.
    pub fn prefer(&mut self, tool: &str, usual: &str) {
        if find_tool(tool).is_some() {
            let templates =
                self.0.iter_mut().flat_map(|language| [&mut language.compile, &mut language.run]);
            let tools = templates.filter_map(|template| template.0.first_mut());
            tools.filter(|own| *own == usual).for_each(|own| *own = tool.into());
        }
    }

    /// Has C++ built to `standard`, such as `c++17`, unless the user has chosen another than ours.
    pub fn use_cpp_standard(&mut self, standard: &str) {
        let words = self.0.iter_mut().flat_map(|language| &mut language.compile.0);
        words
            .filter(|word| *word == "-std=gnu++20")
            .for_each(|own| *own = format!("-std={standard}"));
    }

    /// Whether `name` is the compiler or the interpreter of some language.
    pub fn has_tool(&self, name: &str) -> bool {
        self.tools().any(|tool| tool == name)
    }

    pub(super) fn installed_tools(&self) -> Vec<PathBuf> {
        self.tools().collect::<BTreeSet<_>>().into_iter().filter_map(find_tool).collect()
    }

    fn tools(&self) -> impl Iterator<Item = &str> {
        let templates = self.0.iter().flat_map(|language| [&language.compile, &language.run]);
        templates.filter_map(|template| Some(template.0.first()?.as_str()))
    }
}

/// `g++-13` and `clang++` are taken to be like `g++`.
fn has_another_compiler(ours: &toml::Table, changed: &toml::Table) -> bool {
    let [ours, theirs] =
        [ours, changed].map(|table| table.get("compile")?.as_str()?.split_whitespace().next());
    changed.contains_key("compile")
        && !ours.zip(theirs).is_some_and(|(ours, own)| own.contains(ours))
}

fn usual_file() -> Option<PathBuf> {
    if let Some(named) = env::var_os("DPBATCH_LANGUAGES").filter(|named| !named.is_empty()) {
        return Some(named.into());
    }
    let folder = etcetera::choose_base_strategy().ok()?.config_dir();
    Some(folder.join("dpbatch").join("languages.toml")).filter(|file| file.exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name_of(languages: &Languages, file: &str) -> Option<String> {
        languages.of_file(Path::new(file)).map(|language| language.name.clone())
    }

    #[test]
    fn extensions_choose_the_language() {
        let languages = Languages::with_changes("").unwrap();
        let names = ["a.c", "a.C", "A.CPP", "a.kt", "a.exe"].map(|file| name_of(&languages, file));
        assert_eq!(names.map(Option::unwrap_or_default), ["C", "C++", "C++", "Kotlin", ""]);
    }

    #[test]
    fn a_user_changes_single_keys_and_adds_languages() {
        let changes = "[cpp]\ncompile = 'clang++ {sources} -o {program}'\n\
            [zpypy]\nextensions = ['.py']\nrun = 'pypy3 {main}'";
        let languages = Languages::with_changes(changes).unwrap();
        let cpp = languages.of_file(Path::new("a.cc")).unwrap();
        assert_eq!((&*cpp.compile.0[0], &*cpp.run.0[0]), ("clang++", "{program}"));
        assert_eq!(name_of(&languages, "a.py").unwrap(), "zpypy");
    }

    #[test]
    fn a_mistake_is_named() {
        for (changes, cause) in [
            ("[cpp]\ncomplie = 'x'", "line 2"),
            ("[cpp]\nrun = '{binary}'", "no placeholder {binary}"),
            ("[ruby]\nrun = 'ruby {main}'", "needs `extensions`"),
        ] {
            let error = Languages::with_changes(changes).err().unwrap();
            assert!(error.contains(cause), "{error}");
        }
    }
}
