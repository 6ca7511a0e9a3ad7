use std::io::Write;

use crate::sandbox::*;

/// Each judge's input and expected output, with the files that lie around them.
const LAYOUTS: &[(&str, &str, &[&str])] = &[
    (
        "data/secret/g1/a.in",
        "data/secret/g1/a.ans",
        &[
            "problem.yaml",
            "data/secret/g1/a.desc",
            "data/secret/g1/a.files/cfg.in",
            "data/invalid_input/x.in",
            "attachments/x.in",
        ],
    ),
    (
        "wrap/1.in",
        "wrap/1.out",
        &["wrap/config.yml", "wrap/chk.cpp", "__MACOSX/wrap/._1.in", "wrap/._1.in"],
    ),
    ("1.in", "1.ans", &["data.yml"]),
    ("test[20].in", "test[20].out", &["spj", "input.name"]),
    ("A.IN", "A.OUT", &["config.yaml"]),
    ("a2-3.in.txt", "a2-3.out.txt", &[]),
    ("a.in1", "a.out1", &[]),
    ("a.in1", "a.ou1", &[]),
    ("input1.txt", "output1.txt", &["problem.conf", "std.cpp", "input_format.txt"]),
    ("ex_input1.txt", "ex_output1.txt", &[]),
    (
        "tests/01",
        "tests/01.a",
        &[
            "problem.xml",
            "2024",
            "files/tests/checker-tests/01",
            "files/tests/checker-tests/01.a",
            "statements/english/1.in",
        ],
    ),
    ("01", "01.a", &[]),
    ("input/input0.txt", "output/output0.txt", &[]),
    ("Input/input00.txt", "Output/output00.txt", &[]),
    ("input.0", "output.0", &[]),
    ("in/x.in", "out/x.out", &["hash.json", "gen/example_00.in", "sol/correct.cpp"]),
];

#[test]
fn every_judges_layout_is_paired_in_a_folder_and_in_a_zip() {
    for &(input, output, others) in LAYOUTS {
        let files: Vec<(&str, &str)> = [(input, ROAD), (output, "34\n")]
            .into_iter()
            .chain(
                others.iter().map(|&name| (name, if name == "problem.yaml" { "" } else { "junk" })),
            )
            .collect();
        let sandbox = Sandbox::with(&[]);
        files.iter().for_each(|(name, text)| sandbox.write(format!("p/{name}"), text));
        sandbox.zip(
            "p.kpp",
            &files.iter().map(|&(name, text)| (name.as_bytes(), text)).collect::<Vec<_>>(),
        );
        for root in ["p", "p.kpp"] {
            sandbox
                .run(&format!("check {root}"))
                .exits(0)
                .prints(&format!("{root}/{input}\t1\taccepted\t34\t34\t\n"));
        }
        sandbox.run(&format!("check 'p/{input}'")).exits(0);
        if input != "01"
            && !output.ends_with(".ans")
            && !output.ends_with("ou1")
            && !output.ends_with(".OUT")
        {
            std::fs::remove_file(sandbox.path("p").join(output)).unwrap();
            sandbox.run("regen p").exits(0);
            assert_eq!(sandbox.read(&format!("p/{output}")), "34\n");
        }
    }
}

#[test]
fn other_files_are_passed_over_and_counted() {
    let sandbox = Sandbox::with(&[
        ("t/1.in", ROAD),
        ("t/1.out", "34"),
        ("t/config.yaml", ":"),
        ("t/scores.csv", "name,score\nx,1\n"),
    ]);
    sandbox.run("solve t --report t/report.csv").exits(0).says("2 others passed over");
    sandbox.run("solve t").exits(0).prints("t/1.in\t1\t34\n").says("3 others passed over");
}

#[test]
fn ans_is_the_only_answer_in_an_icpc_package() {
    let package = Sandbox::with(&[
        ("problem.yaml", ""),
        ("data/sample/1.in", ROAD),
        ("data/sample/1.out", "shown"),
    ]);
    package.run("check data").exits(1).says("no-expected");
    package.run("regen data/sample --overwrite").exits(0);
    assert_eq!(
        [package.read("data/sample/1.ans"), package.read("data/sample/1.out")],
        ["34\n", "shown"]
    );
}

