"""The one model of results that every other package speaks. It imports nothing else of ours."""
