let text = "It was the best of times, it was the worst of times.\n  It was the age of Wisdom!";
let counts = #{};
for line in text.split("\n") {
    for word in line.to_lower().split() {
        for mark in ".,!" { word = word.replace(mark, ""); }
        if word !in counts { counts[word] = 0; }
        counts[word] += 1;
    }
}
let top = sorted(zip(counts.keys(), counts.values()), key = |kv| [-kv[1], kv[0]])[:6];

let answer = ", ".join(top.map(|kv| `${kv[0]:<6}${kv[1] / sum(counts.values()):.1%}`));
