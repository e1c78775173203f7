"""One module an area of sprax, each with a list FEATURES. `bench/time_features.py` times them."""
