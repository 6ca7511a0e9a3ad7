//! Searches of real folders, and of the same files in a zip.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::select;

use super::naming::{Casing, Layout, Pattern};
use super::{Found, SampleTests, Search};
use crate::package::Source;

/// The folder `p` and the zip `p.zip`. An entry is `name`, `name = contents` or `name -> target`.
struct Data(tempfile::TempDir);

const BOTH: [&str; 2] = ["p", "p.zip"];

impl Data {
    fn new(entries: &[impl AsRef<str>]) -> Data {
        let data = Data(tempfile::tempdir().unwrap());
        let mut zip = rawzip::ZipArchiveWriter::new(fs::File::create(data.path("p.zip")).unwrap());
        for entry in entries.iter().map(AsRef::as_ref) {
            let link = entry.split_once(" -> ");
            let (name, contents) = link.or(entry.split_once(" = ")).unwrap_or((entry, entry));
            let path = data.path("p").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            if link.is_none() {
                fs::write(path, contents).unwrap();
            } else {
                #[cfg(unix)]
                std::os::unix::fs::symlink(contents, path).unwrap();
            }
            let mode = if link.is_some() { 0o120_777 } else { 0o100_644 };
            let (mut entry, config) = zip.new_file(name).unix_permissions(mode).start().unwrap();
            let mut writer = config.wrap(&mut entry);
            writer.write_all(contents.as_bytes()).unwrap();
            let (_, descriptor) = writer.finish().unwrap();
            entry.finish(descriptor).unwrap();
        }
        zip.finish().unwrap();
        data
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, search: Search, arguments: &str) -> Result<Found, String> {
        let paths: Vec<_> = arguments.split(' ').map(|name| self.path(name)).collect();
        Search { columns: vec![&["values"]], ..search }
            .run(&paths)
            .map_err(|error| error.to_string())
    }

    /// As `check` searches.
    fn search(&self, arguments: &str) -> Found {
        self.run(for_check(), arguments).unwrap()
    }

    /// `path` below the folder or the zip.
    fn short(&self, path: &Path) -> String {
        let parts = path.strip_prefix(self.0.path()).unwrap().iter().skip(1);
        parts.map(|part| part.to_str().unwrap()).collect::<Vec<_>>().join("/")
    }

    fn list<'p>(&self, paths: impl IntoIterator<Item = &'p PathBuf>) -> String {
        paths.into_iter().map(|path| self.short(path)).collect::<Vec<_>>().join(" ")
    }

    #[cfg(unix)]
    fn inputs(&self, found: &Found) -> String {
        self.list(found.inputs.iter().map(|input| &input.source.path))
    }

    fn samples(&self, arguments: &str) -> String {
        let found = self.search(arguments);
        let samples = SampleTests::new(&found);
        let inputs = found.inputs.iter().filter(|input| samples.contains(input));
        self.list(inputs.map(|input| &input.source.path))
    }
}

fn for_check() -> Search {
    Search { paired: true, every_name: true, ..Search::default() }
}

/// Its contents, or else why it cannot be opened.
fn read(source: &Source) -> String {
    source.open().and_then(std::io::read_to_string).unwrap_or_else(|error| error.to_string())
}

#[cfg(unix)]
mod links {
    use super::*;

    const LINKED: [&str; 7] = [
        "b/1.in = one",
        "b/1.ans = 34",
        "b/2.in = two",
        "a/1.in -> ../c/1.in",
        "a/1.ans = 99",
        "b/up -> ..",
        "c -> b",
    ];

    #[test]
    fn every_name_is_an_input_with_its_own_answer() {
        let data = Data::new(&LINKED);
        for root in BOTH {
            let found = data.search(root);
            assert_eq!(data.inputs(&found), "a/1.in b/1.in b/2.in c/1.in c/2.in");
            assert_eq!(found.same_files(), [vec![0, 1, 3], vec![2, 4]]);
            let texts = [0, 3]
                .map(|at| &found.inputs[at])
                .map(|input| [read(&input.source), read(input.expected().unwrap())]);
            assert_eq!(texts, [["one", "99"], ["one", "34"]]);
        }
    }

    #[test]
    fn otherwise_a_file_is_taken_once_under_its_own_name() {
        let data = Data::new(&LINKED);
        for root in BOTH {
            let found = data.run(Search::default(), root).unwrap();
            assert_eq!((&*data.inputs(&found), found.same_files().len()), ("b/1.in b/2.in", 0));
        }
    }

