#[inline(never)]
fn product(n: usize, c: &mut [f64], a: &[f64], b: &[f64]) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn main() {
    let n = std::hint::black_box(200);
    let matrix = |step: usize| (0..n * n).map(|cell| (cell * step % 17) as f64 / 7.0).collect::<Vec<_>>();
    let (a, b, mut c) = (matrix(3), matrix(5), matrix(7));
    product(n, &mut c, &a, &b);
    println!("{:x}", c.iter().fold(0u64, |hash, cell| hash.rotate_left(5) ^ cell.to_bits()));
}
