import random

import pytest

CASES = {
    "a **bold** word": ["a «bold» word"],
    "__bold__, *slanted*, _slanted_, ***both***": ["«bold», slanted, slanted, «both»"],
    "**bold *and* more**": ["«bold and more»"],
    "这是**重点：**很好": ["这是«重点：»很好"],
    "~~gone~~ about ~5": ["gone about ~5"],
    "2 * 3, a*b, 2**3, *.py, snake_case_name": ["2 * 3, a*b, 2**3, *.py, snake_case_name"],
    "**never closed\nnext": ["«never closed»", "next"],
    "ends in a star *": ["ends in a star *"],
    r"\*as is\*, C:\dir": [r"*as is*, C:\dir"],
    "run `a*b_c **d**` now": ["run a*b_c **d** now"],
    "see [the guide](http://a.b/c_(d) 'e').": ["see the guide."],
    "![a rhino](r.png) and [**b**](c)": ["a rhino and «b»"],
    "as [1] says, f(x)[2], a](b)": ["as [1] says, f(x)[2], a](b)"],
    "# Title\n\nText\n#hashtag": ["«Title»", "Text", "#hashtag"],
    "### A **b** c": ["«A b c»"],
    "- one\n* two\n+ three\n-5 °C": ["• one", "• two", "• three", "-5 °C"],
    "1. one\n2. **two**": ["1. one", "2. «two»"],
    "one\n\n\n\ntwo\r\nthree": ["one", "", "two", "three"],
    "one\n---\ntwo\n***\n": ["one", "", "two"],
    "> said\n> more": ["said", "more"],
    "```py\n# x = **y\n  - z\n```\n*done*": ["# x = **y", "  - z", "", "done"],
    "- a\n   ```\n   b\n   ```\nc": ["• a", "", "   b", "", "c"],
    "| a | b |\n|:---|---:|\n| 1 | 2 |": ["a | b", "", "1 | 2"],
    "a\t b 🦏 c 👨‍👩‍👧 ❤️ 🇵🇱 d": ["a b c d"],
}


@pytest.mark.parametrize(("source", "shown"), CASES.items())
def test_marks_are_dropped_or_drawn_wherever_a_delta_ends(bench, source, shown):
    bench.start().reply(source, complete=True)
    assert bench.texts() == shown
    whole = bench.picture()
    bench.reply(*source)
    assert bench.texts() == shown
    assert bench.picture() == whole


def test_each_kind_of_block_has_its_style(bench):
    long = "word " * 9
    bench.start().reply(f"# h\n- {long}\n  - inner\n7. {long}\n> q\n```\nc\n```\np")
    assert [line.style for line in bench.lines() if line.text] == [
        *("heading", "plain", "indented", "indented", "plain", "indented"),
        *("quote", "code", "plain"),
    ]


def test_any_jumble_of_marks_loses_no_word_and_is_the_same_in_pieces(bench):
    chance = random.Random(1)
    marks = [*"*_~#>-+=|:[]\\ \n", "**", "`", "1.", "犀"]
    bench.start("devkit-ssd1306")
    for _ in range(40):
        source = "".join(chance.choice(marks) + chance.choice(["", " Q "]) for _ in range(40))
        source = source.replace("```", "`").replace("---", "-")  # these hide the rest of a line
        bench.reply(source, complete=True)
        whole = bench.texts()
        assert "".join(whole).count("Q") == source.count("Q"), source
        bench.reply(*source)
        assert bench.texts() == whole
