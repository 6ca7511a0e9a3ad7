//! Fuzzes the parser that `PARSER` names: judge, table or run.

#![no_main]

use std::sync::LazyLock;

use dpbatch::fuzzing;

static CHECK: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("judge") => fuzzing::judge_text,
    Ok("table") => fuzzing::table,
    Ok("run") => fuzzing::saved_run,
    _ => panic!("set PARSER to judge, table or run"),
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHECK(bytes));
