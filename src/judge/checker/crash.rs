//! Telling a checker's crash from its verdict.
//!
//! Python, Java and Node exit with 1 when they crash, and Go and the shells with 2, just as
//! testlib does for a wrong answer. Only what they print tells the two apart.

/// How a line of a runtime's own report starts.
const LINE_STARTS: [&str; 8] = [
    "Traceback (most recent call last)",
    "  File \"",
    "Exception in thread \"",
    "Error: Could not find or load main class",
    "Node.js v",
    "goroutine 1 [",
    "An unhandled exception occurred at $",
    "thread 'main' ",
];

/// What such a line holds after the program's name.
const LINE_PARTS: [&str; 5] = [
    ": can't open file '",
    ": Syntax error: ",
    ": syntax error near unexpected token",
    ": syntax error: unexpected end of file",
    "==ERROR: AddressSanitizer",
];

pub fn shows_crash(stderr: &str) -> bool {
    stderr.lines().any(|line| {
        let is_pascal = line.starts_with("Runtime error ") && line.contains(" at $");
        is_pascal
            || LINE_STARTS.iter().any(|start| line.starts_with(start))
            || LINE_PARTS.iter().any(|part| line.contains(part))
    })
}
