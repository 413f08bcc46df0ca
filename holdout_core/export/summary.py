"""summary.json: the verdict and what it rests on."""

import json
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from holdout_core.predicting.expected import Expected
from holdout_core.result import Result


def summary(result: Result) -> dict[str, Any]:
    expected, sites = result.expected, result.plan.sites
    found = {
        "format": 1,
        "verdict": result.verdict,
        "headline": result.headline,
        "expected": expected and _expected(expected, result.metric.name),
        "findings": [
            {"code": each.code, "level": each.level, "message": each.message, "remedy": each.remedy}
            for each in result.findings
        ],
        "lock": result.lock.id,
        "locks": [lock.model_dump(mode="json", exclude_none=True, exclude={"attempts"}) for lock in result.locks],
        "attempts": [attempt.model_dump(mode="json") for attempt in result.attempts],
        "data": {
            "hash": result.lock.data_key,
            "rows": len(sites),
            "sites": len(sites.site_names),
            "simulated": sites.data.simulated,
        },
        "chosen": result.chosen,
        "model": result.evaluation.problem.model.title,
        "versions": result.versions,
    }
    if comparison := result.comparison:
        found["comparison"] = {
            "recommended": comparison.recommended,
            "tied": comparison.tied,
            "flattery": comparison.flattery,
        }
    if result.true_error is not None:
        found["truth"] = {result.metric.name: result.true_error}
    # JSON has no NaN: an undefined number is null.
    return to_jsonable_python(found, inf_nan_mode="null", fallback=np.generic.item)


def _expected(expected: Expected, metric: str) -> dict[str, float]:
    return {
        metric: expected.error,
        "low": expected.low,
        "high": expected.high,
        "mae": expected.mae,
        "bias": expected.bias,
    }


def summary_json(result: Result) -> str:
    return json.dumps(summary(result), indent=1, ensure_ascii=False) + "\n"
