"""Hive's own test queries, as views, give in each target the rows that Hive gave."""

from collections import Counter

import pytest

from .samples import as_views, corpus_views
from .trial import Outcome, faults_in, share_same


@pytest.mark.parametrize(("language", "least"), [("trino", 0.9), ("spark", 0.95), ("ansi", 0.7)])
def test_views_give_hives_rows_or_are_declined(corpus_trial, shared, tmp_path, language, least):
    views = corpus_views(shared)
    script = tmp_path / "views.hql"
    script.write_text(";\n".join(as_views({name: view[0] for name, view in views.items()}, "default")))
    outcomes = {}
    for name, sql in corpus_trial.expand(language, script, "--all").items():
        _, *expected = views[name.removeprefix("default.")]
        outcomes[name] = sql if isinstance(sql, Outcome) else corpus_trial.compare(sql, language, expected)[0]
    print(language, dict(Counter(outcome.kind for outcome in outcomes.values())))
    assert len(outcomes) == len(views)
    assert faults_in(outcomes) == {}
    assert share_same(outcomes) >= least
