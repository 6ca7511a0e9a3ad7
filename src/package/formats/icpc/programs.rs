//! The programs of a package: which files are one, and in what language.

use std::io;
use std::path::Path;

use super::metadata::{Metadata, Version};
use crate::exec::{BuildMethod, Bundle, Language, Languages};
use crate::package::code::{Files, OTHER_LANGUAGES};
use crate::package::tree::{Node, Tree, fault};
use crate::package::{Additions, Code, Judging, Style, ValidatorDefinition};
use crate::support::path::{Shown, folder_of, has_extension};

const VALID: i32 = 42;

pub struct Programs<'a> {
    tree: &'a Tree,
    metadata: &'a Metadata,
    languages: &'a Languages,
    pub additions: Additions,
    pub notes: Vec<String>,
    pub unsupported: Vec<String>,
}

/// What `submissions.yaml` says of how to build a solution.
#[derive(Default)]
pub struct Declared {
    pub language: Option<String>,
    pub entry: Option<String>,
}

/// Our key for one of the format's codes of languages.
fn key_of(code: &str) -> &str {
    match code {
        "python3" | "python3numpy" => "python",
        "bash" => "shell",
        "cgmp" => "c",
        "cppgmp" => "cpp",
        "javaalgs4" => "java",
        code => code,
    }
}

impl<'a> Programs<'a> {
    pub fn new(
        tree: &'a Tree,
        metadata: &'a Metadata,
        languages: &'a Languages,
    ) -> io::Result<Self> {
        let mut additions = Additions {
            constants: metadata.constants.clone(),
            are_libraries: metadata.version == Version::Modern,
            ..Additions::default()
        };
        // In reverse, so that `cpp` wins over `cppgmp`.
        for folder in tree
            .list_at("include")?
            .iter()
            .rev()
            .filter(|node| node.is_folder() || node.is_broken())
        {
            match folder.name.as_str() {
                "default" => additions.for_others = tree.files(folder)?,
                code => _ = additions.by_language.insert(key_of(code).into(), tree.files(folder)?),
            }
        }
        Ok(Programs {
            tree,
            metadata,
            languages,
            additions,
            notes: Vec::new(),
            unsupported: Vec::new(),
        })
    }

    pub fn judging(&mut self) -> io::Result<Judging> {
        let metadata = self.metadata;
        let mut checkers = Vec::new();
        if let Some(folder) = self.tree.find("output_validator")? {
            checkers.extend(self.jury_program(&folder)?);
        }
        if checkers.is_empty() {
            checkers = self.jury_programs("output_validators")?;
        }
        let is_dialogue = metadata.is_interactive || metadata.most_passes > 1;
        if let Some(unused) = checkers.first()
            && metadata.version == Version::Legacy
            && !metadata.declares_checker
            && !is_dialogue
        {
            self.notes.push(format!(
                "{} is not used, since problem.yaml lacks `validation: custom`.",
                unused.path.shown()
            ));
            checkers.clear();
        }
        if checkers.is_empty() && (metadata.declares_checker || is_dialogue) {
            let key = if metadata.declares_checker { "validation" } else { "type" };
            return Err(fault(
                &metadata.path,
                format_args!("{key}: it needs an output validator, and the package has none"),
            ));
        }
        let graders = self.jury_programs("graders")?;
        for (several, kind) in [(&checkers, "output validator"), (&graders, "grader")] {
            if let Some(second) = several.get(1) {
                self.unsupported.push(format!(
                    "{}: more than one {kind} is not supported",
                    second.path.shown()
                ));
            }
        }
        Ok(Judging {
            checker: checkers.into_iter().next(),
            checker_limits: metadata.checker_limits,
            is_interactive: metadata.is_interactive,
            most_passes: metadata.most_passes,
            grader: graders.into_iter().next(),
            style: Style::Kattis,
            ..Judging::default()
        })
    }

