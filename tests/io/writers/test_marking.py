from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from papeles.io.writers.marking import annotate_text, make_annotation


class CoverageParser(HTMLParser):
    """Record each character with the elements around it, and check that they nest."""

    def __init__(self):
        super().__init__()
        self.stack, self.characters = [], []

    def handle_starttag(self, tag, attributes):
        self.stack.append(tag)

    def handle_endtag(self, tag):
        assert self.stack.pop() == tag

    def handle_data(self, data):
        self.characters += [(character, list(self.stack)) for character in data]


@given(st.text('ab<&"', max_size=12), st.lists(st.lists(st.integers(0, 18), min_size=2, max_size=2).map(sorted)))
def test_each_character_is_inside_exactly_its_annotations(text, spans):
    annotations = [make_annotation(start, end, f"e{index}") for index, (start, end) in enumerate(spans)]
    parser = CoverageParser()
    parser.feed(annotate_text(text, 3, annotations))
    parser.close()
    expected = [
        (character, [a.tag for a in annotations if a.start <= offset < a.end])
        for offset, character in enumerate(text, 3)
    ]
    assert (parser.characters, parser.stack) == (expected, [])


def test_a_suffix_is_written_once_and_attributes_are_escaped():
    annotations = [make_annotation(0, 2, "b"), make_annotation(1, 3, "i", "<", title='"')]
    assert annotate_text("abc", 0, annotations) == '<b>a<i title="&#34;">b</i></b><i title="&#34;">c&lt;</i>'
