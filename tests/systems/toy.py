"""A whole new system. It goes by the word before the phrase, as that word went in training."""

import pandas as pd

from pipeline.systems import System


class LastWord(System):
    def fit(self, situations, frames):
        self.usual = frames.mode()[0]
        self.by_word = frames.groupby(last_words(situations)).agg(lambda said: said.mode()[0])

    def predict(self, situations):
        return last_words(situations).map(self.by_word).fillna(self.usual).to_frame("frame")

    def describe(self):
        return "A toy went by the last word."


def last_words(situations):
    items = situations.features.index
    return pd.Series(
        [situations.context(i).turns[-1].text.rpartition(" ")[2] for i in items], items
    )
