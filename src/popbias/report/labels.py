"""What the pages call each column of results."""

MEASURES = {
    "delta_gap": "ΔGAP",
    "ndcg": "nDCG",
    "ltc": "LTC",
    "mrmc_genre": "MRMC genres",
    "mrmc_popularity": "MRMC popularity",
    "f1": "F1",
    "mrr": "MRR",
    "map": "MAP",
    "delta_gap_blockbuster": "ΔGAP blockbuster",
    "delta_gap_niche": "ΔGAP niche",
    "delta_gap_diverse": "ΔGAP diverse",
    "rmse": "RMSE",
}
LOWER_IS_BETTER = {"mrmc_genre", "mrmc_popularity", "rmse"}
