"""One module a task. The page, the JSON API and the command line all call these functions."""
