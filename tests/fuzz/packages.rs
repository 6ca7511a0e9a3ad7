//! Problem packages in every format, and the zips that hold them.

use std::collections::HashMap;
use std::io::Write;
use std::sync::LazyLock;

use super::{FOLDER, saved};
use crate::exec::Languages;
use crate::package::convert::{TARGETS, convert};
use crate::package::{Glob, Location, Member, SampleTests, Search, Zips};

static LANGUAGES: LazyLock<Languages> =
    LazyLock::new(|| Languages::load(Some(&saved("none.toml", b""))).unwrap());

/// The text lists files: `@@NAME`, a line end and the contents. `@@NAME>TARGET` is a link.
/// The names decide the format, so start from a corpus of such texts.
pub fn package(bytes: &[u8]) {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for file in String::from_utf8_lossy(bytes).split("@@").skip(1) {
        let (head, text) = file.split_once('\n').unwrap_or((file, ""));
        let (name, contents, mode) = match head.split_once('>') {
            Some((name, target)) => (name, target, 0o120_777),
            None => (head, text, 0o100_644),
        };
        let entry = archive.new_file(rawzip::path::EntryPath::verbatim(name.as_bytes()));
        let Ok((mut entry, config)) = entry.unix_permissions(mode).start() else { return };
        let mut writer = config.wrap(&mut entry);
        writer.write_all(contents.as_bytes()).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    zip(&archive.finish().unwrap());
}

/// A package that is read has each test in a group, and can be written for any judge.
/// A refusal starts with its place.
pub fn zip(bytes: &[u8]) {
    let path = saved("p.zip", bytes);
    if let Ok(found) =
        (Search { paired: true, ..Search::default() }).run(std::slice::from_ref(&path))
    {
        SampleTests::new(&found);
    }
    for location in Location::find(&path, Zips::Skipped).unwrap_or_default() {
        let definition = match location.read(&LANGUAGES) {
            Ok(package) => package.definition.unwrap(),
            Err(error) => {
                assert!(error.to_string().starts_with(FOLDER.path().to_str().unwrap()), "{error}");
                continue;
            }
        };
        let mut is_grouped = vec![false; definition.tests.len()];
        for member in definition.groups.iter().flat_map(|group| &group.members) {
            if let Member::Test(test) = member {
                is_grouped[*test] = true;
            }
        }
        assert!(!is_grouped.is_empty() && !is_grouped.contains(&false));
        let best = definition.scoring.and_then(|scoring| scoring.best);
        assert!(best.is_none_or(f64::is_finite));
        for target in TARGETS {
            let _ = convert(&definition, target, &HashMap::new());
        }
    }
}

/// What a pattern matches, it matches everything below.
pub fn glob(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let Some((pattern, path)) = text.split_once('\n') else { return };
    let is_plain = path.split('/').all(|name| !["", ".", ".."].contains(&name));
    if Glob::new(pattern).is_ok_and(|glob| glob.matches_itself(path)) && is_plain {
        assert!(Glob::new(pattern).unwrap().matches(&format!("{path}/below")));
    }
}
