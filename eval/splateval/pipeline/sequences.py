"""Scores the metrics that need a method's frames in order. The frames stream past, and none is kept."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any

from splateval.errors import ImageError, NotApplicableError
from splateval.images.prepare import Pair
from splateval.machine import usable_cores
from splateval.metrics.metric import Metric
from splateval.pipeline.loading import Prefetcher
from splateval.pipeline.method_job import MethodJob
from splateval.pipeline.scoring import crash_message, library_versions
from splateval.pipeline.settings import Settings
from splateval.pipeline.work import Outcome, Task

_BATCH_PIXELS = 500_000


def score_sequence(
    job: MethodJob, metric: Metric, settings: Settings, weights: Any, advanced: Callable[[Task], None]
) -> None:
    wants_luma = settings.preparation.luma == "studio" or metric.formula == "vmaf"
    tasks = [job.task(number, name, (), wants_luma) for number, name in enumerate(job.result.views)]
    size = min(max(_BATCH_PIXELS // tasks[0].pixels, 1), 64)
    batches = (tasks[start : start + size] for start in range(0, len(tasks), size))
    outcome, values = Outcome(0, device="cpu"), []
    with closing(Prefetcher(batches, settings.preparation, min(usable_cores(), 4))) as loaded:

        def frames() -> Iterator[Pair]:
            for batch in loaded:
                for task, read, pair in batch:
                    if pair is None:
                        outcome.error = read.error
                        raise ImageError(read.error)
                    if task.name in job.plan.needs:
                        job.receive(task.name, read, {})
                    advanced(task)
                    yield pair

        stream = frames()
        try:
            values = metric.resolve_sequence()(stream)
        except NotApplicableError as error:
            outcome.refusals[metric.key] = str(error)
        except Exception as error:
            outcome.crashes[metric.key] = crash_message(metric, error)
        with suppress(ImageError):  # the other frames must still be searched for findings
            deque(stream if job.plan.needs else (), maxlen=0)
    outcome.versions = library_versions()
    job.receive_sequence(metric, values, outcome, weights)
