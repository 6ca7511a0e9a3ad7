//! The `dpbatch` program.

fn main() {
    dpbatch::run_cli(dpbatch::Problems::builtin())
}
