//! What is not text passes untouched, and the tidying of text is owned up to.

use crate::sandbox::*;

const BINARY: &[u8] = b"a\r\n\0\xff\x1a";
/// 你好 in GBK.
const GBK: &[u8] = b"\xc4\xe3\xba\xc3\n";

#[test]
fn binary_data_reaches_the_program_the_answer_and_a_copy_untouched() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("t/1.in", BINARY);
    assert_eq!(sandbox.run("solve t --exec 'wc -c'").exits(0).column(2)[0].trim(), "6");
    sandbox.run("regen t --exec cat --out copy").exits(0).never_says("tidied");
    sandbox.run("regen t --exec cat").exits(0);
    for folder in ["t", "copy"] {
        assert_eq!(sandbox.files(folder).into_values().collect::<Vec<_>>(), [BINARY; 2]);
    }
}

#[test]
fn an_input_and_its_answer_are_decoded_alike() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("t/1.in", GBK);
    sandbox.write("t/1.ans", GBK);
    for option in ["", "--encoding gbk"] {
        sandbox.run(&format!("check t --exec cat {option}")).exits(0);
        sandbox.run(&format!("regen t --exec cat --overwrite {option}")).exits(0);
        assert_eq!(sandbox.files("t")["1.ans"], GBK);
    }
}

#[test]
fn an_answer_that_regen_writes_passes_under_the_same_encoding() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("t/1.in", GBK);
    sandbox.run("regen t --exec cat --encoding gbk").exits(0);
    sandbox.run("check t --exec cat --encoding gbk").exits(0);
}

#[test]
fn the_summary_counts_the_inputs_that_were_tidied() {
    let sandbox =
        Sandbox::with(&[("t/1.in", "a\r\n"), ("t/2.in", "a\n"), ("t/3.in", "\u{feff}a\n")]);
    let ran = sandbox.run("solve t --exec 'wc -c'").exits(0).says("tidied").says("2 inputs");
    assert!(ran.column(2).iter().all(|count| count.trim() == "2"), "{ran:?}");
}

#[test]
fn a_copy_does_not_keep_a_programs_crlf() {
    let sandbox = Sandbox::with(&[("t/1.in", ROAD), ("s.sh", r"printf '1\r\n2\r\n'")]);
    sandbox.run("regen t --exec 'sh s.sh' --out copy").exits(0);
    assert_eq!(sandbox.read("copy/1.out"), "1\n2\n");
}

#[test]
fn an_empty_answer_is_matched_by_empty_output_alone() {
    let sandbox = Sandbox::with_road(&[("t/1.ans", "")]);
    sandbox.run("check t --exec true --exec 'echo 0'").judges(&["accepted", "wrong-answer"]);
}
