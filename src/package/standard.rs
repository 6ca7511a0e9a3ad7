//! The standard checkers of testlib, which judges know by name, as our own comparisons.

use crate::text::compare::{Comparison, Tolerance};
use crate::text::pieces::Spacing;

/// testlib adds this to a tolerance, so that rounding does not reject an error of exactly that much.
const SLACK: f64 = 1e-15;

/// `None` for a checker that no comparison matches.
pub fn comparison(name: &str) -> Option<Comparison> {
    let tokens = Comparison::default();
    let within = |absolute: f64, relative: f64| {
        let relative = if relative > 0.0 { relative + SLACK } else { 0.0 };
        Comparison { tolerance: Some(Tolerance { absolute: absolute + SLACK, relative }), ..tokens }
    };
    Some(match name {
        "wcmp" | "ncmp" | "icmp" | "hcmp" => tokens,
        "lcmp" => Comparison { spacing: Spacing::TokensByLine, ..tokens },
        "fcmp" => Comparison { spacing: Spacing::WholeLines, ..tokens },
        "bcmp" => Comparison { spacing: Spacing::Exact, ..tokens },
        "yesno" | "nyesno" => Comparison { ignores_case: true, ..tokens },
        "rcmp4" => within(1e-4, 1e-4),
        "rcmp6" | "dcmp" => within(1e-6, 1e-6),
        "rcmp9" => within(1e-9, 1e-9),
        "rcmp" | "acmp" => within(1.5e-6, 0.0),
        "rncmp" => within(1.5e-5, 0.0),
        _ => return None,
    })
}

/// The checker that judges so, among those that take any words in an answer.
pub fn name(wanted: Comparison) -> Option<&'static str> {
    ["wcmp", "lcmp", "fcmp"].into_iter().find(|name| comparison(name) == Some(wanted))
}