    pub fn validators(&mut self) -> io::Result<Vec<ValidatorDefinition>> {
        let mut programs = self.jury_programs("input_format_validators")?;
        programs.extend(self.jury_programs("input_validators")?);
        let validator = |code: Code| {
            // Checktestdata's two implementations differ in this.
            let valid_codes: &[i32] =
                if has_extension(&code.name, &["ctd"]) { &[0, VALID] } else { &[VALID] };
            ValidatorDefinition { code, valid_codes, input_file: None }
        };
        Ok(programs.into_iter().map(validator).collect())
    }

    fn jury_programs(&mut self, folder: &str) -> io::Result<Vec<Code>> {
        let nodes = self.tree.list_at(folder)?;
        nodes.iter().filter_map(|node| self.jury_program(node).transpose()).collect()
    }

    fn jury_program(&self, node: &Node) -> io::Result<Option<Code>> {
        let files = self.tree.files(node)?;
        let has_scripts =
            node.is_folder() && files.iter().any(|(name, _)| name == "build" || name == "run");
        let method = if has_scripts {
            Some(BuildMethod::Scripts)
        } else {
            self.method(&files, Declared::default())?
        };
        let size = size_of_files(&files);
        let files = self.additions.with_constants(origin(node), files)?;
        Ok(method.map(|method| code(node, files, method, size)))
    }

    /// `None` for a file or a folder that is no program.
    pub fn solution(&self, node: &Node, declared: Declared) -> io::Result<Option<Code>> {
        let files = self.tree.files(node)?;
        let Some(method) = self.method(&files, declared)? else { return Ok(None) };
        let size = size_of_files(&files);
        self.additions.complete_code(code(node, files, method, size)).map(Some)
    }

    pub fn is_source(&self, name: &str) -> bool {
        self.languages.of_file(Path::new(name)).is_some() || has_extension(name, OTHER_LANGUAGES)
    }

    fn method(
        &self,
        files: &Files,
        Declared { language, entry }: Declared,
    ) -> io::Result<Option<BuildMethod>> {
        let known = |language: &Language| BuildMethod::Language {
            language: Box::new(language.clone()),
            entry,
        };
        if let Some(code) = language {
            return Ok(Some(
                self.languages.with_key(key_of(&code)).map_or(BuildMethod::Unknown(code), known),
            ));
        }
        let languages: Vec<&Language> =
            files.iter().filter_map(|(name, _)| self.languages.of_file(Path::new(name))).collect();
        // A script that lies beside a program does not outweigh it.
        let weight = |one: &&&Language| {
            (languages.iter().filter(|other| other.key == one.key).count(), one.uses("{program}"))
        };
        let Some(&language) = languages.iter().max_by_key(weight) else {
            let other = files.iter().find(|(name, _)| has_extension(name, OTHER_LANGUAGES));
            let extension = other.and_then(|(name, _)| name.rsplit('.').next());
            return Ok(
                extension.map(|extension| BuildMethod::Unknown(format!(".{extension} files")))
            );
        };
        for (_, contents) in files.iter().filter(|_| language.key == "python") {
            let head = String::from_utf8_lossy(&contents.head(200)?).into_owned();
            if head
                .lines()
                .next()
                .is_some_and(|line| line.starts_with("#!") && line.contains("python2"))
            {
                return Ok(self.languages.with_key("python2").map(known));
            }
        }
        Ok(Some(known(language)))
    }
}

fn size_of_files(files: &Files) -> u64 {
    files.iter().map(|(_, contents)| contents.len()).sum()
}

/// The folder that the files of a program lie in.
fn origin(node: &Node) -> &Path {
    if node.is_folder() { &node.path } else { folder_of(&node.path) }
}

fn code(node: &Node, files: Files, method: BuildMethod, size: u64) -> Code {
    let bundle = Bundle { origin: origin(node).into(), files, method };
    Code { name: node.within.clone(), path: node.path.clone(), bundle, size }
}
