"""A word list answers as a set of its words would."""

from hypothesis import given
from hypothesis import strategies as st

from rowsolver import WordList


@given(st.lists(st.text("aąb", min_size=1, max_size=3)), st.text("aąbx-", max_size=3))
def test_a_list_knows_its_words(words, word):
    assert (word in WordList(words, alphabet="polish")) == (word in words)
