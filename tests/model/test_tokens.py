from hypothesis import given
from hypothesis import strategies as st

from holdfast.model.tokens import clipped, estimate

texts = st.text("ab Z9_(\né缓😀", max_size=60)


@given(texts, texts)
def test_joined_texts_cost_no_more_than_their_parts(one, two):
    assert estimate(one + two) <= estimate(one) + estimate(two)


@given(texts, st.integers(0, 40))
def test_a_clipped_text_fits_and_one_that_fits_is_whole(text, budget):
    assert estimate(clipped(text, budget)) <= budget
    assert (clipped(text, budget) == text) == (estimate(text) <= budget)


def test_dense_text_costs_more_than_its_length_suggests():
    assert estimate("缓存冷启动") == 10
    assert estimate("f(x[0],y)") == 9
