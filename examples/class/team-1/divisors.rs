fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    let n: u32 = line.trim().parse().expect("n fits in 32 bits");
    let divisors = (1..=n.isqrt()).filter(|d| n % d == 0).flat_map(|d| [d, n / d]);
    println!("{}", divisors.collect::<std::collections::BTreeSet<_>>().len());
}
