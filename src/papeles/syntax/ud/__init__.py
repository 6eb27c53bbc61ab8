"""Universal Dependencies 2.19, by conversion from AnCora's scheme.

Rules split tokens into words (`words`). A small network (`features`, `network`) gives the words their heads, relations,
tags and lemmas (`trees`). `conversion` moves the frames onto the result.
"""
