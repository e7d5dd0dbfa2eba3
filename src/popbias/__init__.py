"""The algorithms under the popbias book. Importing this package loads none of them."""
