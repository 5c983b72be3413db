use super::{Family, Shelf, described};

pub(super) const MAPS: Shelf = Shelf {
    title: "Maps",
    family: Family::Map,
    functions: &[
        described("map.len()", "The number of keys.", "#{a: 1, b: 2}.len()", "2"),
        described("map.is_empty()", "Whether the map has no keys.", "#{}.is_empty()", "true"),
        described(
            "map.keys()",
            "The keys of the map (Python's dictionary), as a list in sorted order.",
            "#{b: 2, a: 1}.keys()",
            "[\"a\", \"b\"]",
        ),
        described(
            "map.values()",
            "The values, as a list in the order of `keys()`.",
            "#{b: 2, a: 1}.values()",
            "[1, 2]",
        ),
        described(
            "map.contains(key)",
            "Whether the map has the key. `key in map` asks the same.",
            "#{a: 1}.contains(\"b\")",
            "false",
        ),
        described(
            "map.get(key)",
            "The key's value, or `()` if the map lacks it, where `map[key]` would be an error. `??` gives a default.",
            "#{a: 1}.get(\"b\") ?? 0",
            "0",
        ),
        described(
            "map.set(key, value)",
            "Adds or replaces a key's value, as `map[key] = value` does.",
            "let m = #{a: 1, b: 2};\nm.set(\"c\", 3);\nm.c",
            "3",
        ),
        described(
            "map.remove(key)",
            "Removes a key, and returns its value, or `()` if it was not there.",
            "let m = #{a: 1, b: 2};\n[m.remove(\"a\"), m.keys()]",
            "[1, [\"b\"]]",
        ),
        described("map.clear()", "Removes every key.", "let m = #{a: 1, b: 2};\nm.clear();\nm.len()", "0"),
        described(
            "map.mixin(other)",
            "Copies in another map's keys and values, over its own, as Python's `update` does.",
            "let m = #{a: 1, b: 2};\nm.mixin(#{b: 8, c: 9});\nm.values()",
            "[1, 8, 9]",
        ),
        described(
            "map.fill_with(defaults)",
            "Copies in only those keys of another map that this one lacks.",
            "let m = #{a: 1, b: 2};\nm.fill_with(#{b: 8, c: 9});\nm.values()",
            "[1, 2, 9]",
        ),
        described(
            "map.map(f)",
            "A new map with the same keys, whose values are what `f(key, value)` gives.",
            "#{a: 1, b: 2}.map(|key, value| 10 * value).values()",
            "[10, 20]",
        ),
        described(
            "map.filter(test)",
            "A new map of the entries for which `test(key, value)` is true.",
            "#{a: 1, b: 2}.filter(|key, value| value > 1).keys()",
            "[\"b\"]",
        ),
        described(
            "map.drain(test)",
            "Removes the entries for which `test(key, value)` is true, and returns them as a map.",
            "let m = #{a: 1, b: 2};\nm.drain(|key, value| value > 1);\nm.keys()",
            "[\"a\"]",
        ),
        described(
            "map.retain(test)",
            "Keeps the entries for which `test(key, value)` is true, and returns the others as a map.",
            "let m = #{a: 1, b: 2};\nm.retain(|key, value| value > 1);\nm.keys()",
            "[\"b\"]",
        ),
    ],
};
