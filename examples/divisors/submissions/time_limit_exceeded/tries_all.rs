fn main() {
    let n: u64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    println!("{}", (1..=n).filter(|d| n % d == 0).count());
}
