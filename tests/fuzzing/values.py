import os

from hypothesis import strategies as st

EXAMPLES = 20 * int(os.environ.get("WAGGLE_FUZZ", 5))

texts = st.text() | st.sampled_from(["\0", "\ud800", "__proto__", "<b>", "${input}", '"', "0", "a" * 300])
_numbers = st.integers() | st.sampled_from([-1, 2**31, 2**53, 2**63, 10**30])
values = st.recursive(
    st.none() | st.booleans() | _numbers | st.floats(allow_nan=False, allow_infinity=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
