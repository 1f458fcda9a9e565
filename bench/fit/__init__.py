"""The fitter: from labelled data sets to the numbers in `recallq_workers/ranking/weights.py`."""
