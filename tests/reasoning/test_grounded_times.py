import pytest

from graph_service.reasoning.grounding import Unusable, require_grounded_text

FACTS = "World dock at 2026-03-01 09:50:12 UTC.\npallet: 3"


def test_a_time_of_day_may_be_repeated_and_vouches_for_no_other_figure():
    require_grounded_text("At 09:50 it held 3 pallets.", "Describe it.", FACTS, has_other_sources=False)
    for text in ("It holds fifty pallets.", "It holds 12 pallets.", "At 09:51 it held 3 pallets."):
        with pytest.raises(Unusable, match="is not in the facts"):
            require_grounded_text(text, "Describe it.", FACTS, has_other_sources=False)
