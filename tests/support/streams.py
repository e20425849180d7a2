"""Texts cut at arbitrary places, as a model's stream cuts them."""

from itertools import pairwise

from hypothesis import strategies as st


@st.composite
def split_texts(draw, fragments):
    text = "".join(draw(st.lists(st.sampled_from(fragments), min_size=4, max_size=30)))
    cuts = draw(st.sets(st.integers(0, len(text))) | st.just(set(range(len(text)))))
    return [text[start:end] for start, end in pairwise(sorted({0, len(text), *cuts}))]
