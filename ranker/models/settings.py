"""The default model's settings. `benchmarks.settings` chooses among them by leaving one topic out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    irrelevant_share: float = 0.2  # of what sets irrelevant examples apart, in the first stage's weights

    candidates: int = 1_000
    title_candidates: int = 200  # the best by title alone, where length and MeSH play no part

    # The length of each type's part of a vector. That of the words is 1.
    title_weight: float = 0.4
    mesh_weight: float = 0.7

    # Beside the first stage's one vote. As examples come, the say passes from feedback to the SVM.
    svm_votes: float = 2.5
    feedback_votes: float = 1.5
    half_trust_examples: float = 5
    half_gain_irrelevant: float = 200  # many irrelevant examples double the SVM's votes; these add half
    feedback_records: int = 10

    # The SVM's C for all irrelevant records together, and the other groups' weights beside theirs.
    cost: float = 12
    relevant_weight: float = 5
    random_weight: float = 0.1
    doubling_examples: float = 200  # so many examples double both C and the SVM's votes
    spared: int = 30
    half_trust_irrelevant: float = 20

    abstract_allowance: float = 0.5  # in standard deviations of the candidates' scores


DEFAULT_SETTINGS = Settings()
