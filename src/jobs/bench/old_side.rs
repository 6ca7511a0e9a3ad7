//! The programs of a run as they were at a git revision.
//!
//! Only the programs are old. They run on today's tests, and today's checker judges them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::Revision;
use crate::engine::build_all;
use crate::exec::{Builder, Language, Languages, PATH_OPTIONS, Recipe, split_command};
use crate::judge::{Context, Solver, Submission};
use crate::package::{Code, Definition, Location, Package, Zips};
use crate::record::Listener;
use crate::support::path::{Shown, folder_of};

/// Where else GCC and Clang look for headers: the language, its variable, and the like option.
const INCLUDE_VARIABLES: [(&str, &str, &str); 4] = [
    ("c", "CPATH", "-I"),
    ("cpp", "CPATH", "-I"),
    ("c", "C_INCLUDE_PATH", "-isystem"),
    ("cpp", "CPLUS_INCLUDE_PATH", "-isystem"),
];

pub struct OldSide<'a> {
    pub revision: &'a Revision,
    /// As for the new side.
    pub builder: &'a Builder,
    pub package: &'a Package,
}

impl OldSide<'_> {
    /// `command`, with each of its files as it was.
    pub fn of_command(&self, command: &str) -> io::Result<Recipe> {
        let mut builder = self.builder.clone();
        if let Some(definition) = &self.package.definition {
            builder.languages = definition.languages.clone();
        }
        let (source, words) = (source_of(command, &builder.languages)?, split_command(command)?);
        let Some(old_source) = self.revision.find(&source) else {
            return Err(io::Error::other(format!(
                "{} is not in {}; --vs-git needs the program's sources, and not what was built from them",
                source.shown(),
                self.revision.name
            )));
        };
        let mut old_words = self.with_old_paths(&words);
        let at =
            words.iter().position(|word| Path::new(word) == source).expect("it is one of them");
        old_words[at] = old_source.shown().into_owned();
        let old_command = shlex::try_join(old_words.iter().map(String::as_str));

        for language in builder.languages.iter_mut() {
            self.use_old_headers(language);
            self.hide_copy(language);
        }
        let mut recipe = builder.recipe(&old_command.map_err(io::Error::other)?)?;
        if let Some(definition) = &self.package.definition {
            recipe = definition.additions.apply_to(recipe)?;
        }
        Ok(self.named(recipe, command))
    }

    /// Each of the package's `solutions` as it was, unless it is new.
    pub fn of_solutions(&self, solutions: &[Code]) -> io::Result<Vec<Option<Recipe>>> {
        let old = self.old_package().map_err(|error| {
            io::Error::other(format!("cannot read a package as of {}: {error}", self.revision.name))
        })?;
        let old_solutions = old.map(|own| own.solutions).unwrap_or_default();
        let recipe = |solution: &Code| {
            let old = old_solutions.iter().find(|old| old.code.name == solution.name)?;
            Some(self.named(old.code.recipe(), &solution.path.shown()))
        };
        Ok(solutions.iter().map(recipe).collect())
    }

    fn old_package(&self) -> io::Result<Option<Definition>> {
        let Some(Definition { path, .. }) = &self.package.definition else { return Ok(None) };
        let Some(copy) = self.revision.find(path) else { return Ok(None) };
        let mut languages = self.builder.languages.clone();
        languages.iter_mut().for_each(|language| self.use_old_headers(language));
        let read = || match Location::find(&copy, Zips::Skipped)?.first() {
            Some(location) => Ok(location.read(&languages)?.definition),
            None => Ok(None),
        };
        read().or_else(|error: io::Error| {
            self.stand_in_for_tests(path, &copy).map_err(|_| error)?;
            read()
        })
    }

    /// Tests are often kept out of git, and a package cannot be read without any. Their contents
    /// do not matter here.
    fn stand_in_for_tests(&self, path: &Path, copy: &Path) -> io::Result<()> {
        let files = self.package.files.inputs.iter().flat_map(|input| input.sources());
        for within in files.filter_map(|file| file.path.strip_prefix(path).ok()) {
            // A link in the copy could lead out of it.
            if !within.ancestors().any(|part| copy.join(part).is_symlink()) && !copy.is_symlink() {
                fs::create_dir_all(folder_of(&copy.join(within)))?;
                fs::File::options().append(true).create(true).open(copy.join(within))?;
            }
        }
        Ok(())
    }

    fn named(&self, mut recipe: Recipe, name: &str) -> Recipe {
        recipe.name = format!("{name} at {}", self.revision.name);
        recipe
    }

    /// Compilers run in the user's folder, where `-Iinclude` would lead to today's headers.
    fn use_old_headers(&self, language: &mut Language) {
        let flags = language.flags_variable.as_ref().and_then(|name| env::var(name).ok());
        let flags = flags.and_then(|flags| split_command(&flags).ok()).unwrap_or_default();
        let old_flags = self.with_old_paths(&flags);
        let words = &mut language.compile.0;
        *words = self.with_old_paths(words);
        if old_flags != flags
            && let Some(at) = words.iter().position(|word| word == "{flags}")
        {
            words.splice(at..=at, old_flags);
            language.flags_variable = None;
        }
        for (_, variable, option) in INCLUDE_VARIABLES.iter().filter(|own| own.0 == language.key) {
            let folders = env::var_os(variable).unwrap_or_default();
            let old = env::split_paths(&folders).filter_map(|folder| self.revision.find(&folder));
            words.extend(old.map(|folder| format!("{option}{}", folder.shown())));
        }
    }

    /// An assertion holds the path of its file, which alone would make the programs differ.
    fn hide_copy(&self, language: &mut Language) {
        let words = &mut language.compile.0;
        let option = match words.first().map(String::as_str) {
            Some("gcc" | "g++" | "clang" | "clang++") => "-fmacro-prefix-map",
            Some("rustc") => "--remap-path-prefix",
            _ => return,
        };
        let maps = self.revision.copies().iter();
        words.extend(maps.map(|(top, copy)| format!("{option}={}={}", copy.shown(), top.shown())));
    }

    /// What git does not track, such as a library that was downloaded, stays as it is.
    fn with_old_paths(&self, words: &[String]) -> Vec<String> {
        let old_word = |at: usize, word: &String| {
            let follows_option = at > 0 && PATH_OPTIONS.contains(&&*words[at - 1]);
            let option = PATH_OPTIONS.iter().find(|option| word.starts_with(**option));
            let value_start = word.find('=').map_or(0, |equals| equals + 1);
            let (lead, path) = word.split_at(option.map_or(value_start, |option| option.len()));
            // A bare word such as `build` or `3` may name a file by chance.
            let is_path =
                follows_option || option.is_some() || path.trim_matches('.').contains(['.', '/']);
            let old = is_path.then(|| self.revision.find(Path::new(path))).flatten()?;
            Some(format!("{lead}{}", old.shown()))
        };
        let words = words.iter().enumerate();
        words.map(|(at, word)| old_word(at, word).unwrap_or_else(|| word.clone())).collect()
    }
}

