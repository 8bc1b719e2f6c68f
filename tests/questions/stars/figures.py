from .results import Results


def described(trials):
    return trials.assign(clear=trials["choice"].str[:1], natural=trials["choice"].str[2:])


def score(_, trials, common):
    answers = trials[(trials["choice"] != "") & ~trials["excluded"]]
    means = answers["clear"].astype(int).groupby(answers["source"]).mean()
    return Results(**common, stars=means.to_dict())