#[test]
fn patterns_cover_other_namings() {
    let sandbox = Sandbox::with(&[("t/q/case7.dat", ROAD), ("t/a/res7.txt", "34")]);
    sandbox.run("check t").exits(2).says("--input-pattern");
    sandbox.run("check t --input-pattern 'q/case*.dat' --output-pattern 'a/res*.txt'").exits(0);
    sandbox
        .run("check t --input-pattern 'case*.dat' --output-pattern 'res#.txt'")
        .exits(2)
        .says("same wildcards");
}

#[test]
fn a_glob_of_inputs_and_outputs_takes_only_the_inputs() {
    let sandbox = Sandbox::with(&[("1.in", ROAD), ("1.out", "34")]);
    sandbox.run("check 1.in 1.out").exits(0).prints("1.in\t1\taccepted\t34\t34\t\n");
}

#[test]
fn zip_names_may_be_gbk_and_a_repeated_one_is_refused() {
    let sandbox = Sandbox::with(&[]);
    sandbox.zip("z.zip", &[(b"\xca\xfd\xbe\xdd\\1.in", ROAD), (b"2.in", ROAD), (b"2.in", BOARD)]);
    sandbox
        .run("solve z.zip")
        .exits(1)
        .prints("z.zip/数据/1.in\t1\t34\n")
        .says("several entries of this name");
}

#[test]
fn a_unicode_path_names_a_zip_entry_unless_it_is_stale() {
    let sandbox = Sandbox::with(&[]);
    let mut zip =
        rawzip::ZipArchiveWriter::new(std::fs::File::create(sandbox.path("z.zip")).unwrap());
    for (plain, checked, unicode) in [("_1.in", "_1.in", "é1.in"), ("new.in", "old.in", "öld.in")]
    {
        let field =
            [&[1][..], &rawzip::crc32(checked.as_bytes()).to_le_bytes(), unicode.as_bytes()]
                .concat();
        let id = rawzip::extra_fields::ExtraFieldId::INFO_ZIP_UNICODE_PATH;
        let file = zip.new_file(plain).extra_field(id, &field, rawzip::Header::default()).unwrap();
        let (mut entry, config) = file.start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(ROAD.as_bytes()).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    zip.finish().unwrap();
    sandbox.run("solve z.zip").exits(0).prints("z.zip/new.in\t1\t34\nz.zip/é1.in\t1\t34\n");
}

#[test]
fn a_damaged_zip_never_gives_an_answer() {
    let sandbox = Sandbox::with(&[("text.zip", ROAD)]);
    sandbox.run("solve text.zip").exits(2).says("not a readable zip");
    sandbox.zip("z.zip", &[(b"1.in", ROAD), (b"2.in", BOARD)]);
    let mut bytes = std::fs::read(sandbox.path("z.zip")).unwrap();
    let at = bytes.windows(7).position(|window| window == b"2 8 4 8").unwrap();
    bytes[at] = b'4';
    sandbox.write("z.zip", &bytes);
    sandbox
        .run("solve z.zip")
        .exits(1)
        .prints("z.zip/2.in\t1\t8\n")
        .says("z.zip/1.in: cannot read it");
}

#[test]
fn a_zip_that_claims_too_much_is_refused_unread() {
    let sandbox = Sandbox::with(&[]);
    sandbox.zip("z.zip", &[(b"1.in", ROAD), (b"2.in", ROAD), (b"3.in", ROAD)]);
    let mut bytes = std::fs::read(sandbox.path("z.zip")).unwrap();
    for at in 0..bytes.len() - 28 {
        // The unpacked size is at offset 24 of an entry in the central directory.
        if bytes[at..].starts_with(b"PK\x01\x02") {
            bytes[at + 24..at + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
        }
    }
    sandbox.write("z.zip", &bytes);
    sandbox.run("solve z.zip").exits(2).says("at most 1,000,000 entries and 8.00 GiB");
}

#[cfg(unix)]
#[test]
fn a_file_reached_twice_is_solved_once_and_loops_end() {
    use std::os::unix::fs::symlink;
    let sandbox = Sandbox::with(&[("t/real/5.in", ROAD)]);
    for (target, link) in [("..", "t/real/up"), ("real", "t/alias"), ("real/5.in", "t/1.in")] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.run("solve t t/real t/real/5.in").exits(0).prints("t/real/5.in\t1\t34\n");
}

#[cfg(target_os = "linux")]
#[test]
fn pipes_dead_links_and_odd_names_do_not_stop_a_batch() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::with(&[("t/a\tb\n.in", ROAD)]);
    sandbox.write(std::ffi::OsStr::from_bytes(b"t/\xff.in"), BOARD);
    std::os::unix::fs::symlink("gone", sandbox.path("t/2.in")).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(sandbox.path("t/1.in"))
            .status()
            .unwrap()
            .success()
    );
    let ran = sandbox.run("solve t").exits(1).prints("t/a\\tb\\n.in\t1\t34\nt/\u{fffd}.in\t1\t8\n");
    ran.says("t/1.in: cannot read it: it is not a regular file").says("t/2.in: cannot read it");
    sandbox.run("regen t").exits(1);
    assert_eq!(
        std::fs::read(sandbox.path(std::ffi::OsStr::from_bytes(b"t/\xff.out"))).unwrap(),
        b"8\n"
    );
}

