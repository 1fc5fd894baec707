"""The slow part of learning. It is handed what it needs, so it can run in another process."""

from collections import Counter
from itertools import compress

import numpy as np

from promview.arrays import Floats, Ints
from promview.confidence.learning.candidates import NOTHING, Candidates
from promview.confidence.learning.lesson import Answers, Described, Lesson, Sample
from promview.confidence.learning.likeness import Features
from promview.confidence.learning.opinion import Opinion
from promview.confidence.tuning import Tuning
from promview.survey.counting.results import candidate_ids, unpack_proposal
from promview.survey.learning.answers import Said, said_of
from promview.survey.learning.bundles import Bundle, Undescribed
from promview.survey.learning.descriptions import MOST_DESCRIBED, Descriptions, first_described
from promview.survey.survey import Run

_REACH = 0.7  # of an object's width: half its box's diagonal


class _Photo:
    def __init__(self, bundle: Bundle, run: Run, counted_at: str) -> None:
        self.bundle, self.frozen = bundle, unpack_proposal(bundle.proposal)
        self.candidates = own = Candidates.of(self.frozen)
        self.first = first_described(own, bundle.size, self.frozen.object_size)
        self.descriptions = Descriptions.unpack(bundle.descriptions)
        ids = candidate_ids(bundle.photo, self.frozen, run.classes, len(own.xy))
        widths = Tuning.of(run.card.calibration).class_sizes or [1.0] * len(run.classes)
        reaches = _REACH * self.frozen.object_size * np.maximum(widths, 1)
        self.said = said_of(own, ids, run.classes, bundle.reviewed, reaches, counted_at)

    def lacks(self, candidates: Ints, *others: Floats) -> Undescribed | None:
        xy = np.unique(np.vstack([self.candidates.xy[candidates], *others]), axis=0)
        lacking = np.isnan(self.descriptions.at(xy)[:, 0])
        return Undescribed(xy[lacking]) if self.bundle.path and lacking.any() else None

    def described(self, candidates: Ints) -> Described:
        """With the descriptions of these alone, whichever others happen to be stored."""
        values = self.descriptions.at(self.candidates.xy)
        values[np.setdiff1d(np.arange(len(values)), candidates)] = np.nan
        return Described(self.frozen, values, self.first)


class Worker:
    """For one run. Call `study`, then `fit`, then `judge`."""

    def begin(self, run: Run, counted_at: str) -> None:
        self._run, self._counted_at = run, counted_at
        self._photos: dict[str, _Photo] = {}
        self._answers: dict[str, Answers] = {}  # under the present sample
        self._sampled: object = None

    def study(self, bundles: list[Bundle]) -> list[Undescribed | None]:
        """Keep these photos, for the sample or for their answers."""
        replies = []
        for bundle in bundles:
            photo = self._photos[bundle.photo] = _Photo(bundle, self._run, self._counted_at)
            self._answers.pop(bundle.photo, None)
            replies.append(photo.lacks(photo.first, photo.said.xy[photo.said.teaches]))
        return replies

    def fit(self, sampled: list[str], of: int, answered: list[str], known: list[str]) -> bool:
        """`known` are the survey's class ids. Returns whether the lesson changes any dots."""
        self._photos = {key: self._photos[key] for key in (*sampled, *answered)}
        findable = _findable([self._photos[key].said for key in answered])
        new = (each for each in known if each in findable and each not in self._run.classes)
        self._classes = (*self._run.classes, *new)
        if self._sampled != (sampled, of, self._classes):
            self._sampled, self._answers = (sampled, of, self._classes), {}
            photos = [self._photos[key].described(self._photos[key].first) for key in sampled]
            tuning = Tuning.of(self._run.card.calibration)
            self._sample = Sample(photos, of, len(self._classes), tuning)
        self._answers = {
            key: self._answers.get(key) or self._answers_in(self._photos[key])
            for key in sorted(answered)
        }
        self._lesson = Lesson(self._sample, list(self._answers.values()))
        return self._lesson.is_trusted

    def judge(
        self, bundles: list[Bundle], in_full: bool = False
    ) -> list[Undescribed | tuple[tuple[str, ...], Opinion]]:
        """Each photo's classes and opinion. `in_full` describes it as if there were a lesson."""
        replies: list[Undescribed | tuple[tuple[str, ...], Opinion]] = []
        classes = self._classes if self._lesson.is_trusted else self._run.classes
        channel = {None: NOTHING} | {each: place for place, each in enumerate(classes)}
        for bundle in bundles:
            photo = _Photo(bundle, self._run, self._counted_at)
            own, said = photo.candidates, photo.said
            most = own.by_doubt()[:MOST_DESCRIBED]
            wanted = most if self._lesson.is_trusted else photo.first
            judged = said.candidate[said.candidate != NOTHING]
            if np.isin(bundle.reviewed.scope.contains(own.xy).nonzero()[0], judged).all():
                wanted = wanted[:0]  # nothing that counts is left to learn about
            if lacking := photo.lacks(most if in_full else wanted):
                replies.append(lacking)
                continue
            shown = [channel.get(said.shown.get(i, ""), own.kind[i]) for i in judged.tolist()]
            opinion = self._lesson.opinion(photo.described(wanted), judged, np.array(shown, int))
            replies.append((classes, opinion))
        return replies

    def _answers_in(self, photo: _Photo) -> Answers:
        said, sample = photo.said, self._sample
        seen = said.candidate != NOTHING
        described = photo.described(np.append(photo.first, said.candidate[seen & said.teaches]))
        own = sample.features(described)[said.candidate[seen]]
        unseen = sample.features_of_unseen(described, photo.descriptions.at(said.xy[~seen]))
        features = Features.join([own, unseen])
        channel: dict[str | None, int] = {key: place for place, key in enumerate(self._classes)}
        labels = np.array([channel.get(label, NOTHING) for label in said.label], int)
        used = said.teaches & (seen | (labels != NOTHING))
        return Answers(features[used], labels[used], (said.asked & seen)[used], said.when[used])


def _findable(answers: list[Said]) -> set[str | None]:
    """The classes whose objects mostly have a candidate. Any other would get false zeros."""
    objects = Counter(
        (label, candidate != NOTHING)
        for said in answers
        for label, candidate in compress(zip(said.label, said.candidate, strict=True), said.teaches)
    )
    return {label for label, _ in objects if objects[label, True] > max(objects[label, False], 1)}
