use super::{Family, Shelf, described};

pub(super) const TEXT: Shelf = Shelf {
    title: "Text",
    family: Family::Text,
    functions: &[
        described("text.len()", "The number of characters in the text (a string).", "\"größe\".len()", "5"),
        described("text.bytes()", "The number of bytes that the text takes in UTF-8.", "\"größe\".bytes()", "7"),
        described("text.is_empty()", "Whether the text has no characters.", "\"\".is_empty()", "true"),
        described(
            "text.contains(part)",
            "Whether the part occurs in the text. `part in text` asks the same.",
            "\"ridge\".contains(\"id\")",
            "true",
        ),
        described(
            "text.starts_with(part)",
            "Whether the text begins with the part.",
            "\"ridge\".starts_with(\"ri\")",
            "true",
        ),
        described(
            "text.ends_with(part)",
            "Whether the text ends with the part.",
            "\"data.csv\".ends_with(\".csv\")",
            "true",
        ),
        described(
            "text.index_of(part, start = 0)",
            "The position at which the part first occurs, or -1.",
            "\"ridge\".index_of(\"d\")",
            "2",
        ),
        described(
            "text.split() or text.split(separator) or text.split(separator, most)",
            "A list of the pieces between separators, or between runs of white space. `most` limits the number of \
             pieces, and so is 1 more than Python's `maxsplit`.",
            "\"a,b,c\".split(\",\")",
            "[\"a\", \"b\", \"c\"]",
        ),
        described(
            "text.split_rev(separator) or text.split_rev(separator, most)",
            "The pieces between separators, from last to first.",
            "\"a.b.csv\".split_rev(\".\", 2)",
            "[\"csv\", \"a.b\"]",
        ),
        described(
            "text.trim()",
            "The text without the white space at its ends, as Python's `strip` gives. As a statement, it changes \
             the variable.",
            "let s = \"  ridge \";\ns.trim();\ns",
            "\"ridge\"",
        ),
        described(
            "text.replace(old, new)",
            "The text with `new` in place of every `old`. As a statement, it changes the variable.",
            "let s = \"a b c\";\ns.replace(\" \", \"_\");\ns",
            "\"a_b_c\"",
        ),
        described("text.to_upper()", "A copy in upper case.", "\"Ridge\".to_upper()", "\"RIDGE\""),
        described("text.to_lower()", "A copy in lower case.", "\"Ridge\".to_lower()", "\"ridge\""),
        described(
            "text.make_upper()",
            "Changes the text to upper case, in place.",
            "let s = \"ridge\";\ns.make_upper();\ns",
            "\"RIDGE\"",
        ),
        described(
            "text.make_lower()",
            "Changes the text to lower case, in place.",
            "let s = \"PCA\";\ns.make_lower();\ns",
            "\"pca\"",
        ),
        described(
            "text.sub_string(start) or text.sub_string(start, count)",
            "A copy of the characters from a position on. `s[1:3]` also slices.",
            "\"ridge\".sub_string(1, 2)",
            "\"id\"",
        ),
        described(
            "text.crop(start) or text.crop(start, count)",
            "Keeps only the characters that `sub_string` would give.",
            "let s = \"ridge\";\ns.crop(1, 2);\ns",
            "\"id\"",
        ),
        described(
            "text.truncate(length)",
            "Keeps only so many characters from the start.",
            "let s = \"ridge\";\ns.truncate(3);\ns",
            "\"rid\"",
        ),
        described(
            "text.pad(length, filler)",
            "Adds the filler at the end until the text has that length.",
            "let s = \"\";\ns.pad(5, \"-\");\ns",
            "\"-----\"",
        ),
        described(
            "text.append(value)",
            "Adds a value's text at the end, as `+=` does.",
            "let s = \"ridge\";\ns.append(\"!\");\ns",
            "\"ridge!\"",
        ),
        described(
            "text.remove(part)",
            "Removes every occurrence of the part, in place.",
            "let s = \"1,234,567\";\ns.remove(\",\");\ns",
            "\"1234567\"",
        ),
        described(
            "text.pop() or text.pop(count)",
            "Removes the last character, or so many, and returns what it removed.",
            "let s = \"ridge\";\n[s.pop(2), s]",
            "[\"ge\", \"rid\"]",
        ),
        described("text.clear()", "Removes every character.", "let s = \"ridge\";\ns.clear();\ns.len()", "0"),
        described(
            "text.get(position)",
            "The character at a position, or `()` if the text is too short.",
            "\"ridge\".get(9) ?? \"none\"",
            "\"none\"",
        ),
        described(
            "text.set(position, character)",
            "Replaces the character at a position.",
            "let s = \"ridge\";\ns.set(0, 'R');\ns",
            "\"Ridge\"",
        ),
        described("text.to_chars()", "A list of the characters.", "\"abc\".to_chars().len()", "3"),
        described(
            "text.chars() or text.chars(start, count)",
            "The characters, for a loop to go through.",
            "let n = 0;\nfor c in \"banana\".chars() { if c == 'a' { n += 1; } }\nn",
            "3",
        ),
        described("text.parse_int(base = 10)", "The integer that the text spells.", "\"ff\".parse_int(16)", "255"),
        described("text.parse_float()", "The float that the text spells.", "\"2.5\".parse_float()", "2.5"),
    ],
};
