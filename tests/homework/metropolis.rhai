seed(6);

fn metropolis(logp, x0, n = 300, scale = 1) {
    let x = x0;
    let samples = [x];
    let accepted = 0;
    for _ in range(n) {
        let proposal = x.copy();
        let j = randint(len(x));
        proposal[j] += normal(0, scale);
        if rand() < min(1, exp(logp(proposal) - logp(x))) {
            x = proposal;
            accepted += 1;
        }
        samples.append(x);
    }
    return [array(samples), accepted / n];
}

let [samples, rate] = metropolis(|x| -x[0] ** 2 / 2 - (x[1] - x[0]) ** 2, zeros(2));
let answer = [samples[50::5].mean(axis = 0), cov(samples.T), rate];