    #[test]
    fn overlapping_arguments_add_no_names() {
        let data = Data::new(&[&LINKED[..], &["b/notes.md"]].concat());
        for arguments in ["p p", "p/b p ./p p/b/1.in", "p/c p p/a/../a/1.in", "p.zip ./p.zip"] {
            let found = data.search(arguments);
            let names =
                found.inputs.iter().filter(|input| !data.short(&input.source.path).contains("up"));
            assert_eq!((names.count(), found.passed_over.len()), (5, 1), "{arguments}");
        }
    }

    #[test]
    fn the_groups_of_a_shard_are_of_its_own_inputs() {
        let mut entries = vec!["0.in".to_owned()];
        entries.extend((1..20).map(|number| format!("{number}.in -> 0.in")));
        let shard = Some("1/2".parse().unwrap());
        let found = Data::new(&entries).run(Search { shard, ..for_check() }, "p").unwrap();
        assert_eq!(found.same_files(), [Vec::from_iter(0..found.inputs.len())]);
    }

    #[test]
    fn a_web_of_links_is_refused() {
        let mut entries = vec!["30/1.in".to_owned()];
        for level in 0..30 {
            entries.extend(["a", "b"].map(|name| format!("{level}/{name} -> ../{}", level + 1)));
        }
        let data = Data::new(&entries);
        for root in BOTH {
            let error = data.run(for_check(), root).err().unwrap();
            assert!(error.contains("at most 10,000 folders and 1,000,000 files"), "{error}");
            assert_eq!(data.inputs(&data.run(Search::default(), root).unwrap()), "30/1.in");
        }
    }

    #[test]
    fn a_broken_link_fails_by_name_unless_it_is_hidden_or_an_answer() {
        let data = Data::new(&[
            "in/1.in",
            "out/1.out -> new",
            "2.in -> gone",
            "group -> gone",
            ".#1.in -> lock",
        ]);
        for (root, paired) in [("p", true), ("p", false), ("p.zip", true)] {
            let found = data.run(Search { paired, ..Search::default() }, root).unwrap();
            assert_eq!(data.inputs(&found), "2.in group in/1.in");
            for input in &found.inputs[..2] {
                assert_eq!(read(&input.source), "it is a link that leads nowhere");
            }
        }
    }

    #[test]
    fn a_link_in_a_zip_must_end_in_the_zip() {
        for (link, reason) in [
            ("2.in -> ../p/1.in", "leads out of the zip"),
            ("2.in -> /1.in", "leads out of the zip"),
            ("folder -> ..", "leads out of the zip"),
            ("2.in -> 2.in", "cycle"),
            ("2.in -> 1.in/../1.in", "leads nowhere"),
        ] {
            let found = Data::new(&["1.in", link]).search("p.zip");
            assert!(read(&found.inputs[1].source).contains(reason), "{link}");
        }
    }

    #[test]
    fn what_links_lead_to_is_not_overlooked() {
        let data = Data::new(&[
            "all/3.txt",
            "all/3.out",
            "t/1.in -> ../all/3.txt",
            "t/1.ans -> ../all/3.out",
        ]);
        for root in BOTH {
            assert_eq!(data.search(root).overlooked().notes(), [""; 0]);
        }
    }

    #[test]
    fn a_link_is_a_sample_by_its_own_name() {
        let data = Data::new(&[
            "problem.yaml",
            "data/sample/1.in -> ../secret/1.in",
            "data/secret/1.in",
            "data/secret/again -> ../sample",
        ]);
        assert_eq!(BOTH.map(|root| data.samples(root)), ["data/sample/1.in"; 2]);
    }
}

#[test]
fn further_answers_belong_to_their_input_except_in_an_icpc_package() {
    let loose =
        Data::new(&["1.in", "1.ans", "1.out", "2.in", "2.out", "in/3.in", "in/3.ans", "out/3.out"]);
    let package =
        Data::new(&["problem.yaml", "data/secret/1.in", "data/secret/1.ans", "data/secret/1.out"]);
    for root in BOTH {
        let found = loose.search(root);
        let others: Vec<_> = found
            .inputs
            .iter()
            .map(|input| loose.list(input.other_answers().iter().map(|other| &other.path)))
            .collect();
        assert_eq!(others, ["1.out", "", "out/3.out"]);
        assert_eq!(read(found.inputs[0].expected().unwrap()), "1.ans");
        assert!(found.passed_over.is_empty());
        assert!(loose.run(Search::default(), root).unwrap().passed_over.is_empty());

        let found = package.search(root);
        assert!(found.inputs[0].other_answers().is_empty());
        assert!(found.overlooked().notes().is_empty());
    }
}

