fn main() {
    let n: u64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    let small = (1..).take_while(|d| d * d <= n).filter(|d| n % d == 0);
    println!("{}", small.map(|d| if d * d == n { 1 } else { 2 }).sum::<u64>());
}
