import statistics


def brier(actual, probabilities):
    return sum((a - p) @ (a - p) for a, p in zip(actual, probabilities, strict=True)) / len(actual)


def simplest_contender(errors):
    best = min(errors, key=lambda name: errors[name].sum())
    for name in errors:
        lags = (errors[name] - errors[best]).tolist()
        if statistics.mean(lags) <= 2 * statistics.stdev(lags) / len(lags) ** 0.5:
            return name
    return best
