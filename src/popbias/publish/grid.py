"""Turn `--grid` options into the points of a sweep."""

import math
from itertools import product

import yaml

from popbias.errors import PopbiasError

MOST_POINTS = 1000


def grid_points(fixed: dict[str, str], grid: dict[str, str]) -> list[dict[str, str]]:
    """Every combination, with each value as it was typed, so that `007` is still `007`."""
    if both := fixed.keys() & grid.keys():
        raise PopbiasError(f"{min(both)} is given to both -p and --grid. Keep one.")
    axes = [_values(name, text) for name, text in grid.items()]
    if (count := math.prod(map(len, axes))) > MOST_POINTS:
        raise PopbiasError(f"The grid has {count:,} points; a sweep takes {MOST_POINTS:,} at most.")
    return [dict(zip(grid, point, strict=True)) | fixed for point in product(*axes)]


def _values(name: str, text: str) -> list[str]:
    try:
        node = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError:
        node = None
    if not isinstance(node, yaml.SequenceNode) or not node.value:
        raise PopbiasError(
            f'--grid {name} needs a list of values to try, such as "[1, 2]", or "[[5], [5, 20]]" '
            f"when each value is itself a list. It got: {text}"
        )
    typed = (text[item.start_mark.index : item.end_mark.index] for item in node.value)
    return list(dict.fromkeys(typed))