/// The word of `command` that is the program: its first source file, or else its first path.
pub fn source_of(command: &str, languages: &Languages) -> io::Result<PathBuf> {
    let words = split_command(command)?;
    let paths = || words.iter().map(Path::new).filter(|path| path.exists());
    let source = paths().find(|path| languages.of_file(path).is_some()).or_else(|| paths().next());
    source.map(Path::to_owned).ok_or_else(|| {
        io::Error::other(format!(
            "--vs-git needs a program in the repository, and {command} names no file"
        ))
    })
}

/// Builds the old side of each of `solvers` that has one. It talks to the same interactor.
pub fn build_rivals(
    context: &Context,
    builder: &Builder,
    recipes: Vec<Option<Recipe>>,
    solvers: &[Solver],
    listener: &mut impl Listener,
) -> io::Result<Vec<Option<Submission>>> {
    let (positions, recipes): (Vec<usize>, Vec<Recipe>) = (recipes.into_iter().enumerate())
        .filter_map(|(at, recipe)| {
            Some((at, recipe.filter(|_| solvers[at].submission().is_some())?))
        })
        .unzip();
    let (built, []) = build_all(context, builder, &recipes, [], listener)?;
    let mut rivals: Vec<_> = solvers.iter().map(|_| None).collect();
    for ((at, recipe), built) in positions.into_iter().zip(&recipes).zip(built) {
        let program = built.map_err(|error| error.stopping(&recipe.name))?;
        let dialogue = solvers[at].submission().and_then(|own| own.dialogue.clone());
        rivals[at] = Some(Submission { program, dialogue });
    }
    Ok(rivals)
}
