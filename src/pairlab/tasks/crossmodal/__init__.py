"""Items in two modalities: which of them match?"""
