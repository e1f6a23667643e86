"""Boosted trees that forecast the change from a series' recent level, given only what was known that far ahead."""

import numpy as np

from mle.scripts.parts.boosting import as_tree_numbers, boost
from mle.scripts.parts.columns import table_features
from mle.scripts.parts.contract import SEED, Array, read_train_and_test, submit
from mle.scripts.parts.series import history, places_in_grid, recent_means

LEVEL_WINDOW = 7
EXAMPLES = 150_000


def main() -> None:
    train, test = read_train_and_test()
    series, steps, seasons = places_in_grid(train, test)
    # Trees cannot carry a trend past the last date that they saw, and would use the date to look up the answer.
    columns = as_tree_numbers(table_features(train, test).filter(regex="^(?!.* (in days|year|day_of_year)$)"))

    def learn(y: Array, seconds: float) -> Array:
        grid, chance = history(series, steps, y), np.random.default_rng(SEED)
        last, wanted = grid.shape[1] - 1, np.arange(len(y), len(series))
        # Each example is a known row, seen from as far back as some test row is.
        known = np.argsort(steps[: len(y)], kind="stable")[-EXAMPLES:]
        origins = steps[known] - np.maximum(chance.choice(steps[wanted], len(known)) - last, 1)
        usable = (origins >= 0) & ~np.isnan(grid[series[known], np.maximum(origins, 0)])
        known, count = known[usable], usable.sum()
        rows, origins = np.append(known, wanted), np.append(origins[usable], np.full(len(wanted), last))
        own, ahead = series[rows], np.maximum(steps[rows] - origins, 1)

        def value_at(when: Array) -> Array:
            return np.where(when >= 0, grid[own, np.clip(when, 0, last)], np.nan)

        level = np.nan_to_num(recent_means(grid, LEVEL_WINDOW)[own, origins], nan=np.median(y))
        past = [recent_means(grid, window)[own, origins] for window in (1, 3, 14, 28, 90)]
        for season in seasons:
            same_phase = origins + ahead - season * np.ceil(ahead / season).astype(int)
            earlier = [value_at(same_phase - cycle * season) for cycle in range(4)]
            past += [earlier[0], np.mean(earlier, axis=0)]
        x = np.column_stack([columns[rows], ahead, level, *(values - level for values in past)])
        change = boost(x[:count], y[known] - level[:count], x[count:], seconds, num_leaves=31, learning_rate=0.1)
        return np.asarray(level[count:] + change)

    submit(train, test, learn)


if __name__ == "__main__":
    main()
