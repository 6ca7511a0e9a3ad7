use crate::sandbox::*;

const CLEAN: &str = "id,values,expected\n甲,2 8 4 8,34\nb,2 2 4 8 16,92\n";

#[test]
fn a_table_gives_the_same_result_however_a_spreadsheet_saved_it() {
    let forms = [
        CLEAN.to_owned(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        format!("sep=|\n{}", CLEAN.replace(',', "|")),
        format!("\u{feff}Roads, 2026\r\n\r\n{}", CLEAN.replace('\n', "\r\n")),
        ",,,,\n, Expected ,,ID,VALUES\n,34.0,,甲,\"2,8,4,8\"\n,,,,\n,92,,b,\"[2, 2, 4, 8, 16]\""
            .into(),
        "id,note,values,answer\n甲,\"two\nlines\",\"2 8\n4 8\",34\nb,,2.0 2 4 8 16, 92 \n".into(),
        "id,input,output\n甲,\"1\n4\n2 8 4 8\n\",34\nb,\"1\r\n5\r\n2 2 4 8 16\",92\n".into(),
    ];
    let sandbox = Sandbox::with(&[]);
    for form in forms.map(String::into_bytes).into_iter().chain([utf16(CLEAN)]) {
        sandbox.write("t.csv", form);
        sandbox
            .run("check t.csv")
            .exits(0)
            .prints("t.csv\t甲\taccepted\t34\t34\t\nt.csv\tb\taccepted\t92\t92\t\n");
    }
}

#[test]
fn rows_of_both_problems_mix_and_go_by_number_without_an_id() {
    let table = "problem,values,grid,walls,input\n\
        easy2048,2 8 4 8,,,\n\
        Snake,,4 -2 0 1 -6 / 0 0 0 -5 0,1 1 / 1 3,\n\
        \n\
        ,,0 0 60 -60 0,,\n\
        ,,,,\"2\n1\n2\n1\n4\"\n";
    let sandbox = Sandbox::with(&[("t/rows.csv", table)]);
    sandbox
        .run("solve t")
        .exits(0)
        .prints("t/rows.csv\t1\t34\nt/rows.csv\t2\t2\nt/rows.csv\t3\t60\nt/rows.csv\t4\t2 4\n");
}

#[test]
fn a_bad_row_fails_alone_with_its_true_line() {
    for (row, message) in [
        ("x,2 6,", "6:2: values: found 6, expected 2, 4, 8 or 16 (value 2)"),
        ("x,,1 2 3 4 / 5 6 7 8 9 10", "6:3: grid: found no more numbers, expected a cell"),
        ("x,,", "6: found an empty input cell"),
        ("x,2,0 0 0 0 0", "6: found cases of two problems"),
        ("x,2,,8", "6: found 8 in column 4, which has no header"),
        ("x,\"2 4,", "6: a quote opens in this row"),
    ] {
        let sandbox = Sandbox::with(&[(
            "t.csv",
            &format!("id,values,grid\r\n\r\na,\"2\r\n2\",\r\n\r\n{row}\r\nz,4,\r\n"),
        )]);
        sandbox
            .run("solve t.csv")
            .exits(1)
            .prints("t.csv\ta\t8\nt.csv\tz\t4\n")
            .says(&format!("t.csv:{message}"));
    }
}

#[test]
fn undecodable_ids_are_refused_rather_than_garbled() {
    let sandbox = Sandbox::with(&[]);
    // In GBK these are 甲 and 鲁, and the second is also valid as UTF-8.
    sandbox.write("t.csv", b"id,values\n\xbc\xd7,2\n\xc2\xb3,4\n");
    sandbox.run("solve t.csv").exits(1).prints("").says("--encoding");
    sandbox.run("solve t.csv --encoding gbk").exits(0).prints("t.csv\t甲\t2\nt.csv\t鲁\t4\n");
}

#[test]
fn a_table_without_a_usable_header_says_so() {
    let sandbox = Sandbox::with(&[
        ("none.csv", "a,b\n1,2\n"),
        ("twice.csv", "values,Values\n2,4\n"),
        ("bare.csv", "values\n"),
    ]);
    sandbox.run("solve none.csv").exits(1).says("no header with an input column");
    sandbox.run("solve twice.csv").exits(1).says("two columns called values");
    sandbox.run("check bare.csv").exits(1).says("no rows");
}

#[test]
fn regen_fills_the_column_and_keeps_every_other_byte() {
    let sandbox = Sandbox::with(&[]);
    let before = "sep=;\r\nTitle\r\nid;\"values\";note\r\n甲;2 8 4 8;\"a;\r\nb\"\r\n\r\nbad;3;=1\r\nshort;\"2\"";
    let after = "sep=;\r\nTitle\r\nid;\"values\";note;expected\r\n甲;2 8 4 8;\"a;\r\nb\";34\r\n\r\nbad;3;=1;\r\nshort;\"2\";;2";
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    type Encode = fn(&str) -> Vec<u8>;
    let forms: [(Encode, &str); 4] = [
        (|text| text.into(), ""),
        (|text| format!("\u{feff}{text}").into(), ""),
        (utf16, ""),
        (gbk, "--encoding gbk"),
    ];
    for (encode, options) in forms {
        sandbox.write("t/t.csv", encode(before));
        sandbox.run(&format!("regen t {options}")).exits(1).says("2 written");
        assert_eq!(sandbox.files("t"), [("t.csv".to_owned(), encode(after))].into());
    }
}

#[test]
fn regen_replaces_a_differing_cell_only_when_told() {
    let sandbox = Sandbox::with(&[("t.csv", "expected,values\n2.0,2\n5,4\n,8\n")]);
    sandbox.run("regen t.csv").exits(1).says("5 → 4");
    assert_eq!(sandbox.read("t.csv"), "expected,values\n2.0,2\n5,4\n,8\n");
    sandbox.run("regen t.csv --overwrite").exits(0);
    assert_eq!(sandbox.read("t.csv"), "expected,values\n2.0,2\n4,4\n8,8\n");
}

#[test]
fn regen_leaves_alone_a_table_that_it_cannot_decode() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("t/t.csv", b"values,note\n2,caf\xe9\n");
    let before = sandbox.files("t");
    sandbox.run("regen t").exits(2).says("--encoding");
    assert_eq!(sandbox.files("t"), before);
}

