fn main() {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).unwrap();
    let (mut n, mut factor, mut count) = (line.trim().parse::<u64>().unwrap(), 2, 1);
    while factor * factor <= n {
        let mut power = 0;
        while n % factor == 0 {
            (n, power) = (n / factor, power + 1);
        }
        (factor, count) = (factor + 1, count * (power + 1));
    }
    println!("{}", if n > 1 { 2 * count } else { count });
}