#[test]
fn deep_folders_are_searched() {
    let path = format!("t/{}1.in", "d/".repeat(100));
    Sandbox::with(&[(&path, ROAD)]).run("solve t").exits(0).prints(&format!("{path}\t1\t34\n"));
}

#[cfg(unix)]
#[test]
fn commands_that_need_a_file_refuse_any_stream() {
    for (command, cause) in
        [("validate", "needs a file"), ("bench", "needs a file"), ("regen", "is not a file")]
    {
        for stream in ["-", "/dev/null"] {
            Sandbox::with(&[]).run(&format!("{command} {stream}")).exits(2).says(cause);
        }
    }
}

#[test]
fn the_files_of_a_packages_tools_are_not_tests() {
    let polygon = Sandbox::with(&[
        ("p/problem.xml", "<problem/>"),
        ("p/tests/01", ROAD),
        ("p/files/tests/checker-tests/01", ROAD),
        ("p/files/tests/checker-tests/01.a", "for the checker"),
    ]);
    polygon.run("regen p --overwrite").exits(0).says("1 written");
    assert_eq!(polygon.read("p/tests/01.a"), "34\n");
    assert_eq!(polygon.read("p/files/tests/checker-tests/01.a"), "for the checker");

    let icpc = Sandbox::with(&[
        ("p/problem.yaml", ""),
        ("p/data/secret/1.in", ROAD),
        ("p/data/secret/1.ans", "34"),
        ("p/data/secret/1.files/cfg.in", "x"),
    ]);
    assert_eq!(icpc.run("check p").exits(0).column(0), ["p/data/secret/1.in"]);
}

#[test]
fn two_answers_that_disagree_fail_until_regen_mends_the_wrong_one() {
    for (ans, out) in [("34\n", "35\n"), ("35\n", "34\n")] {
        let sandbox = Sandbox::with(&[("t/1.in", ROAD), ("t/1.ans", ans), ("t/1.out", out)]);
        sandbox.run("check t").exits(1).says("t/1.out disagrees with t/1.ans");
        sandbox.run("regen t").exits(1).says("35 → 34");
        sandbox.run("regen t --overwrite").exits(0);
        assert_eq!([sandbox.read("t/1.ans"), sandbox.read("t/1.out")], ["34\n"; 2]);
        sandbox.run("check t").exits(0);
    }
}

#[test]
fn a_misnamed_input_is_named_even_in_a_quiet_run() {
    let sandbox = Sandbox::with_road(&[("t/3.inp", ROAD), ("t/3.out", "34")]);
    sandbox.run("check t -q").says("t/3.inp");
    sandbox.run("regen t --out copy").exits(2).says("the copy would lack").says("t/3.inp");
}
