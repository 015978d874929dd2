def average_miss(actual, predicted):
    return sum(max(a, p) - min(a, p) for a, p in zip(actual, predicted, strict=True)) / len(actual)
