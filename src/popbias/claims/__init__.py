"""The papers' empirical claims, each as a small test over a table of results."""

from popbias.claims.calibration import CALIBRATION
from popbias.claims.claim import Claim, estimates, evaluate
from popbias.claims.groups import ACROSS_DATASETS, GROUPS

BY_KEY = {claim.key: claim for claim in (*GROUPS, ACROSS_DATASETS, *CALIBRATION)}

__all__ = ["ACROSS_DATASETS", "BY_KEY", "CALIBRATION", "GROUPS", "Claim", "estimates", "evaluate"]
