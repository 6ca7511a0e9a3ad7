//! What a report says about the computer that it was made on.

use std::{env, fs};

/// The CPU's model name, or its architecture where the system does not tell.
pub fn cpu_name() -> String {
    let listed = fs::read_to_string("/proc/cpuinfo").ok().and_then(|info| {
        let line = info.lines().find(|line| line.starts_with("model name"))?;
        Some(line.split_once(':')?.1.trim().to_owned())
    });
    listed
        .or_else(|| env::var("PROCESSOR_IDENTIFIER").ok())
        .unwrap_or_else(|| env::consts::ARCH.to_owned())
}
