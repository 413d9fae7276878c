"""The papers' data generators."""
