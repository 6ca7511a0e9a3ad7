fn main() {
    let n: u64 = std::io::read_to_string(std::io::stdin()).unwrap().trim().parse().unwrap();
    let small = (1..).take_while(|d| d * d <= n).filter(|d| n % d == 0);
    println!("{}", 2 * small.count());
}
