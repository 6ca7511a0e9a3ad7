//! What must hold for any bytes. This is compiled into the library, to reach its private parsers.

mod packages;
mod programs;

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::package::table::rewrite::{Edit, rewrite};
use crate::problem::reader::CaseReader;
use crate::record::saved::load;
use crate::regression::{Baseline, against_baseline, merge};
use crate::report::earlier::Replacing;
use crate::report::{Report, terminal};
use crate::text::clean::Text;
use crate::{Batch, Isa, Problems};

/// What a parser is called, and the check that feeds it.
type Parser = (&'static str, fn(&[u8]));

/// Every parser that can be fuzzed.
pub const PARSERS: [Parser; 11] = [
    ("judge", judge_text),
    ("table", table),
    ("run", saved_run),
    ("package", packages::package),
    ("zip", packages::zip),
    ("glob", packages::glob),
    ("checker", programs::checker),
    ("comparison", programs::comparison),
    ("source", programs::source),
    ("dependencies", programs::dependencies),
    ("languages", programs::languages),
];

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// An accepted text holds exactly the numbers of its cases, and every instruction set agrees.
fn judge_text(bytes: &[u8]) {
    let text = || Text::new(Box::new(bytes), None).unwrap();
    let Ok(mut reader) = CaseReader::open(text(), Problems::builtin().all(), Isa::default()) else {
        return;
    };
    let Some(Ok(cases)) = reader.next() else { return };
    let numbers = |text: &str| -> Vec<i64> {
        text.split_whitespace().map(|word| word.parse().unwrap()).collect()
    };
    let (read, written) =
        (numbers(&std::io::read_to_string(text()).unwrap()), numbers(&cases.text()));
    // Walls that repeat past the judge's limit are not kept.
    assert!(
        read == written || (reader.kind().name() == "snake" && read.len() > 13 * read[0] as usize)
    );
    let answers = |isa| cases.solve(isa).iter().map(|solved| solved.answer).collect::<Vec<_>>();
    assert!(Isa::available().into_iter().all(|isa| answers(isa) == answers(Isa::default())));
}

/// Filling in the answers changes no row's result, and makes `check` accept them.
fn table(bytes: &[u8]) {
    let results = |bytes: &[u8]| {
        let path = saved("rows.csv", bytes);
        let (mut records, batch) =
            (Vec::new(), Batch::new([&path]).threads(std::num::NonZeroUsize::MIN));
        batch.check(|record| records.push(record.owned())).unwrap();
        records.retain(|record| {
            record.answer.as_ref().is_some_and(|answer| matches!(answer, crate::Value::Number(_)))
        });
        records
    };
    let before = results(bytes);
    let mut edits = before.iter().map(|row| {
        Ok(Edit { line: row.line.unwrap(), cell: row.answer.as_ref().unwrap().to_string() })
    });
    let mut filled = Vec::new();
    if !before.is_empty()
        && rewrite(Box::new(bytes), None, &Problems::builtin().columns(), &mut edits, &mut filled)
            .is_ok()
    {
        let after = results(&filled);
        assert!(
            before
                .iter()
                .map(|row| (&row.case, &row.answer))
                .eq(after.iter().map(|row| (&row.case, &row.answer)))
        );
        assert!(after.iter().all(|row| row.verdict.passed()));
    }
}

/// A run that loads can be merged, compared and rendered.
fn saved_run(bytes: &[u8]) {
    let load = || load(&bytes.to_vec().into());
    let (Ok(a), Ok(b), Ok(c), Ok(d), Ok(e)) = (load(), load(), load(), load(), load()) else {
        return;
    };
    let merged = merge(vec![("b".into(), b), ("c".into(), c)]);
    let compared = Baseline::new(d, e.about.metric).and_then(|old| against_baseline(&old, e, 0.05));
    for run in [Some(a), merged.ok(), compared.ok()].into_iter().flatten() {
        let summary = run.summary();
        terminal::summary(&run.about, summary, Some(80));
        for name in ["r.csv", "r.json", "r.md", "r.html", "r.xml"] {
            let mut report = Report::create(
                &FOLDER.path().join(name),
                Replacing { any_file: true, ..Replacing::default() },
            )
            .unwrap();
            run.entries.iter().for_each(|entry| report.add(&entry.unwrap()).unwrap());
            report.finish(&run.about, summary).unwrap();
        }
    }
}
