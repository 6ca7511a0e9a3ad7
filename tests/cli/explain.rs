use serde_json::json;

use crate::sandbox::*;

#[test]
fn a_road_is_played_step_by_step() {
    let sandbox = Sandbox::with(&[("1.in", ROADS)]);
    sandbox
        .run("explain 1.in --case 2 --report play.json --report play.html")
        .exits(0)
        .says("answer: 92");
    // The only way to 92 is to take everything, each merge feeding the next.
    let steps = sandbox.json("play.json")["play"]["steps"].clone();
    assert_eq!(
        steps[4],
        json!({ "value": 16, "taken": true, "merges": [32], "bag": [32], "score": 92 })
    );
    assert!(sandbox.read("play.html").contains("Answer: 92"));
}

#[test]
fn a_board_is_drawn_with_its_walls_and_the_path() {
    let sandbox = Sandbox::with(&[]);
    let board = "2\n4 -2 0 1 -6\n0 0 -9 -5 0\n2\n1 1\n1 3\n";
    sandbox
        .feed("explain - --report play.html", board)
        .exits(0)
        .says("4 ┃[-2]─[ 0]┃  1")
        .says("answer: 2");
    assert_eq!(sandbox.read("play.html").matches("class=\"wall\"").count(), 2);
    assert!(sandbox.read("play.html").contains("The snake starts with length 4."));
    let play: serde_json::Value =
        serde_json::from_str(&sandbox.feed("explain - --json", board).out).unwrap();
    assert_eq!(play["play"]["moves"], json!(["forward", "left"]));
}

#[test]
fn rows_and_zip_entries_can_be_explained() {
    let sandbox = Sandbox::with(&[("t.csv", "id,values\nfirst,2\n1,4\nlast,8\n")]);
    for (case, answer) in [("last", 8), ("1", 4), ("3", 8)] {
        sandbox
            .run(&format!("explain t.csv --case {case}"))
            .exits(0)
            .says(&format!("answer: {answer}\n"));
    }
    sandbox.zip("z.zip", &[(b"a/1.in", ROAD), (b"a/2.in", BOARD)]);
    sandbox.run("explain z.zip/a/2.in").exits(0).says("answer: 8");
}

#[test]
fn what_cannot_be_explained_is_refused_with_the_reason() {
    let sandbox = Sandbox::with(&[]);
    sandbox.feed("explain - --case 4", ROADS).exits(2).says("no case 4; it has 3");
    sandbox.feed("explain -", "1\n1\n3\n").exits(1).says("-:3:1: found 3");
    sandbox
        .feed("explain -", format!("1\n10001\n{}", "2 ".repeat(10_001)))
        .exits(2)
        .says("at most 10000");
}
