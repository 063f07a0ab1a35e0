import re
from collections import Counter

import pytest

from moodvane.core.post import LABELS
from moodvane.models.recipe.contrasts import contrasts


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_place_is_filled_with_a_name_of_its_own(language):
    made = contrasts(language, 3000, seed=0)
    assert contrasts(language, 20, seed=1) == contrasts(language, 20, seed=1)
    assert len({text for text, _ in made}) > 2990
    for text, labels in made:
        assert not re.search(r"[{}|\n]|<\w+>", text)
        assert labels
        assert set(labels.values()) <= set(LABELS)
        assert all(name in text for name in labels)
        assert all(sum(name in other for other in labels) == 1 for name in labels)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_names_position_does_not_give_its_label_away(language):
    orders = Counter(tuple(labels.values()) for _, labels in contrasts(language, 3000, seed=0))
    assert 0.6 < orders["positive", "negative"] / orders["negative", "positive"] < 1.6
    assert all(orders[first, second] for first in LABELS for second in LABELS)
