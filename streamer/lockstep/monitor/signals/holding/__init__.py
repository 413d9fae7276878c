"""Is one holding in trouble of its own?"""