#[test]
fn misnamed_inputs_and_orphaned_answers_are_told_from_other_files() {
    let data = Data::new(&[
        "1.in",
        "1.out",
        "3.inp",
        "3.out",
        "4.in.bak",
        "4.in~",
        "4.out",
        "5.txt",
        "5.ans",
        "6.ni",
        "6.out",
        "7.inp",
        "a.cpp",
        "a.out",
        "a",
        "README.txt",
        "imput8.txt",
        "output8.txt",
        "in/9.dat",
        "out/9.out",
        "03.a",
        ".2.out",
        "rows.csv = id,vaules\n1,2",
        "scores.csv = name,score\nx,1",
    ]);
    for root in BOTH {
        let found = data.search(root);
        let overlooked = found.overlooked();
        assert_eq!(
            data.list(overlooked.misnamed_inputs.iter().map(|input| &input.path)),
            "3.inp 5.txt 6.ni 7.inp imput8.txt in/9.dat rows.csv"
        );
        assert_eq!(data.list(&overlooked.orphaned_answers), "03.a 4.out");
    }
}

#[test]
fn a_zip_of_tests_in_a_folder_is_named_unless_it_is_an_argument_too() {
    let data = Data::new(&["1.in"]);
    fs::copy(data.path("p.zip"), data.path("p/more.zip")).unwrap();
    fs::copy(Data::new(&["sol.cpp"]).path("p.zip"), data.path("p/code.zip")).unwrap();
    assert_eq!(data.list(&data.search("p").overlooked().zips), "more.zip");
    assert_eq!(data.list(&data.search("p p/more.zip").overlooked().zips), "");
}

#[test]
fn in_a_package_only_the_package_says_what_is_a_sample() {
    let polygon = r#"problem.xml = <?xml version="1.0"?><problem><judging>
        <testset name="tests"><input-path-pattern>tests/%02d</input-path-pattern><tests>
          <!-- <test sample="true"/> --><test method="manual"/><test sample='true'></test>
          <test cmd='gen sample="true"' sample="false"/></tests></testset>
        <testset name="pretests"><input-path-pattern>pretests/%03d</input-path-pattern>
          <tests><test sample="true"/></tests></testset></judging></problem>"#;
    let packages: [(&[&str], &str); 7] = [
        (
            &["problem.yaml", "data/sample/1.in", "data/secret/sample.in", "data/example/1.in"],
            "data/sample/1.in",
        ),
        (
            &[
                "problem.conf = n_ex_tests 3\r\nn_sample_tests 2\r\n",
                "ex_input1.txt",
                "ex_input2.txt",
                "ex_input3.txt",
                "input1.txt",
            ],
            "ex_input1.txt ex_input2.txt",
        ),
        (
            &["problem.conf = input_pre p2\nn_sample_tests 1", "ex_p21.in", "ex_p22.in", "p21.in"],
            "ex_p21.in",
        ),
        (&["problem.conf = n_ex_tests 1", "ex_input1.txt", "sample.in"], ""),
        (
            &[polygon, "tests/01", "tests/02", "tests/03", "pretests/001", "pretests/002"],
            "pretests/001 tests/02",
        ),
        (&["problem.xml = <problem><testset></problem>", "tests/01", "sample.in"], ""),
        (
            &["info.toml", "in/example_00.in", "in/example_big_00.in", "in/sample.in"],
            "in/example_00.in",
        ),
    ];
    for (entries, samples) in packages {
        let data = Data::new(entries);
        assert_eq!(BOTH.map(|root| data.samples(root)), [samples; 2]);
    }
    // The package is found from a part of it too.
    assert_eq!(Data::new(packages[4].0).samples("p/tests"), "tests/02");
    assert_eq!(Data::new(packages[0].0).samples("p/data/example/1.in"), "");
}