#[test]
fn a_new_expected_column_does_not_take_in_stray_cells() {
    let sandbox = Sandbox::with(&[("t.csv", "id,values\na,2,8\nb,4\n")]);
    for _ in 0..2 {
        sandbox.run("regen t.csv --overwrite").exits(1).says("has no header");
        assert_eq!(sandbox.read("t.csv"), "id,values,expected\na,2,,8\nb,4,4\n");
    }
}

#[test]
fn regen_leaves_alone_a_table_with_an_open_quote() {
    for (table, line) in [("id,values\na,\"2\nb,4\n", 2), ("id,values,\"note\nb,4\n", 1)] {
        let sandbox = Sandbox::with(&[("t.csv", table)]);
        sandbox.run("regen t.csv").exits(2).says(&format!("a quote on line {line} is not closed"));
        assert_eq!(sandbox.read("t.csv"), table);
    }
}

#[test]
fn a_column_one_slip_from_a_known_one_is_refused() {
    for (header, found, known) in [
        ("grid,wall", "wall", "walls"),
        ("id,vaules", "vaules", "values"),
        ("Vaules,note", "vaules", "values"),
        ("values,expeced", "expeced", "expected"),
        ("values,grids", "grids", "grid"),
        ("input,outputs", "outputs", "output"),
        ("values,probelm", "probelm", "problem"),
    ] {
        let sandbox = Sandbox::with(&[("t.csv", &format!("{header}\n2,2\n"))]);
        let message = format!("found a column called \"{found}\", expected {known}");
        sandbox.run("solve t.csv").exits(1).prints("").says(&message);
    }
}

#[test]
fn other_columns_are_not_taken_for_slips() {
    let table = "idx,paid,note,gid,grid,Walls ,wall\n,,,,4 -2 0 1 -6 / 0 0 0 -5 0,1 1 / 1 3,x\n";
    Sandbox::with(&[("t.csv", table)]).run("solve t.csv").exits(0).prints("t.csv\t1\t2\n");
}

#[test]
fn a_mistyped_table_in_a_folder_is_named() {
    let sandbox = Sandbox::with(&[("t/rows.csv", "id,vaules\na,2\n")]);
    let note = "t/rows.csv (found a column called \"vaules\", expected values)";
    sandbox.run("solve t").exits(2).says(note);
    sandbox.write("t/1.in", ROAD);
    sandbox.run("validate t").says(note);
}

#[test]
fn two_columns_of_answers_are_refused_unless_they_are_a_reports() {
    let sandbox = Sandbox::with(&[
        ("two.csv", "values,answer,expected\n2,99,2\n"),
        ("report.csv", "values,answer,expected,verdict\n2,99,2,wrong-answer\n"),
    ]);
    sandbox.run("check two.csv").exits(1).says("two columns of answers, expected and answer");
    sandbox.run("check report.csv").exits(0).says("accepted");
}

#[test]
fn regen_keeps_the_spelling_of_a_letter_that_has_two() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("t/t.csv", b"id|values\n\xa2\xe3\x81\x7c|2\n");
    sandbox.run("regen t --encoding gbk").exits(0);
    assert_eq!(sandbox.files("t")["t.csv"], b"id|values|expected\n\xa2\xe3\x81\x7c|2|2\n");
}
