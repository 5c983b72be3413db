fn Momentum(lr = 0.001, beta = 0.9) {
    object(#{
        lr: lr, beta: beta, v: (),
        step: |w, g| {
            if this.v == () { this.v = zeros_like(w); }
            this.v = this.beta * this.v - this.lr * g;
            return w + this.v;
        },
    })
}

fn Adam(lr = 0.05, b1 = 0.9, b2 = 0.999, eps = 1e-8) {
    object(#{
        lr: lr, b1: b1, b2: b2, eps: eps, m: 0, v: 0, t: 0,
        step: |w, g| {
            this.t += 1;
            this.m *= this.b1;
            this.m += (1 - this.b1) * g;
            this.v = this.b2 * this.v + (1 - this.b2) * g ** 2;
            let [m_hat, v_hat] = [this.m / (1 - this.b1 ** this.t), this.v / (1 - this.b2 ** this.t)];
            return w - this.lr * m_hat / (sqrt(v_hat) + this.eps);
        },
    })
}

fn grad(w) {
    let [x, y] = w;
    return array([-2 * (1 - x) - 400 * x * (y - x ** 2), 200 * (y - x ** 2)]);
}

fn minimise(opt, w, steps = 100) {
    for _ in range(steps) { w = opt.step(w, grad(w)); }
    return w;
}

let opts = #{momentum: Momentum(), adam: Adam()};
let answer = ["momentum", "adam"].map(|name| minimise(opts[name], array([-1, 1]))) + [opts["adam"].t];
