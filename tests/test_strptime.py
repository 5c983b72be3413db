"""`to_datetime(format =)` against Python's `strptime`."""

import json
import random
from datetime import UTC, datetime, timedelta, timezone

import pytest

FORMATS = [
    *(f"%{letter}" for letter in "aAbBcdfHIjmMSuwxXyYzZ"),
    *["%Y-%m-%d %H", "%Y%m%d%H%M%S", "%y%m%d", "%d/%m/%y", "%m%d", "%Y %j", "%B %d, %Y", "%a %d %b %Y", "%Y%%%m"],
    *["%I %p", "%I:%M:%S%p", "%H:%M:%S.%f", "%S.%f%z", "%Y-%m-%dT%H:%M%z", "%Y-%m-%d %H:%M %Z"],
    *["%Y %U %w", "%Y %W %a", "%y %W %u", "%Y %U %A", "%G-W%V-%u", "%G %V %a"],
]


def spellings(generator, form):
    """One random moment in the format, as it is and as it may be mistyped."""
    zone = UTC if "%Z" in form else timezone(timedelta(seconds=generator.choice([0, 19800, -28800, 3661])))
    text = (datetime(1950, 1, 1, tzinfo=zone) + timedelta(seconds=generator.uniform(0, 4e9))).strftime(form)
    at = generator.randrange(len(text))
    yield from [text, text.upper(), text.lower(), text.replace("0", ""), text.replace(" ", "  "), text + "0"]
    yield from [text[:at] + text[at + 1 :], text[:at] + generator.choice("0123456789 :") + text[at + 1 :]]
    yield from [text.replace("+0530", "+05:30").replace("+0000", "Z"), text[:-3]]


def in_python(text, form):
    try:
        moment = datetime.strptime(text, form)
    except ValueError:
        return None
    # Python lets a day or a week past the year's last run on into the next.
    if "%j" in form and moment.timetuple().tm_yday == 1 and text.endswith("366"):
        return None
    if "%V" in form and moment.isocalendar().year != int(text[:4]):
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)) / timedelta(days=1)


@pytest.mark.parametrize("form", FORMATS)
def test_every_directive_reads_as_in_python(lectern, form):
    generator = random.Random(form)
    texts = [text for _ in range(150) for text in spellings(generator, form)]
    days = lectern.value(f'to_datetime({json.dumps(texts)}, "coerce", format = "{form}").days')
    for text, found in zip(texts, days, strict=True):
        expected = in_python(text, form)
        assert found == (expected and pytest.approx(expected, rel=3e-16, abs=1e-12)), text
    assert sum(day is not None for day in days) >= 150


def test_zones_and_the_turn_of_the_century(lectern):
    assert lectern.value('to_datetime(["08:30 +0500"], format = "%H:%M %z")') == ["1900-01-01 03:30:00Z"]
    assert lectern.value('to_datetime(["2024-01-31 08:30+05:00"])') == ["2024-01-31 03:30:00Z"]
    assert lectern.value('to_datetime(["68", "69"], format = "%y").year') == [2068, 1969]
    assert lectern.value('to_datetime(["2024-01-31 08:30:15"], format = "%F %T").minute') == [30]
    (lectern.folder / "t.csv").write_text("d,y\n31/01/68,1\n31/01/69,2\n")
    assert lectern.value('read_csv("t.csv", dayfirst = true).d.year') == [2068, 1969]


@pytest.mark.parametrize(
    ("text", "form", "words"),
    [
        ("31/01/24", "%d/%m/%Y", "row 0"),
        ("05:00 PM", "%H:%M %p", "row 0"),
        ("2023 366", "%Y %j", "row 0"),
        ("2024 05", "%Y %U", "no day"),
        ("2024 05 1", "%Y %V %u", "%G"),
        ("2024-01 10:01", "%Y-%m %H:%m", "%M the minute"),
        ("1", "%-d", "not a directive"),
        ("1", "%d%", "not a directive"),
    ],
)
def test_nothing_is_ignored(lectern, text, form, words):
    assert words in lectern.error(f'to_datetime(["{text}"], format = "{form}")')
