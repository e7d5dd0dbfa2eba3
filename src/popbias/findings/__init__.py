"""The studies behind the findings chapters. They build on both experiments."""

from popbias.findings.recommend import recommend_for_group

__all__ = ["recommend_for_group"]
