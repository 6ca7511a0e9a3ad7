//! One optimal choice of treasures, traced back through the plain DP and replayed by the rules.

use maud::html;
use serde::Serialize;

use super::{plain, rules::Bag};
use crate::problem::{Play, history::History};
use crate::text::table::{Align::*, TextTable};

const LONGEST_ROAD: usize = 10_000;
/// The tiles shown of a bag. Those further down have long stopped mattering.
const SHOWN_TILES: usize = 16;

#[derive(Serialize)]
struct Step {
    value: u8,
    taken: bool,
    merges: Vec<u32>,
    bag: Vec<u32>,
    score: i64,
}

pub fn explain(road: &[u8]) -> Result<Play, String> {
    if road.len() > LONGEST_ROAD {
        return Err(format!(
            "the road has {} values, and explain takes at most {LONGEST_ROAD}",
            road.len()
        ));
    }
    let mut bag = Bag::default();
    let replay = |(&value, taken)| {
        let merges = if taken { bag.take(value) } else { Vec::new() };
        Step { value, taken, merges, bag: bag.tiles.clone(), score: bag.score }
    };
    let steps: Vec<Step> = road.iter().zip(choices(road)).map(replay).collect();
    let json = serde_json::json!({ "steps": steps });
    Ok(Play { score: bag.score, text: text(&steps), html: picture(&steps), json })
}

fn choices(road: &[u8]) -> Vec<bool> {
    let history =
        History::record(plain::start(), road.len(), |best, at| plain::offer(best, road[at]));
    let ends = history.last.iter().copied().enumerate();
    let (mut run, mut score) = ends.max_by_key(|&(_, score)| score).unwrap_or_default();
    let mut taken = vec![false; road.len()];
    history.rewind(|at, before| {
        if before.get(run) == Some(&score) {
            return;
        }
        let leads_here = |&(from, earlier): &(usize, Option<u32>)| {
            let (after, gain) = plain::take(from, road[at]);
            after == run && earlier.map(|earlier| earlier + gain) == score
        };
        (run, score) = before.iter().copied().enumerate().find(leads_here).unwrap_or_default();
        taken[at] = true;
    });
    taken
}

impl Step {
    fn action(&self) -> &'static str {
        if self.taken { "take" } else { "leave" }
    }

    /// The top of the bag, after an ellipsis if there is more below.
    fn shown_bag(&self) -> (&'static str, &[u32]) {
        let hidden = self.bag.len().saturating_sub(SHOWN_TILES);
        (if hidden > 0 { "… " } else { "" }, &self.bag[hidden..])
    }
}

fn joined(tiles: &[u32], between: &str) -> String {
    tiles.iter().map(u32::to_string).collect::<Vec<_>>().join(between)
}

fn text(steps: &[Step]) -> String {
    let columns = [
        ("#", Right),
        ("value", Right),
        ("play", Left),
        ("merges", Left),
        ("score", Right),
        ("bag", Left),
    ];
    let mut table = TextTable::new(&columns);
    for (index, step) in steps.iter().enumerate() {
        let (more, bag) = step.shown_bag();
        table.push([
            (index + 1).to_string(),
            step.value.to_string(),
            step.action().to_owned(),
            joined(&step.merges, " → "),
            step.score.to_string(),
            format!("{more}{}", joined(bag, " ")),
        ]);
    }
    table.to_string()
}

fn picture(steps: &[Step]) -> String {
    let tile = |value: u32, left: bool| {
        html! { span.tile.left[left] style={ "--rank:" (value.ilog2()) } { (value) } }
    };
    let markup = html! {
        p.note { "The road. Faded treasures are left where they lie." }
        p.road { @for step in steps { (tile(step.value.into(), !step.taken)) } }
        // As in every table of a report, the font size of the box is the width that its columns need.
        div.table style="font-size:640px" tabindex="0" { table {
            thead { tr { th.n { "#" } th { "treasure" } th { "play" } th.n { "score" } th { "merges" } th { "bag, bottom first" } } }
            tbody { @for (index, step) in steps.iter().enumerate() { tr {
                @let (more, bag) = step.shown_bag();
                td.n data-label="#" { (index + 1) }
                td { (tile(step.value.into(), !step.taken)) }
                td { (step.action()) }
                td.n data-label="score" { (step.score) }
                td.prose data-label="merges" { (joined(&step.merges, "\u{a0}→ ")) }
                td.prose data-label="bag" { (more) @for &value in bag { (tile(value, false)) } }
            } } }
        } }
    };
    markup.into_string()
}