#[test]
fn in_loose_data_only_a_plain_name_makes_a_sample() {
    let samples = ["01-sample.in", "Example_00.in", "Sample2/1.in", "sample.in.txt"];
    let secrets = [
        "downsample.in",
        "anti-sample-hardcode.in",
        "1-sample-2.in",
        "sample-.in",
        "ex_input1.txt",
        "sample/big/1.in",
        "Secret/sample.in",
        "secret/sample/1.in",
        "sample.csv = values\n2",
    ];
    let data = Data::new(&[&samples[..], &secrets].concat());
    assert_eq!(BOTH.map(|root| data.samples(root)), [samples.join(" "), samples.join(" ")]);
    assert_eq!([data.samples("p/secret/sample"), data.samples("p/Sample2")], ["", ""]);
}

/// Whether `name` fits `pattern`, by trying every split from the left.
fn fits(pattern: &[u8], name: &[u8]) -> bool {
    let Some((&first, rest)) = pattern.split_first() else { return name.is_empty() };
    let takes = |byte: &u8| first == b'*' || b"0123456789-_".contains(byte);
    match (first, name.first()) {
        (b'*' | b'#', next) => {
            fits(rest, name) || (next.is_some_and(takes) && fits(pattern, &name[1..]))
        }
        (_, next) => {
            next.is_some_and(|next| next.eq_ignore_ascii_case(&first)) && fits(rest, &name[1..])
        }
    }
}

/// An input and its answer as the judges name them, with `%` for the test's number.
const PAIRS: &[(&str, &str)] = &[
    ("a%.in", "a%.ans"),
    ("%.in", "%.out"),
    ("B%.IN", "B%.OUT"),
    ("%.in.txt", "%.out.txt"),
    ("c.in%", "c.ou%"),
    ("input%.txt", "output%.txt"),
    ("ex_input%.txt", "ex_answer%.txt"),
    ("input.%", "output.%"),
    ("input/input%.txt", "output/output%.txt"),
    ("in/%.in", "out/%.out"),
    ("tests/%", "tests/%.a"),
];

proptest! {
    #[test]
    fn a_pattern_captures_exactly_the_names_that_fit(
        pattern in "[a1.]{0,2}([*#][a1.]{0,2}){1,3}",
        name in "[aA1._]{0,7}",
    ) {
        let parsed: Pattern = pattern.parse().unwrap();
        let captures = parsed.capture(name.as_bytes());
        prop_assert_eq!(captures.is_some(), fits(pattern.as_bytes(), name.as_bytes()));
        if let Some(captures) = captures {
            let mut filled = Vec::new();
            parsed.fill(&captures, Casing::AsWritten, &mut filled);
            prop_assert!(filled.eq_ignore_ascii_case(name.as_bytes()));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn each_input_gets_its_own_answer_in_any_mix_of_conventions(
        tests in prop::collection::btree_map((select(PAIRS), 0..12u8), any::<bool>(), 1..16),
    ) {
        let (mut entries, mut wanted) = (vec!["sol.cpp".to_owned()], BTreeSet::new());
        for (((input, answer), number), is_answered) in tests {
            let [input, answer] = [input, answer].map(|name| name.replace('%', &number.to_string()));
            let answer = is_answered.then_some(answer);
            entries.push(input.clone());
            entries.extend(answer.clone());
            wanted.insert((input, answer));
        }
        let data = Data::new(&entries);
        for root in BOTH {
            let found = data.search(root);
            let mut pairs = BTreeSet::new();
            for input in &found.inputs {
                let answer = input.expected().filter(|answer| !answer.is_missing());
                pairs.insert((read(&input.source), answer.map(read)));
            }
            prop_assert_eq!(&pairs, &wanted);
            prop_assert_eq!(data.list(&found.passed_over), "sol.cpp");
        }
    }

    #[test]
    fn a_layout_is_read_back_whole_and_in_order(
        layout in select(Layout::ALL),
        samples in 0..3usize,
        secrets in 1..14usize,
    ) {
        let (mut next, mut entries) = (layout.numbering(), Vec::new());
        for test in 0..samples + secrets {
            let [input, answer] = next(test < samples);
            entries.extend([format!("{input} = in {test}"), format!("{answer} = out {test}")]);
        }
        let wanted: Vec<_> = (0..samples + secrets).map(|test| [format!("in {test}"), format!("out {test}")]).collect();
        let data = Data::new(&entries);
        for root in BOTH {
            let found = data.search(root);
            let texts: Vec<_> = found.inputs.iter().map(|input| [read(&input.source), read(input.expected().unwrap())]).collect();
            prop_assert_eq!(&texts, &wanted);
        }
    }
}
