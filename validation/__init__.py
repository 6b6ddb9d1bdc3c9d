"""Check luckreport's bounds on random scenarios against a brute-force reference.

Only `compare` touches luckreport, and only through `luckreport.analyse`.

    generate   a scenario from (seed, index), with draw, draw_prior and draw_data
    reference  a scenario's quantities, from families, samples, sets and simplex
    laws, counts, cores   the distributions behind one prior's quantities
    search     the extremes of a quantity over a set
    compare    the engine's tables against the reference
"""
