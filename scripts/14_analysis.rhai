// %% [markdown]
// # An analysis from start to finish
//
// Does nitrogen pay equally well on every soil? This lesson joins two files, summarises them by group, turns the
// question into two models, tests one against the other, and checks whether the answer can be trusted.
//
// Both files are **made up**. An imaginary wheat trial gave its plots different doses of nitrogen, in kg per hectare,
// and weighed their harvests, in tonnes per hectare.

// %%
let plots = read_csv(sample_path("trial_plots.csv"));
plots.head()

// %% [markdown]
// Each plot lies in a field. The second file has one row for each field, with its soil and its year's rain in mm.

// %%
let fields = read_csv(sample_path("trial_fields.csv"));
fields.head()

// %% [markdown]
// ## Join
//
// `merge` gives each plot its field's columns. A join can go wrong quietly in two ways: a key that is repeated
// multiplies rows, and a key without a partner loses them. `validate` refuses the first, and a *left* join shows the
// second, by keeping every plot and leaving gaps.

// %%
let t = merge(plots, fields, on = "field", how = "left", validate = "many_to_one");
t[t.soil.isna()]

// %% [markdown]
// One field was never described. Its plots cannot tell us about soils.
//
// ## Summarise by group
//
// Look before you model. `count` counts the harvests that are not missing.

// %%
t.groupby("soil").agg(#{harvest: ["count", "mean", "std"]})

// %%
t.pivot_table(values = "harvest", index = "nitrogen", columns = "soil", aggfunc = "mean")

// %% [markdown]
// Read down each column: the harvest rises with the dose everywhere, but less on sand. Is that more than chance?
//
// ## Two models
//
// A *formula* names the response, then `~`, then the terms. The first model gives each soil a level of its own, but one
// slope for all. `soil` is text, so it gets a column for each soil but clay, the *baseline*.

// %%
let parallel = ols("harvest ~ nitrogen + soil + rain", t).fit();
parallel.summary()

// %% [markdown]
// The last line says which rows were left out: the lost field's plots, and two without a harvest.
//
// The second model has an *interaction*. `nitrogen * soil` is short for `nitrogen + soil + nitrogen:soil`, and gives
// each soil a slope too. Now `nitrogen` is the slope **on clay**, and `nitrogen:soil[T.sand]` is what sand adds to it.

// %%
let formula = "harvest ~ nitrogen * soil + rain";
let crossed = ols(formula, t).fit();
crossed.summary()

// %%
let doses = linspace(0, 150, 30);
for [soil, part] in t.groupby("soil") {
    let line = #{nitrogen: doses, soil: soil, rain: mean(part.rain)};
    let color = #{clay: "tab:blue", loam: "tab:green", sand: "tab:orange"}[soil];
    let [low, high] = crossed.predict_interval(line);
    scatter(part.nitrogen, part.harvest, s = 16, color = color, label = soil);
    plot(doses, crossed.predict(line), color = color);
    fill_between(doses, low, high, color = color, alpha = 0.2);
}
xlabel("nitrogen");
ylabel("harvest");
legend();

// %% [markdown]
// ## Test one against the other
//
// The first model is the second with two coefficients held at zero: it is *nested* in it. The larger model always fits
// better, so we ask whether it gains more than two useless columns would. With $S$ for a sum of squared residuals,
// $q$ extra coefficients, and $d$ degrees of freedom left over,
//
// $$F = \frac{(S_0 - S_1) / q}{S_1 / d}$$
//
// is near 1 if the slopes are really equal.

// %%
anova_lm(parallel, crossed)

// %% [markdown]
// Equal slopes would hardly ever give so large an $F$.
//
// ## Check the model
//
// That p-value assumes noise that is independent, normal and of one size. The residuals should form a level band, and
// follow the line in the Q-Q plot.

// %%
plot_diagnostics(crossed);

// %% [markdown]
// One plot stands far from the rest. `rows` says where each residual's row is in the table. We compare it with the
// other plot of its field that had the same dose.

// %%
let odd = int(crossed.rows[argmax(abs(crossed.resid))]);
t[(t.field == t.field[odd]) & (t.nitrogen == t.nitrogen[odd])]

// %% [markdown]
// It looks like 5.8 with its digits swapped, but only the trial's records could say. A row is not dropped for being
// awkward. Fit with it and without it, and report both.

// %%
let without = ols(formula, t[arange(len(t)) != odd]).fit();
let term = "nitrogen:soil[T.sand]";
for [name, fit] in [["every plot", crossed], ["without it", without]] {
    let [low, high] = fit.conf_int()[term];
    print(`${name}: sand's slope differs by ${fit.params[term]:.4f}, from ${low:.4f} to ${high:.4f}`);
}

// %% [markdown]
// The conclusion stands either way: nitrogen pays much less on sand.
//
// One doubt is left. Plots of one field may be alike in ways that soil and rain miss, and then the errors of those two
// are too small. Every field had every dose, so the slopes are safe from that.
//
// ## Exercise: the gain on each soil
//
// Write `gain(soil)`: the tonnes that 100 kg more nitrogen adds on that soil, by the model `crossed`.

// %% exercise="gain" reveal=true
fn gain(soil) {
    // begin solution
    let [before, after] = crossed.predict(#{nitrogen: [0, 100], soil: soil, rain: 600});
    after - before
    // end solution
}

// %% [markdown] hint="gain"
// Predict two plots that differ only in their dose. Any rain will do: why?

// %% check="gain"
check(["clay", "loam", "sand"].map(gain));

// %% [markdown]
// ## Exercise: the test by hand
//
// Write `p_value(small, large)` for two nested fits. A fit has `ssr`, its sum of squared residuals, and `df_resid`. The
// check uses it to ask whether the harvest levels off at high doses.

// %% exercise="p_value" reveal=true
fn p_value(small, large) {
    // begin solution
    let q = small.df_resid - large.df_resid;
    let F = (small.ssr - large.ssr) / q / (large.ssr / large.df_resid);
    stats::f(q, large.df_resid).sf(F)
    // end solution
}

// %% [markdown] hint="p_value"
// `stats::f(q, d).sf(F)` is the chance of a value above $F$.

// %% check="p_value"
let curved = ols(formula + " + I(nitrogen ** 2)", t).fit();
check(p_value(crossed, curved));
check(p_value(parallel, crossed), atol = 0);
print(`a curve in nitrogen: p = ${p_value(crossed, curved):.2f}`);
