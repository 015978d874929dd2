import statistics


def brier(actual, probabilities):
    return sum((a - p) @ (a - p) for a, p in zip(actual, probabilities, strict=True)) / len(actual)


def simplest_contender(errors):
    best = min(errors, key=lambda name: errors[name].sum())
    for name in errors:
        gaps = (errors[name] - errors[best]).tolist()
        if statistics.mean(gaps) <= 2 * statistics.stdev(gaps) / len(gaps) ** 0.5:
            return name
    return best
