"""Hands a world's vocabulary to perception, which imports nothing of ours."""

from graph_service.scene.vocabulary import Vocabulary
from perception.vision.sizes import Sizes, UsualSize, usual_size


def sizes_in(vocabulary: Vocabulary) -> Sizes:
    def size_of(label: str) -> UsualSize | None:
        meaning = vocabulary.meaning(label)
        return usual_size(meaning.kind, meaning.size, vocabulary.ancestry(label))

    return size_of
