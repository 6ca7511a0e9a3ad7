use std::{env, io, process};

fn main() {
    let most: u64 = env::args().nth(1).unwrap().parse().unwrap();
    let text = io::read_to_string(io::stdin()).unwrap();
    match text.trim().parse::<u64>() {
        Ok(n) if (1..=most).contains(&n) && text == format!("{n}\n") => process::exit(42),
        _ => {
            eprintln!("expected one line with a number from 1 to {most}");
            process::exit(43)
        }
    }
}
