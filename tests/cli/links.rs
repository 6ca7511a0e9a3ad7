//! One input under several names.

use std::io::Write;

use crate::sandbox::*;

/// `u/1.in` is a link to `t/1.in`, and its answer is wrong.
fn linked() -> Sandbox {
    let sandbox = Sandbox::with_road(&[("u/1.ans", "99\n")]);
    sandbox.link("u/1.in", "../t/1.in");
    sandbox
}

#[test]
fn each_name_is_judged_against_its_own_answer() {
    let sandbox = linked();
    sandbox.run("check .").exits(1).judges(&["accepted", "wrong-answer"]);
    sandbox.run("regen . --overwrite").exits(0);
    assert_eq!(sandbox.read("u/1.ans"), "34\n");
}

#[test]
fn the_names_share_one_run_of_the_program() {
    for jobs in [1, 2] {
        let sandbox = linked();
        sandbox.write("s.sh", "echo ran >>log; echo 34");
        let ran = sandbox.run(&format!("check t u --exec 'sh s.sh' --workdir . -j {jobs}"));
        ran.judges(&["accepted", "wrong-answer"]);
        assert_eq!(sandbox.read("log"), "ran\n");
    }
}

#[test]
fn a_link_that_leads_nowhere_fails_by_name() {
    let sandbox = Sandbox::with_road(&[("t/2.ans", "1")]);
    sandbox.link("t/2.in", "gone");
    for command in ["check t", "check t --exec 'echo 34'", "regen t", "regen t --out copy"] {
        sandbox.run(command).exits(1).says("t/2.in").says("leads nowhere");
    }
    assert!(!sandbox.path("copy").exists());
}

#[test]
fn links_in_a_zip_are_followed_while_they_stay_in_it() {
    const FILE: u32 = 0o100_644;
    const LINK: u32 = 0o120_777;
    let sandbox = Sandbox::with(&[("outside.in", ROAD)]);
    let file = std::fs::File::create(sandbox.path("z.zip")).unwrap();
    let mut archive = rawzip::ZipArchiveWriter::new(file);
    for (name, mode, text) in [
        ("t/1.in", FILE, ROAD),
        ("t/1.ans", FILE, "34"),
        ("u/1.in", LINK, "../t/1.in"),
        ("u/1.ans", FILE, "99"),
        ("v/1.in", LINK, "../../outside.in"),
        ("v/1.ans", FILE, "34"),
    ] {
        let (mut entry, config) = archive.new_file(name).unix_permissions(mode).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(text.as_bytes()).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    let ran = sandbox.run("check z.zip").exits(1).says("z.zip/v/1.in");
    ran.judges(&["accepted", "wrong-answer", "invalid-input"]);
}
