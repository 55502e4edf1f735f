"""How good a ranking is: measures, cross-validation, the recall estimate and the retrieval test."""
