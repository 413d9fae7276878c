"""The four papers' experiments: a module per paper, each with a `run(study)`."""
