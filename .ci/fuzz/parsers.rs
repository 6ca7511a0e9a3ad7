//! Fuzzes the parser that `PARSER` names.

#![no_main]

use std::sync::LazyLock;

use dpbatch::fuzzing::PARSERS;

static CHECK: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let wanted = std::env::var("PARSER").unwrap_or_default();
    let found = PARSERS.iter().find(|(name, _)| *name == wanted);
    found.unwrap_or_else(|| panic!("set PARSER to one of {:?}", PARSERS.map(|own| own.0))).1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHECK(bytes));
