"""The studies behind the findings chapters. They build on both experiments."""
