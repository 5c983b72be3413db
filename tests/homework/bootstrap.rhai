seed(4);
let data = normal(10, 2, size = 25);

fn bootstrap(data, stat = mean, B = 200) {
    let n = len(data);
    let stats = range(B).map(|_| stat(choice(data, size = n, replace = true)));
    stats.sort();
    return [stats[int(0.025 * B)], stats[int(0.975 * B)], std(stats, ddof = 1), percentile(stats, [2.5, 97.5])];
}

let answer = bootstrap(data) + bootstrap(data, stat = median) + bootstrap(data, |x| x.max() - x.min(), B = 50);
